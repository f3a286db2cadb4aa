"""What every figure is drawn on."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from langvar.plots import labels
from langvar.plots.layout import colour

_MARKERS = "os^DvP"
MOST_LABELS = 30


@dataclass(frozen=True)
class SliceAxis:
    """The slices of a figure, in the run's order."""

    names: list[str]
    #: Their midpoints in years, if they are times.
    times: list[float] | None


class _Figure(Figure):
    """Shows itself in Jupyter, where a plain Figure does so only after pyplot has been used."""

    def _repr_png_(self) -> bytes:
        picture = io.BytesIO()
        self.savefig(picture, format="png")
        return picture.getvalue()


def canvas(ax: Axes | None, width: float, height: float) -> tuple[Figure, Axes]:
    if ax is None:
        ax = _Figure((width, height), layout="constrained").subplots()
        ax.spines[["top", "right"]].set_visible(False)
    figure = ax.get_figure(root=True)
    assert figure is not None
    return figure, ax


def panel_canvas(count: int, width: float, height: float) -> tuple[Figure, list[Axes]]:
    """So many axes, one above another."""
    figure = _Figure((width, height), layout="constrained")
    for number in range(count):
        figure.add_subplot(count, 1, number + 1).spines[["top", "right"]].set_visible(False)
    return figure, figure.axes


def look(group: int) -> dict[str, Any]:
    return {"color": colour(group), "marker": _MARKERS[group % len(_MARKERS)]}


def label_step(names: Sequence[str]) -> int:
    """Of how many slices in time order one is labelled."""
    if len(names) <= MOST_LABELS:
        return 1
    return int(MaxNLocator(12, steps=[1, 2, 5, 10]).tick_values(0, len(names))[1])


def time_axis(ax: Axes, slices: SliceAxis) -> None:
    ax.axhline(0, color="0.8", linewidth=0.8, zorder=0)
    step, slant = (
        label_step(slices.names),
        {"rotation": 45, "ha": "right", "rotation_mode": "anchor"},
    )
    labels.ticks(ax.xaxis, np.array(slices.times)[::step], slices.names[::step], **slant)

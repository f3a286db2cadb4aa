"""Text on matplotlib axes. Names and words are drawn as they are, never as mathtext."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis

from langvar.plots.layout import shortened

#: In points: the text's size, and how far from its mark a label may be put.
_SIZE, _REACHES = 8, (5, 16, 28, 42, 58)
_DIRECTIONS = [(0, 1), (1, 0), (-1, 0), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1)]


def ticks(axis: Axis, places: Any, names: Sequence[str], **style: Any) -> None:
    axis.set_ticks(places, [*map(shortened, names)], parse_math=False, **style)


def legend(ax: Axes, marks: Sequence[Any], names: Sequence[str], inside: bool = False) -> None:
    """One that is `inside` the axes has the names in full."""
    if inside:
        drawn = ax.legend(marks, names, frameon=False)
    else:
        texts = [*map(shortened, names)]
        drawn = ax.legend(marks, texts, frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    for text in drawn.get_texts():
        text.set_parse_math(False)


def points(ax: Axes, names: Sequence[str], places: np.ndarray) -> None:
    """Label marks on axes without units."""
    ax.set(xticks=[], yticks=[])
    ax.spines[:].set(visible=True, color="0.8")
    ax.margins(0.15)
    beside(ax, names, places)


def beside(ax: Axes, names: Sequence[str], places: np.ndarray) -> None:
    """Label marks, each in the nearest place that is still free."""
    ax.autoscale_view()
    if (figure := ax.get_figure(root=True)) and (engine := figure.get_layout_engine()):
        engine.execute(figure)  # Or the axes would change size under the labels.
    marks = ax.transData.transform(places) * 72 / ax.figure.dpi
    low, high = ax.bbox.get_points() * 72 / ax.figure.dpi
    taken = np.hstack([marks, np.full_like(marks, 3)])  # Centres, and half of each side.
    for name, place, mark in zip(map(shortened, names), places, marks, strict=True):
        half = np.array([0.32 * _SIZE * len(name), 0.55 * _SIZE])
        shifts = np.array([way * (half + reach) for reach in _REACHES for way in _DIRECTIONS])
        covers = (abs(mark + shifts[:, None] - taken[:, :2]) < half + taken[:, 2:]).all(axis=2)
        outside = ((mark + shifts - half < low) | (mark + shifts + half > high)).any(axis=1)
        best = int((covers.sum(axis=1) + 2 * outside).argmin())
        taken = np.vstack([taken, [*(mark + shifts[best]), *half]])
        leader = {"arrowstyle": "-", "color": "0.6", "linewidth": 0.5, "shrinkA": 0}
        ax.annotate(
            name,
            place,
            shifts[best],
            textcoords="offset points",
            ha="center",
            va="center",
            fontsize=_SIZE,
            parse_math=False,
            arrowprops=leader if best >= len(_DIRECTIONS) else None,
        )

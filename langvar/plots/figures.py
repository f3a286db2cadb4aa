"""The figures, in matplotlib."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from langvar.plots import labels, layout
from langvar.plots.canvas import MOST_LABELS, SliceAxis, canvas, label_step, look, time_axis
from langvar.plots.layout import COLOURS, Arrangement, shortened

_RAMP = LinearSegmentedColormap.from_list("langvar", layout.RAMP).with_extremes(bad="#eceef2")


def heatmap(
    slices: SliceAxis,
    arranged: Arrangement,
    matrix: np.ndarray,
    measure: str,
    from_zero: bool,
    ax: Axes | None,
) -> Figure:
    names = [slices.names[number] for number in arranged.order]
    figure, ax = canvas(ax, 7, 5.6)
    low, high = layout.colour_range(matrix, from_zero)
    image = ax.imshow(matrix[np.ix_(arranged.order, arranged.order)], _RAMP, vmin=low, vmax=high)
    step = label_step(names) if slices.times else 1
    size = min(10, 250 * step / len(names))
    labels.ticks(ax.xaxis, range(0, len(names), step), names[::step], rotation=90, fontsize=size)
    labels.ticks(ax.yaxis, range(0, len(names), step), names[::step], fontsize=size)
    ax.spines[:].set_visible(False)
    ax.tick_params(length=0)
    for branch in arranged.branches:
        rows, heights = np.transpose(branch)
        ax.plot(len(names) * (1.01 + 0.15 * heights) - 0.5, rows, color="0.5", linewidth=0.8)
    ax.set_xlim(-0.5, len(names) * (1.18 if arranged.branches else 1) - 0.5)
    ax.set_ylim(len(names) - 0.5, -0.5)
    ax.figure.colorbar(image, ax=ax, label=measure, shrink=0.7)
    return figure


def slice_map(
    places: pd.DataFrame, arranged: Arrangement, paths: Sequence[list[str]], ax: Axes | None
) -> Figure:
    """`places` has `slice, x, y`. Each of the `paths` is some slices in time order."""
    figure, ax = canvas(ax, 7.5, 5.6)
    for path in paths:
        own = places.set_index("slice").loc[path]
        ax.plot(own["x"], own["y"], color="0.7", linewidth=1, zorder=0)
    if len(paths) == 1:
        ax.scatter(places["x"], places["y"], c=_RAMP(np.linspace(0.22, 1, len(places))))
        places = places[:: label_step(places["slice"])]
    else:
        for group, own in places.groupby(np.array(arranged.groups)):
            ax.scatter(own["x"], own["y"], **look(group))
        if len(arranged.labels) > 1:
            labels.legend(ax, ax.collections[-len(arranged.labels) :], arranged.labels)
    labels.points(ax, places["slice"], places[["x", "y"]].to_numpy())
    return figure


def profile(
    slices: SliceAxis,
    origin: str,
    measure: str,
    distances: np.ndarray,
    chance: np.ndarray | None,
    ax: Axes | None,
) -> Figure:
    """The distances from one slice to each, and their level of chance if they have one."""
    figure, ax = canvas(ax, 6.4, 4 if slices.times else 1.6 + 0.22 * len(distances))
    if slices.times:
        _through_time(
            ax, slices, {measure: distances} | ({} if chance is None else {"chance": chance})
        )
        ax.set_ylabel(measure)
    else:
        order = [number for number in np.argsort(-distances) if slices.names[number] != origin]
        places = np.arange(len(order))
        ax.barh(places, distances[order], color=COLOURS[0], label=measure)
        if chance is not None:
            ax.plot(chance[order], places, "|", color=COLOURS[1], mew=2, label="chance")
        labels.ticks(ax.yaxis, places, [slices.names[number] for number in order])
        ax.set_xlabel(measure)
    if chance is not None:
        ax.legend(frameon=False)
    ax.set_title(f"Distance from {shortened(origin)}", parse_math=False)
    return figure


def course(slices: SliceAxis, word: str, path: pd.DataFrame, ax: Axes | None) -> Figure:
    figure, ax = canvas(ax, 6.4, 4)
    has_shifts = "shift" in path and path["shift"].notna().any()
    columns = ("shift", "shift_from_previous") if has_shifts else ("from_first", "from_previous")
    series = dict(
        zip(("against the first slice", "against the slice before"), columns, strict=True)
    )
    _through_time(ax, slices, {label: path[key].to_numpy() for label, key in series.items()})
    if has_shifts:
        band = path["low"], path["high"]
        ax.fill_between(np.array(slices.times), *band, color=COLOURS[0], alpha=0.15, linewidth=0)
    ax.set_ylabel("shift, with its 95% interval" if has_shifts else "score")
    ax.set_title(word, parse_math=False)
    ax.legend(frameon=False)
    return figure


def terms(names: list[str], points: pd.DataFrame, chosen: list[str], ax: Axes | None) -> Figure:
    """`points` has `term, slice, x, y`. Those of the `chosen` terms are labelled."""
    figure, ax = canvas(ax, 7.5, 5)
    marks = []
    for number, name in enumerate(names):
        own = points[points["slice"] == name]
        ax.scatter(own["x"], own["y"], s=5, alpha=0.15, linewidths=0, **look(number))
        own = own[own["term"].isin(chosen)]
        marks.append(ax.scatter(own["x"], own["y"], zorder=3, **look(number)))
    points = points[points["term"].isin(chosen)]
    labels.points(ax, points["term"], points[["x", "y"]].to_numpy())
    labels.legend(ax, marks, names)
    return figure


def _through_time(ax: Axes, slices: SliceAxis, series: dict[str, np.ndarray]) -> None:
    """A line breaks where there is no value."""
    marker = "." if len(slices.names) <= MOST_LABELS else ""
    for (label, values), colour, dashes in zip(series.items(), COLOURS, ("-", "--"), strict=False):
        ax.plot(np.array(slices.times), values, marker + dashes, color=colour, label=label)
    time_axis(ax, slices)

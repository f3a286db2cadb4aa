"""A result's figures, in matplotlib."""

import io
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from langvar.errors import LangvarError, listing, suggest
from langvar.read.wordlists import read_words
from langvar.result import labels, layout
from langvar.result.layout import COLOURS, shortened
from langvar.result.result import Result

_RAMP = LinearSegmentedColormap.from_list("langvar", layout.RAMP).with_extremes(bad="#eceef2")
_MARKERS = "os^DvP"
_MOST_LABELS = 30


def heatmap(result: Result, measure: str | None, ax: Axes | None) -> Figure:
    measure, matrix = _measured(result, measure)
    arranged = _arranged(result)
    names = [result._catalog.names[number] for number in arranged.order]
    figure, ax = _canvas(ax, 7, 5.6)
    low, high = layout.colour_range(measure, matrix)
    image = ax.imshow(matrix[np.ix_(arranged.order, arranged.order)], _RAMP, vmin=low, vmax=high)
    step = _step(names) if result._catalog.times else 1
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


def slice_map(result: Result, ax: Axes | None) -> Figure:
    arranged, slices = _arranged(result), result.slices
    figure, ax = _canvas(ax, 7.5, 5.6)
    if result._catalog.times:
        ax.plot(slices["x"], slices["y"], color="0.7", linewidth=1, zorder=0)
        ax.scatter(slices["x"], slices["y"], c=_RAMP(np.linspace(0.22, 1, len(slices))))
        slices = slices[:: _step(slices["slice"])]
    else:
        for group, own in slices.groupby(np.array(arranged.groups)):
            ax.scatter(own["x"], own["y"], **_look(group))
        if len(arranged.labels) > 1:
            labels.legend(ax, ax.collections[-len(arranged.labels) :], arranged.labels)
    labels.points(ax, slices["slice"], slices[["x", "y"]].to_numpy())
    return figure


def profile(result: Result, name: str, measure: str | None, ax: Axes | None) -> Figure:
    measure, matrix = _measured(result, measure)
    catalog, name = result._catalog, result._trained(name).name
    row = catalog.names.index(name)
    series = {measure: matrix[row]}
    if measure == "divergence":
        series["chance"] = layout.square(result, result.distances, "chance")[row]
    figure, ax = _canvas(ax, 6.4, 4 if catalog.times else 1.6 + 0.22 * len(matrix))
    if catalog.times:
        _through_time(ax, result, series)
        ax.set_ylabel(measure)
    else:
        order = [number for number in np.argsort(-matrix[row]) if number != row]
        places = np.arange(len(order))
        ax.barh(places, matrix[row, order], color=COLOURS[0], label=measure)
        if "chance" in series:
            ax.plot(series["chance"][order], places, "|", color=COLOURS[1], mew=2, label="chance")
        labels.ticks(ax.yaxis, places, [catalog.names[number] for number in order])
        ax.set_xlabel(measure)
    if len(series) > 1:
        ax.legend(frameon=False)
    ax.set_title(f"Distance from {shortened(name)}", parse_math=False)
    return figure


def course(result: Result, word: str, ax: Axes | None) -> Figure:
    path = result.course(word)
    figure, ax = _canvas(ax, 6.4, 4)
    series = {"against the first slice": "from_first", "against the slice before": "from_previous"}
    _through_time(ax, result, {label: path[key].to_numpy() for label, key in series.items()})
    ax.set_ylabel("score")
    ax.set_title(word, parse_math=False)
    ax.legend(frameon=False)
    return figure


def terms(result: Result, given: str | Sequence[str] | None, ax: Axes | None) -> Figure:
    catalog, ranked = result._catalog, result.terms
    if not catalog.training.is_joint:
        raise LangvarError(
            "Models that were trained apart have no common axes to draw terms on. "
            "Run with train.model=localized."
        )
    points = result.term_slices[result.term_slices["count"] >= catalog.min_count]
    if given is None:
        chosen = ranked["term"][layout.widely_used(ranked)][:4].tolist()
    else:
        chosen = read_words([given] if isinstance(given, str) else given, catalog.tokenizer)
    known = points["term"].unique().tolist()
    for term in chosen:
        if term not in known:
            raise LangvarError(
                f"{term!r} is not a term that some slice uses often enough."
                + (suggest(term, known) or " `terms` lists them.")
            )
    figure, ax = _canvas(ax, 7.5, 5)
    marks = []
    for number, name in enumerate(catalog.names):
        own = points[points["slice"] == name]
        ax.scatter(own["x"], own["y"], s=5, alpha=0.15, linewidths=0, **_look(number))
        own = own[own["term"].isin(chosen)]
        marks.append(ax.scatter(own["x"], own["y"], zorder=3, **_look(number)))
    points = points[points["term"].isin(chosen)]
    labels.points(ax, points["term"], points[["x", "y"]].to_numpy())
    labels.legend(ax, marks, catalog.names)
    return figure


class _Figure(Figure):
    """Shows itself in Jupyter, where a plain Figure does so only after pyplot has been used."""

    def _repr_png_(self) -> bytes:
        picture = io.BytesIO()
        self.savefig(picture, format="png")
        return picture.getvalue()


def _canvas(ax: Axes | None, width: float, height: float) -> tuple[Figure, Axes]:
    if ax is None:
        ax = _Figure((width, height), layout="constrained").subplots()
        ax.spines[["top", "right"]].set_visible(False)
    figure = ax.get_figure(root=True)
    assert figure is not None
    return figure, ax


def _measured(result: Result, measure: str | None) -> tuple[str, np.ndarray]:
    matrices = layout.matrices(result)
    measure = measure or next(iter(matrices))
    if measure not in matrices:
        raise LangvarError(f"This run has no {measure!r}. Choose from {listing([*matrices])}.")
    return measure, matrices[measure]


def _arranged(result: Result) -> layout.Arrangement:
    catalog = result._catalog
    return layout.arrange(catalog.names, _measured(result, None)[1], catalog.times is not None)


def _look(group: int) -> dict[str, Any]:
    return {"color": COLOURS[group % len(COLOURS)], "marker": _MARKERS[group % len(_MARKERS)]}


def _step(names: Sequence[str]) -> int:
    """Of how many slices in time order one is labelled."""
    if len(names) <= _MOST_LABELS:
        return 1
    return int(MaxNLocator(12, steps=[1, 2, 5, 10]).tick_values(0, len(names))[1])


def _through_time(ax: Axes, result: Result, series: dict[str, np.ndarray]) -> None:
    names, times = result._catalog.names, np.array(result._catalog.times)
    marker = "." if len(names) <= _MOST_LABELS else ""
    for (label, values), colour, dashes in zip(series.items(), COLOURS, ("-", "--"), strict=False):
        known = ~np.isnan(values)
        ax.plot(times[known], values[known], marker + dashes, color=colour, label=label)
    ax.axhline(0, color="0.8", linewidth=0.8, zorder=0)
    step, slant = _step(names), {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
    labels.ticks(ax.xaxis, times[::step], names[::step], **slant)

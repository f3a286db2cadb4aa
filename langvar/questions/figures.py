"""Choosing what the figures of a study show."""

from collections.abc import Mapping
from itertools import combinations

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from langvar.errors import LangvarError
from langvar.plots import estimates
from langvar.plots.canvas import SliceAxis
from langvar.questions.target_means import TargetMeans, shift_columns
from langvar.read.slicing.variables import Variable, group_and_time
from langvar.uses import comparisons

_SHIFT = "shift, with its 95% interval"
_MOST_LINES, _MOST_ROWS = 4, 30


def shifts(means: TargetMeans, a: str | None, b: str | None, ax: Axes | None) -> Figure:
    corpus, title = means.corpus, str(means.target)
    if both := group_and_time(corpus.variables):
        return _gaps(means, *both, a, b, ax)
    if (line := corpus.timelines.get("")) and b is None:
        first = means.names[int((means.cells.weight > 0).argmax())]
        origin = first if a is None else corpus.slice_name(a, means.names)
        pairs = [(origin, name) for name in means.names if name != origin]
        series = {f"from {origin}": means.by_pair(shift_columns, pairs).set_index("b")}
        return estimates.bands(SliceAxis(*line), series, "shift", _SHIFT, title, ax)
    if a is None and b is None:
        rows = means.by_pair(shift_columns).nlargest(_MOST_ROWS, "low")
    else:
        rows = pd.DataFrame({"a": a, "b": b, **shift_columns(means.between(str(a), str(b)))})
    return estimates.intervals(rows[["a", "b"]].values.tolist(), rows, "shift", _SHIFT, title, ax)


def _gaps(
    means: TargetMeans,
    group: Variable,
    time: Variable,
    a: str | None,
    b: str | None,
    ax: Axes | None,
) -> Figure:
    given = [str(one) for one in (a, b) if one is not None]
    if given:
        comparisons.variable_with(means.corpus, given, time.name)
    first, *others = dict.fromkeys([*given, *_most_used(means, group)])
    if not others:
        raise LangvarError(f"There is one {group.name}, so there is no gap to draw.")
    others = others[:1] if len(given) == 2 else others[: _MOST_LINES - 1]
    level_of, names = time.level_of, combinations(means.names, 2)
    pairs = means.by_pair(shift_columns, [(x, y) for x, y in names if level_of[x] == level_of[y]])
    pairs = pairs.set_index(pairs["b"].map(level_of).to_numpy())
    gaps = {other: comparisons.gaps_between(pairs, group, time, first, other) for other in others}
    series = {f"{first} and {other}": rows for other, rows in gaps.items() if len(rows)}
    axis = SliceAxis(time.levels, time.times)
    return estimates.bands(axis, series, "shift", _SHIFT, str(means.target), ax)


def _most_used(means: TargetMeans, group: Variable) -> list[str]:
    counts = pd.Series({name: own.counts.sum() for name, own in means.uses.items()})
    totals = counts.groupby(group.level_of).sum()
    return totals.sort_values(ascending=False, kind="stable").index.tolist()


def positions(means: TargetMeans, axis: np.ndarray, ends: list[str], ax: Axes | None) -> Figure:
    corpus, title = means.corpus, str(means.target)
    label = f"− {ends[1]}\n+ {ends[0]}"
    series: Mapping[str, pd.DataFrame]
    if both := group_and_time(corpus.variables):
        (group, time), rows = both, means.uncontrolled().positions(axis)
        groups = rows["slice"].map(group.level_of).to_numpy()
        rows = rows.set_index(rows["slice"].map(time.level_of).to_numpy())
        series = {level: rows[groups == level] for level in _most_used(means, group)[:_MOST_LINES]}
        return estimates.bands(
            SliceAxis(time.levels, time.times), series, "position", label, title, ax
        )
    rows = means.positions(axis)
    if line := corpus.timelines.get(""):
        series = {"position, with its 95% interval": rows.set_index("slice")}
        return estimates.bands(SliceAxis(*line), series, "position", label, title, ax)
    rows = rows.loc[(rows["high"] - rows["low"]).dropna().nsmallest(_MOST_ROWS).index]
    return estimates.intervals(rows[["slice"]].values.tolist(), rows, "position", label, title, ax)

"""Choosing what the figures of a study show."""

from collections.abc import Mapping
from itertools import combinations, product

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from langvar.analyses.wording import fixed
from langvar.errors import LangvarError
from langvar.measure.shift_means import Means
from langvar.plots import estimates
from langvar.plots.canvas import SliceAxis
from langvar.questions.target_means import TargetMeans, shift_columns
from langvar.read.slicing.variables import Variable, group_and_time, timelines
from langvar.uses import comparisons
from langvar.uses.corpus import Corpus

_SHIFT = "shift, with its 95% interval"
_MOST_LINES, _MOST_ROWS, _CONTEXT_WORDS = 4, 30, 10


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
    rows = means.by_pair(shift_columns)
    if named := [
        corpus.slice_name(one, [*rows["a"], *rows["b"]]) for one in (a, b) if one is not None
    ]:
        rows = rows[rows[["a", "b"]].isin(named).any(axis=1)]
    rows = rows.nlargest(_MOST_ROWS, "low")
    return estimates.intervals(rows[["a", "b"]].values.tolist(), rows, "shift", _SHIFT, title, ax)


def are_groups(corpus: Corpus, a: object, b: object) -> bool:
    """Whether these two can be followed through time."""
    both = group_and_time(corpus.variables)
    return bool(both and {str(a), str(b)} <= set(both[0].levels))


def pair(target: str, means: Means, words: pd.DataFrame, ax: Axes | None) -> Figure:
    """`words` are the pair's context words, in the order of their keyness."""
    (a, b), found = words.attrs["sides"], {k: v.item() for k, v in shift_columns(means).items()}
    interval = f" ({fixed(found['low'])} to {fixed(found['high'])})" * bool(
        np.isfinite(found["low"])
    )
    title = f"{target}: shift {fixed(found['shift'])}{interval} between {a} and {b}"
    rows = pd.concat([words[:_CONTEXT_WORDS], words[-_CONTEXT_WORDS:]]).drop_duplicates("word")
    label = f"← near it in {b}     log₂ ratio     near it in {a} →"
    return estimates.intervals(rows[["word"]].values.tolist(), rows, "log_ratio", label, title, ax)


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


def senses(
    corpus: Corpus, title: str, labels: pd.DataFrame, shares: pd.DataFrame, ax: Axes | None
) -> Figure:
    """With groups and times, the commonest senses have a line in each of a few groups."""
    names = {
        sense: f"{sense}: {', '.join(label.split(', ')[:3])}"
        for sense, label in zip(labels["sense"], labels["label"], strict=True)
    }
    label, by_sense = "share of uses, with its 95% interval", dict(list(shares.groupby("sense")))
    if both := group_and_time(corpus.variables):
        (group, time), series = both, {}
        used = shares["slice"].map(group.level_of).value_counts().index[:_MOST_LINES]
        # The last sense's share is what the others leave.
        for sense, level in product([*names][: min(max(len(names) - 1, 1), 2)], used):
            rows = by_sense[sense][by_sense[sense]["slice"].map(group.level_of) == level]
            series[f"{level}, {names[sense]}"] = rows.set_index(rows["slice"].map(time.level_of))
        return estimates.bands(
            SliceAxis(time.levels, time.times), series, "share", label, title, ax
        )
    if line := timelines(corpus.by, list(corpus.texts)).get(""):
        series = {name: by_sense[sense].set_index("slice") for sense, name in names.items()}
        return estimates.bands(SliceAxis(*line), series, "share", label, title, ax)
    surest = (shares["high"] - shares["low"]).groupby(shares["slice"], sort=False).mean()
    shown = surest.index[surest.rank(method="first", na_option="bottom") <= _MOST_ROWS]
    series = {name: by_sense[sense].set_index("slice") for sense, name in names.items()}
    return estimates.grouped_intervals(shown.tolist(), series, "share", label, title, ax)

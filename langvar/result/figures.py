"""Choosing from a run what each figure shows."""

from collections.abc import Sequence

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from langvar.analyses.rankings import widely_used
from langvar.analyses.terms.findings import points as term_points
from langvar.errors import LangvarError, suggest
from langvar.plots import estimates, figures, layout
from langvar.plots.canvas import SliceAxis
from langvar.read.slicing.variables import group_and_time
from langvar.read.wordlists import read_words
from langvar.result import pairs
from langvar.store.stored_run import StoredRun


def heatmap(run: StoredRun, name: str | None, ax: Axes | None) -> Figure:
    measure = pairs.measure_named(run, name)
    matrix = pairs.matrix(run, measure)
    return figures.heatmap(
        _axis(run), _arranged(run), matrix, measure.name, measure.is_corrected, ax
    )


def slice_map(run: StoredRun, ax: Axes | None) -> Figure:
    paths = [line.names for line in run.timelines(run.catalog.names).values()]
    return figures.slice_map(run.table("slices"), _arranged(run), paths, ax)


def profile(run: StoredRun, origin: str, name: str | None, ax: Axes | None) -> Figure:
    measure, slices = pairs.measure_named(run, name), _axis(run)
    origin = run.slice_name(origin, slices.names)
    row, chance = slices.names.index(origin), None
    if "chance" in measure.judged_by:
        chance = pairs.square(run, measure.table, "chance")[row]
    return figures.profile(
        slices, origin, measure.name, pairs.matrix(run, measure)[row], chance, ax
    )


def course(run: StoredRun, word: str, path: pd.DataFrame, ax: Axes | None) -> Figure:
    if both := group_and_time(run.variables):
        (group, time), label = both, "shift from the group's first slice, with its 95% interval"
        path = path.dropna(subset="shift").set_index("slice")
        series = {name: own.rename(time.level_of) for name, own in path.groupby(group.level_of)}
        return estimates.bands(SliceAxis(time.levels, time.times), series, "shift", label, word, ax)
    line = run.timelines(path["slice"].tolist()).get("")
    return figures.course(SliceAxis(path["slice"].tolist(), line and line.times), word, path, ax)


def terms(
    run: StoredRun, ranked: pd.DataFrame, given: str | Sequence[str] | None, ax: Axes | None
) -> Figure:
    points = term_points(run)
    if points is None:
        raise LangvarError(
            "Models that were trained apart have no common axes to draw terms on. "
            "Run with train.model=localized."
        )
    if given is None:
        chosen = ranked["term"][widely_used(ranked)][:4].tolist()
    else:
        chosen = read_words([given] if isinstance(given, str) else given, run.catalog.tokenizer)
    known = points["term"].unique().tolist()
    for term in chosen:
        if term not in known:
            raise LangvarError(
                f"{term!r} is not a term that some slice uses often enough."
                + (suggest(term, known) or " `terms` lists them.")
            )
    return figures.terms(run.catalog.names, points, chosen, ax)


def _axis(run: StoredRun) -> SliceAxis:
    return SliceAxis(run.table("slices")["slice"].tolist(), run.catalog.times)


def _arranged(run: StoredRun) -> layout.Arrangement:
    slices, main = _axis(run), pairs.matrix(run, pairs.measure_named(run, None))
    groups = (group_and_time(run.variables) or run.variables)[:1]
    levels = [group.level_of[name] for group in groups for name in slices.names]
    return layout.arrange(slices.names, main, slices.times is not None, levels)

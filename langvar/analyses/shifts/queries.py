"""Questions to a finished run. A pair, a group or any one word is read anew from the tokens."""

from collections.abc import Sequence
from functools import partial

import msgspec
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from langvar.analyses import comparisons
from langvar.analyses.comparisons import Comparison
from langvar.analyses.scanner import Scanner
from langvar.analyses.shifts import choice, scoring
from langvar.analyses.shifts.columns import VARIABLES_TABLE
from langvar.analyses.shifts.scanning import ENTRY_BYTES, WordScan
from langvar.analyses.shifts.slices import read_centres
from langvar.analyses.shifts.space import read_space
from langvar.analyses.shifts.stage import TASK_BYTES, ShiftState
from langvar.analyses.shifts.text import CappedSlice
from langvar.analyses.shifts.usage import COURSE, NEIGHBOURS, no_usage, usage_table
from langvar.errors import LangvarError
from langvar.measure.shift_means import FEWEST_FOLDS, Centres
from langvar.store import work
from langvar.store.folder import Folder
from langvar.store.stored_run import StoredRun


def state_of(run: StoredRun) -> ShiftState:
    if "shifts" not in run.catalog.outputs:
        run.require(None, "shifts")
        if run.catalog.imported:
            raise LangvarError("Shifts need the text, and this run has only imported vectors.")
        run.require_analysis("shifts", "shifts")
    return msgspec.convert(run.catalog.outputs["shifts"].state, ShiftState)


def space_dir(run: StoredRun) -> str:
    """The shared space's folder, for a question that has no answer without it."""
    if (found := state_of(run).space_dir) is None:
        raise LangvarError(
            f"Shift compares slices that have {FEWEST_FOLDS} units or more, and this run has not "
            "two. Use wider slices, or a smaller --unit."
        )
    return found


def texts_of(run: StoredRun, names: Sequence[str]) -> list[CappedSlice]:
    stored, cap = {one.name: one for one in run.catalog.slices}, state_of(run).cap
    return [CappedSlice(stored[name], cap) for name in names]


def centres_of(run: StoredRun, names: Sequence[str]) -> Centres:
    state = state_of(run)
    assert state.centres_dir is not None
    number = {name: at for at, name in enumerate(state.names)}
    return read_centres(run.folder, state.centres_dir).of([number[name] for name in names])


def table(
    scanner: Scanner,
    a: str | None = None,
    b: str | None = None,
    within: str | Sequence[str] | None = None,
    control_for: str | None = None,
) -> pd.DataFrame:
    """Words by the low end of their shift: over all slices, in a pair, or within a group."""
    run, names = scanner.run, state_of(scanner.run).names
    patterns = [within] if isinstance(within, str) else list(within or ())
    if named := [one.name for one in run.variables if one.name in patterns]:
        control_for = named[0]
        patterns.remove(control_for)
    if run.variables and (a is not None or b is not None) and not patterns:
        given = comparisons.between(run, names, a, b, control_for)
        if given.within:  # In the run's order, as a pair of slices is.
            variable, _ = comparisons.variable_with(run, given.sides, given.within)
            a, b = sorted(given.sides, key=variable.levels.index)
            return _ranked(scanner, comparisons.between(run, names, a, b, given.within))
    chosen = run.choose(names, a, b, patterns) or names
    if control_for is None:
        is_stored = chosen == names
        return run.table("shifts") if is_stored else _ranked(scanner, comparisons.of_slices(chosen))
    variable, other = comparisons.compared_and_controlled(run, control_for)
    if len({variable.level_of[name] for name in chosen}) < 2:
        raise LangvarError(f"These slices have one {variable.name}, so there is none to compare.")
    if chosen != names:
        return _ranked(scanner, comparisons.of_levels(variable, other, variable.levels, chosen))
    words = run.table(VARIABLES_TABLE.name)
    return words[words.pop("variable") == variable.name].reset_index(drop=True)


def _ranked(scanner: Scanner, comparison: Comparison) -> pd.DataFrame:
    run, state = scanner.run, state_of(scanner.run)
    texts = texts_of(run, comparison.slices)
    tokens = sum(text.tokens for text in texts)
    words = choice.ranked(choice.spread_of_words(run.folder, texts), state.rule, tokens)
    scores = [scoring.no_scores()]
    if state.space_dir is not None and len(words):
        entries = int(words["slices"].to_numpy().sum())
        count = scoring.block_count(entries)
        centres = centres_of(run, comparison.slices)
        task = partial(_score_block, state.space_dir, texts, centres, comparison)
        blocks = [scoring.block(words, number, count) for number in range(count)]
        scores += scanner.map("shifts", task, blocks, TASK_BYTES + ENTRY_BYTES * entries // count)
    return scoring.ranking(scores, comparison.sides, state.rule.least(tokens)).shifts.to_pandas()


def _score_block(
    space_dir: str,
    texts: list[CappedSlice],
    centres: Centres,
    comparison: Comparison,
    folder: Folder,
    words: pa.Table,
) -> pa.Table:
    scan = WordScan(folder, read_space(folder, space_dir), texts, centres, words)
    return scoring.score(scan, comparison=comparison)


def usage(
    run: StoredRun, word: str, neighbours: int = NEIGHBOURS, timeline: list[str] | None = None
) -> pd.DataFrame:
    """A row a slice: `slice, count, from_previous, shift, low, high, neighbours`.

    `count` is the uses behind the row, and 0 where there are too few. The four measures are for
    slices in time order, and `shift` is from the first slice that has the word. `timeline` gives
    one group's slices, in a run with two variables.
    """
    names = timeline or state_of(run).names
    found = stored_usage(run, [word]) if neighbours <= NEIGHBOURS and not timeline else None
    if found is None or found.empty:
        found = _scanned_usage(run, names, word, neighbours, bool(timeline))
    rows = found.set_index("slice").reindex(range(len(names)))
    return pd.DataFrame(
        {
            "slice": names,
            "count": rows["count"].fillna(0).astype(int),
            **{name: rows[name].astype(float) for name in COURSE},
            "neighbours": [
                list(own[:neighbours]) if isinstance(own, np.ndarray) else []
                for own in rows["neighbours"]
            ],
        }
    ).reset_index(drop=True)


def _scanned_usage(
    run: StoredRun, names: list[str], word: str, neighbours: int, is_timeline: bool
) -> pd.DataFrame:
    state, texts = state_of(run), texts_of(run, names)
    if state.space_dir is None:
        return no_usage().to_pandas()
    words = choice.spread_of_words(run.folder, texts).filter(pc.field("word") == word)
    space = read_space(run.folder, state.space_dir)
    scan = WordScan(run.folder, space, texts, centres_of(run, names), words)
    return usage_table(scan, neighbours, is_timeline or state.times is not None).to_pandas()


def course(run: StoredRun, word: str) -> pd.DataFrame | None:
    """`slice, count, from_previous, shift, low, high`; None unless a variable is a time.

    With two variables, each group has a course of its own.
    """
    state = state_of(run)
    if state.times is not None:
        return usage(run, word).drop(columns="neighbours")
    lines = run.timelines(state.names).values()
    groups = [usage(run, word, 1, line.names).drop(columns="neighbours") for line in lines]
    return pd.concat(groups, ignore_index=True) if groups else None


def stored_usage(run: StoredRun, words: Sequence[str]) -> pd.DataFrame:
    """`usage` of those words that are near the top, with `word`, and `slice` as a number.

    It reads no tokens, and has rows only for the slices where a word counts.
    """
    if state_of(run).space_dir is None:
        return no_usage().to_pandas()
    stored = work.load_table(run.folder, run.catalog.outputs["shifts"].attempt_dir, "usage")
    return stored.filter(pc.is_in(stored["word"], pa.array(words, pa.large_string()))).to_pandas()


def stored_courses(run: StoredRun, words: Sequence[str]) -> dict[str, np.ndarray]:
    """For those words that are near the top: (from_previous, shift, low, high) by slice."""
    courses, slices = {}, len(state_of(run).names)
    for word, rows in stored_usage(run, words).groupby("word"):
        courses[word] = np.full((len(COURSE), slices), np.nan)
        courses[word][:, rows["slice"]] = rows[list(COURSE)].T
    return courses


def pair_leaders(run: StoredRun) -> pd.DataFrame:
    """Each pair's top words, `a, b, word, value`; none if there are very many slices."""
    state = state_of(run)
    if state.space_dir is None:
        return pd.DataFrame(columns=["a", "b", "word", "value"])
    stored = work.load_table(run.folder, run.catalog.outputs["shifts"].attempt_dir, "leaders")
    leaders, names = stored.to_pandas(), pd.Index(state.names)
    return leaders.assign(a=names[leaders["a"]], b=names[leaders["b"]])

"""Questions to a finished run. A pair, a group or any one word is read anew from the tokens."""

from collections.abc import Iterator, Sequence

import msgspec
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from langvar.analyses.shifts import choice, scoring
from langvar.analyses.shifts.scanning import WordScan
from langvar.analyses.shifts.slices import read_centres
from langvar.analyses.shifts.space import read_space
from langvar.analyses.shifts.stage import ShiftState
from langvar.analyses.shifts.text import CappedSlice
from langvar.analyses.shifts.usage import COURSE, NEIGHBOURS, no_usage, usage_table
from langvar.errors import LangvarError
from langvar.store import work
from langvar.store.stored_run import StoredRun


def state_of(run: StoredRun) -> ShiftState:
    if "shifts" not in run.catalog.outputs:
        run.require(None, "shifts")
        if run.catalog.imported:
            raise LangvarError("Shifts need the text, and this run has only imported vectors.")
        run.require_analysis("shifts", "shifts")
    return msgspec.convert(run.catalog.outputs["shifts"].state, ShiftState)


def texts_of(run: StoredRun, names: Sequence[str]) -> list[CappedSlice]:
    stored, cap = {one.name: one for one in run.catalog.slices}, state_of(run).cap
    return [CappedSlice(stored[name], cap) for name in names]


def scans(run: StoredRun, names: Sequence[str], words: pa.Table) -> Iterator[WordScan]:
    """Of `words`, rows of `choice.spread_of_words` for these slices, in as few passes as fit."""
    state = state_of(run)
    if state.space_dir is None or state.centres_dir is None or not len(words):
        return
    numbers = [state.names.index(name) for name in names]
    centres = read_centres(run.folder, state.centres_dir).of(numbers)
    space, texts = read_space(run.folder, state.space_dir), texts_of(run, names)
    count = -(-int(words["slices"].to_numpy().sum()) // scoring.BLOCK_ENTRIES)
    for number in range(count):
        yield WordScan(run.folder, space, texts, centres, scoring.block(words, number, count))


def table(
    run: StoredRun,
    a: str | None = None,
    b: str | None = None,
    within: str | Sequence[str] | None = None,
) -> pd.DataFrame:
    """Words by the low end of their shift: over all slices, in a pair, or within a group."""
    state = state_of(run)
    names = run.choose(state.names, a, b, within)
    if names is None or names == state.names:
        return run.table("shifts")
    texts = texts_of(run, names)
    spread = choice.spread_of_words(run.folder, texts)
    tokens = sum(text.tokens for text in texts)
    words = choice.ranked(spread, state.rule, tokens)
    # `map` lets go of each scan before it makes the next.
    scores = map(scoring.score, scans(run, names, words))
    ranked = scoring.ranking([scoring.no_scores(), *scores], names, state.rule.least(tokens))
    return ranked.shifts.to_pandas()


def usage(run: StoredRun, word: str, neighbours: int = NEIGHBOURS) -> pd.DataFrame:
    """A row a slice: `slice, count, from_previous, shift, low, high, neighbours`.

    `count` is the uses behind the row, and 0 where there are too few. The four measures are for
    slices in time order, and `shift` is from the first slice that has the word.
    """
    state = state_of(run)
    found = stored_usage(run, [word]) if neighbours <= NEIGHBOURS else None
    if found is None or found.empty:
        found = _scanned_usage(run, state, word, neighbours)
    rows = found.set_index("slice").reindex(range(len(state.names)))
    return pd.DataFrame(
        {
            "slice": state.names,
            "count": rows["count"].fillna(0).astype(int),
            **{name: rows[name].astype(float) for name in COURSE},
            "neighbours": [
                list(own[:neighbours]) if isinstance(own, np.ndarray) else []
                for own in rows["neighbours"]
            ],
        }
    ).reset_index(drop=True)


def _scanned_usage(run: StoredRun, state: ShiftState, word: str, neighbours: int) -> pd.DataFrame:
    if state.space_dir is not None:
        spread = choice.spread_of_words(run.folder, texts_of(run, state.names))
        for scan in scans(run, state.names, spread.filter(pc.field("word") == word)):
            return usage_table(scan, neighbours, state.times is not None).to_pandas()
    return no_usage().to_pandas()


def course(run: StoredRun, word: str) -> pd.DataFrame:
    """`slice, count, from_previous, shift, low, high`, for slices in time order."""
    if state_of(run).times is None:
        raise LangvarError(
            "This run's slices are not times. Slice with --by year, decade or month."
        )
    return usage(run, word).drop(columns="neighbours")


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

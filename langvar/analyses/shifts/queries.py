"""Questions to a finished run. A pair, a group or any one word is read anew from the tokens."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from langvar.analyses.shifts import scoring
from langvar.analyses.shifts.columns import VARIABLES_TABLE
from langvar.analyses.shifts.usage import NEIGHBOURS, no_usage, usage_table
from langvar.errors import LangvarError
from langvar.store import work
from langvar.store.slices import read_vocabularies
from langvar.store.stored_run import StoredRun
from langvar.uses import comparisons, vocabulary
from langvar.uses.comparisons import Comparison
from langvar.uses.corpus import Corpus
from langvar.uses.courses import COURSE, line_numbers
from langvar.uses.regrouping import pooled
from langvar.uses.state import state_of
from langvar.uses.sums import WordScan
from langvar.uses.vocabulary import WordRule


def table(
    corpus: Corpus,
    a: Any = None,
    b: Any = None,
    within: str | Sequence[str] | None = None,
    control_for: str | None = None,
) -> pd.DataFrame:
    """Words by the low end of their shift: over all slices, in a pair, or within a group."""
    corpus, comparison = compared(corpus, a, b, within, control_for)
    is_whole = comparison.slices == corpus.compared and not corpus.is_regrouped
    if is_whole and not comparison.within:
        return corpus.run.table("shifts")
    if not is_whole or a is not None:
        return ranked(corpus, comparison)
    words = corpus.run.table(VARIABLES_TABLE.name)
    return words[words.pop("variable") != comparison.within].reset_index(drop=True)


def compared(
    corpus: Corpus, a: Any, b: Any, within: str | Sequence[str] | None, control_for: str | None
) -> tuple[Corpus, Comparison]:
    """What the arguments of `Result.shifts` ask for. The sides are in the run's order."""
    corpus, a, b = pooled(corpus, a, b, control_for)
    names, patterns = corpus.compared, [within] if isinstance(within, str) else list(within or ())
    if named := [one.name for one in corpus.variables if one.name in patterns]:
        control_for = named[0]
        patterns.remove(control_for)
    if corpus.variables and (a is not None or b is not None) and not patterns:
        given = comparisons.between(corpus, names, a, b, control_for)
        if given.within:
            variable, _ = comparisons.variable_with(corpus, given.sides, given.within)
            a, b = sorted(given.sides, key=variable.levels.index)
            return corpus, comparisons.between(corpus, names, a, b, given.within)
    chosen = corpus.choose(names, a, b, patterns) or names
    if control_for is None:
        return corpus, comparisons.of_slices(chosen)
    variable, other = comparisons.compared_and_controlled(corpus, control_for)
    if len({variable.level_of[name] for name in chosen}) < 2:
        raise LangvarError(f"These slices have one {variable.name}, so there is none to compare.")
    return corpus, comparisons.of_levels(variable, other, variable.levels, chosen)


def ranked(corpus: Corpus, comparison: Comparison, only: pa.Array | None = None) -> pd.DataFrame:
    """Words that are asked for by name are ranked however rare they are."""
    texts, rule = corpus.capped(comparison.slices), state_of(corpus.run).rule
    (spread,) = corpus.map("words", vocabulary.spread_of_words, [texts], scoring.TASK_BYTES)
    if only is not None:
        spread, rule = spread.filter(pc.is_in(spread["word"], only)), WordRule(0, False, True)
    return scored(corpus, comparison, spread, rule)


def scored(
    corpus: Corpus, comparison: Comparison, spread: pa.Table, rule: WordRule
) -> pd.DataFrame:
    """For the spread of words or of phrases."""
    state, texts = state_of(corpus.run), corpus.capped(comparison.slices)
    tokens = sum(text.tokens for text in texts)
    words, scores = vocabulary.ranked(spread, rule, tokens), [scoring.no_scores()]
    if state.space_dir is not None and len(words):
        shared = state.space_dir, texts, corpus.centres(comparison.slices), comparison
        task = partial(scoring.score_block, *shared, state.pieces)
        scores += corpus.map("shifts", task, *scoring.blocks_of(words))
    rows = scoring.ranking(scores, comparison.sides, rule.least(tokens)).shifts.to_pandas()
    rows.attrs = comparisons.described(corpus, comparison)
    return rows


def usage(run: StoredRun, word: str, neighbours: int = NEIGHBOURS) -> pd.DataFrame:
    """A row a slice: `slice, count, from_previous, shift, low, high, neighbours`.

    `count` is the word's uses there, even if they are too few for the other columns. The four
    measures are for slices in time order, and `shift` is from the first slice that has the word:
    with two variables, the first of the slice's own group.
    """
    names = state_of(run).names
    texts = [text.stored for text in Corpus(run).capped(names)]
    rows = usage_rows(run, [word], neighbours, True).to_pandas().set_index("slice").reindex(names)
    return pd.DataFrame(
        {
            "count": [_count(table, word) for table in read_vocabularies(run.folder, texts)],
            **{name: rows[name].astype(float) for name in COURSE},
            "neighbours": [
                list(own) if isinstance(own, np.ndarray) else [] for own in rows["neighbours"]
            ],
        }
    ).reset_index()


def _count(vocabulary: pa.Table, word: str) -> int:
    return sum(vocabulary["count"].filter(pc.equal(vocabulary["word"], word)).to_pylist())


def usage_rows(run: StoredRun, words: Sequence[str], neighbours: int, may_scan: bool) -> pa.Table:
    """`word` and the columns of `usage`, for the slices where each word counts.

    The ranked words have theirs stored, and others get them only if the tokens may be read.
    """
    state, found = state_of(run), [no_usage()]
    if state.space_dir is not None:
        wanted = pa.array(words, pa.large_string())
        if neighbours <= NEIGHBOURS:
            parts = work.load_parts(run.folder, run.catalog.outputs["shifts"].attempt_dir, "usage")
            found += [part.filter(pc.is_in(part["word"], wanted)) for part in parts]
        if may_scan and any(text.is_testable for text in run.catalog.slices):
            found = [_with_intervals(own) for own in found]
        missing = set(words) - set(pa.concat_tables(found)["word"].unique().to_pylist())
        if missing and may_scan:
            found += _scanned_usage(Corpus(run), sorted(missing), neighbours)
    return with_slice_names(run, pa.concat_tables(found), neighbours)


def _with_intervals(rows: pa.Table) -> pa.Table:
    """Less the words whose course has none. A large run stores those of its top words only."""
    points = rows.select(["word", "shift", "low"]).to_pandas().groupby("word")
    counts = points[["shift", "low"]].transform("count")
    return rows.filter(pa.array((counts["shift"] == 0) | (counts["low"] > 0), pa.bool_()))


def with_slice_names(run: StoredRun, rows: pa.Table, neighbours: int) -> pa.Table:
    """For stored rows of `usage`, with at most so many nearest words."""
    changed = {"slice": pa.array(state_of(run).names, pa.large_string()).take(rows["slice"])}
    if neighbours == 0:  # Older versions of Arrow refuse an empty slice.
        changed["neighbours"] = pa.array([[]] * len(rows), rows["neighbours"].type)
    elif neighbours < NEIGHBOURS:
        changed["neighbours"] = pc.list_slice(rows["neighbours"], 0, neighbours)
    return pa.table({name: changed.get(name, rows[name]) for name in rows.column_names})


def _scanned_usage(corpus: Corpus, words: list[str], neighbours: int) -> Iterator[pa.Table]:
    folder, names = corpus.run.folder, corpus.compared
    texts, centres = corpus.capped(names), corpus.centres(names)
    spread = vocabulary.spread_of_words(folder, texts).filter(pc.field("word").isin(words))
    count = scoring.block_count(int(spread["slices"].to_numpy().sum()))
    for number in range(count):
        scan = WordScan(folder, corpus.space, texts, centres, scoring.block(spread, number, count))
        yield usage_table(scan, neighbours, line_numbers(corpus.timelines, names))


def course(run: StoredRun, word: str) -> pd.DataFrame | None:
    """`slice, count, from_previous, shift, low, high`; None unless a variable is a time.

    With two variables, each group has a course of its own.
    """
    if (lines := line_numbers(Corpus(run).timelines, state_of(run).names)) is None:
        return None
    rows = usage(run, word).drop(columns="neighbours")
    return rows.iloc[np.argsort(lines, kind="stable")].reset_index(drop=True)


def pair_leaders(run: StoredRun) -> pd.DataFrame:
    """Each pair's top words, `a, b, word, value, low, high`.

    With many slices they have no intervals, and with very many there are none.
    """
    state, columns = state_of(run), ["a", "b", "word", "value", "low", "high"]
    if state.space_dir is None:
        return pd.DataFrame(columns=columns)
    stored = work.load_table(run.folder, run.catalog.outputs["shifts"].attempt_dir, "leaders")
    leaders, names = stored.to_pandas().reindex(columns=columns), pd.Index(state.names)
    leaders = leaders.sort_values(["a", "b", "low"], ascending=[True, True, False], kind="stable")
    return leaders.assign(a=names[leaders["a"]], b=names[leaders["b"]]).reset_index(drop=True)

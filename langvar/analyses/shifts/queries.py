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
from langvar.analyses.shifts.stage import TASK_BYTES
from langvar.analyses.shifts.usage import NEIGHBOURS, no_usage, usage_table
from langvar.errors import LangvarError
from langvar.measure.shift_means import Centres
from langvar.store import work
from langvar.store.folder import Folder
from langvar.store.slices import read_vocabularies
from langvar.store.stored_run import StoredRun
from langvar.uses import comparisons, vocabulary
from langvar.uses.comparisons import Comparison
from langvar.uses.corpus import Corpus
from langvar.uses.courses import COURSE, line_numbers
from langvar.uses.regrouping import pooled
from langvar.uses.space import read_space
from langvar.uses.state import state_of
from langvar.uses.sums import ENTRY_BYTES, WordScan
from langvar.uses.texts import Text


def table(
    corpus: Corpus,
    a: Any = None,
    b: Any = None,
    within: str | Sequence[str] | None = None,
    control_for: str | None = None,
) -> pd.DataFrame:
    """Words by the low end of their shift: over all slices, in a pair, or within a group."""
    corpus, a, b = pooled(corpus, a, b, control_for)
    run, names = corpus.run, corpus.compared
    patterns = [within] if isinstance(within, str) else list(within or ())
    if named := [one.name for one in corpus.variables if one.name in patterns]:
        control_for = named[0]
        patterns.remove(control_for)
    if corpus.variables and (a is not None or b is not None) and not patterns:
        given = comparisons.between(corpus, names, a, b, control_for)
        if given.within:  # In the run's order, as a pair of slices is.
            variable, _ = comparisons.variable_with(corpus, given.sides, given.within)
            a, b = sorted(given.sides, key=variable.levels.index)
            return _ranked(corpus, comparisons.between(corpus, names, a, b, given.within))
    chosen = corpus.choose(names, a, b, patterns) or names
    if control_for is None:
        is_stored = chosen == names and not corpus.is_regrouped
        return run.table("shifts") if is_stored else _ranked(corpus, comparisons.of_slices(chosen))
    variable, other = comparisons.compared_and_controlled(corpus, control_for)
    if len({variable.level_of[name] for name in chosen}) < 2:
        raise LangvarError(f"These slices have one {variable.name}, so there is none to compare.")
    if chosen != names or corpus.is_regrouped:
        return _ranked(corpus, comparisons.of_levels(variable, other, variable.levels, chosen))
    words = run.table(VARIABLES_TABLE.name)
    return words[words.pop("variable") == variable.name].reset_index(drop=True)


def _ranked(corpus: Corpus, comparison: Comparison) -> pd.DataFrame:
    state = state_of(corpus.run)
    texts = corpus.capped(comparison.slices)
    (spread,) = corpus.map("words", vocabulary.spread_of_words, [texts], TASK_BYTES)
    tokens = sum(text.tokens for text in texts)
    words = vocabulary.ranked(spread, state.rule, tokens)
    scores = [scoring.no_scores()]
    if state.space_dir is not None and len(words):
        entries = int(words["slices"].to_numpy().sum())
        count = scoring.block_count(entries)
        centres = corpus.centres(comparison.slices)
        task = partial(_score_block, state.space_dir, texts, centres, comparison)
        blocks = [scoring.block(words, number, count) for number in range(count)]
        scores += corpus.map("shifts", task, blocks, TASK_BYTES + ENTRY_BYTES * entries // count)
    ranked = scoring.ranking(scores, comparison.sides, state.rule.least(tokens)).shifts.to_pandas()
    ranked.attrs = comparisons.described(corpus, comparison)
    return ranked


def _score_block(
    space_dir: str,
    texts: list[Text],
    centres: Centres,
    comparison: Comparison,
    folder: Folder,
    words: pa.Table,
) -> pa.Table:
    scan = WordScan(folder, read_space(folder, space_dir), texts, centres, words)
    return scoring.score(scan, comparison=comparison)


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
        missing = set(words) - set(pa.concat_tables(found)["word"].unique().to_pylist())
        if missing and may_scan:
            found += _scanned_usage(Corpus(run), sorted(missing), neighbours)
    rows = pa.concat_tables(found)
    changed = {"slice": pa.array(state.names, pa.large_string()).take(rows["slice"])}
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

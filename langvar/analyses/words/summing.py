"""Scoring a block of pairs at a time, and summing the words' results over the blocks."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from langvar.analyses.blocks import PairBlock, blocks
from langvar.analyses.rankings import Q_LEVEL
from langvar.analyses.words.scoring import Rules, ScoredSlice, Scorer, slice_bytes
from langvar.measure.dating import dates
from langvar.measure.significance import benjamini_hochberg, q_values
from langvar.measure.totals import PairWords, Totals
from langvar.store.catalog import Trained
from langvar.store.folder import Folder
from langvar.tokens.passages import unify

#: Top words kept for one pair, and for all pairs together.
_KEPT, _KEPT_IN_ALL = 20, 60_000

#: Columns of some pairs' top words: `a, b, word, score, q`, with slices and words by number.
TopWords = dict[str, np.ndarray]
TOP_COLUMNS = {"a": int, "b": int, "word": int, "score": float, "q": float}


@dataclass(frozen=True)
class Scope:
    """What is ranked, and how."""

    rules: Rules
    names: list[str]
    timed: bool
    #: False for imported vectors.
    has_counts: bool

    @property
    def pairs(self) -> int:
        return len(self.names) * (len(self.names) - 1) // 2

    def totals(self, words: int) -> Totals:
        return Totals(words, len(self.rules.measures), self.pairs, len(self.names) * self.timed)


@dataclass(frozen=True)
class Summed:
    words: pa.Array
    totals: Totals
    tops: TopWords


def scope_of(slices: Sequence[Trained], rules: Rules, timed: bool) -> Scope:
    return Scope(rules, [trained.name for trained in slices], timed, slices[0].text is not None)


def rank(folder: Folder, slices: Sequence[Trained], rules: Rules, timed: bool) -> pa.Table:
    """The table of words for some of the slices, computed in this process."""
    scope = scope_of(slices, rules, timed)
    return tables(scope, sum_blocks(scope, folder, blocks(slices, slice_bytes(slices))))["words"]


def sum_blocks(scope: Scope, folder: Folder, work: list[PairBlock[Trained]]) -> Summed:
    return merge(scope, (_sum_block(scope, folder, block) for block in work))


def _sum_block(scope: Scope, folder: Folder, block: PairBlock[Trained]) -> Summed:
    slices = dict(zip((*block.rows, *block.columns), (*block.left, *block.right), strict=True))
    scored = {number: ScoredSlice(folder, one, scope.rules) for number, one in slices.items()}
    scorer = Scorer(scored, scope.rules)
    totals, tops = scope.totals(len(scorer.words)), []
    for i, j in block.pairs():
        pair = scorer.pair(block.rows[i], block.columns[j])
        totals.add(pair)
        tops.append(_top(pair, min(_KEPT, _KEPT_IN_ALL // scope.pairs)))
    return Summed(scorer.words, totals, _joined(tops))


def _top(pair: PairWords, kept: int) -> TopWords:
    score = pair.measures["score"]
    rows = np.argsort(-score)[:kept]
    q = np.full(len(score), np.nan) if pair.p is None else benjamini_hochberg(pair.p)
    a, b = np.full(len(rows), pair.a), np.full(len(rows), pair.b)
    return {"a": a, "b": b, "word": pair.ids[rows], "score": score[rows], "q": q[rows]}


def _joined(tops: list[TopWords]) -> TopWords:
    return {
        name: np.concatenate([np.zeros(0, kind), *(top[name] for top in tops)])
        for name, kind in TOP_COLUMNS.items()
    }


def merge(scope: Scope, sums: Iterable[Summed]) -> Summed:
    words, totals, tops = pa.array([], pa.large_string()), scope.totals(0), []
    for more in sums:
        words, (old_ids, new_ids) = unify([words, more.words])
        totals, before = scope.totals(len(words)), totals
        totals.merge(before, old_ids)
        totals.merge(more.totals, new_ids)
        tops.append(more.tops | {"word": new_ids[more.tops["word"]]})
    return Summed(words, totals, _joined(tops))


def tables(scope: Scope, summed: Summed) -> dict[str, pa.Table]:
    """`words`, and for slices in time order `word_dates`."""
    table = _table(scope, summed)
    if not scope.timed:
        return {"words": table}
    ranges = ["changed_from", "changed_to"]
    dated = table.select(["word", "changed_at", *ranges]).drop_null()
    return {"words": table.drop_columns(ranges), "word_dates": dated}


def _table(scope: Scope, summed: Summed) -> pa.Table:
    words, totals, labels = summed.words, summed.totals, pa.array(scope.names)
    pairs = totals.sums.pairs
    scored, q = pairs > 0, np.full(len(words), np.nan)
    if scope.rules.null:
        q[scored] = q_values(totals.smallest.p[scored], pairs[scored])
    a, b, count_a, count_b = totals.top.found
    means = totals.sums.sums / np.maximum(pairs, 1)
    columns = {
        "word": words.cast(pa.string()),
        **dict(zip(scope.rules.measures, means, strict=True)),
        "q": pa.array(q, mask=np.isnan(q)),
        "a": labels.take(a),
        "b": labels.take(b),
        "count_a": count_a if scope.has_counts else pa.nulls(len(words), pa.int64()),
        "count_b": count_b if scope.has_counts else pa.nulls(len(words), pa.int64()),
        "pairs": pairs,
    }
    if scope.timed:
        found = dates(totals)
        undated = (q > Q_LEVEL) | ~found.is_supported
        columns["changed_at"] = labels.take(pa.array(found.best, mask=undated))
        columns["change"] = pa.array(found.step, mask=undated)
        columns["changed_from"] = labels.take(pa.array(found.earliest, mask=undated))
        columns["changed_to"] = labels.take(pa.array(found.latest, mask=undated))
    table = pa.table(columns).filter(scored)
    return table.take(pc.sort_indices(table, [("score", "descending"), ("word", "ascending")]))

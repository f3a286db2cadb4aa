"""Ranking words over pairs of slices, a block of pairs at a time."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec import Struct

from langvar.hashing import digest
from langvar.measure.significance import FEWEST_NULL_WORDS, Null, benjamini_hochberg
from langvar.measure.totals import PairWords, Totals
from langvar.stages.blocks import Block, blocks
from langvar.stages.context import Context
from langvar.stages.scoring import Rules, Scorer, Usage, slice_bytes
from langvar.store import highlights, parquet
from langvar.store.catalog import Catalog, Trained
from langvar.store.folder import Folder
from langvar.store.outputs import WORK
from langvar.tokens.passages import unify

#: A word is dated only if its q is at most this.
_DATED_Q = 0.1
_MOST_TASKS = 32
#: Top words kept for one pair, and for all pairs together.
_KEPT, _KEPT_IN_ALL = 20, 60_000

#: The words, their totals, and tables of the pairs' top words.
_Summed = tuple[pa.Array, Totals, list[pa.Table]]


class _Ranked(Struct):
    null: Null | None


@dataclass(frozen=True)
class _Study:
    rules: Rules
    slices: int
    timed: bool

    @property
    def pairs(self) -> int:
        return self.slices * (self.slices - 1) // 2

    def totals(self, size: int) -> Totals:
        return Totals(size, self.rules.measures, self.pairs, self.slices * self.timed)


def run(context: Context, catalog: Catalog, anchors: str) -> tuple[Null | None, str, pa.Table]:
    """The words' null distribution, the home of the highlights, and the table over all pairs.

    `anchors` is their digest.
    """

    def make(home: str) -> _Ranked:
        rules = Rules(catalog.anchors or "", catalog.min_count)
        if catalog.controls:
            (null,) = context.map("null", partial(_fit_null, rules), [catalog], quiet=True)
            rules = Rules(rules.anchors, rules.min_count, null)
        study = _Study(rules, len(catalog.trained), catalog.times is not None)
        work = blocks(catalog.trained, slice_bytes(catalog.trained))
        shares = [work[start::_MOST_TASKS] for start in range(min(len(work), _MOST_TASKS))]
        sums = context.map("words", partial(_sum_blocks, study), shares, lambda s: s[0].memory)
        words, totals, tops = summed = _merge(study, sums)
        parquet.write(
            context.folder, f"{home}/words.parquet", _table(study, summed, catalog.trained)
        )
        highlights.write_pair_words(context.folder, home, pa.concat_tables(tops))
        if study.timed:
            highlights.write_courses(context.folder, home, words, totals.courses.scores)
        return _Ranked(rules.null)

    name = digest("words", anchors, catalog.min_count, catalog.times is not None, _KEPT)
    marker = context.ensure("words", WORK, name, _Ranked, make)
    table = parquet.read(context.folder, marker.home, "words.parquet")
    return marker.content.null, marker.home, table


def rank(folder: Folder, slices: Sequence[Trained], rules: Rules, timed: bool) -> pa.Table:
    """The same table for some of the slices, computed in this process."""
    study = _Study(rules, len(slices), timed)
    summed = _sum_blocks(study, folder, blocks(slices, slice_bytes(slices)))
    return _table(study, summed, slices)


def _fit_null(rules: Rules, folder: Folder, catalog: Catalog) -> Null | None:
    samples = []
    for deal in catalog.controls:
        scorer = Scorer(
            dict(enumerate(Usage(folder, control, rules, is_control=True) for control in deal)),
            rules,
        )
        samples += [scorer.null_sample(a, b) for a, b in combinations(range(len(deal)), 2)]
    values, frequencies = (np.concatenate(column) for column in zip(*samples, strict=True))
    return Null.fit(values, frequencies) if len(values) >= FEWEST_NULL_WORDS else None


def _sum_blocks(study: _Study, folder: Folder, work: list[Block[Trained]]) -> _Summed:
    return _merge(study, (_sum_block(study, folder, block) for block in work))


def _sum_block(study: _Study, folder: Folder, block: Block[Trained]) -> _Summed:
    slices = dict(zip((*block.rows, *block.columns), (*block.left, *block.right), strict=True))
    usages = {number: Usage(folder, trained, study.rules) for number, trained in slices.items()}
    scorer = Scorer(usages, study.rules)
    totals = study.totals(len(scorer.words))
    kept = min(_KEPT, _KEPT_IN_ALL // study.pairs)
    tops = []
    for i, j in block.pairs():
        pair = scorer.pair(block.rows[i], block.columns[j])
        totals.add(pair)
        tops.append(_top(pair, kept))
    if not tops:
        return scorer.words, totals, []
    columns = {name: np.concatenate([top[name] for top in tops]) for name in tops[0]}
    return scorer.words, totals, [pa.table(columns | {"word": scorer.words.take(columns["word"])})]


def _top(pair: PairWords, kept: int) -> dict[str, np.ndarray]:
    """A pair's highest words, by their ids."""
    score = pair.measures["score"]
    rows = np.argsort(-score)[:kept]
    q = np.full(len(score), np.nan) if pair.p is None else benjamini_hochberg(pair.p)
    a, b = np.full(len(rows), pair.a), np.full(len(rows), pair.b)
    return {"a": a, "b": b, "word": pair.ids[rows], "score": score[rows], "q": q[rows]}


def _merge(study: _Study, sums: Iterable[_Summed]) -> _Summed:
    words, totals = pa.array([], pa.large_string()), study.totals(0)
    tops: list[pa.Table] = []
    for more_words, more, more_tops in sums:
        tops += more_tops
        words, ids = unify([words, more_words])
        totals, before = study.totals(len(words)), totals
        totals.merge(before, ids[0])
        totals.merge(more, ids[1])
    return words, totals, tops


def _table(study: _Study, summed: _Summed, slices: Sequence[Trained]) -> pa.Table:
    words, totals, _ = summed
    scored, labels = totals.pairs > 0, pa.array([trained.name for trained in slices])
    q = np.full(len(words), np.nan)
    if study.rules.null:
        q[scored] = benjamini_hochberg(totals.p_values()[scored])
    a, b, count_a, count_b = totals.top_pair.T
    columns = {
        "word": words.cast(pa.string()),
        **{measure: totals.mean(measure) for measure in totals.measures},
        "q": pa.array(q, mask=np.isnan(q)),
        "a": labels.take(a),
        "b": labels.take(b),
        "count_a": count_a if slices[0].text else pa.nulls(len(words), pa.int64()),
        "count_b": count_b if slices[0].text else pa.nulls(len(words), pa.int64()),
        "pairs": totals.pairs,
    }
    if study.timed:
        cut, step = totals.change_points()
        undated = (q > _DATED_Q) | ((step <= 0) & (totals.pairs > 1))
        columns["changed_at"] = labels.take(pa.array(cut, mask=undated))
        columns["change"] = pa.array(step, mask=undated)
    table = pa.table(columns).filter(scored)
    return table.take(pc.sort_indices(table, [("score", "descending"), ("word", "ascending")]))

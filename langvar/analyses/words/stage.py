"""Ranking words over all pairs of slices. Tasks leave their totals in storage for a last one."""

from functools import partial
from itertools import combinations

import msgspec
import numpy as np
import pyarrow as pa

from langvar.analyses.blocks import PairBlock, blocks
from langvar.analyses.record import Outcome
from langvar.analyses.words import highlights, summing
from langvar.analyses.words.scoring import Rules, ScoredSlice, Scorer, slice_bytes
from langvar.analyses.words.summing import TOP_COLUMNS, Scope, Summed
from langvar.hashing import digest
from langvar.measure.significance import Null
from langvar.stages.context import Context
from langvar.store import work
from langvar.store.catalog import Catalog, Output, Trained
from langvar.store.folder import Folder
from langvar.store.outputs import WORK

_MOST_TASKS = 32

#: A task's number, and its blocks of pairs.
_Share = tuple[int, list[PairBlock[Trained]]]


def run(context: Context, catalog: Catalog, version: str) -> Outcome:
    anchors, timed = catalog.anchors, catalog.times is not None
    assert anchors is not None

    def make(attempt_dir: str) -> Output:
        rules = Rules(anchors.attempt_dir, catalog.min_count)
        if catalog.controls:
            memory = max(2 * len(pool) * slice_bytes(pool) for pool in catalog.controls)
            null = context.call("null", partial(_fit_null, rules, catalog.controls), memory)
            rules = Rules(rules.anchors, rules.min_count, null)
        scope = summing.scope_of(catalog.trained, rules, timed)
        every = blocks(catalog.trained, slice_bytes(catalog.trained))
        shares = [(n, every[n::_MOST_TASKS]) for n in range(min(len(every), _MOST_TASKS))]
        task = partial(_sum_share, scope, attempt_dir)
        sizes = context.map("words", task, shares, lambda share: share[1][0].memory)
        finish = partial(_write_tables, scope, attempt_dir, len(shares))
        tables = context.call("words", finish, memory=4 * max(sizes))
        work.clear_passing(context.folder, attempt_dir)
        return Output(attempt_dir, tables, {"null": msgspec.to_builtins(rules.null)})

    name = digest(version, anchors.digest, catalog.min_count, timed)
    return Outcome(context.ensure("words", WORK, name, Output, make).content)


def _fit_null(rules: Rules, pools: list[list[Trained]], folder: Folder) -> Null | None:
    samples = []
    for pool in pools:
        scored = (ScoredSlice(folder, control, rules, is_control=True) for control in pool)
        scorer = Scorer(dict(enumerate(scored)), rules)
        samples += [scorer.null_sample(a, b) for a, b in combinations(range(len(pool)), 2)]
    return Null.fit(*(np.concatenate(column) for column in zip(*samples, strict=True)))


def _sum_share(scope: Scope, attempt_dir: str, folder: Folder, share: _Share) -> int:
    """Gives the bytes that its totals take."""
    number, own = share
    summed = summing.sum_blocks(scope, folder, own)
    arrays = summed.totals.arrays() | summed.tops
    arrays["words"] = work.pack_texts(summed.words.to_pylist())
    work.leave_arrays(folder, attempt_dir, str(number), arrays)
    return sum(array.nbytes for array in arrays.values())


def _load_share(scope: Scope, attempt_dir: str, folder: Folder, number: int) -> Summed:
    arrays = work.take_arrays(folder, attempt_dir, str(number))
    words = pa.array(work.unpack_texts(arrays["words"]), pa.large_string())
    totals = scope.totals(len(words))
    totals.restore(arrays)
    return Summed(words, totals, {name: arrays[name] for name in TOP_COLUMNS})


def _write_tables(scope: Scope, attempt_dir: str, shares: int, folder: Folder) -> list[str]:
    summed = summing.merge(
        scope, map(partial(_load_share, scope, attempt_dir, folder), range(shares))
    )
    tables = summing.tables(scope, summed)
    for name, table in tables.items():
        work.save_table(folder, attempt_dir, name, table)
    tops = summed.tops | {"word": summed.words.take(summed.tops["word"])}
    highlights.write_pair_words(folder, attempt_dir, pa.table(tops))
    if scope.timed:
        highlights.write_courses(folder, attempt_dir, summed.words, summed.totals.courses.scores)
    return list(tables)

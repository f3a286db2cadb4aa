"""Pools for the control slices: all slices' text shuffled together, so that nothing differs."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from langvar.code_version import code_version
from langvar.design.experiment import Design
from langvar.design.portions import ByUnit
from langvar.hashing import digest, rekey, seed_of
from langvar.runtime.worker import cancellable
from langvar.stages.context import Context
from langvar.store.folder import Folder
from langvar.store.outputs import CONTROLS, ensure
from langvar.store.samples import Sample, read_sample
from langvar.store.slices import SliceWriter, StoredSlice, read_vocabulary
from langvar.tokens import passages, sorting
from langvar.tokens.sorting import Sorter


@dataclass(frozen=True)
class _Pooling:
    version: str
    number: int
    shares: list[Sample]


def run(context: Context, slices: list[StoredSlice], design: Design) -> list[StoredSlice]:
    """Store each of the design's pools as one slice."""
    version = code_version(__name__)
    work = [
        _Pooling(version, number, [Sample(stored, pool.shares[stored.name]) for stored in slices])
        for number, pool in enumerate(design.pools)
    ]
    outputs = context.map("controls", _ensure_pool, work, _memory)
    context.keep("controls", [(pool.attempt_dir, reused) for pool, reused in outputs])
    return [pool for pool, _ in outputs]


def _memory(pooling: _Pooling) -> int:
    return sorting.memory(sum(share.tokens for share in pooling.shares))


def _ensure_pool(folder: Folder, pooling: _Pooling) -> tuple[StoredSlice, bool]:
    def make(attempt_dir: str) -> StoredSlice:
        words, counts = pa.array([], pa.large_string()), np.zeros(0, np.int64)
        with Sorter(sum(share.tokens for share in pooling.shares)) as sorter:
            for position, share in enumerate(pooling.shares):
                own = read_vocabulary(folder, share.slice)["word"].combine_chunks()
                words, (_, new_ids) = passages.unify([words, own])
                counts = np.pad(counts, (0, len(words) - len(counts)))
                for table in _rekeyed(folder, share, seed_of(pooling.number, position)):
                    table = passages.renumber(table, new_ids)
                    counts += passages.word_counts(table, len(words))
                    sorter.add(table)
            with SliceWriter(folder, attempt_dir) as writer:
                return writer.add(
                    "controls", sorter, words, counts, pooling.shares[0].slice.weighted
                )

    name = digest(pooling.version, pooling.number, [share.identity for share in pooling.shares])
    marker, reused = ensure(folder, CONTROLS, name, StoredSlice, make)
    return marker.content, reused


def _rekeyed(folder: Folder, share: Sample, salt: int) -> Iterator[pa.Table]:
    """With new random keys. Each draw has a range of keys to itself, so it is stored in one run."""
    for table in cancellable()(read_sample(folder, share)):
        keys = rekey(passages.column(table, "key"), salt)
        if isinstance(share.portion, ByUnit):
            count = len(share.portion.draws)
            draws = passages.column(table, "slice").astype(np.uint64)
            keys = draws * np.uint64(2**64 // count) + keys // np.uint64(count + 1)
        yield passages.replace(table, slice=np.zeros(len(table), np.int32), key=keys)

"""Pools for the control slices: all slices' text shuffled together, so that nothing differs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from langvar.code_version import code_version
from langvar.design.experiment import Design
from langvar.hashing import digest, rekey, seed_of
from langvar.runtime.worker import cancellable
from langvar.stages.context import Context
from langvar.store.folder import Folder
from langvar.store.outputs import CONTROLS, ensure
from langvar.store.samples import Sample, read_sample
from langvar.store.slice_writer import SliceWriter
from langvar.store.slices import StoredSlice, read_vocabulary
from langvar.tokens import BIN_SHIFT, passages, sorting, vocabulary
from langvar.tokens.sorting import Sorter
from langvar.tokens.vocabulary import Vocabulary

#: What a word takes in each control slice, even if that lacks it.
_ID_BYTES = 20


@dataclass(frozen=True)
class _Pooling:
    version: str
    number: int
    controls: int
    shares: list[Sample]


def run(context: Context, slices: list[StoredSlice], design: Design) -> list[list[StoredSlice]]:
    """Store the control slices of each pool. One whose text is as before keeps its models."""
    version = code_version(__name__)
    work = [
        _Pooling(
            version,
            number,
            len(pool.controls),
            [
                Sample(stored, pool.shares[stored.name])
                for stored in slices
                if stored.name in pool.shares
            ],
        )
        for number, pool in enumerate(design.pools)
    ]
    outputs = context.map("controls", _ensure_pool, work, _memory)
    context.keep("controls", [(pool[0].attempt_dir, reused) for pool, reused in outputs])
    return [pool for pool, _ in outputs]


def memory(shares: Sequence[tuple[int, int]], size: int, controls: int) -> int:
    """For so many tokens, each from a slice of so many distinct words, in `size` bytes."""
    words = sum(map(min, shares))
    return sorting.memory(size) + vocabulary.memory(words) + _ID_BYTES * words * controls


def _memory(pooling: _Pooling) -> int:
    shares = [(one.tokens, one.slice.distinct_words) for one in pooling.shares]
    return memory(shares, _size(pooling), pooling.controls)


def _size(pooling: _Pooling) -> int:
    """Its bytes in memory. An n-gram has two tokens or more, and is one row however often used."""
    tokens = sum(share.tokens for share in pooling.shares)
    rows = sum(one.tokens * one.slice.documents // one.slice.tokens for one in pooling.shares)
    return sorting.table_bytes(tokens, tokens // 2 if pooling.shares[0].slice.weighted else rows)


def _ensure_pool(folder: Folder, pooling: _Pooling) -> tuple[list[StoredSlice], bool]:
    def make(attempt_dir: str) -> list[StoredSlice]:
        words, weighted, count = Vocabulary(), pooling.shares[0].slice.weighted, pooling.controls
        with Sorter(np.full(count, _size(pooling) / count)) as sorter:
            for table in words.stream(_pieces(folder, pooling), count):
                words.count(table)
                sorter.add(table)
            names = [f"control {number + 1}" for number in range(count)]
            with SliceWriter(folder, attempt_dir, names, words, weighted) as writer:
                return writer.write(sorter.drain(), words.totals(count), weighted)

    name = digest(pooling.version, pooling.number, [share.identity for share in pooling.shares])
    marker, reused = ensure(folder, CONTROLS, name, list[StoredSlice], make)
    return marker.content, reused


def _pieces(folder: Folder, pooling: _Pooling) -> Iterator[tuple[pa.Table, pa.Array]]:
    """The shares' rows with just the words that they use, which may be few of their slices'."""
    for position, share in enumerate(pooling.shares):
        words = read_vocabulary(folder, share.slice)["word"].combine_chunks()
        for table in _rekeyed(folder, share, seed_of(pooling.number, position)):
            yield passages.compacted(table, words)


def _rekeyed(folder: Folder, share: Sample, salt: int) -> Iterator[pa.Table]:
    """With new random keys. Each draw has half a control slice's keys, and is a bin of units."""
    for table in cancellable()(read_sample(folder, share)):
        draws = passages.column(table, "slice").astype(np.uint64)
        keys = rekey(passages.column(table, "key"), salt) >> 1 | draws << 63
        codes = (draws // 2).astype(np.int32)
        yield passages.replace(table, slice=codes, key=keys, unit=draws << BIN_SHIFT)

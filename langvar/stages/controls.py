"""Pools for the control slices: all slices' text shuffled together, so that nothing differs."""

from collections.abc import Iterator, Sequence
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
from langvar.store.slice_writer import SliceWriter
from langvar.store.slices import StoredSlice, read_vocabulary
from langvar.tokens import BIN_SHIFT, passages, sorting, vocabulary
from langvar.tokens.sorting import Sorter
from langvar.tokens.vocabulary import Vocabulary


@dataclass(frozen=True)
class _Pooling:
    version: str
    number: int
    shares: list[Sample]


def run(context: Context, slices: list[StoredSlice], design: Design) -> list[StoredSlice]:
    """Store each of the design's pools as one slice."""
    version = code_version(__name__)
    work = [
        _Pooling(
            version,
            number,
            [
                Sample(stored, pool.shares[stored.name])
                for stored in slices
                if stored.name in pool.shares
            ],
        )
        for number, pool in enumerate(design.pools)
    ]
    outputs = context.map("controls", _ensure_pool, work, _memory)
    context.keep("controls", [(pool.attempt_dir, reused) for pool, reused in outputs])
    return [pool for pool, _ in outputs]


def memory(shares: Sequence[tuple[int, int]], size: int) -> int:
    """For so many tokens, each from a slice of so many distinct words, in `size` bytes."""
    return sorting.memory(size) + vocabulary.memory(sum(map(min, shares)))


def _memory(pooling: _Pooling) -> int:
    return memory(
        [(one.tokens, one.slice.distinct_words) for one in pooling.shares], _size(pooling)
    )


def _size(pooling: _Pooling) -> int:
    """Its bytes in memory. An n-gram has two tokens or more, and is one row however often used."""
    tokens = sum(share.tokens for share in pooling.shares)
    rows = sum(one.tokens * one.slice.documents // one.slice.tokens for one in pooling.shares)
    return sorting.table_bytes(tokens, tokens // 2 if pooling.shares[0].slice.weighted else rows)


def _ensure_pool(folder: Folder, pooling: _Pooling) -> tuple[StoredSlice, bool]:
    def make(attempt_dir: str) -> StoredSlice:
        words, weighted = Vocabulary(), pooling.shares[0].slice.weighted
        with Sorter(np.array([_size(pooling)])) as sorter:
            for table in words.join(_pieces(folder, pooling), 1):
                words.count(table)
                sorter.add(table)
            with SliceWriter(folder, attempt_dir, ["controls"], words, weighted) as writer:
                return writer.write(sorter.drain(), words.totals(1), weighted)[0]

    name = digest(pooling.version, pooling.number, [share.identity for share in pooling.shares])
    marker, reused = ensure(folder, CONTROLS, name, StoredSlice, make)
    return marker.content, reused


def _pieces(folder: Folder, pooling: _Pooling) -> Iterator[tuple[pa.Table, pa.Array]]:
    """The shares' rows with just the words that they use, which may be few of their slices'."""
    for position, share in enumerate(pooling.shares):
        words = read_vocabulary(folder, share.slice)["word"].combine_chunks()
        for table in _rekeyed(folder, share, seed_of(pooling.number, position)):
            yield passages.compacted(table, words)


def _rekeyed(folder: Folder, share: Sample, salt: int) -> Iterator[pa.Table]:
    """With new random keys. Each draw has a range of keys to itself, and is a bin of units."""
    assert isinstance(share.portion, ByUnit)
    count = len(share.portion.draws)
    for table in cancellable()(read_sample(folder, share)):
        draws = passages.column(table, "slice").astype(np.uint64)
        keys = rekey(passages.column(table, "key"), salt) // np.uint64(count + 1)
        keys += draws * np.uint64(2**64 // count)
        codes = np.zeros(len(table), np.int32)
        yield passages.replace(table, slice=codes, key=keys, unit=draws << BIN_SHIFT)

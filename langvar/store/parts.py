"""What tokenizing and shuffling tasks store: parts, each a file of blocks in the order of slices.

A block has the names of its slices and the words of its tokens, so a reader of a few slices
fetches little but their rows.
"""

import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import pairwise
from typing import NamedTuple

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec import Struct

from langvar.read.batch import Tally
from langvar.store import blocks
from langvar.store.blocks import Block
from langvar.store.folder import Folder
from langvar.store.outputs import PARTS, checked, damaged, read_marker
from langvar.tokens import passages
from langvar.tokens.sizes import SliceSize
from langvar.tokens.sorting import table_bytes

#: The kinds of rows, which name their files.
PASSAGES, EXAMPLES, TITLES = "part", "examples", "titles"
#: The bytes in memory of a part's rows and dictionaries.
PART_BYTES = 48_000_000
#: Slices share a block of about this size. One that would fill a quarter of it gets its own.
BLOCK_BYTES = 250_000
_LARGEST_BLOCK = 4_000_000
_INDEX = "blocks.json"

#: For each kind, the blocks of each of its parts.
_Index = dict[str, list[list[Block]]]


class Rows(NamedTuple):
    """A table whose slice codes index `names`, and whose tokens, if it has any, index `words`."""

    table: pa.Table
    names: pa.Array
    words: pa.Array | None = None

    def coded_by(self, names: pa.Array) -> pa.Table:
        """The table with codes that index other names, or with -1."""
        codes = pc.index_in(self.names, names).fill_null(-1).to_numpy()
        return passages.replace(self.table, slice=codes[passages.column(self.table, "slice")])


class PartSet(Struct, frozen=True, array_like=True, gc=False):
    """The parts that one task stored."""

    attempt_dir: str
    #: Its parts of passages, and their bytes in memory.
    count: int
    size: int
    #: The names of its first and last slice.
    first: str
    last: str
    #: Of the file that lists the blocks.
    checksum: int


class Tokenized(Struct):
    """The marker of one input group."""

    tally: Tally
    slices: dict[str, SliceSize]
    parts: PartSet


def read_tokenized(folder: Folder, digest: str) -> Tokenized:
    marker = read_marker(folder, f"{PARTS}/{digest}", Tokenized)
    if marker is None:
        raise damaged(folder, f"{PARTS}/{digest}", "it has no marker")
    return marker.content


class PartWriter(ThreadPoolExecutor):
    """Takes rows in any order. With `overlaps`, a part is written while its kind's next fills."""

    def __init__(self, folder: Folder, attempt_dir: str, overlaps: bool = False) -> None:
        super().__init__(2)
        self._folder, self._attempt_dir, self._overlaps = folder, attempt_dir, overlaps
        self._held: dict[str, list[Rows]] = defaultdict(list)
        self._held_bytes: Counter[str] = Counter()
        self._writing: dict[str, Future[None]] = {}
        self._index: _Index = {PASSAGES: [], EXAMPLES: [], TITLES: []}
        self._size = 0

    def add(self, kind: str, rows: Rows) -> None:
        if not len(rows.table):
            return
        self._held[kind].append(rows)
        # Joining dictionaries takes several times their bytes.
        self._held_bytes[kind] += rows.table.nbytes + sum(2 * own.nbytes for own in rows[1:] if own)
        self._size += rows.table.nbytes * (kind == PASSAGES)
        if self._held_bytes[kind] >= PART_BYTES:
            self.flush(kind)

    def flush(self, kind: str) -> None:
        self._held_bytes[kind] = 0
        if held := self._held.pop(kind, None):
            self._wait(kind)
            if self._overlaps:
                self._writing[kind] = self.submit(self._write, kind, held)
            else:
                self._write(kind, held)

    def finish(self) -> PartSet:
        for kind in self._index:
            self.flush(kind)
        for kind in self._index:
            self._wait(kind)
        index, parts = msgspec.json.encode(self._index), self._index[PASSAGES]
        self._folder.write(f"{self._attempt_dir}/{_INDEX}", index)
        first = min((part[0].first for part in parts), default="")
        last = max((part[-1].last for part in parts), default="")
        return PartSet(self._attempt_dir, len(parts), self._size, first, last, zlib.crc32(index))

    def _wait(self, kind: str) -> None:
        if writing := self._writing.get(kind):
            writing.result()

    def _write(self, kind: str, held: list[Rows]) -> None:
        name = f"{self._attempt_dir}/{_file(kind, len(self._index[kind]))}"
        self._index[kind].append(blocks.write(self._folder, name, _as_blocks(_joined(held))))


def _file(kind: str, number: int) -> str:
    return f"{kind}-{number}.blocks"


def _joined(held: list[Rows]) -> Rows:
    """With one dictionary, and the names in order. Empties the list, to free its memory."""
    names, codes = passages.unify([rows.names for rows in held])
    order = pc.sort_indices(names).to_numpy()
    ranks = np.argsort(order).astype(np.int32)
    tables = [
        passages.replace(rows.table, slice=ranks[own][passages.column(rows.table, "slice")])
        for rows, own in zip(held, codes, strict=True)
    ]
    dictionaries = [rows.words for rows in held if rows.words is not None]
    held.clear()
    if not dictionaries:
        return Rows(pa.concat_tables(tables).combine_chunks(), names.take(order))
    words, new_ids = passages.unify(dictionaries)
    return Rows(passages.join(tables, new_ids), names.take(order), words)


def _as_blocks(rows: Rows) -> Iterator[pa.RecordBatch]:
    """The slices' names, and any tokens, become Arrow's dictionary arrays."""
    table, names, words = rows
    del rows
    codes = passages.column(table, "slice")
    order = passages.order_by_code(codes)
    codes = codes[order]
    if words is None:
        cuts = _cuts(codes, np.full(len(table), table.nbytes // len(table)))
        table = table if (np.diff(order) == 1).all() else table.take(order)
    else:
        cuts = _cuts(
            codes, table_bytes(passages.lengths(table)[order], np.ones(len(table), np.int64))
        )
        table, old_ids, bounds = passages.with_own_ids(table, order, cuts[:-1])
    for number, (start, stop) in enumerate(pairwise(cuts)):
        block, own = table.slice(start, stop - start), codes[start:stop]
        named = names.take(np.arange(own[0], own[-1] + 1))
        block = passages.replace(block, slice=pa.DictionaryArray.from_arrays(own - own[0], named))
        if words is not None:
            (ids, offsets), (low, high) = passages.flat(block), bounds[number : number + 2]
            # Most blocks have so few words that an id takes two bytes.
            narrow = np.empty(len(ids), np.min_scalar_type(high - low))
            ids = np.subtract(ids, np.int32(low), out=narrow, casting="unsafe")
            tokens = pa.DictionaryArray.from_arrays(ids, words.take(old_ids[low:high]), safe=False)
            lists = pa.ListArray.from_arrays(offsets.astype(np.int32), tokens)
            block = passages.replace(block, tokens=lists)
        yield from block.combine_chunks().to_batches()


def _cuts(codes: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The rows at which blocks start, and the end. A reader of one slice fetches a whole block."""
    before, firsts = np.cumsum(sizes) - sizes, passages.run_starts(codes)
    ends = np.append(firsts[1:], len(codes))
    is_large = np.diff(before[firsts], append=sizes.sum()) >= BLOCK_BYTES // 4
    shared = firsts[passages.run_starts(before[firsts] // BLOCK_BYTES)]
    within = (before - np.repeat(before[firsts], ends - firsts)) // _LARGEST_BLOCK
    long = np.flatnonzero(np.diff(within) > 0) + 1
    return np.unique(np.concatenate([shared, firsts[is_large], ends[is_large], long, ends[-1:]]))


class PartReader:
    """The rows of the slices from `first` to `last` in one set of parts."""

    def __init__(self, folder: Folder, parts: PartSet, first: str, last: str) -> None:
        self._folder, self._attempt_dir = folder, parts.attempt_dir
        self._first, self._last = first, last
        with checked(folder, parts.attempt_dir, pa.ArrowInvalid):
            index = folder.read(f"{parts.attempt_dir}/{_INDEX}") or b""
            blocks.verify(index, parts.checksum)
        self._index = msgspec.json.decode(index, type=_Index)

    def rows(self, kind: str) -> Iterator[Rows]:
        for number, part in enumerate(self._index[kind]):
            if own := [one for one in part if one.first <= self._last and one.last >= self._first]:
                stored = blocks.read(self._folder, self._attempt_dir, _file(kind, number), own)
                yield from filter(None, map(self._wanted, stored))

    def _wanted(self, block: pa.RecordBatch) -> Rows | None:
        names, codes = block["slice"].dictionary, block["slice"].indices.to_numpy()
        low = pc.less(names, self._first).true_count
        high = pc.less_equal(names, self._last).true_count
        start, stop = np.searchsorted(codes, [low, high])
        if start == stop:
            return None
        table, words = pa.Table.from_batches([block]), None
        table = passages.replace(table, slice=codes - np.int32(low))
        if "tokens" in table.column_names:
            tokens, offsets = block["tokens"].values, block["tokens"].offsets.to_numpy()
            table = passages.with_tokens(table, tokens.indices.to_numpy(), offsets)
            words = tokens.dictionary
        if stop - start < len(table):
            table = table.slice(start, stop - start)
            if words is not None:
                table, words = passages.compacted(table, words)
        return Rows(table, names[low:high], words)

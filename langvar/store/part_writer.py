"""Collecting rows in any order, and storing them as parts."""

import zlib
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import pairwise

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from langvar.store import blocks, parts
from langvar.store.folder import Folder
from langvar.store.parts import PASSAGES, TITLES, BlockIndex, PartSet, Rows
from langvar.tokens import passages
from langvar.tokens.dictionary import Dictionary
from langvar.tokens.gather import each_group, look_up, take_strings, with_room
from langvar.tokens.sorting import table_bytes

_LARGEST_BLOCK = 4_000_000
#: What a word of a part takes in the dictionaries' hash tables, beside its letters.
_WORD_BYTES = 40


class PartWriter(ThreadPoolExecutor):
    """With `overlaps`, a part is written while its kind's next fills."""

    def __init__(self, folder: Folder, attempt_dir: str, overlaps: bool = False) -> None:
        super().__init__(2)
        self._folder, self._attempt_dir, self._overlaps = folder, attempt_dir, overlaps
        self._filling: dict[str, _Part] = defaultdict(_Part)
        self._writing: dict[str, Future[np.ndarray]] = {}
        self._index: BlockIndex = {PASSAGES: [], TITLES: []}
        self._size = 0

    @property
    def dictionary(self) -> Dictionary:
        """Of the part that the next passages go into. They need no `words` if they index this."""
        return self._filling[PASSAGES].dictionary

    def add(self, kind: str, rows: Rows) -> None:
        if len(rows.table):
            self._filling[kind].add(rows)
            self._size += rows.table.nbytes * (kind == PASSAGES)
            if self._filling[kind].size >= parts.PART_BYTES:
                self.flush(kind)

    def flush(self, kind: str) -> None:
        if not self._filling[kind].held:
            return
        part = self._filling.pop(kind)
        # The next part takes over a written one's room, since fresh memory is slow to touch.
        if not self._overlaps:
            self._filling[kind].ids = self._write(kind, part)
            return
        if writing := self._writing.get(kind):
            self._filling[kind].ids = writing.result()
        self._writing[kind] = self.submit(self._write, kind, part)

    def finish(self) -> PartSet:
        for kind in self._index:
            self.flush(kind)
        for writing in self._writing.values():
            writing.result()
        index, own = msgspec.json.encode(self._index), self._index[PASSAGES]
        self._folder.write(f"{self._attempt_dir}/{parts.INDEX_FILE}", index)
        first = min((part[0].first for part in own), default="")
        last = max((part[-1].last for part in own), default="")
        return PartSet(self._attempt_dir, len(own), self._size, first, last, zlib.crc32(index))

    def _write(self, kind: str, part: "_Part") -> np.ndarray:
        name = f"{self._attempt_dir}/{parts.file_name(kind, len(self._index[kind]))}"
        # zstd takes long over the ids of running text, and saves little. N-grams repeat theirs.
        uncompressed = ["key", "tokens"] if kind == PASSAGES and not part.has_weights else []
        self._index[kind].append(blocks.write(self._folder, name, part.as_blocks(), uncompressed))
        return part.ids


class _Part:
    """The rows of one part until it is written."""

    def __init__(self) -> None:
        self.dictionary = Dictionary()
        #: The tokens of all the rows, and room for more.
        self.ids, self._tokens = np.empty(0, np.int32), 0
        #: In these tables, `tokens` is only their number.
        self.held: list[Rows] = []
        self._row_bytes = 0

    @property
    def has_weights(self) -> bool:
        return any(passages.column(rows.table, "weight").max() > 1 for rows in self.held)

    @property
    def size(self) -> int:
        return (
            self._row_bytes + 2 * self.dictionary.words.nbytes + _WORD_BYTES * len(self.dictionary)
        )

    def add(self, rows: Rows) -> None:
        table, names, words = rows
        self._row_bytes += table.nbytes + 2 * names.nbytes
        if "tokens" in table.column_names:
            (ids, offsets), start = passages.flat(table), self._tokens
            self._tokens += len(ids)
            if self._tokens > len(self.ids):  # Untouched pages cost nothing.
                self.ids = with_room(self.ids, start, len(ids) + parts.PART_BYTES // 4)
            if words is None:
                self.ids[start : self._tokens] = ids
            else:
                look_up(self.dictionary.ids_of(words), ids, self.ids[start : self._tokens])
            table = passages.replace(table, tokens=np.diff(offsets))
        self.held.append(Rows(table, names))

    def as_blocks(self) -> Iterator[pa.RecordBatch]:
        """In the form that `parts.py` describes."""
        table, names = _joined(self.held)
        order = passages.order_by_code(passages.column(table, "slice"))
        codes = passages.column(table, "slice")[order]
        if "tokens" in table.column_names:
            sizes = passages.column(table, "tokens")
            starts, sizes = (np.cumsum(sizes) - sizes)[order], sizes[order]
            cuts = _cuts(codes, table_bytes(sizes, np.ones_like(sizes)))
            groups = each_group(self.ids[: self._tokens], starts, sizes, cuts)
        else:
            cuts = _cuts(codes, np.full(len(table), table.nbytes // len(table)))
        for start, stop in pairwise(cuts):
            block, own = table.take(order[start:stop]), codes[start:stop]
            named = pa.DictionaryArray.from_arrays(
                own - own[0], names.take(np.arange(own[0], own[-1] + 1))
            )
            block = passages.replace(block, slice=named)
            if "tokens" in table.column_names:
                block = self._with_tokens(block, *next(groups))
            yield from block.to_batches()

    def _with_tokens(
        self, block: pa.Table, ids: np.ndarray, offsets: np.ndarray, old_ids: np.ndarray
    ) -> pa.Table:
        # Most blocks have so few words that an id takes two bytes.
        ids = ids.astype(np.min_scalar_type(len(old_ids)))
        tokens = pa.ListArray.from_arrays(offsets.astype(np.int32), ids)
        weights = passages.column(block, "weight")
        weights = weights.astype(np.min_scalar_type(weights.max()))
        in_last_row = np.append(np.zeros(len(block), np.int32), np.int32(len(old_ids)))
        words = take_strings(self.dictionary.words, old_ids).cast(pa.string())
        block = passages.replace(block, tokens=tokens, weight=weights)
        return block.append_column("words", pa.ListArray.from_arrays(in_last_row, words))


def _joined(held: list[Rows]) -> tuple[pa.Table, pa.Array]:
    """One table, and its names in order. Empties the list, to free its memory."""
    names, codes = passages.unify([rows.names for rows in held])
    order = pc.sort_indices(names).to_numpy()
    ranks = np.argsort(order).astype(np.int32)
    tables = [
        passages.replace(rows.table, slice=ranks[own][passages.column(rows.table, "slice")])
        for rows, own in zip(held, codes, strict=True)
    ]
    held.clear()
    return pa.concat_tables(tables, promote_options="default").combine_chunks(), names.take(order)


def _cuts(codes: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The rows at which blocks start, and the end. A reader of one slice fetches a whole block."""
    before, firsts = np.cumsum(sizes) - sizes, passages.run_starts(codes)
    ends = np.append(firsts[1:], len(codes))
    is_large = np.diff(before[firsts], append=sizes.sum()) >= parts.BLOCK_BYTES // 4
    shared = firsts[passages.run_starts(before[firsts] // parts.BLOCK_BYTES)]
    within = (before - np.repeat(before[firsts], ends - firsts)) // _LARGEST_BLOCK
    long = np.flatnonzero(np.diff(within) > 0) + 1
    return np.unique(np.concatenate([shared, firsts[is_large], ends[is_large], long, ends[-1:]]))

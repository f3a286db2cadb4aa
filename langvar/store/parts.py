"""What tokenizing and shuffling tasks store: parts, each a file of blocks in the order of slices.

A block has the names of its slices and the words of its tokens, so a reader of a few slices
fetches little but their rows. Its `slice` is a dictionary array. Passages have `weight` and
`tokens` as narrow as their values allow. The last row of `words` is the list that the tokens index.
"""

from collections.abc import Iterator
from typing import NamedTuple

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec import Struct

from langvar import columns
from langvar.read.batch import CANDIDATE, KEPT, Tally
from langvar.store import blocks
from langvar.store.blocks import Block
from langvar.store.documents import DocumentFile
from langvar.store.folder import Folder
from langvar.store.outputs import PARTS, checked, damaged, read_marker
from langvar.tokens import passages
from langvar.tokens.sizes import SliceSize

#: The kinds of rows, which name their files.
PASSAGES, TITLES = "part", "titles"
#: The bytes in memory of a part's rows and dictionaries.
PART_BYTES = 48_000_000
#: Slices share a block of about this size. One that would fill a quarter of it gets its own.
BLOCK_BYTES = 250_000
INDEX_FILE = "blocks.json"

#: For each kind, the blocks of each of its parts.
BlockIndex = dict[str, list[list[Block]]]


class Rows(NamedTuple):
    """A table whose slice codes index `names`, and whose tokens, if it has any, index `words`."""

    table: pa.Table
    names: pa.Array
    words: pa.Array | None = None

    def coded_by(self, names: pa.Array) -> pa.Table:
        """The table with codes that index other names, or with -1."""
        codes = pc.index_in(self.names, names).fill_null(-1).to_numpy()
        return passages.replace(self.table, slice=codes[passages.column(self.table, "slice")])


class Columns(Struct, frozen=True):
    """Which of the columns that tokenizing stored go on into the slices."""

    #: The candidate that was found to be the unit.
    unit: str | None = None
    #: The folded names of the kept fields. With `--keep '*'`, some inputs may lack some.
    kept: tuple[str, ...] = ()

    def of(self, table: pa.Table) -> pa.Table:
        for name in (KEPT + one for one in self.kept):
            if name not in table.column_names:
                table = table.append_column(name, columns.blanks(len(table)))
        if self.unit is not None and CANDIDATE + self.unit in table.column_names:
            found, usual = candidate(table, self.unit), passages.column(table, "unit")
            table = passages.replace(table, unit=np.where(found == 0, usual, found))
        wanted = [name for name in table.column_names if not name.startswith(CANDIDATE)]
        return table.select(sorted(wanted))


def candidate(table: pa.Table, name: str) -> np.ndarray:
    """The hashes of a field that may be the unit, with 0 where a passage's record lacks it."""
    if CANDIDATE + name not in table.column_names:
        return np.zeros(len(table), np.uint64)
    return table[CANDIDATE + name].fill_null(0).to_numpy()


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
    documents: list[DocumentFile]


def read_tokenized(folder: Folder, digest: str) -> Tokenized:
    marker = read_marker(folder, f"{PARTS}/{digest}", Tokenized)
    if marker is None:
        raise damaged(folder, f"{PARTS}/{digest}", "it has no marker")
    return marker.content


def file_name(kind: str, number: int) -> str:
    return f"{kind}-{number}.blocks"


class PartReader:
    """The rows of the slices from `first` to `last` in one set of parts.

    Passages come with just the given `columns`, if there are any.
    """

    def __init__(
        self, folder: Folder, parts: PartSet, first: str, last: str, columns: Columns | None = None
    ) -> None:
        self._folder, self._attempt_dir, self._columns = folder, parts.attempt_dir, columns
        self._first, self._last = first, last
        with checked(folder, parts.attempt_dir, pa.ArrowInvalid):
            index = folder.read(f"{parts.attempt_dir}/{INDEX_FILE}") or b""
            blocks.verify(index, parts.checksum)
        self._index = msgspec.json.decode(index, type=BlockIndex)

    def rows(self, kind: str) -> Iterator[Rows]:
        for number, part in enumerate(self._index[kind]):
            if own := [one for one in part if one.first <= self._last and one.last >= self._first]:
                stored = blocks.read(self._folder, self._attempt_dir, file_name(kind, number), own)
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
            ids, offsets = block["tokens"].values.to_numpy(), block["tokens"].offsets.to_numpy()
            table = passages.with_tokens(table.drop_columns("words"), ids, offsets)
            table = passages.replace(table, weight=block["weight"].cast(pa.int64()))
            table = self._columns.of(table) if self._columns else table
            words = block["words"].values.cast(pa.large_string())
        if stop - start < len(table):
            table = table.slice(start, stop - start)
            if words is not None:
                table, words = passages.compacted(table, words)
        return Rows(table, names[low:high], words)

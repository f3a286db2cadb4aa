"""Finding a record's row in the table that the job joins, once `join_table` has read it."""

import posixpath
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from langvar import columns
from langvar.filesystem import locate
from langvar.read import units
from langvar.read.files import naming
from langvar.read.source import Joined

#: The row of a record that has none. Its cells are empty.
NO_ROW = 0


class Lookup:
    """Keys are held as the hashes that units have, so that 7, 7.0 and " 7" are one key."""

    def __init__(self, joined: Joined) -> None:
        table = _read_copy(joined.rows) if isinstance(joined.rows, str) else joined.rows
        self._keys = columns.integers(table.column(0).combine_chunks()).view(np.uint64)
        self._cells = {name: table[name].combine_chunks() for name in table.column_names[1:]}

    def rows(self, keys: Sequence[Any] | pa.Array) -> np.ndarray:
        return self.rows_of_hashes(units.hashes(keys))

    def rows_of_hashes(self, hashes: np.ndarray) -> np.ndarray:
        rows = np.minimum(np.searchsorted(self._keys, hashes), len(self._keys) - 1)
        return np.where(self._keys[rows] == hashes, rows, NO_ROW)

    def row_of_path(self, path: str) -> int:
        """The row that spells the longest end of a path, with or without its suffixes."""
        return next((row for row in self.rows(spellings(path)).tolist() if row != NO_ROW), NO_ROW)

    def cells(self, column: str, rows: np.ndarray) -> pa.Array:
        return columns.take(self._cells[column], rows)


def spellings(path: str) -> list[str]:
    """The keys that a table may have for a path, the longest first."""
    forms = [path, naming.uncompressed(path), naming.bare(path)]
    depths = range(path.count("/") + 1)
    ends = [form.split("/", depth)[-1] for depth in depths for form in dict.fromkeys(forms)]
    ends += [posixpath.join(".", end) for end in ends]
    return [text for end in ends for text in (end, end.replace("/", "\\"))]


def ordered(keys: Sequence[int], cells: dict[str, Sequence[str]]) -> pa.Table:
    """The `Joined.rows` for distinct hashes of keys, and for columns of as many cells."""
    hashes = np.array([0, *keys], np.uint64)
    table = {name: columns.strings(["", *column]) for name, column in cells.items()}
    return pa.table({"": hashes.view(np.int64), **table}).take(np.argsort(hashes))


def _read_copy(location: str) -> pa.Table:
    import pyarrow.parquet as pq

    system, path = locate(location)
    return pq.ParquetFile(pa.BufferReader(system.cat_file(path))).read(use_threads=False)

"""The values of the fields that records get from their folders and from a joined table."""

import posixpath
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from langvar import columns
from langvar.errors import listing
from langvar.read.fields import Fields, find, fold
from langvar.read.joining import NO_ROW
from langvar.read.slicing.slicer import spelled
from langvar.read.state import ReadState

#: Columns by field: lists of any values, or arrays of `large_string` without nulls.
Table = Mapping[str, Sequence[Any] | pa.Array]
#: Under this name, which no field has, a table may have the line or the row of each record.
LINES = ""
#: Likewise, the kinds of residue that its reader met in each, and any reason to drop each.
MET, DROPPED = "\0met", "\0dropped"


def length(table: Table) -> int:
    return len(next(iter(table.values())))


def as_text(values: Sequence[Any] | pa.Array) -> pa.Array:
    """A column of any values, spelled as they would name a slice."""
    if isinstance(values, pa.Array):
        return values
    return columns.strings([one if type(one) is str else spelled(one) for one in values])


class AddedFields:
    """For the records of the file at `path`."""

    def __init__(self, path: str, fields: Fields, state: ReadState) -> None:
        self._fields, self._state, joined = fields, state, state.source.joined
        #: What is looked up in the joined table, if no field is.
        self._path = posixpath.dirname(path) if joined and fold(joined.key) == "folder" else path
        #: The last table that was looked up, and the rows that it found.
        self._found: tuple[Table | None, np.ndarray] = None, np.zeros(0, np.int64)
        if joined:
            self._warn_of_unused_columns()

    def column(self, table: Table, name: str) -> Sequence[Any] | pa.Array:
        """A field's values, be it the file's own or added to it."""
        if name in self._fields.of_folders:
            return [self._fields.of_folders[name]] * length(table)
        if name in self._fields.of_table:
            return self._state.lookup.cells(self._fields.of_table[name], self._rows(table))
        return table[name]

    def unmatched(self, table: Table) -> np.ndarray:
        """Which records find no row in the joined table."""
        return self._rows(table) == NO_ROW

    def count_unmatched(self, table: Table) -> None:
        rows = np.flatnonzero(self.unmatched(table)).tolist() if self._fields.of_table else []
        if not rows:
            return
        if self._fields.join_key is None:
            counts = Counter({posixpath.basename(self._path): len(rows)})
        else:
            keys = columns.as_list(self.column(table, self._fields.join_key))
            counts = Counter(spelled(keys[row])[:80] for row in rows)
        self._state.tally.add_unmatched({repr(key): count for key, count in counts.items()})

    def _rows(self, table: Table) -> np.ndarray:
        if self._found[0] is not table:
            lookup, key = self._state.lookup, self._fields.join_key
            if key is None:
                rows = np.full(length(table), lookup.row_of_path(self._path))
            else:
                rows = lookup.rows(self.column(table, key))
            self._found = table, rows
        return self._found[1]

    def _warn_of_unused_columns(self) -> None:
        chosen, join = self._fields, self._state.source.join
        for name, column in chosen.of_table.items():
            if name != column and name not in chosen.used and find([column], chosen.used):
                self._state.tally.warn(
                    f"Both the records and {join} have {column!r}, and the records' own was used. "
                    f"The table's is called {name}."
                )
        if chosen.of_table.keys().isdisjoint([*chosen.used, *chosen.candidates, *chosen.described]):
            self._state.tally.warn(
                f"No column of {join} is used. Give --by, --unit, --time or --keep one of: "
                f"{listing(list(chosen.of_table))}."
            )

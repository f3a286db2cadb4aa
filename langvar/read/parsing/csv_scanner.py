"""Picking columns out of a large delimited table without Python objects, and so without the GIL.

Only rows as programs write them are taken: each has all its cells, and its quotes are closed.
From the first other row on, `delimited` reads the file, and judges what is wrong with it.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from langvar import columns
from langvar.jit import kernel, step
from langvar.read.files.member import Member
from langvar.read.parsing.delimited import OFTEN_UNQUOTED, Rest, TableLayout, header_names

_NEWLINE, _RETURN, _SPACE, _TAB, _QUOTE, _END_OF_FILE = b'\n\r \t"\x1a'
#: What `_cell` gives instead of a position: the block ends inside the cell, or it is irregular.
_UNFINISHED, _IRREGULAR = -1, -2


class RegularRows:
    def __init__(self, member: Member, layout: TableLayout, quoting: str | None) -> None:
        self._layout, self._blocks = layout, (block for _, block in member.blocks())
        separator = layout.separator
        self._dialect = (
            ord(separator),
            -1 if quoting == "none" else _QUOTE,
            int(separator not in " \t"),
            int(quoting is not None or separator not in OFTEN_UNQUOTED),
        )
        self._applies = quoting != "backslash" and separator.isascii() and separator != " "
        lines = next(self._blocks, b"").splitlines(keepends=True)
        self._unread, self._lines = b"".join(lines[layout.skipped :]), layout.skipped

    def tables(self, wanted: Callable[[], Sequence[str]]) -> Iterator[dict[str, pa.Array]]:
        """For each block, a column for each name that is `wanted` at the time."""
        for block in self._blocks if self._applies else ():
            self._unread += block
            table, size, lines, goes_on = self._scanned(list(dict.fromkeys(wanted())))
            if not size or _has_header(table):
                return
            self._unread, self._lines = self._unread[size:], self._lines + lines
            yield table
            if not goes_on:
                return

    @property
    def rest(self) -> Rest:
        return Rest(chain([self._unread], self._blocks), self._lines)

    def _scanned(self, names: list[str]) -> tuple[dict[str, pa.Array], int, int, bool]:
        """The columns, the bytes and lines that they come from, and whether all was regular."""
        header, data = self._layout.header, np.frombuffer(self._unread, np.uint8)
        places = np.full(len(header), len(names))
        places[[header.index(name) for name in names]] = np.arange(len(names))
        # Untouched pages cost nothing. The last row takes the cells that are not wanted.
        values = np.empty((len(names) + 1, len(data)), np.uint8)
        ends = np.zeros((np.count_nonzero(data == _NEWLINE) + 2, len(names) + 1), np.int64)
        rows, size, lines, status = _scan(data, self._dialect, places, values, ends)
        found = map(columns.from_bytes, values, ends[: rows + 1].T.copy())
        return dict(zip(names, found, strict=False)), size, lines, status != _IRREGULAR


def _has_header(table: dict[str, pa.Array]) -> bool:
    """Whether a row may be the header again, as in files that were joined end to end."""
    rows = pa.table(table)
    for name in sorted(table, key=lambda name: table[name].nbytes):
        rows = rows.filter(pc.match_substring(rows[name], name))
    return any(header_names(list(row.values())) == list(row) for row in rows.to_pylist())


@kernel
def _scan(data: Any, dialect: Any, places: Any, values: Any, ends: Any) -> tuple[int, ...]:
    """Gives the rows, their bytes and lines, and why it stopped. `data` ends in a newline."""
    separator, _, _, may_span_lines = dialect
    row = done = lines = 0
    while done < len(data):
        at, cells, spanned, is_blank = done, 0, 0, True
        while True:
            if cells == len(places):
                return row, done, lines, _IRREGULAR
            own, start = values[places[cells]], ends[row, places[cells]]
            at, stop, inner = _cell(data, at, dialect, own, start)
            if at < 0:
                return row, done, lines, at
            if places[cells] < len(values) - 1:
                ends[row + 1, places[cells]] = stop
            while is_blank and start < stop:
                is_blank = own[start] == _SPACE or own[start] == _TAB or own[start] == _END_OF_FILE
                start += 1
            cells, spanned, at = cells + 1, spanned + inner, at + 1
            if data[at - 1] != separator:
                break
        at += data[at - 1] == _RETURN
        is_whole = data[at - 1] == _NEWLINE and (cells == len(places) or is_blank)
        if not is_whole or (spanned and not may_span_lines):
            return row, done, lines, _IRREGULAR
        row, done, lines = row + (not is_blank), at, lines + spanned + 1
    return row, done, lines, 0


@step
def _cell(data: Any, at: int, dialect: Any, out: Any, size: int) -> tuple[int, int, int]:
    """Copy a cell. Gives the position of what ends it, the size of `out`, and the lines inside."""
    separator, quote, skips_spaces, _ = dialect
    while skips_spaces and data[at] == _SPACE:
        at += 1
    if data[at] != quote:
        while not _ends_cell(data[np.uint64(at)], separator):
            out[np.uint64(size)] = data[np.uint64(at)]
            at, size = at + 1, size + 1
        return at, size, 0
    at, lines = at + 1, 0
    while at < len(data):
        byte = data[np.uint64(at)]
        at += 1
        if byte == quote:
            if data[at] != quote:
                return at if _ends_cell(data[at], separator) else _IRREGULAR, size, lines
            at += 1
        elif byte <= _RETURN:
            lines += byte == _NEWLINE or (byte == _RETURN and data[at] != _NEWLINE)
        out[np.uint64(size)] = byte
        size += 1
    return _UNFINISHED, size, lines


@step
def _ends_cell(byte: int, separator: int) -> bool:
    return (byte == separator) | (byte == _NEWLINE) | (byte == _RETURN)

"""Reading a large delimited table with Arrow, which is fast and lets other threads run.

Arrow passes over a misplaced quote in silence, so it gets only rows as programs write them. From
the first block with any other row on, `delimited` reads the file, and judges what is wrong.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from langvar import columns
from langvar.read.added import LINES, length
from langvar.read.files.member import Member
from langvar.read.parsing.delimited import OFTEN_UNQUOTED, Rest, TableLayout, header_names


class RegularRows:
    def __init__(self, member: Member, layout: TableLayout, quoting: str | None) -> None:
        self._layout, self._quoting = layout, quoting
        self._blocks = (block for _, block in member.blocks())
        lines = next(self._blocks, b"").splitlines(keepends=True)
        self._unread, self._lines = b"".join(lines[layout.skipped :]), layout.skipped

    def tables(self, wanted: Callable[[], Sequence[str]]) -> Iterator[dict[str, pa.Array]]:
        """For each block, a column for each name that is `wanted` at the time."""
        applies = self._quoting != "backslash" and self._layout.separator in ",;|\t"
        for block in self._blocks if applies else ():
            self._unread += block
            rows = self._whole_rows()
            if not rows or (table := self._parsed(rows, wanted())) is None:
                return
            lines = self._lines + 1 + self._first_lines(rows)
            if len(lines) != length(table):  # A quote is inside an unquoted cell.
                return
            self._unread, self._lines = self._unread[len(rows) :], self._lines + rows.count(b"\n")
            yield table | {LINES: lines}

    @property
    def rest(self) -> Rest:
        return Rest(chain([self._unread], self._blocks), self._lines)

    def _whole_rows(self) -> bytes:
        """The unread rows, less a last one that ends inside a quoted cell. Empty if irregular."""
        separator, data = self._layout.separator, self._unread
        cell = rf"[^\r\n{separator}]*"
        if self._quoting != "none":
            # Lines between quotes may be rows, where the table may have no quoting.
            may_span_lines = self._quoting or separator not in OFTEN_UNQUOTED
            inside = r'[^"\r]|\r\n' if may_span_lines else rf'[^"\r\n{separator}]'
            cell = rf'"(?:{inside}|"")*"| *(?:[^" \r\n{separator}]{cell})?'
        pattern = rf"(?:(?:{cell})(?:[{separator}]|\r?\n))*"
        if _matches(data, pattern):
            return data
        end, quotes = len(data), data.count(b'"')
        while quotes % 2:
            start = data.rfind(b"\n", 0, end - 1) + 1
            end, quotes = start, quotes - data.count(b'"', start, end)
        return data[:end] if _matches(data[:end], pattern) else b""

    def _first_lines(self, rows: bytes) -> np.ndarray:
        """For each row that is not blank, the lines before it."""
        data = np.frombuffer(rows, np.uint8)
        ends, quotes = np.flatnonzero(data == ord("\n")), np.flatnonzero(data == ord('"'))
        lasts = np.flatnonzero((quotes.searchsorted(ends) % 2 == 0) | (self._quoting == "none"))
        each = columns.from_bytes(rows, np.append(0, ends[lasts] + 1))
        is_blank = pc.match_substring_regex(each, rf"\A[ {self._layout.separator}]*\r?\n\z")
        return np.append(0, lasts[:-1] + 1)[columns.integers(is_blank) == 0]

    def _parsed(self, rows: bytes, names: Sequence[str]) -> dict[str, pa.Array] | None:
        """None if a row has too few or too many cells, is blank, or is the header again."""
        header, separator = self._layout.header, self._layout.separator
        blank = (separator * (len(header) - 1)).encode()
        if blank and any(b"\n" + blank + end in b"\n" + rows for end in (b"\n", b"\r\n")):
            return None
        numbers = [str(number) for number in range(len(header))]  # Names may repeat.
        places = {name: numbers[header.index(name)] for name in names}
        reading = csv.ReadOptions(use_threads=False, block_size=len(rows), column_names=numbers)
        parsing = csv.ParseOptions(
            delimiter=separator,
            quote_char=self._quoting != "none" and '"',
            newlines_in_values=True,
            invalid_row_handler=lambda row: "error" if row.text.strip(f" {separator}") else "skip",
        )
        types = dict.fromkeys(places.values(), pa.large_string())
        converting = csv.ConvertOptions(column_types=types, include_columns=list(types))
        try:
            parsed = csv.read_csv(pa.BufferReader(rows), reading, parsing, converting)
        except pa.ArrowInvalid:
            return None
        table = {
            name: pc.ascii_ltrim(parsed[at], " ").combine_chunks() for name, at in places.items()
        }
        return None if _has_header(table) else table


def _matches(data: bytes, pattern: str) -> bool:
    binary = columns.of_bytes(data).view(pa.large_binary())
    return pc.match_substring_regex(binary, rf"\A{pattern}\z")[0].as_py()


def _has_header(table: dict[str, pa.Array]) -> bool:
    """Whether a row may be the header again, as in files that were joined end to end."""
    rows = pa.table(table)
    for name in sorted(table, key=lambda name: table[name].nbytes):
        rows = rows.filter(pc.match_substring(rows[name], name))
    return any(header_names(list(row.values())) == list(row) for row in rows.to_pylist())

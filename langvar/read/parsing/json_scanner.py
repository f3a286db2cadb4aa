"""Picking fields out of JSON Lines without Python objects, and so without the GIL.

A line is checked as far as finding its fields needs: the values that are not wanted are skipped by
their quotes and brackets. NaN, control characters in strings and padding around a record all pass.
"""

import json
from collections.abc import Sequence
from itertools import compress
from typing import Any

import numpy as np

from langvar import columns
from langvar.jit import kernel, move, step
from langvar.read.cleaning.utf8 import encode
from langvar.read.parsing.wide import WIDTH, equal_bytes, plain_bytes
from langvar.tokens.gather import with_room

_NEWLINE, _SPACE, _QUOTE, _COMMA, _COLON, _BACKSLASH = b'\n ",:\\'
_OPEN, _CLOSE, _ZERO, _NINE, _U, _QUESTION_MARK = b"{}09u?"
_NULL = int.from_bytes(b"null")
_ESCAPES = np.zeros(256, np.uint8)
_ESCAPES[list(b'"\\/bfnrt')] = list(b'"\\/\b\f\n\r\t')
#: Whether a byte is white space, may stand around a record, or may be in a number or a word.
_BLANK, _PADDING, _BARE = (
    np.isin(np.arange(256), list(members))
    for members in (b" \t\r", b" \t\r,\0\x1a\x1e\xef\xbb\xbf", b"0123456789+-.EINaefilnrstuy")
)
#: The keys of so many fields of a record are remembered for the next, which often has the same.
_REMEMBERED_KEYS = 256
#: Why a scan gave up.
_NO_ROOM, _NESTED = -1, -2
_decode = json.JSONDecoder(strict=False).decode


class JsonColumns:
    """Collects a column for each key from blocks of whole lines, which are valid UTF-8.

    >>> scanner = JsonColumns(["a", "b"])
    >>> scanner.add(1, b'{"a": 1, "b": [2]}\\n{"a"\\n{"a": "x"}\\n')
    True
    >>> (a, b), lines, bad = scanner.take()
    >>> a.to_pylist(), b, lines.tolist(), bad
    (['1', 'x'], [[2], ''], [1, 3], [2])
    """

    def __init__(self, keys: Sequence[str], watched: Sequence[str] = ()) -> None:
        self.keys, names = keys, columns.strings([*keys, *watched])
        self._names = columns.bytes_of(names), columns.offsets_of(names)
        self._rows, self._bad = 0, list[int]()
        #: The bytes of each column. The last is where a key is spelled out.
        self._values = np.empty((len(keys) + 1, 0), np.uint8)
        #: By row: where its values start, which of them are still JSON, and its line's number.
        self._starts = np.zeros((1, len(keys)), np.int64)
        self._is_json = np.empty((0, len(keys)), bool)
        self._lines = np.empty(0, np.int64)

    @property
    def lines(self) -> int:
        """The rows and bad lines that are held."""
        return self._rows + len(self._bad)

    @property
    def size(self) -> int:
        """The bytes of the largest column."""
        return max(self._starts[self._rows].tolist(), default=0)

    def add(self, first_line: int, block: bytes, watch: bool = False) -> bool:
        """With `watch`, adds nothing and gives False if a watched key has objects inside it."""
        assert block[-1:] in b"\n"  # Every inner loop stops at a newline, and checks no bounds.
        data, rows, most = np.frombuffer(block, np.uint8), _NO_ROOM, len(block) // 512 + 1
        names, bounds = self._names
        bounds = bounds if watch else bounds[: len(self.keys) + 1]
        while rows == _NO_ROOM:
            most *= 4
            self._make_room(most, len(block))
            bad, seen = np.empty(most, np.int64), np.zeros((_REMEMBERED_KEYS, 3), np.int64)
            found = self._values, self._starts, self._is_json, self._lines, bad
            rows, bad_lines = _scan(data, first_line, names, bounds, seen, self._rows, *found)
        if rows == _NESTED:
            return False
        self._rows = rows
        self._bad += bad[:bad_lines].tolist()
        return True

    def _make_room(self, rows: int, size: int) -> None:
        """For so many more rows, and bytes in any column. Untouched pages cost nothing."""
        self._lines = with_room(self._lines, self._rows, rows)
        self._is_json = with_room(self._is_json, self._rows, rows)
        self._starts = with_room(self._starts, self._rows + 1, len(self._lines) - self._rows)
        if self.size + size > self._values.shape[1]:
            wider = np.empty((len(self._values), 2 * (self.size + size)), np.uint8)
            for column, used in enumerate(self._starts[self._rows]):
                wider[column, :used] = self._values[column, :used]
            self._values = wider

    def take(self) -> tuple[list[Any], np.ndarray, list[int]]:
        """The columns since the last call, the number of each row's line, and the bad lines.

        A column of strings, whole numbers and nulls is an array of strings. Any other is a list.
        """
        rows, bad = self._rows, self._bad
        self._rows, self._bad = 0, []
        is_json, good = self._is_json[:rows], np.ones(rows, bool)
        found = [
            columns.from_bytes(values[: offsets[-1]].copy(), offsets)
            for values, offsets in zip(
                self._values, self._starts[: rows + 1].T.copy(), strict=False
            )
        ]
        for column in np.unique(np.flatnonzero(is_json) % len(found)):
            cells = found[column] = found[column].to_pylist()
            for row in np.flatnonzero(is_json[:, column]).tolist():
                try:
                    cells[row] = _decode(cells[row])
                except (ValueError, RecursionError):
                    good[row] = False
        if not good.all():
            found = [list(compress(columns.as_list(column), good)) for column in found]
        return found, self._lines[:rows][good], sorted([*bad, *self._lines[:rows][~good].tolist()])


@kernel
def _scan(
    data: np.ndarray,
    number: int,
    keys: np.ndarray,
    bounds: np.ndarray,
    seen: np.ndarray,
    row: int,
    values: np.ndarray,
    ends: np.ndarray,
    is_json: np.ndarray,
    lines: np.ndarray,
    bad: np.ndarray,
) -> tuple[int, int]:
    """Gives the numbers of rows and of bad lines, or why it gave up."""
    at, bad_lines, wanted = 0, 0, len(values) - 1
    while at < len(data):
        at = line = _skip_while(data, at, _PADDING)
        first_row = row
        while at >= 0 and data[at] == _OPEN:
            if row == len(lines):
                return _NO_ROOM, 0
            lines[row], field = number, 0
            for column in range(wanted):
                ends[row + 1, column], is_json[row, column] = ends[row, column], False
            at = _skip_while(data, at + 1, _BLANK)
            more = data[at] != _CLOSE
            while more:
                at, column = _usual_key(data, at, keys, bounds, values[-1], seen[field])
                field += field < len(seen) - 1
                if at >= 0 and column >= wanted and _holds_objects(data, at):
                    return _NESTED, 0
                if at >= 0 and 0 <= column < wanted:
                    at, ends[row + 1, column], is_json[row, column] = _copy_value(
                        data, at, values[column], ends[row, column]
                    )
                elif at >= 0:
                    at = _skip_value(data, at)
                at = _skip_while(data, at, _BLANK)
                more = at >= 0 and data[at] == _COMMA
                at = _skip_while(data, at + 1, _BLANK) if more else at
            at = _skip_while(data, at + 1, _PADDING) if at >= 0 and data[at] == _CLOSE else -1
            row += 1
        if at < 0 or data[at] != _NEWLINE:
            if bad_lines == len(bad):
                return _NO_ROOM, 0
            bad[bad_lines], bad_lines, row, at = number, bad_lines + 1, first_row, line
            while data[at] != _NEWLINE:
                at += 1
        at, number = at + 1, number + 1
    return row, bad_lines


@step
def _holds_objects(data: np.ndarray, at: int) -> bool:
    """Whether a value is a list or an object with a brace inside it."""
    if data[at] | 0x20 == _OPEN:
        for index in range(at + 1, _skip_value(data, at)):
            if data[index] == _OPEN:
                return True
    return False


# Each step below returns the position after what it has read, or -1 if that is not valid.


@step
def _skip_while(data: np.ndarray, at: int, members: np.ndarray) -> int:
    while at >= 0 and members[data[np.uint64(at)]]:
        at += 1
    return at


@step
def _skip_plain(data: np.ndarray, at: int) -> int:
    """Up to a string's end, an escape or a control character."""
    while at + WIDTH <= len(data):
        count = plain_bytes(data, at)
        if count < WIDTH:
            return at + count
        at += WIDTH
    byte = data[np.uint64(at)]
    while byte != _QUOTE and byte != _BACKSLASH and byte >= _SPACE:
        at += 1
        byte = data[np.uint64(at)]
    return at


@step
def _copy_plain(data: np.ndarray, at: int, values: np.ndarray, out: int) -> int:
    """As `_skip_plain`, and writes that to `values` at `out`. More of `data` may follow it."""
    while at + WIDTH <= len(data):
        move(values, out, data, at, WIDTH)
        count = plain_bytes(data, at)
        if count < WIDTH:
            return at + count
        at, out = at + WIDTH, out + WIDTH
    end = _skip_plain(data, at)
    move(values, out, data, at, end - at)
    return end


@step
def _usual_key(
    data: np.ndarray,
    at: int,
    keys: np.ndarray,
    bounds: np.ndarray,
    scratch: np.ndarray,
    seen: np.ndarray,
) -> tuple[int, int]:
    """As `_key`. `seen` is where this field's key last began, its bytes, and its column."""
    if at + WIDTH <= len(data) and 0 < seen[1] <= equal_bytes(data, at, seen[0]):
        seen[0] = at
        return _skip_while(data, at + seen[1], _BLANK), seen[2]
    end, column = _key(data, at, keys, bounds, scratch)
    seen[0], seen[1], seen[2] = at, end - at, column
    return end, column


@step
def _key(
    data: np.ndarray, at: int, keys: np.ndarray, bounds: np.ndarray, scratch: np.ndarray
) -> tuple[int, int]:
    """A key and its colon. Also gives the key's column, or -1."""
    if data[at] != _QUOTE:
        return -1, -1
    text, start, end = data, at + 1, _skip_plain(data, at + 1)
    if data[end] == _QUOTE:
        at = end + 1
    else:
        at, end = _copy_string(data, at, scratch, 0)
        text, start = scratch, 0
    at = _skip_while(data, at, _BLANK)
    if at < 0 or data[at] != _COLON:
        return -1, -1
    at = _skip_while(data, at + 1, _BLANK)
    for column in range(len(bounds) - 1):
        if bounds[column + 1] - bounds[column] == end - start:
            same = 0
            while same < end - start and text[start + same] == keys[bounds[column] + same]:
                same += 1
            if same == end - start:
                return at, column
    return at, -1


@step
def _copy_value(data: np.ndarray, at: int, values: np.ndarray, out: int) -> tuple[int, int, bool]:
    """A value, written to `values` at `out`. Also gives its end there, and if it is still JSON."""
    if data[at] == _QUOTE:
        at, out = _copy_string(data, at, values, out)
        return at, out, False
    end, word, is_json = _skip_value(data, at), 0, False
    for index in range(at, end):
        values[out + index - at], word = data[index], word << 8 | data[index]
        is_json |= not _ZERO <= data[index] <= _NINE
    return (end, out, False) if word == _NULL else (end, out + end - at, is_json)


@step
def _copy_string(data: np.ndarray, at: int, values: np.ndarray, out: int) -> tuple[int, int]:
    """A string, written to `values` at `out`. A lone surrogate becomes a question mark."""
    at += 1
    while True:
        end = _copy_plain(data, at, values, out)
        out += end - at
        if data[end] == _QUOTE or data[end] == _NEWLINE:
            return end + 1 if data[end] == _QUOTE else -1, out
        if data[end] != _BACKSLASH:
            at, code = end + 1, data[end] + 0
        elif _ESCAPES[data[end + 1]]:
            at, code = end + 2, _ESCAPES[data[end + 1]] + 0
        else:
            at, code = end + 6, _code_unit(data, end)
            if code < 0:
                return -1, out
            low = _code_unit(data, at) if 0xD800 <= code < 0xDC00 else -1
            if 0xDC00 <= low < 0xE000:
                at, code = at + 6, 0x10000 + (code - 0xD800 << 10) + low - 0xDC00
        out = encode(values, out, _QUESTION_MARK if 0xD800 <= code < 0xE000 else code)


@step
def _skip_value(data: np.ndarray, at: int) -> int:
    """Any value."""
    if data[np.uint64(at)] == _QUOTE:
        end = _skip_plain(data, at + 1)
        if data[np.uint64(end)] == _QUOTE:
            return end + 1
    elif _BARE[data[np.uint64(at)]]:
        return _skip_while(data, at, _BARE)
    depth, quoted = 0, False
    while data[at] != _NEWLINE:
        if data[at] == _QUOTE:
            quoted = not quoted
        elif quoted:
            at += 1 if data[at] == _BACKSLASH and data[at + 1] != _NEWLINE else 0
        elif data[at] | 0x20 == _OPEN:  # Either kind of bracket.
            depth += 1
        elif not depth:
            return -1
        elif data[at] | 0x20 == _CLOSE:
            depth -= 1
        if not quoted and not depth:
            return at + 1
        at = _skip_plain(data, at + 1) if quoted else at + 1
    return -1


@step
def _code_unit(data: np.ndarray, at: int) -> int:
    r"""The value of \uXXXX, or -1."""
    if data[at] != _BACKSLASH or data[at + 1] != _U:
        return -1
    code = 0
    for index in range(at + 2, at + 6):
        if _ZERO <= data[index] <= _NINE:
            code = code * 16 + data[index] - _ZERO
        elif 0x61 <= data[index] | 0x20 <= 0x66:
            code = code * 16 + (data[index] | 0x20) - 0x57
        else:
            return -1
    return code

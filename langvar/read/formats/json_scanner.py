"""Picking fields out of JSON Lines without Python objects, and so without the GIL.

The scanner takes only what it is sure of: one strictly valid object a line, whose wanted fields
are strings, integers or null. It declines any other block, which then goes to the full parser.
"""

# A compiled comparison is cheaper to build than a test of membership.
# ruff: noqa: SIM109

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from langvar import columns
from langvar.jit import kernel, step
from langvar.read.cleaning.utf8 import encode
from langvar.read.formats.wide import WIDTH, plain_bytes

_NEWLINE, _RETURN, _SPACE, _QUOTE, _COMMA, _COLON, _BACKSLASH = b'\n\r ",:\\'
_OBJECT, _ARRAY, _MINUS, _PLUS, _DOT, _ZERO, _NINE, _E, _U = b"{[-+.09eu"
_NULL, _TRUE, _FALSE = (int.from_bytes(word) for word in (b"null", b"true", b"false"))
_ESCAPES = np.zeros(256, np.uint8)
_ESCAPES[list(b'"\\/bfnrt')] = list(b'"\\/\b\f\n\r\t')
_DEPTH = 60


def scan(block: bytes, keys: Sequence[str]) -> list[pa.Array] | None:
    """A column of strings for each key, empty for null or no value. None to decline.

    >>> [column.to_pylist() for column in scan(b'{"a": "x", "b": 1}\\n{"c": [2]}\\n', ["a", "b"])]
    [['x', ''], ['1', '']]
    """
    if not block.endswith(b"\n"):  # Every inner loop stops at a newline, and checks no bounds.
        return None
    data, names = np.frombuffer(block, np.uint8), columns.strings(keys)
    # Untouched pages cost nothing, so each column has room for the whole block.
    values = np.empty((len(keys), len(data)), np.uint8)
    ends = np.empty((len(data) // len(b"{}\n") + 2, len(keys)), np.int64)
    spelled = np.frombuffer(names.buffers()[2], np.uint8)
    if not (rows := _scan(data, spelled, columns.offsets_of(names), values, ends)):
        return None
    found = list(map(columns.from_bytes, values, ends[: rows + 1].T.copy()))
    try:
        for column in found:
            column.validate(full=True)
    except pa.ArrowInvalid:  # Not UTF-8.
        return None
    return found


@kernel
def _scan(
    data: np.ndarray, keys: np.ndarray, bounds: np.ndarray, values: np.ndarray, ends: np.ndarray
) -> int:
    """Gives the number of rows, or 0 to decline."""
    at = row = 0
    for column in range(len(values)):
        ends[0, column] = 0
    while at < len(data):
        row += 1
        for column in range(len(values)):
            ends[row, column] = ends[row - 1, column]
        if data[at] != _OBJECT:
            return 0
        # Bit 0 of `objects` says whether the innermost open container is an object.
        at, depth, objects, fresh = _blank(data, at + 1), 1, 1, True
        while depth:
            if data[at] == (_OBJECT if objects & 1 else _ARRAY) + 2:  # The closing bracket.
                at, depth, objects, fresh = _blank(data, at + 1), depth - 1, objects >> 1, False
                continue
            if not fresh:
                if data[at] != _COMMA:
                    return 0
                at = _blank(data, at + 1)
            column, fresh = -1, False
            if objects & 1:
                at, column = _key(data, at, keys, bounds)
                if at < 0:
                    return 0
            if column >= 0 and depth == 1:
                at, ends[row, column] = _keep(data, at, values[column], ends[row - 1, column])
            elif (data[at] == _OBJECT or data[at] == _ARRAY) and depth < _DEPTH:
                objects = objects << 1 | (1 if data[at] == _OBJECT else 0)
                at, depth, fresh = at + 1, depth + 1, True
            else:
                at = _skip(data, at)
            if at < 0:
                return 0
            at = _blank(data, at)
        if data[at] != _NEWLINE:
            return 0
        at += 1
    return row


# Each step returns the position after what it has read, or -1 to decline.


@step
def _blank(data: np.ndarray, at: int) -> int:
    while data[np.uint64(at)] == _SPACE or data[np.uint64(at)] == _RETURN:
        at += 1
    return at


@step
def _plain(data: np.ndarray, at: int) -> int:
    """Up to a string's end, an escape or a control character."""
    while at + WIDTH <= len(data):
        count = plain_bytes(data, at)
        at += count
        if count < WIDTH:
            return at
    byte = data[np.uint64(at)]
    while byte != _QUOTE and byte != _BACKSLASH and byte >= _SPACE:
        at += 1
        byte = data[np.uint64(at)]
    return at


@step
def _key(data: np.ndarray, at: int, keys: np.ndarray, bounds: np.ndarray) -> tuple[int, int]:
    """A key and its colon. Also gives the key's column, or -1."""
    if data[at] != _QUOTE:
        return -1, -1
    start, end = at + 1, _plain(data, at + 1)
    if data[end] != _QUOTE:
        return -1, -1
    at = _blank(data, end + 1)
    if data[at] != _COLON:
        return -1, -1
    at = _blank(data, at + 1)
    for column in range(len(bounds) - 1):
        if bounds[column + 1] - bounds[column] == end - start:
            same = 0
            while same < end - start and data[start + same] == keys[bounds[column] + same]:
                same += 1
            if same == end - start:
                return at, column
    return at, -1


@step
def _keep(data: np.ndarray, at: int, values: np.ndarray, out: int) -> tuple[int, int]:
    """A value, written to `values` at `out`. Also gives where it ends there."""
    if data[at] != _QUOTE:
        if data[at] == _NULL >> 24:
            return _word(data, at), out
        # Whatever follows the digits of a number that is not an integer is declined by the caller.
        end = at + 1 if data[at] == _ZERO else _digits(data, at)
        for index in range(at, end):
            values[out + index - at] = data[index]
        return end, out + end - at
    at += 1
    while True:
        end = _plain(data, at)
        for index in range(end - at):
            values[np.uint64(out + index)] = data[np.uint64(at + index)]
        out += end - at
        if data[end] == _QUOTE:
            return end + 1, out
        at, code = _escape(data, end)
        if at < 0:
            return -1, out
        out = encode(values, out, code)


@step
def _skip(data: np.ndarray, at: int) -> int:
    """A string, a word or a number."""
    if data[at] == _QUOTE:
        at += 1
        while at >= 0:
            at = _plain(data, at)
            if data[at] == _QUOTE:
                return at + 1
            at, _ = _escape(data, at)
        return -1
    if data[at] > _NINE:
        return _word(data, at)
    at += 1 if data[at] == _MINUS else 0
    at = at + 1 if data[at] == _ZERO else _digits(data, at)
    if at >= 0 and data[at] == _DOT:
        at = _digits(data, at + 1)
    if at >= 0 and data[at] | 0x20 == _E:
        at = _digits(data, at + (2 if data[at + 1] == _PLUS or data[at + 1] == _MINUS else 1))
    return at


@step
def _digits(data: np.ndarray, at: int) -> int:
    end = at
    while _ZERO <= data[np.uint64(end)] <= _NINE:
        end += 1
    return end if end > at else -1


@step
def _word(data: np.ndarray, at: int) -> int:
    word = 0
    while word < 1 << 32 and 0x61 <= data[np.uint64(at)] <= 0x7A:
        word = word << 8 | data[np.uint64(at)]
        at += 1
    return at if word == _NULL or word == _TRUE or word == _FALSE else -1


@step
def _escape(data: np.ndarray, at: int) -> tuple[int, int]:
    """An escape, or the two that make a surrogate pair. Also gives the character."""
    if data[at] != _BACKSLASH:
        return -1, 0
    if _ESCAPES[data[at + 1]]:
        return at + 2, _ESCAPES[data[at + 1]] + 0
    code = _unit(data, at)
    if code < 0 or 0xDC00 <= code < 0xE000:
        return -1, 0
    if not 0xD800 <= code < 0xDC00:
        return at + 6, code
    low = _unit(data, at + 6)
    if not 0xDC00 <= low < 0xE000:
        return -1, 0
    return at + 12, 0x10000 + (code - 0xD800 << 10) + low - 0xDC00


@step
def _unit(data: np.ndarray, at: int) -> int:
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

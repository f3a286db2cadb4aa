"""Between Python, NumPy and Arrow by way of buffers.

`pyarrow.array` and `Array.to_numpy` import pandas, which costs more than reading a small corpus.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa


def from_bytes(data: bytes | np.ndarray, offsets: np.ndarray) -> pa.Array:
    """Strings that lie between consecutive int64 `offsets` of `data`. Nothing is copied."""
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.large_string(), len(offsets) - 1, buffers)


def of_bytes(data: bytes) -> pa.Array:
    """An array of one string, neither copied nor checked."""
    return from_bytes(data, np.array([0, len(data)], np.int64))


def strings(values: Sequence[str]) -> pa.Array:
    """A `large_string` array. A lone surrogate becomes a question mark."""
    try:
        encoded = list(map(str.encode, values))
    except UnicodeEncodeError:
        encoded = [str.encode(value, errors="replace") for value in values]
    offsets = np.zeros(len(encoded) + 1, np.int64)
    np.cumsum(np.fromiter(map(len, encoded), np.int64, len(encoded)), out=offsets[1:])
    return from_bytes(b"".join(encoded), offsets)


def as_list(column: pa.Array | Sequence[Any]) -> Sequence[Any]:
    return column.to_pylist() if isinstance(column, pa.Array) else column


def blanks(count: int) -> pa.Array:
    return from_bytes(b"", np.zeros(count + 1, np.int64))


def repeated(value: str, count: int) -> pa.Array:
    encoded = value.encode(errors="replace")
    return from_bytes(encoded * count, np.arange(count + 1) * len(encoded))


def offsets_of(text: pa.Array) -> np.ndarray:
    return np.frombuffer(text.buffers()[1], np.int64, len(text) + 1, 8 * text.offset)


def bytes_of(text: pa.Array) -> np.ndarray:
    """The bytes of all the strings, end to end."""
    offsets = offsets_of(text)
    return np.frombuffer(text.buffers()[2] or b"", np.uint8)[offsets[0] : offsets[-1]]


def bounds_of(text: pa.Array) -> np.ndarray:
    """Where each string starts in `bytes_of(text)`, and the end. A new array."""
    offsets = offsets_of(text)
    return offsets - offsets[0]


def sizes(text: pa.Array) -> np.ndarray:
    """The bytes in each string."""
    return np.diff(offsets_of(text))


def integers(column: pa.Array) -> np.ndarray:
    """A column without nulls, of numbers, truth values or digits, as int64."""
    column = column.cast(pa.int64())
    if not len(column):
        return np.zeros(0, np.int64)
    return np.frombuffer(column.buffers()[1], np.int64, len(column), 8 * column.offset)


def floats(column: pa.Array) -> np.ndarray:
    """A column of digits that is not empty."""
    column = column.cast(pa.float64())
    return np.frombuffer(column.buffers()[1], np.float64, len(column), 8 * column.offset)


def take(column: pa.Array, rows: np.ndarray) -> pa.Array:
    buffer = pa.py_buffer(np.ascontiguousarray(rows, np.int64))
    return column.take(pa.Array.from_buffers(pa.int64(), len(rows), [None, buffer]))

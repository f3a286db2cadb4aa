"""What came before each token, which the tokens alone do not tell. Phrases and names need it.

A passage's marks are stored as bytes, four to each and the first in the lowest bits.
"""

from typing import Any

import numpy as np
import pyarrow as pa

from langvar import columns
from langvar.jit import kernel, read_only, step
from langvar.tokens.gather import copy_runs

#: White space; white space, and the token has a capital; a hyphen; and anything else.
SPACE, CAPITAL, HYPHEN, PUNCTUATION = range(4)
_BLANK, _NEWLINE, _MINUS = b" \n-"
#: Which characters of one or two bytes are capitals.
_IS_CAPITAL = np.array([chr(point).isupper() for point in range(0x800)])
_UNPACKED = (np.arange(256)[:, None] >> np.arange(0, 8, 2) & 3).astype(np.uint8)


def of_tokens(text: pa.Array, places: np.ndarray, offsets: np.ndarray, ngrams: bool) -> np.ndarray:
    """The `places` and `offsets` are those of `Tokens`. N-grams have spaces around a hyphen.

    >>> from langvar.tokens.tokenizer import tokenize
    >>> text = columns.strings(["The Cold\\nwar, self-made"])
    >>> tokens = tokenize(text)
    >>> of_tokens(text, tokens.places, tokens.offsets, False).tolist()
    [3, 1, 0, 3, 2]
    """
    marks = np.empty(len(places), np.uint8)
    _mark(read_only(columns.bytes_of(text), np.uint8), places, _IS_CAPITAL, ngrams, marks)
    marks[offsets[:-1]] = PUNCTUATION
    return marks


def packed(marks: np.ndarray, offsets: np.ndarray) -> pa.Array:
    """For the passages between these offsets."""
    bounds = np.append(0, np.cumsum((np.diff(offsets) + 3) // 4))
    data = np.zeros(bounds[-1], np.uint8)
    _pack(read_only(marks, np.uint8), read_only(offsets, np.int64), bounds, data)
    return columns.from_bytes(data, bounds).view(pa.large_binary())


def unpacked(table: pa.Table, offsets: np.ndarray) -> np.ndarray:
    """A mark for each token of a table of passages, whose tokens have these offsets."""
    stored = table["marks"].combine_chunks()
    padded = _UNPACKED.view(np.uint32).ravel()[columns.bytes_of(stored)].view(np.uint8)
    marks = np.empty(offsets[-1], np.uint8)
    copy_runs(padded, 4 * columns.bounds_of(stored)[:-1], np.diff(offsets), marks)
    return marks


@kernel
def _mark(data: Any, places: Any, is_capital: Any, ngrams: bool, marks: Any) -> None:
    for token in range(1, len(marks)):
        gap, start = places[np.uint64(token - 1), 1], places[np.uint64(token), 0]
        point: Any = np.uint32(data[start])
        if point >= 0xC0:
            point = (point & 0x1F) << 6 | data[start + 1] & 0x3F if point < 0xE0 else 0
        mark = np.int64(is_capital[np.uint32(point)] and not ngrams)
        if start - gap != 1 or data[gap] != _BLANK:
            mark = _of_gap(data, np.int64(gap), np.int64(start), ngrams) or mark
        marks[np.uint64(token)] = mark


@step
def _of_gap(data: Any, start: int, stop: int, ngrams: bool) -> int:
    """A hyphen may end a line, and an empty line is punctuation."""
    spaces = lines = hyphens = 0
    while start < stop:
        byte, size = data[start], 1
        if byte == 0xE2 and data[start + 1] == 0x80 and data[start + 2] | 1 == 0x91:
            byte, size = _MINUS, 3  # Unicode's two hyphens.
        elif byte == 0xC2 and data[start + 1] == 0xA0:
            byte, size = _BLANK, 2
        if byte > _BLANK and (byte != _MINUS or hyphens or (spaces and not ngrams)):
            return PUNCTUATION
        hyphens += byte == _MINUS
        lines += byte == _NEWLINE
        spaces += byte <= _BLANK
        start += size
    if lines > 1 or (hyphens and spaces and not (lines or ngrams)):
        return PUNCTUATION
    return HYPHEN if hyphens else SPACE


@kernel
def _pack(marks: Any, offsets: Any, bounds: Any, data: Any) -> None:
    for passage in range(len(offsets) - 1):
        first, out = offsets[passage], bounds[passage]
        for at in range(offsets[passage + 1] - first):
            data[np.uint64(out + (at >> 2))] |= marks[np.uint64(first + at)] << 2 * (at & 3)

"""The compiled loop that reads lines of Google's n-grams.

Most lines are tagged, and are passed over at their first tag without a look at their numbers.
"""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from langvar import columns
from langvar.jit import kernel, move, step
from langvar.read.parsing.wide import WIDTH, bytes_before, equal_bytes

_TAB, _NEWLINE, _RETURN, _SPACE, _COMMA, _UNDERSCORE, _EQUALS, _ARROW, _ZERO = b"\t\n\r ,_=>0"
_NAMES = "NOUN", "VERB", "ADJ", "ADV", "PRON", "DET", "ADP", "NUM", "CONJ", "PRT", "X", "."


def _as_number(token: str) -> int:
    return int.from_bytes(token.encode())


#: A tag at the end of a word, and a tag in place of a word.
_SUFFIXES = np.array([_as_number(f"_{name}") for name in _NAMES])
_PLACEHOLDERS = np.array([_as_number(f"_{name}_") for name in (*_NAMES, "ROOT")])
_START, _END = _as_number("_START_"), _as_number("_END_")
_LONGEST_MARK, _MOST_DIGITS = len("_START_"), 15
#: The fewest bytes of a year with its numbers.
_ENTRY_BYTES = len("\t1900,1,1")


class ScannedLines(NamedTuple):
    #: Without `_START_` and `_END_`. Lines in a row with the same n-gram share one.
    grams: pa.Array
    #: For each year of each plain line: its place in `grams`, the year, and its matches.
    rows: np.ndarray
    years: np.ndarray
    counts: np.ndarray
    tagged: int
    bad: int
    #: The first bad line's number in the block, from 0.
    first_bad: int


def scan(block: bytes, packed: bool) -> ScannedLines:
    """`block` is whole lines. A `packed` line has all its years, as in the 2020 edition.

    >>> found = scan(b"a b\\t1950,3,1\\t1951,4,2\\na_X b\\t1950,3,1\\n", packed=True)
    >>> found.grams.to_pylist(), found.years.tolist(), found.counts.tolist(), found.tagged
    (['a b'], [1950, 1951], [3, 4], 1)
    """
    data = np.frombuffer(block + bytes(WIDTH), np.uint8)
    most = len(block) // _ENTRY_BYTES + 1
    text, ends = np.empty(len(data), np.uint8), np.empty(most + 1, np.int64)
    entries = np.empty((3, most), np.int64)
    grams, count, *left_out = _scan(data, packed, text, ends, entries)
    spelled = columns.from_bytes(text[: ends[grams]].copy(), ends[: grams + 1].copy())
    return ScannedLines(spelled, *entries[:, :count].copy(), *left_out)


@kernel
def _scan(data: Any, packed: bool, text: Any, ends: Any, entries: Any) -> Any:
    at = line = grams = count = tagged = bad = first_bad = last_start = last_size = 0
    ends[0] = 0
    while at < len(data) - WIDTH:
        start = at
        tab, is_tagged = _end_of_gram(data, start)
        at = _next(data, tab, _NEWLINE, _NEWLINE) + 1
        has_gram = tab > start and data[tab] == _TAB
        line += 1
        if is_tagged and has_gram:
            tagged += 1
            continue
        stop = at - 1
        while stop > start and (data[stop - 1] == _SPACE or _TAB <= data[stop - 1] <= _RETURN):
            stop -= 1
        after = _read_entries(data, tab, stop, packed, entries, count) if has_gram else count
        if after == count:
            if stop > start:
                first_bad, bad = first_bad if bad else line - 1, bad + 1
            continue
        if tab - start != last_size or not _are_equal(data, start, last_start, last_size):
            last_start, last_size = start, tab - start
            first, size = _without_boundaries(data, start, tab)
            move(text, ends[grams], data, first, size)
            ends[grams + 1] = ends[grams] + size
            grams += 1
        while count < after:
            entries[0, np.uint64(count)] = grams - 1
            count += 1
    return grams, count, tagged, bad, first_bad


@step
def _next(data: Any, at: int, one: int, other: int) -> int:
    """Where the first of two bytes comes."""
    passed = WIDTH
    while passed == WIDTH:
        passed = bytes_before(data, at, one, other, one, other)
        at += passed
    return at


@step
def _end_of_gram(data: Any, start: int) -> tuple[int, bool]:
    """Where the line's first tab is, or else its end. Also whether a tag or an arc comes before."""
    at = start
    while True:
        at += bytes_before(data, at, _TAB, _NEWLINE, _UNDERSCORE, _ARROW)
        byte = data[np.uint64(at)]
        if byte in (_TAB, _NEWLINE):
            return at, False
        is_tagged = False
        if byte == _UNDERSCORE:
            tags = _PLACEHOLDERS if at == start or data[at - 1] == _SPACE else _SUFFIXES
            rest = _rest_of_token(data, at)
            for index in range(len(tags)):
                is_tagged |= tags[index] == rest
        elif byte == _ARROW and at >= start + 2 and data[at - 1] == _EQUALS:
            is_tagged = data[at - 2] != _SPACE and not _ends_token(data[at + 1])
        if is_tagged:
            return _next(data, at, _TAB, _NEWLINE), True
        at += 1


@step
def _ends_token(byte: int) -> bool:
    return byte in (_SPACE, _TAB, _NEWLINE)


@step
def _rest_of_token(data: Any, at: int) -> int:
    """The bytes from `at` to the token's end as a number. -1 if no mark is that long."""
    number = 0
    for place in range(at, at + _LONGEST_MARK + 1):
        if _ends_token(data[np.uint64(place)]):
            return number
        number = number << 8 | data[np.uint64(place)]
    return -1


@step
def _without_boundaries(data: Any, start: int, stop: int) -> tuple[int, int]:
    """The start and the size of the n-gram without the marks of a sentence's start and end."""
    if data[start] == _UNDERSCORE and _rest_of_token(data, start) in (_START, _END):
        start = min(_next(data, start, _SPACE, _TAB) + 1, stop)
    last = stop - 5
    if last > start and data[last - 1] == _SPACE and _rest_of_token(data, last) == _END:
        stop = last - 1
    return start, stop - start


@step
def _are_equal(data: Any, at: int, other: int, size: int) -> bool:
    done, same = 0, WIDTH
    while done < size and same == WIDTH:
        same = equal_bytes(data, at + done, other + done)
        done += same
    return done >= size


@step
def _read_entries(data: Any, at: int, stop: int, packed: bool, entries: Any, before: int) -> int:
    """Add a line's years and matches. Gives the entries so far: `before` if the line is bad."""
    count, separator = before, _COMMA if packed else _TAB
    while at < stop:
        year, end = _digits(data, at + 1)
        if data[at] != _TAB or end != at + 5 or not 1000 <= year < 3000 or data[end] != separator:
            return before
        matches, at = _digits(data, end + 1)
        if not end + 1 < at <= end + 1 + _MOST_DIGITS or data[np.uint64(at)] != separator:
            return before
        end, at = at, _digits(data, at + 1)[1]
        if not packed and end + 1 < at < stop and data[at] == _TAB:  # 2009 has one more number.
            end, at = at, _digits(data, at + 1)[1]
        if at == end + 1 or (not packed and at < stop):
            return before
        entries[1, np.uint64(count)], entries[2, np.uint64(count)] = year, matches
        count += 1
    return count


@step
def _digits(data: Any, at: int) -> tuple[int, int]:
    """The number at `at`, and where it ends."""
    number = 0
    while True:
        digit: Any = np.int64(data[np.uint64(at)]) - _ZERO
        if np.uint64(digit) > 9:
            return number, at
        number, at = 10 * number + digit, at + 1

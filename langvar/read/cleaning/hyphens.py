"""Rejoining words that were broken at a line's end.

A hyphen there may be the word's own, as in "Secretary-General", and joining those would make a
false word in just the slices whose lines were wrapped. So each break is judged by the rest of its
document, and by nothing else: a document gives the same words in any company.
"""

# A compiled comparison is cheaper to build than a test of membership.

import numpy as np
import pyarrow as pa

from langvar import columns
from langvar.jit import kernel, read_only, step
from langvar.read.cleaning import matching
from langvar.read.cleaning.matching import hash_of, is_in, is_letter
from langvar.tokens import BREAK
from langvar.tokens.gather import copy_runs, take_strings

#: What stands between two parts: a hyphen, with spaces or a line end after it, or a soft hyphen.
_KINDS = 5
_NO_WORD, _INLINE, _SPACED, _LINE_END, _SOFT = range(_KINDS)
#: What is noted of each: that, where it ends, a hash of the document and the joined word, a hash
#: of the word's first four bytes, and what the parts look like.
_KIND, _END, _KEY, _PREFIX, _LOOK = range(5)
_TWO_WORDS, _EITHER, _ONE_WORD = range(3)
_BREAK = ord(BREAK)
_NEWLINE, _RETURN, _SPACE, _HYPHEN = b"\n\r -"
_KEEP_HYPHEN = matching.known("half non self well")
#: As in "short- and long-term".
_AFTER_OPEN_HYPHEN = matching.known("and or to und oder")
#: Common last syllables that are no words.
_ENDINGS = matching.known(
    "ance ence ful ical ing ings ism ity ly ment ments ness ous sion sions ted ties tion tional "
    "tions tive ture ty"
)
_PREFIX_BITS = 16


def rejoin(text: pa.Array, chosen: np.ndarray) -> tuple[pa.Array, np.ndarray]:
    r"""The documents with the broken words of the `chosen` rows whole, and the rows that had any.

    >>> text = columns.strings(["the govern-\nment", "a Secretary-\nGeneral"])
    >>> rejoin(text, np.arange(2))[0].to_pylist()
    ['the government', 'a Secretary-\nGeneral']
    """
    rows, starts, stops = _breaks(take_strings(text, chosen))
    if not len(rows):
        return text, rows
    data, bounds, rows = columns.bytes_of(text), columns.bounds_of(text), chosen[rows]
    starts, stops = bounds[rows] + starts, bounds[rows] + stops
    kept_starts = np.append(0, stops)
    kept_sizes = np.append(starts, len(data)) - kept_starts
    kept = np.empty(kept_sizes.sum(), np.uint8)
    copy_runs(data, kept_starts, kept_sizes, kept)
    bounds -= np.append(0, np.cumsum(stops - starts))[np.searchsorted(starts, bounds)]
    return columns.from_bytes(kept, bounds), rows


def _breaks(text: pa.Array) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """What stands between the parts of each broken word: its row, and its start and end there."""
    data = read_only(columns.bytes_of(text), np.uint8)
    bounds = columns.bounds_of(text)
    marks = np.empty(max(len(data) - 2, 0), np.bool_)
    _mark(data, marks)
    places = np.flatnonzero(marks)
    rows = np.searchsorted(bounds, places, "right") - 1
    notes = np.zeros((len(places), 5), np.int64)
    _describe(data, bounds, places, rows, notes)
    joined = _judge(data, bounds, rows, notes)
    rows = rows[joined]
    return rows, places[joined] - bounds[rows], notes[joined, _END] - bounds[rows]


def _judge(data: np.ndarray, bounds: np.ndarray, rows: np.ndarray, notes: np.ndarray) -> np.ndarray:
    """Which hyphens break a word. A word's other uses decide, or else the document's habit."""
    kinds, broken = notes[:, _KIND], notes[:, _KIND] > _INLINE
    if not broken.any():
        return broken
    keys, which = np.unique(notes[broken, _KEY], return_inverse=True)
    inline = np.sort(notes[kinds == _INLINE, _KEY])
    uses = np.searchsorted(inline, keys, "left") - np.searchsorted(inline, keys, "right")
    prefixes = np.zeros(1 << _PREFIX_BITS, np.bool_)
    prefixes[notes[broken, _PREFIX]] = True
    _count_whole(data, bounds, np.unique(rows[broken]), prefixes, keys, uses)
    # The uses of the word in one piece, less those with a hyphen.
    evidence = np.zeros(len(notes), np.int64)
    evidence[broken] = uses[which]

    groups = rows * _KINDS + kinds

    def in_document(kind: np.ndarray | int, weights: np.ndarray | None = None) -> np.ndarray:
        return np.bincount(groups, weights, (rows[-1] + 1) * _KINDS)[rows * _KINDS + kind]

    lead = in_document(kinds, np.sign(evidence))
    # Where lines are only wrapped, about one hyphen in ten falls at a line's end.
    is_typeset = (lead >= 0) & (in_document(_LINE_END) >= in_document(_INLINE))
    habit = (kinds == _SOFT) | (lead >= 2) | (kinds == _LINE_END) & is_typeset
    likely = (notes[:, _LOOK] == _ONE_WORD) | (notes[:, _LOOK] == _EITHER) & habit
    return (evidence > 0) | (evidence == 0) & likely


@kernel
def _mark(data: np.ndarray, marks: np.ndarray) -> None:
    """Mark "-", the soft hyphen, the "¬" that OCR makes of it, and what may be "‐" or "⸗"."""
    for at in range(len(marks)):
        a, b, c = data[np.uint64(at)], data[np.uint64(at + 1)], data[np.uint64(at + 2)]
        marks[np.uint64(at)] = (
            (a == _HYPHEN) & (b != _HYPHEN)
            | (a == 0xC2) & ((b == 0xAC) | (b == 0xAD))
            | (a == 0xE2) & ((b == 0x80) & (c == 0x90) | (b == 0xB8) & (c == 0x97))
        )


@kernel
def _describe(
    data: np.ndarray, bounds: np.ndarray, places: np.ndarray, rows: np.ndarray, notes: np.ndarray
) -> None:
    dash = -2  # The last mark that opened an aside -as this does- in place of a dash.
    for index in range(len(places)):
        at, row = places[index], rows[index]
        start, stop = bounds[row], bounds[row + 1]
        after = right = at + (1 if data[at] == _HYPHEN else 2 if data[at] == 0xC2 else 3)
        lines = 0
        while right < stop and data[right] <= _SPACE and data[right] != _BREAK:
            lines += data[right] == _RETURN or (
                data[right] == _NEWLINE and data[right - 1] != _RETURN
            )
            right += 1
        left, end = _word_start(data, start, at), _word_end(data, right, stop)
        if left == at and after == right < end:
            dash = index
        if dash == index - 1 and rows[dash] == row and right > after and not lines:
            continue
        if left == at or end == right or (right == after and data[after - 1] == 0xAD):
            continue  # The tokenizer itself passes over a soft hyphen inside a line.
        kind = _INLINE if right == after else _LINE_END if lines == 1 else _SPACED
        notes[index, _KIND], notes[index, _END] = _SOFT if data[at] == 0xC2 else kind, right
        notes[index, _KEY] = hash_of(data, right, end, 0x20, hash_of(data, left, at, 0x20, row))
        if notes[index, _KIND] == _INLINE:
            continue
        four = 0
        for place in range(left, left + min(4, at - left + end - right)):
            four = four << 8 | data[place if place < at else place - at + right]
        notes[index, _PREFIX] = _prefix(four)
        is_compound = (
            min(at - left, end - right) < 2
            or (_is_capital(data, right) and not 0x41 <= data[at - 1] <= 0x5A)
            or (left > start and data[left - 1] == _HYPHEN and at - left < 4)  # state-of-the-art
            or is_in(_KEEP_HYPHEN, data, left, at)
            or is_in(_AFTER_OPEN_HYPHEN, data, right, end)
        )
        if not is_compound:
            notes[index, _LOOK] = _ONE_WORD if is_in(_ENDINGS, data, right, end) else _EITHER


@kernel
def _count_whole(
    data: np.ndarray,
    bounds: np.ndarray,
    rows: np.ndarray,
    prefixes: np.ndarray,
    keys: np.ndarray,
    uses: np.ndarray,
) -> None:
    """Add each use of a word in `keys` to `uses`. Most words are ruled out by their prefix."""
    for row in rows:
        start, stop, four = bounds[row], bounds[row + 1], 0
        for at in range(start, stop):
            four = four << 8 | data[np.uint64(at)]
            first = at - 3
            if prefixes[np.uint64(_prefix(four))] and first >= start:
                if first > start and _in_word(data, first - 1):
                    continue
                key = hash_of(data, first, _word_end(data, first, stop), 0x20, row)
                index = matching.index_of(keys, key)
                if index >= 0:
                    uses[index] += 1


@step
def _prefix(four: int) -> int:
    return ((four | 0x20202020) * 0x9E3779B1 & 0xFFFFFFFF) >> 32 - _PREFIX_BITS


@step
def _in_word(data: np.ndarray, at: int) -> bool:
    """Whether a byte is of a letter. Beyond ASCII, all from "À" to the Greek accents pass."""
    while data[np.uint64(at)] & 0xC0 == 0x80:
        at -= 1
    return is_letter(data[np.uint64(at)]) or 0xC3 <= data[np.uint64(at)] <= 0xE1


@step
def _word_start(data: np.ndarray, start: int, at: int) -> int:
    while at > start and _in_word(data, at - 1):
        at -= 1
    return at


@step
def _word_end(data: np.ndarray, at: int, stop: int) -> int:
    while at < stop and _in_word(data, at):
        at += 1
    return at


@step
def _is_capital(data: np.ndarray, at: int) -> bool:
    """In ASCII, Latin-1 or Russian."""
    byte = data[at]
    return (
        0x41 <= byte <= 0x5A
        or (byte == 0xC3 and data[at + 1] < 0x9F)
        or (byte == 0xD0 and data[at + 1] < 0xB0)
    )

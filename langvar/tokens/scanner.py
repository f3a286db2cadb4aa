"""The compiled loop that splits UTF-8 into tokens and numbers their distinct spellings.

It takes ASCII letters and digits sixteen at a time, and decodes other characters one by one.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from langvar.jit import intrinsic, kernel, step
from langvar.tokens.spelling import APOSTROPHE, BOUNDARY, GAP, LETTER, MARK, QUOTE

#: A document is stored as passages of at most this many tokens.
PASSAGE_TOKENS = 2000
#: The bytes that are looked at together. More than that must be readable after the text's end.
WIDTH = 16

_ONE = np.uint64(1)
_MIX = np.uint64(0x9E3779B97F4A7C15)
#: By a spelling's length: which bits of its first eight bytes, and of the next eight, are its own.
_OWN_BITS = np.array(
    [divmod((1 << 8 * size) - 1, 1 << 64)[::-1] for size in range(WIDTH)], np.uint64
)
_HEBREW_LEAD = 0xD7
#: The second bytes of the letters that are written onto a Hebrew word, or onto its opening quote.
_HEBREW_PREFIXES = np.frombuffer("ובכלמשה".encode()[1::2], np.uint8)


def packed(words: list[str]) -> np.ndarray:
    """Words of up to eight bytes, as `scan` takes `elided`."""
    return np.array([int.from_bytes(word.encode()) for word in words], np.int64)


@kernel
def scan(
    data: Any,
    bounds: Any,
    classes: Any,
    elided: Any,
    spelled: Any,
    ends: Any,
    codes: Any,
    table: Any,
    ids: Any,
    offsets: Any,
    documents: Any,
) -> tuple[int, int]:
    """Number the tokens, and keep each new spelling. Gives the spellings, or -1, and the passages.

    Spelling i is `spelled[ends[i]:ends[i + 1]]`, and its slot of the hash `table` holds i + 1.
    Common words come early, so their `codes` lie together and stay in the cache.
    """
    count = spellings = passages = 0
    for document in range(len(bounds) - 1):
        at, stop = bounds[document], bounds[document + 1]
        while at <= stop:
            start, kind, length = at, GAP, 1
            at += _alphanumerics(data, at)
            byte = data[np.uint64(at)]
            # Most tokens are ASCII, and so is the space or the punctuation after them.
            if (at >= stop) | (byte >= 0x80) | (classes[byte] != GAP):
                at, kind = _token_end(data, start, min(at, stop), stop, classes, elided), BOUNDARY
                if at < stop:
                    kind, length = _character(data, at, classes)
                    length *= kind != LETTER  # A letter follows an elided word.
            if start < at:
                low, high = _code(data, start, at)
                slot = _find(table, codes, low, high, data, start, at, spelled, ends)
                if not table[slot]:
                    codes[spellings, 0], codes[spellings, 1] = low, high
                    for index in range(at - start):
                        spelled[ends[spellings] + index] = data[start + index]
                    ends[spellings + 1] = ends[spellings] + at - start
                    table[slot] = spellings = spellings + 1
                    if 2 * spellings > len(table):
                        return -1, 0
                ids[np.uint64(count)] = table[slot] - 1
                count += 1
            held = count - offsets[np.uint64(passages)]
            if held == PASSAGE_TOKENS or (kind == BOUNDARY and held > 0):
                documents[passages] = document
                passages += 1
                offsets[passages] = count
            at += length
            at += (data[np.uint64(at)] == 0x20) & (at < stop)
    return spellings, passages


@step
def _character(data: Any, at: int, classes: Any) -> tuple[int, int]:
    """The class of the character at `at`, and its length."""
    point: Any = np.int64(data[np.uint64(at)])
    length = 1
    if point >= 0x80:
        length = 2 + (point >= 0xE0) + (point >= 0xF0)
        point &= 0x7F >> length
        for extra in range(1, length):
            point = point << 6 | data[np.uint64(at + extra)] & 0x3F
    return classes[np.uint64(point)], length


@step
def _token_end(data: Any, start: int, at: int, stop: int, classes: Any, elided: Any) -> int:
    """Where the token that has reached `at` ends. It is `start` if none begins there."""
    while at < stop:
        kind, length = _character(data, at, classes)
        if kind != LETTER and (at == start or kind in (GAP, BOUNDARY)):
            break
        after = at + length
        if kind == APOSTROPHE and _is_elided(data, start, at, elided):
            return after
        if kind < MARK and (after == stop or _character(data, after, classes)[0] != LETTER):
            break
        if kind == QUOTE and not _in_abbreviation(data, start, at, stop):
            break
        at = min(after + _alphanumerics(data, after), stop)
    return at


@step
def _is_elided(data: Any, start: int, stop: int, elided: Any) -> bool:
    if stop - start > 8:
        return False
    word = 0
    for at in range(start, stop):
        word = word << 8 | data[at] | (0x20 if data[at] < 0xC0 else 0)  # In lower case.
    found = False
    for index in range(len(elided)):
        found |= elided[index] == word
    return found


@step
def _in_abbreviation(data: Any, start: int, at: int, stop: int) -> bool:
    """Whether the quote at `at` is between Hebrew letters, and opens no quotation."""
    if at - start < 2 or data[at - 2] != _HEBREW_LEAD or data[at + 1] != _HEBREW_LEAD:
        return False
    is_prefix = False
    for index in range(len(_HEBREW_PREFIXES)):
        is_prefix |= at - start <= 4 and data[at - 1] == _HEBREW_PREFIXES[index]
    return not (is_prefix and at + 3 < stop and data[at + 3] == _HEBREW_LEAD)


@step
def _code(data: Any, start: int, stop: int) -> tuple[Any, Any]:
    """Two numbers. Under WIDTH bytes they are the spelling and its length."""
    size = stop - start
    if size < WIDTH:
        low = _eight_bytes(data, start) & _OWN_BITS[np.uint64(size), 0]
        high = _eight_bytes(data, start + 8) & _OWN_BITS[np.uint64(size), 1]
        return low, high | np.uint64(size) << np.uint64(56)
    low = _eight_bytes(data, stop - 8)
    for at in range(start, stop - 8, 8):
        low = (low ^ low >> np.uint64(32)) * _MIX + _eight_bytes(data, at)
    return low, np.uint64(size) | _ONE << np.uint64(63)


@step
def _find(
    table: Any,
    codes: Any,
    low: Any,
    high: Any,
    data: Any,
    start: int,
    stop: int,
    spelled: Any,
    ends: Any,
) -> Any:
    """The slot that holds `data[start:stop]`, or is free for it."""
    mask = np.uint64(len(table) - 1)
    mixed = (low ^ high >> np.uint64(3)) * _MIX + high
    slot = (mixed ^ mixed >> np.uint64(32)) * _MIX >> np.uint64(36) & mask
    while table[slot]:
        known = np.uint64(table[slot] - 1)
        if (codes[known, 0] == low) & (codes[known, 1] == high):
            if stop - start < WIDTH:
                break
            at, shift = start, ends[known] - start
            while at < stop and data[np.uint64(at)] == spelled[np.uint64(at + shift)]:
                at += 1
            if at == stop:
                break
        slot = slot + _ONE & mask
    return slot


def _load(context: Any, builder: Any, signature: Any, args: Any, kind: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, args[0])
    address = builder.bitcast(builder.gep(array.data, [args[1]]), kind.as_pointer())
    return builder.load(address, align=1)


@intrinsic
def _eight_bytes(_: Any, data: Any, at: Any) -> Any:
    """The eight bytes from `at` as a number, the first being the lowest."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _load(context, builder, signature, args, ir.IntType(64))

    return types.uint64(data, types.intp), emit


@intrinsic
def _alphanumerics(_: Any, data: Any, at: Any) -> Any:
    """How many of the WIDTH bytes from `at` are ASCII letters and digits, before any other."""
    vector = ir.VectorType(ir.IntType(8), WIDTH)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def each(value: int) -> Any:
            return ir.Constant(vector, [value] * WIDTH)

        def outside(values: Any, first: str, count: int) -> Any:
            return builder.icmp_unsigned(">=", builder.sub(values, each(ord(first))), each(count))

        loaded = _load(context, builder, signature, args, vector)
        other = builder.and_(
            outside(builder.or_(loaded, each(0x20)), "a", 26), outside(loaded, "0", 10)
        )
        count = builder.cttz(builder.bitcast(other, ir.IntType(WIDTH)), ir.IntType(1)(0))
        return builder.zext(count, ir.IntType(64))

    return types.int64(data, types.intp), emit

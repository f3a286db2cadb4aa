"""The compiled loop that splits UTF-8 into tokens and numbers their distinct spellings.

It finds the tokens of plain ASCII in 64 bytes at a time, and leaves the others to `boundaries`.
"""

from functools import reduce
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from langvar.jit import intrinsic, kernel, pointer, step
from langvar.tokens import BREAK, PASSAGE_TOKENS
from langvar.tokens.boundaries import class_at, token_end
from langvar.tokens.intrinsics import prefetch
from langvar.tokens.spelling import BOUNDARY, GAP, LETTER, SIGN

#: The bytes that are looked at together. More than that must be readable after the text's end.
WIDTH = 64
#: Tokens are found ahead and then numbered, about so many at a time: two short loops are quicker.
_AHEAD = 1024
#: A spelling of fewer bytes fits in its code.
_CODE_BYTES = 16
#: Of ASCII's punctuation and controls, only these can do more than end a plain token of `words`.
_SPECIAL = b"'`_#@" + BREAK.encode()
#: And these, if a letter, a digit or anything beyond ASCII follows: 3.5, U.S. and the emoji *️⃣.
_SPECIAL_INSIDE = b".,:*"
_SPACE = ord(" ")

#: The columns of `spans`: where a token lies, its code, and a list of tokens for a second look.
_START, _STOP, _LOW, _HIGH, _MISSED = range(5)

_ONE = np.uint64(1)
_MIX = np.uint64(0x9E3779B97F4A7C15)
#: By a spelling's length: which bits of its first eight bytes, and of the next eight, are its own.
_OWN_BITS = np.array(
    [divmod((1 << 8 * size) - 1, 1 << 64)[::-1] for size in range(_CODE_BYTES)], np.uint64
)


def room_for_spans() -> np.ndarray:
    """Where `scan` keeps the starts and ends of the tokens that wait for their ids."""
    return np.empty((_AHEAD + WIDTH, 5), np.int64)


@kernel
def scan(
    data: Any,
    bounds: Any,
    rules: Any,
    cuts: Any,
    spans: Any,
    dictionary: Any,
    spellings: int,
    ids: Any,
    places: Any,
    offsets: Any,
    documents: Any,
) -> tuple[int, int]:
    """Number the tokens, and keep each new spelling. Gives the spellings, or -1, and the passages.

    `_number` explains `dictionary`, which holds so many `spellings` already.
    """
    numbered = count = passages = 0
    classes = rules.classes
    only_spaces, elides = classes[ord(".")] == LETTER, len(rules.elided) > 0
    for document in range(len(bounds) - 1):
        first, stop = bounds[document], bounds[document + 1]
        at, tag_end = first, -1
        while at <= stop:
            start, kind, waiting = at, GAP, count - numbered
            if at < stop and count - offsets[np.uint64(passages)] < PASSAGE_TOKENS - WIDTH:
                at, waiting = _plain_tokens(data, at, stop, only_spaces, elides, spans, waiting)
            if at == start:
                if start < stop:
                    at = token_end(data, first, start, stop, rules, cuts, start == tag_end)
                spans[np.uint64(waiting), _START], spans[np.uint64(waiting), _STOP] = start, at
                waiting += start < at
                if start < at and class_at(data, start, stop, classes)[0] == SIGN:
                    tag_end = at
                kind, after = class_at(data, at, stop, classes)
                kind = BOUNDARY if at == stop else kind
                if at == start or kind == BOUNDARY or data[at] == _SPACE:
                    at = after  # Otherwise the next token may start at once, as after an emoji.
            count = numbered + waiting
            held = count - offsets[np.uint64(passages)]
            if held == PASSAGE_TOKENS or (kind == BOUNDARY and held > 0):
                documents[passages] = document
                passages += 1
                offsets[passages] = count
            if waiting >= _AHEAD or (at > bounds[-1] and document == len(bounds) - 2):
                for token in range(waiting):
                    span, place = spans[np.uint64(token)], places[np.uint64(numbered + token)]
                    place[0], place[1] = span[_START], span[_STOP]
                spellings = _number(data, spans, waiting, dictionary, spellings, ids, numbered)
                numbered = count
                if spellings < 0:
                    return -1, 0
    return spellings, passages


@kernel
def number(data: Any, bounds: Any, spans: Any, dictionary: Any, spellings: int, ids: Any) -> int:
    """As `scan`, where each string is one token. The table must have room for them all."""
    for first in range(0, len(ids), _AHEAD):
        count = min(_AHEAD, len(ids) - first)
        for at in range(count):
            spans[at, _START], spans[at, _STOP] = bounds[first + at], bounds[first + at + 1]
        spellings = _number(data, spans, count, dictionary, spellings, ids, first)
    return spellings


@kernel
def enter_all(table: Any, codes: Any, spellings: int) -> None:
    """Fill an empty table with the spellings of a smaller one."""
    for known in range(spellings):
        slot = _first_slot(table, codes[known, 0], codes[known, 1])
        while table[slot]:
            slot = slot + _ONE & np.uint64(len(table) - 1)
        table[slot] = known + 1


@step
def _plain_tokens(
    data: Any, at: int, stop: int, only_spaces: bool, elides: bool, spans: Any, waiting: int
) -> tuple[int, int]:
    """Add the tokens that end within WIDTH bytes, before anything special. Gives the next `at`."""
    letters, spaces, apostrophes, special = _masks(data, at)
    in_document = _below(stop - at)
    letters &= in_document
    if not elides:  # An apostrophe between two letters is one more.
        letters |= apostrophes & letters << _ONE & letters >> _ONE
    special = ~(letters | spaces) if only_spaces else special & ~letters
    first_special = _lowest_bit(special & in_document)
    reach, within = min(first_special, stop - at), _below(first_special)
    starts, ends = letters & ~(letters << _ONE), ~letters & letters << _ONE & within
    while ends:
        spans[np.uint64(waiting), _START] = at + _lowest_bit(starts)
        spans[np.uint64(waiting), _STOP] = at + _lowest_bit(ends)
        starts, ends, waiting = starts & starts - _ONE, ends & ends - _ONE, waiting + 1
    return at + min(_lowest_bit(starts), reach), waiting


@step
def _below(place: int) -> Any:
    """The bits below a place."""
    return ~np.uint64(0) if place >= WIDTH else (_ONE << np.uint64(place)) - _ONE


@step
def _number(
    data: Any, spans: Any, count: int, dictionary: Any, spellings: int, ids: Any, first: int
) -> int:
    """Give some tokens their ids. Returns the number of spellings, or -1 if the table is full.

    Spelling i is `spelled[ends[i]:ends[i + 1]]`, and its slot of the hash `table` holds i + 1.
    Common words come early, so their `codes` lie together and stay in the cache.
    """
    spelled, ends, codes, table = dictionary
    for index in range(_guess(data, spans, count, codes, table, ids, first)):
        token = spans[np.uint64(index), _MISSED]
        start, stop, low, high = _span(spans, token)
        slot = _find(table, codes, low, high, data, start, stop, spelled, ends)
        if not table[slot]:
            codes[spellings, 0], codes[spellings, 1] = low, high
            for index in range(stop - start):
                spelled[ends[spellings] + index] = data[start + index]
            ends[spellings + 1] = ends[spellings] + stop - start
            table[slot] = spellings = spellings + 1
            if 2 * spellings > len(table):
                return -1
        ids[np.uint64(first + token)] = table[slot] - 1
    return spellings


@step
def _guess(data: Any, spans: Any, count: int, codes: Any, table: Any, ids: Any, first: int) -> int:
    """Give each token the id in its first slot. Lists and counts those for which that is wrong.

    Each loop asks for what the next will read, so that many fetches from memory overlap.
    """
    for token in range(count):
        own = spans[np.uint64(token)]
        low, high = _code(data, own[_START], own[_STOP])
        own[_LOW], own[_HIGH] = low, high
        ids[np.uint64(first + token)] = slot = _first_slot(table, low, high)
        prefetch(table, slot)
    for at in range(first, first + count):
        ids[np.uint64(at)] = guess = table[np.uint32(ids[np.uint64(at)])] - 1
        prefetch(codes, np.uint64(2 * guess))
    missed = 0
    for token in range(count):
        start, stop, low, high = _span(spans, token)
        guess = ids[np.uint64(first + token)]
        known = np.uint64(max(guess, 0))
        is_same = (codes[known, 0] == low) & (codes[known, 1] == high) & (guess >= 0)
        spans[np.uint64(missed), _MISSED] = token
        missed += 1 - (is_same & (stop - start < _CODE_BYTES))
    return missed


@step
def _span(spans: Any, token: int) -> tuple[int, int, Any, Any]:
    own = spans[np.uint64(token)]
    return own[_START], own[_STOP], np.uint64(own[_LOW]), np.uint64(own[_HIGH])


@step
def _code(data: Any, start: int, stop: int) -> tuple[Any, Any]:
    """Two numbers. For a short spelling they are its bytes and its length."""
    size = stop - start
    if size < _CODE_BYTES:
        low = _eight_bytes(data, start) & _OWN_BITS[np.uint64(size), 0]
        high = _eight_bytes(data, start + 8) & _OWN_BITS[np.uint64(size), 1]
        return low, high | np.uint64(size) << np.uint64(56)
    low = _eight_bytes(data, stop - 8)
    for at in range(start, stop - 8, 8):
        low = (low ^ low >> np.uint64(32)) * _MIX + _eight_bytes(data, at)
    return low, np.uint64(size) | _ONE << np.uint64(63)


@step
def _first_slot(table: Any, low: Any, high: Any) -> Any:
    mixed = (low ^ high >> np.uint64(3)) * _MIX + high
    return (mixed ^ mixed >> np.uint64(32)) * _MIX >> np.uint64(34) & np.uint64(len(table) - 1)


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
    slot, mask = _first_slot(table, low, high), np.uint64(len(table) - 1)
    while table[slot]:
        known = np.uint64(table[slot] - 1)
        if (codes[known, 0] == low) & (codes[known, 1] == high):
            if stop - start < _CODE_BYTES:
                break
            at, shift = start, ends[known] - start
            while at < stop and data[np.uint64(at)] == spelled[np.uint64(at + shift)]:
                at += 1
            if at == stop:
                break
        slot = slot + _ONE & mask
    return slot


def _load(context: Any, builder: Any, signature: Any, args: Any, kind: Any) -> Any:
    address = pointer(context, builder, signature.args[0], args[0], args[1], kind)
    return builder.load(address, align=1)


@intrinsic
def _eight_bytes(_: Any, data: Any, at: Any) -> Any:
    """The eight bytes from `at` as a number, the first being the lowest."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _load(context, builder, signature, args, ir.IntType(64))

    return types.uint64(data, types.intp), emit


@intrinsic
def _lowest_bit(_: Any, bits: Any) -> Any:
    """The place of the lowest bit that is set, or 64."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], ir.IntType(1)(0))

    return types.int64(types.uint64), emit


@intrinsic
def _masks(_: Any, data: Any, at: Any) -> Any:
    """A bit for each of WIDTH bytes: letters and digits, spaces, apostrophes, special bytes."""
    vector = ir.VectorType(ir.IntType(8), WIDTH)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        loaded = _load(context, builder, signature, args, vector)
        further = builder.add(args[1], args[1].type(1))
        following = _load(context, builder, signature, (args[0], further), vector)

        def each(value: int) -> Any:
            return ir.Constant(vector, [value] * WIDTH)

        def among(first: int, count: int, values: Any = loaded) -> Any:
            return builder.icmp_unsigned("<", builder.sub(values, each(first)), each(count))

        def mask(*tests: Any) -> Any:
            return builder.bitcast(reduce(builder.or_, tests), ir.IntType(WIDTH))

        def alphanumeric(values: Any) -> tuple[Any, Any]:
            return among(ord("a"), 26, builder.or_(values, each(0x20))), among(ord("0"), 10, values)

        letters = mask(*alphanumeric(loaded))
        inside = builder.and_(
            mask(*(among(byte, 1) for byte in _SPECIAL_INSIDE)),
            mask(*alphanumeric(following), among(0x80, 0x80, following)),
        )
        special = mask(among(0x80, 0x80), *(among(byte, 1) for byte in _SPECIAL))
        special = builder.or_(special, inside)
        masks = letters, mask(among(ord(" "), 1)), mask(among(ord("'"), 1)), special
        return context.make_tuple(builder, signature.return_type, masks)

    return types.UniTuple(types.uint64, 4)(data, types.intp), emit

"""Removing what is not the writer's own prose from Reddit's Markdown, as a byte scanner."""

# A compiled comparison is cheaper to build than a test of membership.
# ruff: noqa: SIM109

from html.entities import name2codepoint

import numpy as np
import pyarrow as pa

from langvar import columns
from langvar.jit import kernel, step
from langvar.read.cleaning.utf8 import encode
from langvar.tokens import BREAK

_BREAK = ord(BREAK)
_TAB, _NEWLINE, _SPACE, _BANG, _QUOTE, _HASH, _AMPERSAND = b'\t\n !"#&'
_OPEN, _CLOSE, _DOT, _COLON, _SEMICOLON, _GREATER, _BRACKET = b"().:;>]"
_SLASH, _H, _W, _X = b"/hwx"


_AMP, _HTTP, _HTTPS, _WWW = (
    np.frombuffer(word, np.uint8) for word in (b"amp;", b"http://", b"https://", b"www.")
)
_NAMED = {**name2codepoint, "apos": ord("'")}
#: Rows of an entity's name, packed into an integer, and its character. Common ones come first.
_ENTITIES = np.array(
    [
        (int.from_bytes(name.encode()), _NAMED[name])
        for name in sorted(_NAMED, key=_NAMED.__getitem__)
    ],
    np.int64,
)


def clean(text: pa.Array) -> pa.Array:
    """Resolve HTML entities, and drop quoted lines and link addresses.

    >>> clean(columns.strings(["Q&amp;amp;A [here](http://a.b/c_(d)) now"])).to_pylist()
    ['Q&A [here] now']
    """
    ends = columns.offsets_of(text).copy()
    cleaned = np.empty(ends[-1], np.uint8)
    _clean(np.frombuffer(text.buffers()[2], np.uint8), ends, cleaned, _ENTITIES)
    return columns.from_bytes(cleaned, ends)


@kernel
def _clean(text: np.ndarray, ends: np.ndarray, data: np.ndarray, entities: np.ndarray) -> None:
    """Copy each document to `data`, rewrite it there, and update `ends`. Text only shrinks."""
    start = out = ends[0]
    for row in range(1, len(ends)):
        stop = ends[row]
        end = out + stop - start
        if _copy(text, start, stop, data, out):
            end = _strip(data, out, _unescape(data, out, end, entities))
        ends[row], start, out = end, stop, end


@step
def _copy(text: np.ndarray, start: int, stop: int, data: np.ndarray, out: int) -> bool:
    """Copy a document, and say whether it may hold markup. Most hold none.

    With unsigned indices and no branches, the loops become vector instructions.
    """
    marked = False
    for index in range(stop - start):
        byte = data[np.uint64(out + index)] = text[np.uint64(start + index)]
        marked |= (byte == _AMPERSAND) | (byte == _GREATER) | (byte == _BRACKET)
    for index in range(start, stop - 2):
        a, b, c = text[np.uint64(index)], text[np.uint64(index + 1)], text[np.uint64(index + 2)]
        marked |= (a == _COLON) & (b == _SLASH) | (a | 0x20 == _W) & (b | 0x20 == _W) & (c == _DOT)
    return marked


@step
def _unescape(data: np.ndarray, at: int, stop: int, entities: np.ndarray) -> int:
    out = at
    while at < stop:
        byte = data[np.uint64(at)]
        at += 1
        if byte == _AMPERSAND:
            while _starts(data, at, stop, _AMP):  # Escaped once, or again and again.
                at += 4
            code, end = _entity(data, at, stop, entities)
            if code:
                invisible = code < _SPACE or code == 0xA0 or code == 0x200B
                at, out = end, encode(data, out, _SPACE if invisible else code)
                continue
        data[np.uint64(out)] = byte
        out += 1
    return out


@step
def _entity(data: np.ndarray, at: int, stop: int, entities: np.ndarray) -> tuple[int, int]:
    """The character of the entity whose name starts at `at`, or 0, and where it ends."""
    end, name = at, 0
    while end < stop and end - at < 8 and data[end] != _SEMICOLON:
        name = name << 8 | data[end]
        end += 1
    if end == stop or end == at or data[end] != _SEMICOLON:
        return 0, at
    if data[at] != _HASH:
        for row in range(len(entities)):
            if entities[row, 0] == name:
                return entities[row, 1], end + 1
        return 0, at
    base = 16 if data[at + 1] | 0x20 == _X else 10
    code = 0
    for index in range(at + (2 if base == 16 else 1), end):
        byte = data[index]
        digit = byte - 0x30 if byte <= 0x39 else (byte | 0x20) - 0x57
        if digit < 0 or digit >= base or 0x39 < byte < 0x41 or byte | 0x20 == 0x60:
            return 0, at
        code = code * base + digit
    return (0 if code > 0x10FFFF or 0xD800 <= code < 0xE000 else code), end + 1


@step
def _strip(data: np.ndarray, at: int, stop: int) -> int:
    out, line_start, previous = at, True, _SPACE
    while at < stop:
        byte = data[np.uint64(at)]
        letter = byte | 0x20
        if line_start and byte == _GREATER and not (at + 1 < stop and data[at + 1] == _BANG):
            while at < stop and data[at] != _NEWLINE and data[at] != _BREAK:
                at += 1
            byte = _BREAK
        elif byte == _OPEN and previous == _BRACKET and _is_target(data, at + 1, stop):
            at = _address_end(data, at + 1, stop)
            at += at < stop and data[at] == _CLOSE
            previous = _CLOSE
            continue
        elif (letter == _H or letter == _W) and _is_address(data, at, stop, previous):
            at, byte = _address_end(data, at, stop), _SPACE
        else:
            at += 1
        data[np.uint64(out)] = previous = byte
        out += 1
        if byte != _SPACE and byte != _TAB:
            line_start = byte == _NEWLINE or byte == _BREAK
    return out


@step
def _starts(data: np.ndarray, at: int, stop: int, word: np.ndarray) -> bool:
    """Whether a word is at `at`, in either letter case."""
    if at + len(word) > stop:
        return False
    for index in range(len(word)):
        byte = data[at + index]
        if (byte | 0x20 if byte > 0x40 else byte) != word[index]:
            return False
    return True


@step
def _is_address(data: np.ndarray, at: int, stop: int, previous: int) -> bool:
    if _starts(data, at, stop, _WWW):
        return not 0x61 <= previous | 0x20 <= 0x7A  # Not "awww."
    return _starts(data, at, stop, _HTTP) or _starts(data, at, stop, _HTTPS)


@step
def _is_target(data: np.ndarray, at: int, stop: int) -> bool:
    """Whether what follows "](" is an address, not an aside as in "[sic](he means well)"."""
    while at < stop and data[at] > _SPACE and data[at] != _CLOSE:
        if data[at] == _DOT or data[at] == _COLON or data[at] == _HASH or data[at] == _SLASH:
            return True
        if data[at] == _OPEN:
            return False
        at += 1
    return False


@step
def _address_end(data: np.ndarray, at: int, stop: int) -> int:
    """An address ends at white space, a quote or a bracket that it did not open."""
    depth = 0
    while at < stop:
        byte = data[at]
        depth += 1 if byte == _OPEN else -1 if byte == _CLOSE else 0
        if byte <= _SPACE or depth < 0 or byte == _QUOTE or byte == _BRACKET or byte == _GREATER:
            break
        at += 1
    return at

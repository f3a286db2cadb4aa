"""Resolving HTML entities. Each is longer than its character, so text is rewritten in place."""

import html
from functools import cache
from html.entities import html5

import numpy as np

from langvar.jit import kernel, step
from langvar.read.cleaning import matching
from langvar.read.cleaning.copying import any_of, copy_until
from langvar.read.cleaning.matching import is_digit, is_in, is_letter, name_end, starts
from langvar.read.cleaning.residue import ENTITY
from langvar.read.cleaning.utf8 import encode

_NEWLINE, _SPACE, _HASH, _AMPERSAND, _SEMICOLON, _X = b"\n #&;x"
_AMPERSANDS, _AMP = any_of(b"&"), matching.word("amp;")
#: Entities that are often written without their semicolon.
_UNCLOSED = matching.known("amp nbsp quot")
#: Windows-1252's characters, which HTML gives for the numbers from 128.
_WINDOWS = np.array([ord(html.unescape(f"&#{number};")) for number in range(0x80, 0xA0)])
#: In place of a character: there is no entity here.
_NONE = -1


def resolve(data: np.ndarray, spans: np.ndarray, rows: np.ndarray, found: np.ndarray) -> None:
    """Rewrite the documents `rows`, move the ends of their `spans`, and add to `found`."""
    _resolve(data, spans, rows, found, *_entities())


@cache
def _entities() -> tuple[np.ndarray, np.ndarray]:
    """The sorted hashes of the entities' names, and their characters."""
    named = {
        name[:-1]: ord(text) for name, text in html5.items() if name[-1] == ";" and not text[1:]
    }
    names = matching.hashes(named)
    order = np.argsort(names)
    return names[order], np.array([*named.values()])[order]


@kernel
def _resolve(
    data: np.ndarray,
    spans: np.ndarray,
    rows: np.ndarray,
    found: np.ndarray,
    names: np.ndarray,
    characters: np.ndarray,
) -> None:
    for row in rows:
        at, stop = spans[row, 0], spans[row, 1]
        out = at
        while at < stop:
            at, out = copy_until(data, at, stop, out, _AMPERSANDS)
            if at == stop:
                break
            code, end = _entity(data, at + 1, stop, names, characters)
            if code == _NONE or code > 0x10FFFF:
                code, end = _AMPERSAND, at + 1
            else:
                found[row] |= ENTITY
            unseen = (code < _SPACE and code != _NEWLINE) or code == 0xA0 or code == 0x200B
            # Half of a surrogate pair is nearly always half of an emoji, which is no word.
            at, out = end, encode(data, out, _SPACE if unseen or 0xD800 <= code < 0xE000 else code)
        spans[row, 1] = out


@step
def _number(data: np.ndarray, at: int, stop: int, base: int) -> int:
    if not 0 < stop - at <= 8:
        return _NONE
    number = 0
    for index in range(at, stop):
        byte = data[index]
        digit = byte - 0x30 if is_digit(byte) else (byte | 0x20) - 0x57 if is_letter(byte) else 99
        if digit >= base:
            return _NONE
        number = number * base + digit
    return number


@step
def _entity(
    data: np.ndarray, at: int, stop: int, names: np.ndarray, characters: np.ndarray
) -> tuple[int, int]:
    """The character of the entity whose name starts at `at`, and where the entity ends."""
    start = at
    while starts(data, at, stop, _AMP):  # Escaped once, or again and again.
        at += 4
    is_number = at < stop and data[at] == _HASH
    end = name_end(data, at + is_number, stop)
    closed, code = end < stop and data[end] == _SEMICOLON, _NONE
    if is_number and closed:
        is_hex = data[at + 1] | 0x20 == _X
        code = _number(data, at + 1 + is_hex, end, 16 if is_hex else 10)
        code = _WINDOWS[code - 0x80] if 0x80 <= code < 0xA0 else code
    elif closed or (at == start and is_in(_UNCLOSED, data, at, end)):
        index = matching.index_of(names, matching.hash_of(data, at, end, 0, 0))
        code = characters[index] if index >= 0 else _NONE
    if at > start and not 0 <= code <= 0x10FFFF:
        return _AMPERSAND, at
    return code, end + closed

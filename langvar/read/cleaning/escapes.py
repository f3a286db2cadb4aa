r"""Resolving what stands for a character (`&amp;`, `\n`, `<U+00E9>`), and removing terminal codes.

Each is longer than its character, so a document is rewritten where it lies.
"""

# A compiled comparison is cheaper to build than a test of membership.
# ruff: noqa: SIM109

import html
from functools import cache
from html.entities import html5

import numpy as np

from langvar.jit import kernel, step
from langvar.read.cleaning import matching
from langvar.read.cleaning.copying import any_of, copy_until, find
from langvar.read.cleaning.matching import is_digit, is_in, is_letter, name_end, starts
from langvar.read.cleaning.residue import ENTITY, ESCAPE, TERMINAL
from langvar.read.cleaning.utf8 import encode

_BELL, _NEWLINE, _ESCAPE, _SPACE, _HASH, _AMPERSAND, _APOSTROPHE = b"\a\n\x1b #&'"
_OPEN, _COLON, _SEMICOLON, _LESS, _GREATER = b"(:;<>"
_LEFT_BRACKET, _BACKSLASH, _RIGHT_BRACKET, _UNDERSCORE, _N, _R, _T, _U, _X = b"[\\]_nrtux"
_OPENERS, _BACKSLASHES = any_of(b"&\x1b\\<_"), any_of(b"\\")
_TEXT, _AMP, _FROM_R, _FROM_EXCEL, _OCTAL_ESCAPE, _HEX_ESCAPE, _UNICODE_ESCAPE = map(
    matching.word, ("text", "amp;", "<u+", "_x0", "033[", "x1b[", "u001b[")
)
#: Entities that are often written without their semicolon.
_UNCLOSED = matching.known("amp nbsp quot")
#: Commands of LaTeX that start as an escape does.
_COMMANDS = matching.known(
    "nu nabla neq neg notin newline newcommand noindent nonumber rho rm ref right rightarrow "
    "rangle tau theta times tilde to tt tan top triangle"
)
#: Windows-1252's characters, which HTML gives for the numbers from 128.
_WINDOWS = np.array([ord(html.unescape(f"&#{number};")) for number in range(0x80, 0xA0)])
#: In place of a character: there is no escape here, or it stands for nothing.
_NONE, _NOTHING = -1, -2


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
        out, escaped = at, _has_escapes(data, at, stop)
        while at < stop:
            at, out = copy_until(data, at, stop, out, _OPENERS)
            if at == stop:
                break
            byte = data[at]
            code, end, kind = _NONE, at, ESCAPE
            if byte == _AMPERSAND:
                (code, end), kind = _entity(data, at + 1, stop, names, characters), ENTITY
            elif byte == _ESCAPE or byte == _BACKSLASH:
                end = _terminal_code_end(data, at, stop)
                if end > at:
                    code, kind = _NOTHING, TERMINAL
                else:
                    code, end = _backslash(data, at + 1, stop, escaped)
            elif byte == _LESS or byte == _UNDERSCORE:
                code, end = _exported(data, at, stop)
            if code == _NONE or code > 0x10FFFF:
                data[np.uint64(out)] = byte
                at, out = at + 1, out + 1
                continue
            if code != _NOTHING:
                unseen = (code < _SPACE and code != _NEWLINE) or code == 0xA0 or code == 0x200B
                # Half of a surrogate pair is nearly always half of an emoji, which is no word.
                out = encode(data, out, _SPACE if unseen or 0xD800 <= code < 0xE000 else code)
            at = end
            found[row] |= kind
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


@step
def _terminal_code_end(data: np.ndarray, start: int, stop: int) -> int:
    r"""The end of a code such as ESC[1;31m, even if ESC is spelled \033. Else `start`."""
    at = start + 1
    if data[start] == _BACKSLASH:
        if starts(data, at, stop, _OCTAL_ESCAPE) or starts(data, at, stop, _HEX_ESCAPE):
            at += 3
        elif starts(data, at, stop, _UNICODE_ESCAPE):
            at += 5
        else:
            return start
    opener = data[at] if at < stop else 0
    if opener == _LEFT_BRACKET:
        at += 1
        while at < stop and 0x30 <= data[at] < 0x40:
            at += 1
        return at + (at < stop and 0x40 <= data[at] < 0x7F)
    if opener == _RIGHT_BRACKET:  # A window's title or a link's address.
        while at < stop and data[at] >= _SPACE:
            at += 1
        return at + (at < stop and data[at] == _BELL)
    if opener == _OPEN and at + 1 < stop and is_letter(data[at + 1]):  # A character set.
        return at + 2
    return at + (opener == _BACKSLASH)


@step
def _has_escapes(data: np.ndarray, start: int, stop: int) -> bool:
    """Whether more of a document's backslashes are escapes than are LaTeX's or a path's."""
    votes, at = 0, find(data, start, stop, _BACKSLASHES)
    while at < stop:
        end = at + 1
        while end < stop and is_letter(data[end]):
            end += 1
        letter = data[at + 1] if end > at + 1 else _X
        is_command = is_in(_COMMANDS, data, at + 1, end) or starts(data, at + 1, end, _TEXT)
        if is_command or _follows_drive(data, start, at):
            votes -= 3
        elif letter == _N or letter == _R or letter == _T:
            votes += 1
        elif letter != _U and letter != _X:
            votes -= 1
        at = find(data, end, stop, _BACKSLASHES)
    return votes > 0


@step
def _follows_drive(data: np.ndarray, start: int, at: int) -> bool:
    """Whether C: or the like precedes `at`."""
    if at < start + 2 or data[at - 1] != _COLON or not 0x43 <= data[at - 2] <= 0x48:
        return False
    return at == start + 2 or not is_letter(data[at - 3])


@step
def _backslash(data: np.ndarray, at: int, stop: int, escaped: bool) -> tuple[int, int]:
    """The character of the escape whose letter is at `at`, and where the escape ends."""
    if at + 1 < stop and data[at] == _BACKSLASH:  # Escaped twice.
        at += 1
    letter = data[at] if at < stop else 0
    if letter == _N or letter == _R or letter == _T:
        if escaped or at + 1 == stop or not 0x61 <= data[at + 1] <= 0x7A:
            return (_NEWLINE if letter == _N else _SPACE), at + 1
    elif letter | 0x20 == _U:
        end = at + (5 if letter == _U else 9)
        return (_number(data, at + 1, end, 16) if end <= stop else _NONE), end
    elif letter == _APOSTROPHE or letter == _UNDERSCORE:
        return letter, at + 1
    return _NONE, at


@step
def _exported(data: np.ndarray, at: int, stop: int) -> tuple[int, int]:
    """R writes a character as <U+00E9>, and Excel as _x000D_."""
    if starts(data, at, stop, _FROM_R):
        first, closer = at + 3, _GREATER
    elif starts(data, at, stop, _FROM_EXCEL):
        first, closer = at + 2, _UNDERSCORE
    else:
        return _NONE, at
    end = name_end(data, first, stop)
    whole = end < stop and data[end] == closer and end - first >= 4
    return (_number(data, first, end, 16) if whole else _NONE), end + 1

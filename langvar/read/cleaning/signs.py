"""One quick look at every byte, so that each slower pass reads only the documents that need it."""

import numpy as np

from langvar.jit import kernel, step
from langvar.read.cleaning.matching import is_letter

#: CUT_OR_LICENCE is two signs in one, so that all fit in a byte.
ESCAPES, ENTITIES, TAGS, LINKS, QUOTES, GARBLE, CUT_OR_LICENCE, HYPHENS = (1 << n for n in range(8))
_BLOCK = 8192
_ESCAPE, _SPACE, _HASH, _AMPERSAND, _OPEN, _PLUS, _HYPHEN, _DOT, _SLASH, _ZERO = b"\x1b #&(+-./0"
_APOSTROPHE, _COLON, _LESS, _GREATER, _AT, _BACKSLASH, _BRACKET, _UNDERSCORE = b"':<>@\\]_"
_C, _G, _H, _M, _N, _R, _S, _T, _U, _V, _W, _X = b"cghmnrstuvwx"


def of(data: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """For each document, the bits of what it may hold. A sign may be false, but none is missed.

    Eight bytes must be readable after the text's end.
    """
    signs = np.zeros(len(bounds) - 1, np.uint8)
    marks = np.empty(_BLOCK, np.uint8)
    _collect(data, bounds, marks, marks.view(np.uint64), signs)
    return signs


@kernel
def _collect(
    data: np.ndarray, bounds: np.ndarray, marks: np.ndarray, eights: np.ndarray, signs: np.ndarray
) -> None:
    row = 0
    for block in range(0, bounds[-1], _BLOCK):
        size = min(_BLOCK, bounds[-1] - block)
        # With unsigned indices and no branches, this loop becomes vector instructions.
        for index in range(size):
            marks[np.uint64(index)] = _sign(data, block + index)
        for eight in range((size + 7) // 8):
            if eights[np.uint64(eight)]:
                for index in range(8 * eight, min(8 * eight + 8, size)):
                    while bounds[row + 1] <= block + index:
                        row += 1
                    signs[row] |= marks[index]


@step
def _sign(data: np.ndarray, at: int) -> np.uint8:
    a, b, c = data[np.uint64(at)], data[np.uint64(at + 1)], data[np.uint64(at + 2)]
    d, e = data[np.uint64(at + 3)], data[np.uint64(at + 4)]
    g, i = data[np.uint64(at + 6)], data[np.uint64(at + 8)]
    escapes = (
        (a == _BACKSLASH) & (is_letter(b) | (b == _APOSTROPHE) | (b == _UNDERSCORE) | (b == _ZERO))
        | (a == _ESCAPE)
        | (a == _LESS) & (c == _PLUS)
        | (a == _UNDERSCORE) & (b == _X) & (c == _ZERO)
    )
    links = (
        (a == _COLON) & (b == _SLASH)
        | _is(a, _W) & _is(b, _W) & (c == _DOT)
        | (a == _BRACKET) & (b == _OPEN)
        | (a == _DOT) & ((d == _SLASH) | (e == _SLASH))
        | (a == _AT)
        | (a == _U) & (b == _SLASH)
    )
    # The first bytes of what `suspects` looks for: Ã©, à¤, â€, ðŸ, ‚Ä, U+FFFD and \x.
    garble = (
        (a == 0xC3) & ((b < 0xA3) | (b == 0xB0)) & (_is(c, 0xE2) | (c == 0xC5) | (c == 0xCB))
        | (a == 0xC3) & (c == 0xC2) & (e == 0xC2)
        | (a == 0x9A) & (b == 0xC3)
        | (a == 0xEF) & (b == 0xBF)
        | (a == _BACKSLASH) & (b == _X)
    )
    # Some letters of "Gutenberg", "rights reserved" and "Creative Commons".
    rights = (
        _is(a, _G) & _is(b, _U) & _is(e, _N) & _is(i, _G)
        | _is(a, _H) & _is(b, _T) & _is(e, _R) & _is(g, _S) & _is(i, _R)
        | _is(a, _V) & _is(d, _C) & _is(g, _M) & _is(i, _N)
    )
    # A hyphen that ends a word, and the other marks that `hyphens` looks for.
    hyphens = (
        (a > _SPACE) & (b == _HYPHEN) & (c <= _SPACE)
        | (a == 0xC2) & ((b == 0xAC) | (b == 0xAD))
        | (a == 0x80) & (b == 0x90)
        | (a == 0xB8) & (b == 0x97)
    )
    return np.uint8(
        escapes * ESCAPES
        | ((a == _AMPERSAND) & (is_letter(b) | (b == _HASH))) * ENTITIES
        | ((a == _LESS) & (b > _SPACE)) * TAGS
        | links * LINKS
        | (a == _GREATER) * QUOTES
        | garble * GARBLE
        | ((a == 0x80) & (b == 0xA6) | rights) * CUT_OR_LICENCE
        | hyphens * HYPHENS
    )


@step
def _is(byte: int, lower: int) -> bool:
    return bool(np.uint8(byte | 0x20) == lower)

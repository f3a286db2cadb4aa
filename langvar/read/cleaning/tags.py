"""Removing the tags of HTML and XML, with comments, scripts and styles."""

# A compiled comparison is cheaper to build than a test of membership.
# ruff: noqa: SIM109

import numpy as np

from langvar.jit import kernel, step
from langvar.read.cleaning import matching
from langvar.read.cleaning.copying import any_of, copy_until
from langvar.read.cleaning.matching import is_in, is_letter, name_end, starts
from langvar.read.cleaning.residue import TAG

_NEWLINE, _SPACE, _QUOTE, _APOSTROPHE, _HYPHEN, _SLASH, _COLON = b"\n \"'-/:"
_OPENER = any_of(b"<")
_LESS, _EQUALS, _GREATER, _UNDERSCORE = b"<=>_"
#: These may stand inside a word, so they leave nothing. Those that end a line leave a line end.
_INLINE = "b em font i mark span strong u wbr"
_LINES = "blockquote br div h1 h2 h3 h4 h5 h6 hr li p pre tr"
_ELEMENTS = matching.known(
    f"{_INLINE} {_LINES} a abbr address article aside audio big body button caption center cite "
    "code col dd del details dl dt figcaption figure footer form head header html iframe img input "
    "ins kbd label link main meta nav noscript ol option q s script section select small source "
    "strike style sub summary sup table tbody td tfoot th thead time title tt ul video"
)
_IN_WORDS, _LINE_ENDS = matching.known(_INLINE), matching.known(_LINES)
_DOCTYPE, _DECLARATION = map(matching.word, ("<!doctype", "<?xml"))
_COMMENT, _SCRIPT, _STYLE = map(matching.word, ("<!--", "<script", "<style"))
_COMMENT_END, _SCRIPT_END, _STYLE_END = map(matching.word, ("-->", "</script>", "</style>"))


@kernel
def strip(data: np.ndarray, spans: np.ndarray, rows: np.ndarray, found: np.ndarray) -> None:
    """Rewrite the documents `rows`, move the ends of their `spans`, and add to `found`."""
    for row in rows:
        at, stop = spans[row, 0], spans[row, 1]
        # A bit for each end that the document lacks. Looking for it again would be quadratic.
        out, lacking = at, 0
        while at < stop:
            at, out = copy_until(data, at, stop, out, _OPENER)
            if at == stop:
                break
            end, left = _tag(data, at, stop)
            for bit, opener, closer in (
                (1, _COMMENT, _COMMENT_END),
                (2, _SCRIPT, _SCRIPT_END),
                (4, _STYLE, _STYLE_END),
            ):
                if not lacking & bit and (end > at or bit == 1) and starts(data, at, stop, opener):
                    after = _after(data, at, stop, closer)
                    lacking |= 0 if after else bit
                    end = max(end, after)
            if end > at:
                found[row] |= TAG
            else:
                end, left = at + 1, _LESS
            data[out] = left
            at, out = end, out + (left > 0)
        spans[row, 1] = out


@step
def _after(data: np.ndarray, start: int, stop: int, word: np.ndarray) -> int:
    """Where the next `word` ends, or 0."""
    for at in range(start, stop):
        if starts(data, at, stop, word):
            return at + len(word)
    return 0


@step
def _tag(data: np.ndarray, start: int, stop: int) -> tuple[int, int]:
    """The end of the tag at `start` and the byte that it leaves, or 0. Without a tag, `start`.

    Prose such as "x<a and b>c" or "<sigh>" is no tag. A tag closes an element, has an attribute
    with a value, or is one of HTML's.
    """
    declares = starts(data, start, stop, _DOCTYPE) or starts(data, start, stop, _DECLARATION)
    closes = start + 1 < stop and data[start + 1] == _SLASH
    first = start + 1 + (closes or declares)
    if first >= stop or not is_letter(data[first]):
        return start, _SPACE
    last = name_end(data, first, stop)
    while last + 1 < stop and _joins_names(data[last]) and is_letter(data[last + 1]):
        last = name_end(data, last + 1, stop)
    at, quote, bare, valued, quoted = last, 0, True, False, False
    while at < stop and data[at] != _LESS and (quote or data[at] != _GREATER):
        byte = data[at]
        if quote:
            quote = 0 if byte == quote else quote
        elif (byte == _QUOTE or byte == _APOSTROPHE) and data[at - 1] == _EQUALS:
            quote, quoted = byte, True
        elif byte == _EQUALS:
            valued |= is_letter(data[at - 1])
        bare &= byte <= _SPACE or byte == _SLASH
        at += 1
    if at == stop or data[at] == _LESS or not (bare or data[last] <= _SPACE):
        return start, _SPACE
    is_html = is_in(_ELEMENTS, data, first, last)
    is_empty = data[at - 1] == _SLASH
    if not (
        declares or quoted or (is_html and valued) or (bare and (is_html or closes or is_empty))
    ):
        return start, _SPACE
    if is_in(_IN_WORDS, data, first, last):
        return at + 1, 0
    return at + 1, _NEWLINE if is_in(_LINE_ENDS, data, first, last) else _SPACE


@step
def _joins_names(byte: int) -> bool:
    return byte == _COLON or byte == _HYPHEN or byte == _UNDERSCORE

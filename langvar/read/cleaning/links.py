"""Removing link addresses, Markdown's media markers and, for Reddit, lines that quote others."""

# A compiled comparison is cheaper to build than a test of membership.
# ruff: noqa: SIM109

import numpy as np

from langvar.jit import kernel, step
from langvar.read.cleaning import matching
from langvar.read.cleaning.copying import any_of, copy_until
from langvar.read.cleaning.matching import is_digit, is_in, is_letter, starts
from langvar.read.cleaning.residue import LINK, MEDIA, QUOTE
from langvar.tokens import BREAK

_BREAK = ord(BREAK)
_TAB, _NEWLINE, _SPACE, _BANG, _QUOTE, _HASH, _OPEN, _CLOSE, _HYPHEN = b'\t\n !"#()-'
_DOT, _SLASH, _COLON, _LESS, _GREATER, _RIGHT_BRACKET, _BAR = b"./:<>]|"
_SCHEMES = matching.known("ftp http https")
_WWW, _GIF, _IMAGE = map(matching.word, ("www.", "![gif](", "![img]("))
#: Before a slash, these endings make an address without its http://, as in pic.twitter.com/x.
_DOMAINS = matching.known("be co com de edu eu fm fr gg gl gov io it ly me net org ru tv uk")
#: The bytes at which something may have to be done. A colon or a dot is well inside an address.
_STOPS = any_of(b"!(./:>")


@kernel
def strip(
    data: np.ndarray, spans: np.ndarray, rows: np.ndarray, found: np.ndarray, quotes: bool
) -> None:
    """Rewrite the documents `rows`, move the ends of their `spans`, and add to `found`."""
    for row in rows:
        at, stop = spans[row, 0], spans[row, 1]
        start = out = at
        while at < stop:
            at, out = copy_until(data, at, stop, out, _STOPS)
            if at == stop:
                break
            byte = data[at]
            data[out] = byte
            at, out = at + 1, out + 1
            if byte == _GREATER:
                if quotes and _starts_quotation(data, start, out - 1, at, stop):
                    while at < stop and data[at] != _NEWLINE and data[at] != _BREAK:
                        at += 1
                    data[out - 1] = _BREAK
                    found[row] |= QUOTE
            elif byte == _BANG:
                if starts(data, at - 1, stop, _GIF) or starts(data, at - 1, stop, _IMAGE):
                    at, data[out - 1] = _target_end(data, at + len(_GIF) - 1, stop), _SPACE
                    found[row] |= MEDIA
            elif byte == _OPEN:
                follows = out - 2 >= start and data[out - 2] == _RIGHT_BRACKET
                if follows and _is_target(data, at, stop):
                    at, data[out - 1] = _target_end(data, at, stop), _SPACE
                    found[row] |= LINK
            else:
                first = _address_start(data, start, out - 1, at, stop)
                if first >= 0:
                    at, out, data[first] = _address_end(data, at, stop), first + 1, _SPACE
                    found[row] |= LINK
        spans[row, 1] = out


@step
def _starts_quotation(data: np.ndarray, start: int, mark: int, at: int, stop: int) -> bool:
    """Whether the > that was copied to `mark` begins its line. With a ! it hides a spoiler."""
    while mark > start and (data[mark - 1] == _SPACE or data[mark - 1] == _TAB):
        mark -= 1
    is_first = mark == start or data[mark - 1] == _NEWLINE or data[mark - 1] == _BREAK
    return is_first and not (at < stop and data[at] == _BANG)


@step
def _address_start(data: np.ndarray, start: int, mark: int, at: int, stop: int) -> int:
    """The start of the address whose colon, dot or slash was copied to `mark`, or -1.

    What precedes it has been copied too. What follows it is still at `at`.
    """
    if data[mark] == _COLON:
        if at + 1 < stop and data[at] == _SLASH and data[at + 1] == _SLASH:
            for first in range(max(mark - 5, start), mark - 2):
                if is_in(_SCHEMES, data, first, mark):
                    return first
        return -1
    if at == stop or not (is_letter(data[at]) or is_digit(data[at])):
        return -1
    if data[mark] == _DOT:
        first = mark - 3
        is_www = first >= start and starts(data, first, stop, _WWW)
        return first if is_www and (first == start or not is_letter(data[first - 1])) else -1
    dot = mark - 1
    while dot > start and is_letter(data[dot]):
        dot -= 1
    if dot <= start or data[dot] != _DOT or not is_in(_DOMAINS, data, dot + 1, mark):
        return -1
    first = dot
    while first > start:
        before = first - 1 - (data[first - 1] == _DOT or data[first - 1] == _HYPHEN)
        if before < start or not (is_letter(data[before]) or is_digit(data[before])):
            break
        first = before
    return first if first < dot else -1


@step
def _is_target(data: np.ndarray, at: int, stop: int) -> bool:
    """Whether what follows "](" is an address, not an aside as in "[sic](he means well)"."""
    while at < stop and data[at] > _SPACE and data[at] != _CLOSE and data[at] != _OPEN:
        byte = data[at]
        if byte == _DOT or byte == _COLON or byte == _HASH or byte == _SLASH or byte == _BAR:
            return True
        at += 1
    return False


@step
def _target_end(data: np.ndarray, at: int, stop: int) -> int:
    at = _address_end(data, at, stop)
    return at + (at < stop and data[at] == _CLOSE)


@step
def _address_end(data: np.ndarray, at: int, stop: int) -> int:
    """An address ends at white space, a quote or a bracket that it did not open.

    Beyond ASCII it goes on through the alphabets, but not through punctuation, emoji or scripts
    that leave no space after it.
    """
    depth = 0
    while at < stop:
        byte = data[at]
        depth += 1 if byte == _OPEN else -1 if byte == _CLOSE else 0
        if byte <= _SPACE or depth < 0 or byte == 0xC2 or byte >= 0xE0:
            break
        if byte == _QUOTE or byte == _RIGHT_BRACKET or byte == _LESS or byte == _GREATER:
            break
        at += 1
    return at

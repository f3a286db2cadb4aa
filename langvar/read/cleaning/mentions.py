"""Removing the names of accounts: @name, and on Reddit u/name."""

# A compiled comparison is cheaper to build than a test of membership.
# ruff: noqa: SIM109

import numpy as np

from langvar.jit import kernel, step
from langvar.read.cleaning.copying import any_of, copy_until
from langvar.read.cleaning.residue import MENTION
from langvar.tokens import spelling
from langvar.tokens.boundaries import class_at
from langvar.tokens.settings import Tokenizer
from langvar.tokens.spelling import APOSTROPHE, GAP, LETTER, LINK, MARK, UNSPACED
from langvar.tokens.utf8 import previous

_SPACE, _HYPHEN, _DOT, _SLASH, _AT, _S, _U = b" -./@su"
_STOPS = any_of(b"@"), any_of(b"@/")


def strip(
    data: np.ndarray, spans: np.ndarray, rows: np.ndarray, found: np.ndarray, is_reddit: bool
) -> None:
    """Rewrite the documents `rows`, move the ends of their `spans`, and add to `found`."""
    _strip(data, spans, rows, found, _STOPS[is_reddit], spelling.classes(Tokenizer()))


@kernel
def _strip(
    data: np.ndarray,
    spans: np.ndarray,
    rows: np.ndarray,
    found: np.ndarray,
    stops: int,
    classes: np.ndarray,
) -> None:
    for row in rows:
        at, stop = spans[row, 0], spans[row, 1]
        start = out = at
        while at < stop:
            at, out = copy_until(data, at, stop, out, stops)
            if at == stop:
                break
            data[out] = data[at]
            first = _mention_start(data, start, out, classes)
            at, out = at + 1, out + 1
            end = _name_end(data, at, stop, classes) if first >= 0 else at
            if end > at:
                at, out, data[first] = end, first + 1, _SPACE
                found[row] |= MENTION
        spans[row, 1] = out


@step
def _mention_start(data: np.ndarray, start: int, mark: int, classes: np.ndarray) -> int:
    """The start of the @, u/ or /u/ whose last byte was copied to `mark`, or -1.

    One that follows a letter is no mention: me@x.org, tod@s, you/me.
    """
    first = mark
    if data[mark] == _SLASH:
        if mark == start or data[mark - 1] != _U:
            return -1
        first -= 1 + (mark - 1 > start and data[mark - 2] == _SLASH)
    before = class_at(data, previous(data, first), first, classes)[0] if first > start else GAP
    return -1 if before >= LETTER else first


@step
def _name_end(data: np.ndarray, start: int, stop: int, classes: np.ndarray) -> int:
    """A name holds a letter, and may be a.bsky.social or a@host.org. It takes its 's with it.

    Text in an unspaced script may follow a name at once, so it ends one that began otherwise.
    """
    least = UNSPACED if class_at(data, start, stop, classes)[0] == UNSPACED else LETTER
    at, has_letter = start, False
    while at < stop:
        kind, after = class_at(data, at, stop, classes)
        following, beyond = class_at(data, after, stop, classes)
        byte = data[at]
        if kind == APOSTROPHE and has_letter and following == LETTER and data[after] == _S:
            return beyond if class_at(data, beyond, stop, classes)[0] < LETTER else at
        joins = at > start and (byte == _DOT or byte == _HYPHEN or byte == _AT)
        if not (
            kind >= least
            or kind == LINK
            or (kind == MARK and at > start)
            or (joins and following >= LETTER)
        ):
            break
        at, has_letter = after, has_letter or kind == LETTER or kind == UNSPACED
    return at if has_letter else start

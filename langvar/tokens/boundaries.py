"""Where a token ends, found one character at a time. The scanner finds plain words itself.

A function that is named for an end gives its `start` if no such token begins there.
"""

# A compiled comparison is cheaper to build than a test of membership.
# ruff: noqa: SIM109

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from langvar.jit import step
from langvar.tokens import emoji, spelling
from langvar.tokens.emoji import ALWAYS, NEVER
from langvar.tokens.languages import elided
from langvar.tokens.settings import Tokenizer
from langvar.tokens.spelling import (
    APOSTROPHE,
    DIGIT,
    GAP,
    LETTER,
    MARK,
    QUOTE,
    SEPARATOR,
    SIGN,
    UNSPACED,
)
from langvar.tokens.utf8 import character, previous

_DOT = ord(".")
_AS_PICTURE, _AS_TEXT, _KEYCAP = map(ord, emoji.AS_PICTURE + emoji.AS_TEXT + emoji.KEYCAP)
_JOINER = 0x200D
_HEBREW_LEAD = 0xD7
#: The second bytes of the letters that are written onto a Hebrew word, or onto its opening quote.
_HEBREW_PREFIXES = np.frombuffer("ובכלמשה".encode()[1::2], np.uint8)


class TokenRules(NamedTuple):
    """A tokenizer as compiled code takes it."""

    #: By code point, as `spelling.classes` and `emoji.kinds` give them.
    classes: np.ndarray
    emoji: np.ndarray
    #: The elided words, of up to eight bytes, each as a number.
    elided: np.ndarray


@cache
def rules_of(tokenizer: Tokenizer) -> TokenRules:
    has_emoji = tokenizer.style == "words" and tokenizer.version >= 3
    kinds = emoji.kinds() if has_emoji else np.full(0x110000, NEVER, np.uint8)
    words = [int.from_bytes(word.encode()) for word in elided(tokenizer.language)]
    return TokenRules(spelling.classes(tokenizer), kinds, np.array(words, np.int64))


@step
def class_at(data: Any, at: int, stop: int, classes: Any) -> tuple[int, int]:
    """The class of the character at `at`, and the place after it. The text's end is a GAP."""
    if at >= stop:
        return GAP, at + 1
    point, after = character(data, at)
    return np.int64(classes[point]), after  # type: ignore[return-value]


@step
def token_end(
    data: Any, first: int, start: int, stop: int, rules: Any, cuts: Any, follows_tag: bool
) -> int:
    """In the document `data[first:stop]`. `cuts` is true where a word of an unspaced run ends."""
    kind, after = class_at(data, start, stop, rules.classes)
    if _starts_emoji(data, start, stop, rules.emoji):
        return _emoji_end(data, start, stop, rules.emoji)
    if kind == UNSPACED:
        return _unspaced_end(data, after, stop, rules.classes, cuts)
    is_tag = kind == SIGN and _opens_tag(data, first, start, stop, rules.classes, follows_tag)
    if kind < LETTER and not is_tag:
        return start
    word = after if is_tag else start
    end = _initials_end(data, word, stop, rules.classes)
    if end > word and class_at(data, end, stop, rules.classes)[0] != APOSTROPHE:
        return end
    return _word_end(data, start, end, stop, rules, is_tag)


@step
def _word_end(data: Any, start: int, at: int, stop: int, rules: Any, is_tag: bool) -> int:
    """Goes on from `at`. A tag is one token in any script."""
    least, last = UNSPACED if is_tag else LETTER, GAP
    while at < stop:
        kind, after = class_at(data, at, stop, rules.classes)
        if kind >= least or kind == MARK:
            if _starts_emoji(data, at, stop, rules.emoji):
                break
        elif kind == APOSTROPHE and _is_elided(data, start, at, rules.elided):
            return after
        elif kind < SEPARATOR or kind == UNSPACED:
            break
        else:
            following = class_at(data, after, stop, rules.classes)[0]
            if following < least or _starts_emoji(data, after, stop, rules.emoji):
                break
            if kind == SEPARATOR and not (last == DIGIT and following == DIGIT):
                break
            if kind == QUOTE and not _in_abbreviation(data, start, at, stop):
                break
        at, last = after, kind
    return at


@step
def _initials_end(data: Any, start: int, stop: int, classes: Any) -> int:
    """Two or more parts, each of one or two letters and a dot, as in U.S. and Ph.D.

    Where every part is one letter, the last dot may be missing.
    """
    at = end = start
    parts = longest = 0
    while True:
        letters = 0
        kind, after = class_at(data, at, stop, classes)
        while letters < 3 and (kind == LETTER or (kind == MARK and letters > 0)):
            letters, at = letters + (kind == LETTER), after
            kind, after = class_at(data, at, stop, classes)
        longest = max(longest, letters)
        if 0 < letters < 3 and kind == SEPARATOR and data[at] == _DOT:
            parts, at, end = parts + 1, after, after
        elif parts and letters == longest == 1 and kind != DIGIT:
            return at
        else:
            return end if parts > 1 else start


@step
def _opens_tag(
    data: Any, first: int, start: int, stop: int, classes: Any, follows_tag: bool
) -> bool:
    """Whether a # or an @ begins a name. It does not in page#top, ##Heading or #1."""
    before = class_at(data, previous(data, start), stop, classes)[0] if start > first else GAP
    if follows_tag:  # Tags are chained, as in #one#two, but Chinese closes one with a second #.
        if before == UNSPACED:
            return False
    elif before >= LETTER or before == SIGN:
        return False
    kind, at = class_at(data, character(data, start)[1], stop, classes)
    while kind == DIGIT:
        kind, at = class_at(data, at, stop, classes)
    return kind == LETTER or kind == UNSPACED


@step
def _unspaced_end(data: Any, at: int, stop: int, classes: Any, cuts: Any) -> int:
    kind, after = class_at(data, at, stop, classes)
    while kind == MARK or (kind == UNSPACED and not cuts[at]):
        at = after
        kind, after = class_at(data, at, stop, classes)
    return at


@step
def _starts_emoji(data: Any, at: int, stop: int, kinds: Any) -> bool:
    point, after = character(data, at)
    if kinds[point] == NEVER or kinds[point] == ALWAYS or after >= stop:
        return kinds[point] == ALWAYS
    selector = character(data, after)[0]
    return selector == _AS_PICTURE or selector == _KEYCAP


@step
def _emoji_end(data: Any, start: int, stop: int, kinds: Any) -> int:
    """With its selector, skin tone and tags, and any emoji that are joined to it."""
    base, at = character(data, start)
    while at < stop:
        point, after = character(data, at)
        if 0x1F1E6 <= base <= 0x1F1FF and 0x1F1E6 <= point <= 0x1F1FF:  # Two letters make a flag.
            base = np.uint64(0)
        elif point == _JOINER and after < stop:
            base, after = character(data, after)
            if kinds[base] == NEVER or base < 0x80:
                break
        elif not (
            point == _AS_PICTURE
            or point == _AS_TEXT
            or point == _KEYCAP
            or 0x1F3FB <= point <= 0x1F3FF  # Skin tones.
            or 0xE0020 <= point <= 0xE007F  # Tags, which spell the flag of Wales.
        ):
            break
        at = after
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

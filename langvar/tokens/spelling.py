"""What each character does in a word, and the one spelling under which a word is counted."""

import re
import unicodedata
from functools import cache

import numpy as np
import regex

from langvar.tokens import BREAK, emoji
from langvar.tokens.languages import DOTLESS_I
from langvar.tokens.properties import points_of
from langvar.tokens.settings import Style, Tokenizer

# A word starts at a LETTER or a DIGIT and runs through those and MARKs. It passes a LINK or an
# APOSTROPHE that a letter or digit follows, a SEPARATOR between digits, and a QUOTE inside a Hebrew
# abbreviation. A SIGN starts a tag. UNSPACED are the letters of scripts that leave no spaces.
# `boundaries` relies on this order.
GAP, BOUNDARY, SIGN, SEPARATOR, QUOTE, LINK, APOSTROPHE, MARK, UNSPACED, LETTER, DIGIT = range(11)

_ASSIGNED = (range(0x33500), range(0xE0000, 0xE0200))  # Other planes have no letters or marks.
_JOINERS = "\u200c\u200d"  # The zero-width non-joiner and joiner.
_SOFT_HYPHEN = "\u00ad"
#: Marks of direction, word joiners, and the tatweel, which only stretches an Arabic word.
_UNREAD = "\u061c\u200e\u200f\u2060\ufeff\u0640"
#: With the modifier letter and the Hebrew geresh.
_APOSTROPHES = "'’\u02bc\u05f3"
#: Typed for an apostrophe: the two accents, opening quotes, the prime and the wide form.
_FALSE_APOSTROPHES = "´`‘‛′＇｀"
_GERSHAYIM = "\u05f4"
_SIGNS = "#＃@"
#: With the wide dot, and Arabic's marks for decimals and thousands.
_SEPARATORS = ".,:．\u066b\u066c"
#: Chinese and Japanese; and Thai, Lao, Khmer, Burmese and their kin.
_UNSPACED = r"[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{Line_Break=Complex_Context}]"
_INITIALS_WITHOUT_LAST_DOT = regex.compile(r"^[#@]?(?:\p{L}\p{M}*\.)+\p{L}\p{M}*(?='|$)")
#: Hebrew points and Arabic short vowels, which most text leaves out.
_VOWEL_MARKS = (*range(0x0591, 0x05C8), *range(0x064B, 0x0653), 0x0670)
#: Unicode's names for other shapes of the same letters. A superscript or a fraction is not one.
_SHAPES = ("<wide>", "<narrow>", "<font>", "<initial>", "<medial>", "<final>", "<isolated>")
#: Here "<compat>" means a ligature or a long s. Elsewhere it would undo Thai and Korean letters.
_LIGATURES = (range(0x0200), range(0xFB00, 0xFB50))
#: Arabic keyboards give the first of each pair for the second.
_PERSIAN = {"ي": "ی", "ك": "ک"}
#: Common Latin, Greek and Cyrillic letters that need only their lower case, which is quicker.
_PLAIN = re.compile("[0-9A-Za-zÀ-įĴ-ľŁ-ňŊ-žΆΈ-ώЀ-џ]+")


def fold(word: str, tokenizer: Tokenizer) -> str:
    """A spelling as the tokenizer stores it.

    >>> [fold(word, Tokenizer()) for word in ("Maße", "ﬁnal", "Ｗｉｄｅ", "ΛΌΓΟΣ", "İstanbul")]
    ['maße', 'final', 'wide', 'λόγος', 'istanbul']
    """
    if tokenizer.style == "whitespace":
        return word
    if tokenizer.version == 1:
        word = word.replace("’", "'").replace(_SOFT_HYPHEN, "")
        return unicodedata.normalize("NFC", unicodedata.normalize("NFD", word).casefold())
    if _PLAIN.fullmatch(word) and tokenizer.language not in DOTLESS_I:
        return word.lower()
    if tokenizer.version >= 3 and emoji.is_emoji(word):
        return emoji.fully_qualified(word)
    word = unicodedata.normalize("NFC", word.translate(_replacements(tokenizer)))
    if tokenizer.version >= 3 and "." in word:
        word = _INITIALS_WITHOUT_LAST_DOT.sub(r"\g<0>.", word)
    if tokenizer.language in DOTLESS_I:
        word = word.replace("I", "ı")
    # The lower case of İ is an i with a second dot.
    return unicodedata.normalize("NFC", word.lower().replace("i\u0307", "i").rstrip(_JOINERS))


class _Replacements(dict[int, str]):
    """A table for `str.translate` that learns each character when it first meets it."""

    def __missing__(self, point: int) -> str:
        plain = chr(point)
        tag = unicodedata.decomposition(plain).partition(" ")[0]
        if tag in _SHAPES or (tag and any(point in points for points in _LIGATURES)):
            letters = unicodedata.normalize("NFKC", plain)
            if letters != plain and tag not in ("<super>", "<fraction>") and " " not in letters:
                plain = letters.translate(self)
        self[point] = plain
        return plain


@cache
def _replacements(tokenizer: Tokenizer) -> _Replacements:
    marks = [chr(point) for point in _VOWEL_MARKS if unicodedata.combining(chr(point))]
    table = dict.fromkeys([*marks, *_UNREAD, _SOFT_HYPHEN], "") | dict.fromkeys(_APOSTROPHES, "'")
    table |= {'"': _GERSHAYIM} | (_PERSIAN if tokenizer.language == "fa" else {})
    if tokenizer.version >= 3:
        table |= dict.fromkeys(_FALSE_APOSTROPHES, "'") | {emoji.AS_PICTURE: "", emoji.AS_TEXT: ""}
    return _Replacements({ord(old): new for old, new in table.items()})


@cache
def classes(tokenizer: Tokenizer) -> np.ndarray:
    """What each code point does."""
    table = _by_category(tokenizer.style).copy()
    special = {BOUNDARY: BREAK}
    if tokenizer.style == "words":
        special |= {MARK: _JOINERS + _SOFT_HYPHEN, APOSTROPHE: "'’"}
        if tokenizer.version > 1:
            special[MARK] += _UNREAD
            special[LINK] = "_" + _GERSHAYIM + "·" * (tokenizer.language == "ca")
            special |= {APOSTROPHE: _APOSTROPHES, QUOTE: '"'}
        if tokenizer.version > 2:
            special[APOSTROPHE] += _FALSE_APOSTROPHES
            special |= {SIGN: _SIGNS, SEPARATOR: _SEPARATORS}
            for kind, characters in (UNSPACED, _UNSPACED), (DIGIT, r"\p{Nd}"):
                points = points_of(characters)
                table[points[table[points] == LETTER]] = kind
    for kind, characters in special.items():
        table[[*map(ord, characters)]] = kind
    return table


@cache
def _by_category(style: Style) -> np.ndarray:
    if style == "whitespace":
        table = np.full(0x110000, LETTER, np.uint8)
        table[[point for point in range(0x3001) if chr(point).isspace()]] = GAP
        return table
    table = np.full(0x110000, GAP, np.uint8)
    for points in _ASSIGNED:
        characters = np.arange(points.start, points.stop, dtype=np.uint32).view("U1")
        is_letter = np.char.isalnum(characters)  # The categories L and N.
        table[points.start : points.stop][is_letter] = LETTER
        others = filter(str.isprintable, characters[~is_letter].tolist())
        table[[ord(one) for one in others if one and unicodedata.category(one)[0] == "M"]] = MARK
    return table

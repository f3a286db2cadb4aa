"""Which characters are emoji, and the one spelling of each."""

from functools import cache

import numpy as np
import regex

from langvar.tokens.properties import points_of

#: A character is an emoji NEVER, or IF_SELECTED by the character after it, or ALWAYS.
NEVER, IF_SELECTED, ALWAYS = range(3)
#: The first asks for a picture and the second for plain text. The third draws a key, as in 1️⃣.
AS_PICTURE, AS_TEXT, KEYCAP = "\ufe0f", "\ufe0e", "\u20e3"

#: People leave the selector off ❤ and ☺, but a bare ©, ↔ or ▪ is punctuation. Unicode reserves
#: code points for emoji to come, so text that is newer than the library is split alike.
_ALWAYS = (
    r"[\p{Emoji_Presentation}[\p{Emoji}&&[\u2600-\u27bf\U0001f000-\U0001ffff]]"
    r"[\p{Extended_Pictographic}&&\p{Unassigned}]]"
)
_START = regex.compile(rf"(?V1){_ALWAYS}|\p{{Emoji}}[{AS_PICTURE}{KEYCAP}]")
_NEEDS_SELECTOR = regex.compile(r"(?V1)[\p{Emoji}--\p{Emoji_Presentation}](?!\p{Emoji_Modifier})")


def is_emoji(token: str) -> bool:
    return _START.match(token) is not None


def fully_qualified(token: str) -> str:
    r"""An emoji as keyboards give it, with a selector just where one is needed.

    >>> fully_qualified("\u2764") == "\u2764\ufe0f", fully_qualified("😂\ufe0f") == "😂"
    (True, True)
    """
    bare = token.replace(AS_PICTURE, "").replace(AS_TEXT, "")
    return _NEEDS_SELECTOR.sub(rf"\g<0>{AS_PICTURE}", bare)


@cache
def kinds() -> np.ndarray:
    """For each code point, when it is an emoji."""
    table = np.full(0x110000, NEVER, np.uint8)
    table[points_of(r"\p{Emoji}")] = IF_SELECTED
    table[points_of(_ALWAYS)] = ALWAYS
    return table

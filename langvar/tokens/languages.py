"""What is particular to a language: its code, its elided words and its stop words."""

import re
import sys
from collections import Counter
from functools import cache

from langvar.errors import LangvarError, suggest

#: In these languages, some words lose their last vowel and are written onto the next word.
ELIDING = ("fr", "it", "ca")
#: One list serves all three, since each quotes the others' names, as French does dell'Arte.
_ELIDED = (
    "c ç d j l m n s t v qu jusqu lorsqu puisqu quoiqu gl un all coll dall dell nell sull agl dagl "
    "degl negl sugl anch bell buon com cos dov mezz nessun quand quant quell quest sant senz tutt"
)
#: In these, the lower case of I is ı.
DOTLESS_I = ("tr", "az")
_LISTED_AS = {"nb": "no", "nn": "no", "fil": "tl"}

_WORD = re.compile(r"[^\s!-&(-@\[-`{-¿“”„…]+")
_ELISION = re.compile(r"(?:l|d|qu|un|\w{1,3}ll)'[aeiouhàâèéê]")
#: Common in English, and no other language's words.
_ENGLISH = ("the", "and", "that", "with", "you", "this")
_FEWEST_WORDS = 50
#: The shares of a text's words that give its language away.
_TELLING_STOP_WORDS, _TELLING_SPELLINGS = 0.2, 0.015


def code(given: str) -> str:
    """A language's shortest ISO 639 code, from any of its codes or its English name.

    >>> [code(given) for given in ("FR", "fr-CA", "fr_FR.UTF-8", "fra", "fre", "French", "greek")]
    ['fr', 'fr', 'fr', 'fr', 'fr', 'fr', 'el']
    """
    import pycountry

    codes: dict[str, str] = {}
    # A language with a two-letter code wins a name that it shares.
    for language in sorted(pycountry.languages, key=lambda one: hasattr(one, "alpha_2")):
        short = getattr(language, "alpha_2", language.alpha_3)
        english = re.sub(r"^modern | \(.*", "", language.name.lower())
        keys = [short, language.alpha_3, getattr(language, "bibliographic", short)]
        codes |= dict.fromkeys(keys + [english] * (len(english) > 3), short)
    typed = given.strip().lower()
    found = codes.get(typed) or codes.get(re.split("[-_]", typed)[0])
    if found is None:
        names = [key for key, short in codes.items() if len(key) > 3 and len(short) == 2]
        raise LangvarError(
            f"There is no language {given!r}.{suggest(given, names)} Give --language one ISO 639 "
            "code, such as fr, ja or tur, or an English name, such as French."
        )
    return str(found)


def name(language: str) -> str:
    """The English name for a two-letter code."""
    import pycountry

    found = pycountry.languages.get(alpha_2=language)
    return str(found.name).partition(" (")[0] if found else language


def elided(language: str | None) -> list[str]:
    """The words that are split off with their apostrophe, as l' is from l'école."""
    return _ELIDED.split() if language in ELIDING else []


def stop_words(language: str | None) -> frozenset[str]:
    """As their list spells them. Empty for a language that has no list."""
    if language in (None, "en") and sys.version_info < (3, 14):  # gensim has no later builds.
        from gensim.parsing.preprocessing import STOPWORDS

        return frozenset(STOPWORDS)
    return _listed(language or "en")


@cache
def _listed(language: str) -> frozenset[str]:
    import stopwordsiso

    short = [f"{word}'" for word in elided(language)]
    return frozenset([*stopwordsiso.stopwords(_LISTED_AS.get(language, language)), *short])


def guess(text: str) -> str | None:
    """The language that some text seems to be in. None for English, and where it is unclear."""
    words = Counter(_WORD.findall(text.lower().replace("’", "'")))
    total = words.total()
    if (
        total < _FEWEST_WORDS
        or sum(words[word] for word in _ENGLISH) > 2 * _TELLING_SPELLINGS * total
    ):
        return None
    import stopwordsiso

    def stopped(language: str) -> int:
        """Lone Latin letters are on many lists, and tell nothing."""
        found = words.keys() & _listed(language)
        return sum(words[word] for word in found if len(word) > 1 or not word.isascii())

    if sum(n for word, n in words.items() if _ELISION.match(word)) > _TELLING_SPELLINGS * total:
        return max(ELIDING, key=stopped)
    if sum(n for word, n in words.items() if "ı" in word) > _TELLING_SPELLINGS * total:
        return "az" if "ə" in text else "tr"
    best = max(sorted(stopwordsiso.langs() - {"en"}), key=stopped)
    return best if stopped(best) > _TELLING_STOP_WORDS * total else None

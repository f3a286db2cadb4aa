"""What a study is about: words, phrases and patterns, pooled as one."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from langvar import columns
from langvar.errors import LangvarError, listing, suggest
from langvar.store.slices import read_vocabularies
from langvar.store.stored_run import StoredRun
from langvar.tokens.tokenizer import tokenize

#: Letters that stand for `*` while a pattern is tokenized, and are in no word.
_ANY = "qxzanyqxz"
_SUGGESTED_FROM = 20_000
#: Arrow limits the size of a regular expression.
_PATTERNS_AT_ONCE = 500


@dataclass(frozen=True)
class Target:
    #: Each is some tokens as the run spells them, in which `*` stands for any letters or none.
    phrases: tuple[tuple[str, ...], ...]

    def __str__(self) -> str:
        return listing([" ".join(phrase) for phrase in self.phrases], 5)

    @property
    def word(self) -> str | None:
        """The target, if it is one plain word."""
        tokens = [token for phrase in self.phrases for token in phrase]
        return tokens[0] if len(tokens) == 1 and not is_pattern(tokens[0]) else None


def parse(run: StoredRun, given: str | Iterable[str]) -> Target:
    """A comma parts the items of a list, unless the run's tokens may hold commas."""
    items = [str(item) for item in (given if _is_list(given) else [given])]
    if run.catalog.tokenizer.style != "whitespace":
        items = [part for item in items for part in re.split(r"(?<!\d),|,(?!\d)", item)]
    items = [item for item in items if item.strip()]
    phrases = _tokens(run, items)
    if not phrases or not all(phrases):
        wordless = repr(items[phrases.index(())]) if phrases else "The target"
        raise LangvarError(
            f"{wordless} holds no word. Give a word, a phrase such as 'human rights', or a "
            "pattern such as 'immigra*'."
        )
    return Target(tuple(dict.fromkeys(phrases)))


def _is_list(given: object) -> bool:
    return isinstance(given, Iterable) and not isinstance(given, str)


def _tokens(run: StoredRun, items: list[str]) -> list[tuple[str, ...]]:
    texts = columns.strings([item.replace("*", _ANY) for item in items])
    tokens = tokenize(texts, run.catalog.tokenizer)
    words = [word.replace(_ANY, "*") for word in tokens.words.take(tokens.ids).to_pylist()]
    bounds = tokens.offsets[np.searchsorted(tokens.documents, np.arange(len(items) + 1))]
    touches = np.append(False, tokens.places[1:, 0] == tokens.places[:-1, 1])
    return [_with_stars(words[start:stop], touches[start:stop]) for start, stop in pairwise(bounds)]


def _with_stars(words: list[str], touches: np.ndarray) -> tuple[str, ...]:
    """Give a `*` back to the token that it was typed onto, as in 经济* or 👍*, but not in l'*."""
    phrase: list[str] = []
    for word, is_adjacent in zip(words, touches, strict=True):
        last = phrase[-1][-1] if phrase and is_adjacent else "'"
        if last != "'" and "*" in (last, word[0]):
            phrase[-1] += word
        else:
            phrase.append(word)
    return tuple(phrase)


def is_pattern(token: str) -> bool:
    return "*" in token


def fits(tokens: Iterable[str], words: pa.Array) -> np.ndarray:
    """Which of the words any of these tokens of a target stands for."""
    tokens = set(tokens)
    patterns = sorted(filter(is_pattern, tokens))
    found = pc.is_in(words, pa.array(tokens.difference(patterns), words.type))
    for start in range(0, len(patterns), _PATTERNS_AT_ONCE):
        escaped = map(re.escape, patterns[start : start + _PATTERNS_AT_ONCE])
        either = "|".join(one.replace(r"\*", ".*") for one in escaped)
        found = pc.or_(found, pc.match_substring_regex(words, f"^(?:{either})$"))
    return found.to_numpy(zero_copy_only=False)


def unused(run: StoredRun, target: Target, forms: list[str]) -> str:
    """A message on the items of a target that none of its `forms` holds. Empty if there is none."""
    padded = pa.array([f" {form} " for form in forms], pa.large_string())
    others = set(target.phrases) - {tuple(form.split(" ")) for form in forms}
    missing = [one for one in target.phrases if one in others]
    missing = [one for one in missing if not fits([f"* {' '.join(one)} *"], padded).any()]
    if not missing:
        return ""
    common: Counter[str] = Counter()
    unknown = {token for token in missing[0] if not is_pattern(token)}
    for vocabulary in read_vocabularies(run.folder, run.catalog.slices):
        unknown -= {token for token in unknown if vocabulary["word"].index(token).as_py() >= 0}
        common.update(vocabulary["word"][:_SUGGESTED_FROM].to_pylist())
    known = [word for word, _ in common.most_common(_SUGGESTED_FROM)]
    hint = "".join(suggest(token, known, most=4) for token in sorted(unknown)[:1])
    names = listing([repr(" ".join(phrase)) for phrase in missing])
    return f"No slice has {names}.{hint or ' A pattern, such as immigra*, finds more forms.'}"


def as_asked(target: Target, forms: list[str]) -> list[str]:
    """Forms of several words as the phrases that found them. `said * * *` would quote the text.

    >>> as_asked(Target((("red", "t*"), ("t*",))), ["red tape", "tape"])
    ['red t*', 'tape']
    """
    found, shown = pa.array(forms, pa.large_string()), np.array(forms, object)
    lengths = pc.count_substring(found, " ").to_numpy() + 1
    for phrase in reversed(target.phrases):
        if len(phrase) > 1:
            shown[(lengths == len(phrase)) & fits([" ".join(phrase)], found)] = " ".join(phrase)
    return shown.tolist()

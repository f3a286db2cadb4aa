"""What a study is about: words, phrases and patterns, pooled as one, and finding their uses."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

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
        return tokens[0] if len(tokens) == 1 and not _is_pattern(tokens[0]) else None


def parse(run: StoredRun, given: str | Iterable[str]) -> Target:
    """A comma parts the items of a list, unless the run's tokens may hold commas."""
    items = [str(item) for item in (given if _is_list(given) else [given])]
    if run.catalog.tokenizer.style != "whitespace":
        items = [part for item in items for part in re.split(r",(?!\d)", item)]
    items = [item for item in items if item.strip()]
    phrases = [_tokens(run, item) for item in items]
    if not phrases or not all(phrases):
        wordless = repr(items[phrases.index(())]) if phrases else "The target"
        raise LangvarError(
            f"{wordless} holds no word. Give a word, a phrase such as 'human rights', or a "
            "pattern such as 'immigra*'."
        )
    return Target(tuple(dict.fromkeys(phrases)))


def _is_list(given: object) -> bool:
    return isinstance(given, Iterable) and not isinstance(given, str)


def _tokens(run: StoredRun, text: str) -> tuple[str, ...]:
    texts = columns.strings([text.replace("*", _ANY)])
    tokens = tokenize(texts, run.catalog.tokenizer)
    return tuple(word.replace(_ANY, "*") for word in tokens.words.take(tokens.ids).to_pylist())


def _is_pattern(token: str) -> bool:
    return "*" in token


def fits(token: str, words: pa.Array) -> np.ndarray:
    """Which of the words a token of a target stands for."""
    if _is_pattern(token):
        pattern = re.sub(r"[\\%_]", r"\\\g<0>", token).replace("*", "%")
        return pc.match_like(words, pattern).to_numpy(zero_copy_only=False)
    return pc.equal(words, token).to_numpy(zero_copy_only=False)


def unused(run: StoredRun, target: Target, forms: list[str]) -> str:
    """A message on the items of a target that none of its `forms` holds. Empty if there is none."""
    padded = pa.array([f" {form} " for form in forms], pa.large_string())
    missing = [one for one in target.phrases if not fits(f"* {' '.join(one)} *", padded).any()]
    if not missing:
        return ""
    common: Counter[str] = Counter()
    unknown = {token for token in missing[0] if not _is_pattern(token)}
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
            shown[(lengths == len(phrase)) & fits(" ".join(phrase), found)] = " ".join(phrase)
    return shown.tolist()


class Matches(NamedTuple):
    """A target's uses in some passages, in order. No two overlap."""

    starts: np.ndarray
    stops: np.ndarray
    #: The passage that each starts in.
    rows: np.ndarray

    def covered(self, size: int) -> np.ndarray:
        """Which of so many tokens belong to a use."""
        return within(self.starts, self.stops, size)


def within(starts: np.ndarray, stops: np.ndarray, size: int) -> np.ndarray:
    """Which of so many places lie in any of these ranges."""
    edges = np.bincount(starts, minlength=size + 1) - np.bincount(stops, minlength=size + 1)
    return np.cumsum(edges[:size]) > 0


class Matcher:
    """Finds a target among token ids that index `words`."""

    def __init__(self, target: Target, words: pa.Array) -> None:
        self._words = words
        phrases = [[fits(token, words) for token in phrase] for phrase in target.phrases]
        self._phrases = [phrase for phrase in phrases if all(token.any() for token in phrase)]
        self._can_start = np.zeros(len(words), bool)
        for phrase in self._phrases:
            self._can_start |= phrase[0]

    def find(self, ids: np.ndarray, offsets: np.ndarray, ends: np.ndarray) -> Matches:
        """`ends` says for each passage how far a use that starts in it may reach.

        Of uses that overlap, the first is kept, and of those that start together the longest.
        """
        starts = np.flatnonzero(self._can_start[ids])
        rows = np.searchsorted(offsets, starts, "right") - 1
        stops = starts.copy()
        for phrase in self._phrases:
            own = np.flatnonzero(starts + len(phrase) <= ends[rows])
            for step, token in enumerate(phrase):
                own = own[token[ids[starts[own] + step]]]
            stops[own] = np.maximum(stops[own], starts[own] + len(phrase))
        starts, stops, rows = (values[stops > starts] for values in (starts, stops, rows))
        kept = _without_overlaps(starts, stops)
        return Matches(starts[kept], stops[kept], rows[kept])

    def forms(self, ids: np.ndarray, found: Matches, repeats: np.ndarray) -> Counter[str]:
        """How often each spelling is among the uses."""
        counted: Counter[str] = Counter()
        lengths = found.stops - found.starts
        for length in np.unique(lengths):
            own = lengths == length
            tokens = {str(step): ids[found.starts[own] + step] for step in range(length)}
            uses = pa.table({**tokens, "count": repeats[found.rows[own]]})
            sums = uses.group_by([*tokens], use_threads=False).aggregate([("count", "sum")])
            words = (self._words.take(sums[step]).to_pylist() for step in tokens)
            spellings = map(" ".join, zip(*words, strict=True))
            counted.update(dict(zip(spellings, sums["count_sum"].to_pylist(), strict=True)))
        return counted


def _without_overlaps(starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
    kept = np.ones(len(starts), bool)
    reach = np.maximum.accumulate(stops)
    free = 0
    for at in np.flatnonzero(starts[1:] < reach[:-1]) + 1:
        if kept[at - 1]:
            free = stops[at - 1]
        kept[at] = starts[at] >= free
    return kept

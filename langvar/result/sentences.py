"""Typical sentences for many words at once, from one pass over a slice's sample of text."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from langvar.columns import offsets_of
from langvar.tokens import BREAK, marks
from langvar.tokens.settings import Tokenizer
from langvar.tokens.tokenizer import tokenize
from langvar.uses.phrase_list import PhraseList
from langvar.uses.vocabulary import positions

_REACH, _SHORTEST_TOKENS, _LONGEST_CHARACTERS = 6, 6, 320
_MOST_USES = 200
# Marks that end a sentence only after two letters and before a space, and those that always do.
_STOPS, _CLOSERS, _SURE_STOPS = ".!?", "\"'”’)", ("。", "！", "？", "।", "\n\n", "\n\r\n", BREAK)
_PADDING = 8
# A longer sentence is text without punctuation. It is cut at line ends, and a long line at spaces.
_RUN_ON_BYTES = 2000
_RUN_ON_PART = re.compile(rb"[^\n]{0,1000}\S*\n?")


def split(documents: pa.Array) -> pa.Array:
    """The documents' sentences. A regular expression would take ten times as long.

    >>> split(pa.array(['He said "go." So J. Doe went', "是。否"], pa.large_string())).to_pylist()
    ['He said "go."', ' So J. Doe went', '是。', '否']
    """
    if not len(documents):
        return documents
    bounds, data = offsets_of(documents), documents.buffers()[2]
    text = np.pad(np.frombuffer(data, np.uint8)[: bounds[-1]], (0, _PADDING))

    def after(marks: Sequence[str], places: np.ndarray | None = None) -> np.ndarray:
        ends = []
        for mark in (mark.encode() for mark in marks):
            at = np.flatnonzero(text == mark[0]) if places is None else places
            for step, byte in enumerate(mark):
                at = at[text[at + step] == byte]
            ends.append(at + len(mark))
        return np.concatenate(ends)

    stops = after(_STOPS)
    before = text[stops[:, None] - [2, 3]]
    stops = stops[(((before | 32) - np.uint8(ord("a")) < 26) | (before >= 128)).all(axis=1)]
    stops = np.concatenate([stops, after(_CLOSERS, stops)])
    cuts = np.unique(np.concatenate([bounds, stops[text[stops] <= ord(" ")], after(_SURE_STOPS)]))
    cuts = _cut_run_ons(text, cuts[cuts >= bounds[0]])
    return pa.LargeStringArray.from_buffers(len(cuts) - 1, pa.py_buffer(cuts), data)


def _cut_run_ons(text: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    ends = [
        part.end()
        for at in np.flatnonzero(np.diff(cuts) > _RUN_ON_BYTES)
        for part in _RUN_ON_PART.finditer(text.data, cuts[at], cuts[at + 1])
    ]
    return np.union1d(cuts, ends) if ends else cuts


class SentenceFinder:
    """Some documents, split and tokenized once for all the words that are looked up in them."""

    def __init__(
        self, documents: pa.Array, tokenizer: Tokenizer, phrases: Mapping[str, Sequence[str]] = {}
    ) -> None:
        """`phrases` has the tokens of any that will be looked up."""
        self._sentences = split(documents)
        self._tokens = tokens = tokenize(self._sentences, tokenizer)
        #: Where each use of a phrase starts, and the number of its phrase.
        self._phrase_uses = np.zeros((2, 0), np.int64)
        self._phrases = pa.array(list(phrases), pa.large_string())
        if phrases and len(tokens.ids):
            between = marks.of_tokens(self._sentences, tokens.places, tokens.offsets, False)
            listed = PhraseList([*phrases.values()])
            self._phrase_uses = listed.uses(listed.lookup(tokens.words), tokens.ids, between)

    def typical(
        self, words: pa.Array, company: pa.Array, weights: np.ndarray, counts: Sequence[int]
    ) -> list[list[str]]:
        """For each word, as many sentences as its count: those in which its company weighs most.

        `weights` has a row for each of `words` and a column for each of `company`.
        """
        tokens, row_of, column_of = self._tokens, self._numbers(words), self._numbers(company)
        (places,) = np.nonzero((row_of >= 0)[tokens.ids])
        of_phrases = positions(self._phrases, words)[self._phrase_uses[1]]
        rows = np.append(row_of[tokens.ids[places]], of_phrases[of_phrases >= 0])
        places = np.append(places, self._phrase_uses[0][of_phrases >= 0])
        chosen = _spread(rows)
        rows, places = rows[chosen], places[chosen]
        passages = np.searchsorted(tokens.offsets, places, "right") - 1

        window = places[:, None] + np.arange(-_REACH, _REACH + 1)
        starts, stops = tokens.offsets[passages, None], tokens.offsets[passages + 1, None]
        inside = (window >= starts) & (window < stops)
        near = np.sort(np.where(inside, column_of[tokens.ids.take(window, mode="clip")], -1))
        use, place = np.nonzero(np.diff(near, prepend=-1) > 0)  # Each known word once.
        merits = np.bincount(use, weights[rows[use], near[use, place]], len(rows))
        order = np.lexsort((-merits, inside.sum(axis=1) < _SHORTEST_TOKENS, rows))
        ranked = np.split(
            tokens.documents[passages[order]], np.searchsorted(rows[order], range(1, len(words)))
        )
        return [
            _first_distinct(self._sentences, numbers, word, count)
            for word, numbers, count in zip(words.to_pylist(), ranked, counts, strict=True)
        ]

    def _numbers(self, words: pa.Array) -> np.ndarray:
        """For each token id, its place among the words, or -1."""
        return pc.index_in(self._tokens.words, words).fill_null(-1).to_numpy()


def _spread(rows: np.ndarray) -> np.ndarray:
    """Of uses with these words, the numbers of at most `_MOST_USES` a word, from all over."""
    order = np.argsort(rows, kind="stable")
    own, uses = rows[order], np.bincount(rows)
    starts, steps = np.cumsum(uses) - uses, -(-uses // _MOST_USES)
    return order[(np.arange(len(own)) - starts[own]) % steps[own] == 0]


def _first_distinct(sentences: pa.Array, numbers: np.ndarray, word: str, count: int) -> list[str]:
    found: dict[str, None] = {}
    for number in numbers:
        if len(found) == count:
            break
        found[_trimmed(" ".join(sentences[number].as_py().split()), word)] = None
    return list(found)


def _place_of(word: str, sentence: str) -> int:
    """Where it first stands as a whole word, or -1. A regular expression is slow to compile."""
    text, word = sentence.lower().replace("’", "'"), word.lower()
    at = text.find(word)
    while at >= 0 and (text[at - 1 : at].isalnum() or text[at + len(word) :][:1].isalnum()):
        at = text.find(word, at + 1)
    return at


def _trimmed(sentence: str, word: str) -> str:
    # Folding may have changed the word's spelling.
    if len(sentence) <= _LONGEST_CHARACTERS or (at := _place_of(word, sentence)) < 0:
        return sentence
    start = sentence.rfind(" ", 0, max(at - _LONGEST_CHARACTERS // 2, 0)) + 1
    stop = sentence.find(" ", max(start + _LONGEST_CHARACTERS, at + len(word)))
    return "…" * (start > 0) + (sentence[start:stop] + "…" if stop > 0 else sentence[start:])

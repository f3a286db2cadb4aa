"""Typical sentences for many words at once, from one pass over a slice's sample of text."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from langvar.columns import offsets_of
from langvar.tokens import BREAK
from langvar.tokens.settings import Tokenizer
from langvar.tokens.tokenizer import Tokens, tokenize

_REACH, _SHORTEST_TOKENS, _LONGEST_CHARACTERS = 6, 6, 320
_MOST_USES = 500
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


def typical(
    documents: pa.Array,
    words: pa.Array,
    company: pa.Array,
    weights: np.ndarray,
    tokenizer: Tokenizer,
    count: int,
) -> list[list[str]]:
    """For each word, the `count` sentences in which its company weighs most.

    `weights` has a row for each of `words` and a column for each of `company`.
    """
    sentences = split(documents)
    tokens = tokenize(sentences, tokenizer)
    rows = _numbers(tokens, words)
    places = _spread(np.flatnonzero(rows >= 0), rows)
    rows, passages = rows[places], np.searchsorted(tokens.offsets, places, "right") - 1

    window = places[:, None] + np.arange(-_REACH, _REACH + 1)
    starts, stops = tokens.offsets[passages, None], tokens.offsets[passages + 1, None]
    inside = (window >= starts) & (window < stops)
    near = np.sort(np.where(inside, _numbers(tokens, company).take(window, mode="clip"), -1))
    counted = np.diff(near, prepend=-1) > 0  # Each known word once.
    merits = np.where(counted, np.pad(weights, ((0, 0), (0, 1)))[rows[:, None], near], 0).sum(1)
    order = np.lexsort((-merits, inside.sum(axis=1) < _SHORTEST_TOKENS, rows))
    ranked = np.split(
        tokens.documents[passages[order]], np.searchsorted(rows[order], range(1, len(words)))
    )
    return [
        _first_distinct(sentences, numbers, word, count)
        for word, numbers in zip(words.to_pylist(), ranked, strict=True)
    ]


def _numbers(tokens: Tokens, words: pa.Array) -> np.ndarray:
    """Each token's place among the words, or -1."""
    return pc.index_in(tokens.words, words).fill_null(-1).to_numpy()[tokens.ids]


def _spread(places: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """At most `_MOST_USES` of each word's places, from all over the text."""
    places = places[np.argsort(rows[places], kind="stable")]
    own = rows[places]
    steps = -(-np.bincount(own)[own] // _MOST_USES)
    return places[(np.arange(len(own)) - np.searchsorted(own, own)) % steps == 0]


def _first_distinct(sentences: pa.Array, numbers: np.ndarray, word: str, count: int) -> list[str]:
    found: dict[str, None] = {}
    for number in numbers:
        if len(found) == count:
            break
        found[_trimmed(" ".join(sentences[number].as_py().split()), word)] = None
    return list(found)


def _trimmed(sentence: str, word: str) -> str:
    if len(sentence) <= _LONGEST_CHARACTERS:
        return sentence
    found = re.search(rf"(?<!\w){re.escape(word)}(?!\w)", sentence.replace("’", "'"), re.IGNORECASE)
    if not found:  # Folding changed its spelling.
        return sentence
    start = sentence.rfind(" ", 0, max(found.start() - _LONGEST_CHARACTERS // 2, 0)) + 1
    stop = sentence.find(" ", max(start + _LONGEST_CHARACTERS, found.end()))
    return "…" * (start > 0) + (sentence[start:stop] + "…" if stop > 0 else sentence[start:])

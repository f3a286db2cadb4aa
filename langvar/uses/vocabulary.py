"""The words of some texts: how often they are used, which are ranked, and which are common."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from langvar.measure.shift_means import FEWEST_FOLDS
from langvar.store.folder import Folder
from langvar.store.slices import StoredSlice, read_vocabularies
from langvar.tokens import passages
from langvar.tokens.emoji import is_emoji
from langvar.uses.scan import scan
from langvar.uses.texts import Text

#: Unless the job says otherwise, a ranked word makes up this much of the text.
_LEAST_RATE = 2e-6
_FUNCTION_WORDS, _COMMON_WORDS = 100, 600
_ROWS_BETWEEN_MERGES = 200_000
_NUMERAL = re.compile(r"\d[\d.,:]*'?(s|st|nd|rd|th|º|ª)")


class WordRule(NamedTuple):
    """The job's settings that choose words."""

    min_count: int
    #: Whether `min_count` is raised for a large text.
    follows_size: bool
    numerals: bool

    def least(self, tokens: int) -> int:
        return max(self.min_count, round(self.follows_size * _LEAST_RATE * tokens))


def positions(words: pa.Array, among: pa.Array) -> np.ndarray:
    """Where each word is, or -1."""
    return pc.index_in(words, among).fill_null(-1).to_numpy()


def is_ordinary(words: pd.Series) -> pd.Series:
    """False for numerals and lone letters, whose company changes for no reason of meaning.

    >>> is_ordinary(pd.Series(["1990", "1990s", "21st", "x", "λ", "5g", "水"])).tolist()
    [False, False, False, False, False, True, True]
    >>> is_ordinary(pd.Series(["3.5", "1,000", "1,000th", "u.s.", "#hope", "😂"])).tolist()
    [False, False, False, True, True, True]
    """

    def ordinary(word: str) -> bool:
        if not any(map(str.isalpha, word)):
            return is_emoji(word)
        is_letter = len(word) == 1 and word.upper() != word.lower()
        return not is_letter and not _NUMERAL.fullmatch(word)

    return words.map(ordinary).astype(bool)


class WordTotals:
    """Sums vocabularies, in memory that follows the distinct words."""

    def __init__(self) -> None:
        self._held: list[pa.Table] = []
        self._room = _ROWS_BETWEEN_MERGES
        self.add(pa.array([], pa.large_string()), np.zeros(0, np.int64))

    def add(self, words: pa.Array, uses: np.ndarray) -> None:
        self._held.append(pa.table({"word": words, "slices": np.ones_like(uses), "uses": uses}))
        self._room -= len(words)
        if self._room < 0:
            self._held = [self.table()]
            self._room = max(len(self._held[0]), _ROWS_BETWEEN_MERGES)

    def table(self, *order: str) -> pa.Table:
        """`word, slices, uses`, with the highest of the columns in `order` first."""
        groups = pa.concat_tables(self._held).group_by("word", use_threads=False)
        sums = groups.aggregate([("slices", "sum"), ("uses", "sum")])
        sums = sums.rename_columns({"slices_sum": "slices", "uses_sum": "uses"})
        keys = [(name, "descending") for name in order]
        return sums.sort_by([*keys, ("word", "ascending")]) if order else sums


def vocabularies(folder: Folder, texts: Sequence[Text]) -> Iterator[tuple[pa.Array, np.ndarray]]:
    """Each text's words, the most used first, and the uses that it should have of each."""
    if not all(text.is_stored for text in texts):
        yield from _counted(folder, texts)
        return
    tables = read_vocabularies(folder, (text.stored for text in texts))
    for text, table in zip(texts, tables, strict=True):
        share = text.tokens / (text.stored.tokens if text.stored.thinned else text.stored.usable)
        uses = np.rint(table["count"].to_numpy() * share).astype(np.int64)
        yield table["word"].combine_chunks(), uses


def _counted(folder: Folder, texts: Sequence[Text]) -> Iterator[tuple[pa.Array, np.ndarray]]:
    totals = [WordTotals() for _ in texts]
    for words, parts in scan(folder, texts):
        for number, part in (one for whole in parts for one in whole.by_text()):
            counts = np.zeros(len(words), np.int64)
            passages.count_words(part.table, counts)
            totals[number].add(words.filter(counts > 0), counts[counts > 0])
    for table in (own.table("uses") for own in totals):
        yield table["word"].combine_chunks(), table["uses"].to_numpy()


def well_used(folder: Folder, texts: Sequence[Text]) -> Iterator[tuple[pa.Array, np.ndarray]]:
    """`vocabularies`, with only the words that are used often enough to count in each text."""
    for words, uses in vocabularies(folder, texts):
        size = np.count_nonzero(uses >= FEWEST_FOLDS)
        yield words[:size], uses[:size]


def spread_of_words(folder: Folder, texts: Sequence[Text]) -> pa.Table:
    """`word, slices, uses`, over the texts where it counts. Words that most have come first."""
    totals = WordTotals()
    for words, uses in well_used(folder, texts):
        totals.add(words, uses)
    return totals.table("slices", "uses")


def frequent_words(folder: Folder, slices: Sequence[StoredSlice], least: int) -> pa.Array:
    """Those with `least` uses in these stored slices together, the most used first."""
    totals = WordTotals()
    for table in read_vocabularies(folder, slices):
        totals.add(table["word"], table["count"].to_numpy())
    return totals.table("uses").filter(pc.field("uses") >= least)["word"].combine_chunks()


def ranked(spread: pa.Table, rule: WordRule, tokens: int) -> pa.Table:
    """The rows of the words to rank, in a text of so many tokens."""
    words = spread.filter((pc.field("slices") >= 2) & (pc.field("uses") >= rule.least(tokens)))
    return words if rule.numerals else _ordinary(words)


def common(spread: pa.Table, with_means: pa.Array) -> pa.Array:
    """The words that give a slice its centre, and its shift from other slices.

    The commonest go with any context and are left out, unless some slice has few others.
    """
    words = _ordinary(spread.filter(pc.is_in(spread["word"], with_means)))
    slices = words["slices"].to_numpy()
    skipped = min(_FUNCTION_WORDS, int((slices == slices.max(initial=0)).sum()) // 5)
    return words["word"].combine_chunks()[skipped : skipped + _COMMON_WORDS]


def _ordinary(words: pa.Table) -> pa.Table:
    return words.filter(is_ordinary(words["word"].to_pandas()).to_numpy())

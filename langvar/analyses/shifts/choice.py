"""Which words are ranked, and which stand for a whole slice."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from langvar.analyses.rankings import is_ordinary
from langvar.analyses.shifts.text import CappedSlice, vocabularies
from langvar.measure.shift_means import FEWEST_FOLDS
from langvar.store.folder import Folder

#: Unless the job says otherwise, a ranked word makes up this much of the text.
_LEAST_RATE = 2e-6
_FUNCTION_WORDS, _COMMON_WORDS = 100, 600
_ROWS_BETWEEN_MERGES = 2_000_000


class WordRule(NamedTuple):
    """The job's settings that choose words."""

    min_count: int
    #: Whether `min_count` is raised for a large text.
    follows_size: bool
    numerals: bool

    def least(self, tokens: int) -> int:
        return max(self.min_count, round(self.follows_size * _LEAST_RATE * tokens))


def spread_of_words(folder: Folder, texts: Sequence[CappedSlice]) -> pa.Table:
    """`word, slices, uses`, over the slices that use it often enough for it to count there.

    Words that most slices have come first, and of those the most used.
    """
    held: list[pa.Table] = []
    for words, uses in vocabularies(folder, texts):
        size = np.count_nonzero(uses >= FEWEST_FOLDS)
        ones = np.ones(size, np.int64)
        held.append(pa.table({"word": words[:size], "slices": ones, "uses": uses[:size]}))
        if sum(map(len, held[1:])) > _ROWS_BETWEEN_MERGES:
            held = [_merged(held)]
    order = [("slices", "descending"), ("uses", "descending"), ("word", "ascending")]
    return _merged(held).sort_by(order)


def _merged(tables: list[pa.Table]) -> pa.Table:
    groups = pa.concat_tables(tables).group_by("word", use_threads=False)
    sums = groups.aggregate([("slices", "sum"), ("uses", "sum")])
    return sums.rename_columns({"slices_sum": "slices", "uses_sum": "uses"})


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

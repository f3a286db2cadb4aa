"""How much each slice holds, as tokenizing finds it. Later stages plan their tasks by that."""

import math
from collections.abc import Iterable
from itertools import compress

import numpy as np
import pyarrow as pa
from msgspec import Struct

from langvar.tokens import FOLD_SHIFT, passages
from langvar.tokens.gather import places_of
from langvar.tokens.sorting import table_bytes
from langvar.tokens.tokenizer import Tokens, word_hashes

#: One distinct word in so many is noted, chosen by its hash, so that such samples can be joined.
_ONE_WORD_IN = 4096
_MOST_LETTERS = 200


class SliceSize(Struct, array_like=True, gc=False):
    """Before duplicates are dropped."""

    tokens: int = 0
    rows: int = 0
    #: Tokens times their weights, which is more than `tokens` for n-grams.
    uses: int = 0
    sampled_words: frozenset[str] = frozenset()
    #: The bytes of the columns that go with the rows of running text.
    metadata_bytes: int = 0
    #: For n-grams: a bit for each fold that has a year.
    folds: int = 0

    @property
    def bytes(self) -> int:
        return table_bytes(self.tokens, self.rows) + self.metadata_bytes

    def __add__(self, other: "SliceSize") -> "SliceSize":
        return SliceSize(
            self.tokens + other.tokens,
            self.rows + other.rows,
            self.uses + other.uses,
            self.sampled_words | other.sampled_words,
            self.metadata_bytes + other.metadata_bytes,
            self.folds | other.folds,
        )


def most_words(sizes: Iterable[SliceSize]) -> tuple[int, int]:
    """Bounds on the distinct words of these slices together, and on the bytes of those words."""
    sizes = list(sizes)
    sample = frozenset().union(*(size.sampled_words for size in sizes))
    likely = _ONE_WORD_IN * (len(sample) + 3 * math.sqrt(len(sample)) + 6)
    words = min(int(likely), sum(size.tokens for size in sizes))
    return words, words * sum(len(word.encode()) for word in sample) // max(len(sample), 1)


def sample_words(tokens: Tokens, codes: np.ndarray) -> set[tuple[int, str]]:
    """The sampled words, each with the code of a slice that has it. `codes` are by passage."""
    words, ids = tokens.words, tokens.ids
    places = places_of(tokens.word_hashes % np.uint64(_ONE_WORD_IN) == 0, ids)
    codes = codes[np.searchsorted(tokens.offsets, places, "right") - 1]
    codes, found = np.divmod(np.unique(codes * np.int64(len(words)) + ids[places]), len(words))
    spelled = (word[:_MOST_LETTERS] for word in words.take(found).to_pylist())
    return set(zip(codes.tolist(), spelled, strict=True))


def counted_sizes(words: pa.Array, counts: np.ndarray) -> list[SliceSize]:
    """For counts of the shape (words, slices), where each word of a slice stands as one token."""
    rows = np.flatnonzero(word_hashes(words) % np.uint64(_ONE_WORD_IN) == 0)
    spelled = [word[:_MOST_LETTERS] for word in words.take(rows).to_pylist()]
    samples = (frozenset(compress(spelled, own)) for own in counts[rows].T)
    totals = np.count_nonzero(counts, axis=0).tolist(), counts.sum(axis=0).tolist()
    return [SliceSize(n, 0, uses, own) for n, uses, own in zip(*totals, samples, strict=True)]


class SizeTally:
    """Numbers the slices as they come, and adds up their sizes."""

    def __init__(self) -> None:
        self.codes: dict[str, int] = {}
        self._sums = np.zeros((5, 0), np.int64)
        self._words: dict[str, set[str]] = {}

    def add(self, table: pa.Table, names: list[str], sample: set[tuple[int, str]]) -> None:
        """The slice codes of the table index `names`."""
        codes = np.array([self.codes.setdefault(name, len(self.codes)) for name in names], np.int32)
        self._sums = np.pad(self._sums, [(0, 0), (0, len(self.codes) - self._sums.shape[1])])
        of_rows, tokens = codes[passages.column(table, "slice")], passages.lengths(table)
        ones = np.ones_like(tokens)
        extra = ones * (table.drop_columns(passages.COLUMNS).nbytes // max(len(table), 1))
        for sums, values in enumerate((tokens, ones, passages.uses(table), extra)):
            np.add.at(self._sums[sums], of_rows, values)
        if "document" not in table.column_names:
            folds = (passages.column(table, "unit") >> FOLD_SHIFT).astype(np.int64)
            np.bitwise_or.at(self._sums[4], of_rows, 1 << folds)
        for code, word in sample:
            self._words.setdefault(names[code], set()).add(word)

    def sizes(self) -> dict[str, SliceSize]:
        return {
            name: SliceSize(tokens, rows, uses, frozenset(self._words.get(name, ())), *rest)
            for name, tokens, rows, uses, *rest in zip(
                self.codes, *self._sums.tolist(), strict=True
            )
            if tokens
        }

"""The words of some slices that are stored together, and their counts."""

from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa

from langvar import columns
from langvar.tokens import passages

#: Tables are joined until they have this many bytes.
_WAITING_BYTES = 16_000_000
#: What a distinct word costs at the peak of joining dictionaries or of sorting them, and each of
#: its letters.
_WORD_BYTES, _LETTER_BYTES = 150, 10
#: Allowed for where the lengths of the words are not known.
_USUAL_LETTERS = 12
#: What a word costs at the peak of reading a stored vocabulary.
READ_BYTES = 80


def memory(words: int, letters: int | None = None) -> int:
    """Bytes that a vocabulary takes at most while it is made."""
    return _WORD_BYTES * words + _LETTER_BYTES * (letters or _USUAL_LETTERS * words)


class Vocabulary:
    """A token id stands for a word in one slice."""

    def __init__(self) -> None:
        self.words = pa.array([], pa.large_string())
        #: By token id: its place in `words`, and its slice's code.
        self.spellings = self.codes = np.zeros(0, np.int32)
        self._counts, self._ids_a_word = np.zeros(0, np.int64), 1

    def join(self, pieces: Iterable[tuple[pa.Table, pa.Array]], slices: int) -> Iterator[pa.Table]:
        """Tables that each come with a dictionary, given ids in this vocabulary.

        One slice streams through. Several are held together, so they must be small.
        """
        if slices == 1:
            yield from self.stream(pieces, 1)
            return
        table = pa.concat_tables(self._in_one_dictionary(pieces))
        codes = passages.column(table, "slice")
        order = passages.order_by_code(codes)
        firsts = np.searchsorted(codes[order], np.arange(slices))
        table, self.spellings, bounds = passages.with_own_ids(table, order, firsts)
        self.codes = np.repeat(np.arange(slices, dtype=np.int32), np.diff(bounds))
        yield table

    def stream(
        self, pieces: Iterable[tuple[pa.Table, pa.Array]], slices: int
    ) -> Iterator[pa.Table]:
        """As `join`, for a few slices of any size. Every word gets an id in each of them."""
        self._ids_a_word = slices
        for table in self._in_one_dictionary(pieces):
            if slices > 1:
                ids, offsets = passages.flat(table)
                codes = np.repeat(passages.column(table, "slice"), np.diff(offsets))
                table = passages.with_tokens(table, ids * slices + codes, offsets)
            yield table
        ids = np.arange(len(self.words) * slices, dtype=np.int32)
        self.spellings, self.codes = np.divmod(ids, np.int32(slices))

    def _in_one_dictionary(self, pieces: Iterable[tuple[pa.Table, pa.Array]]) -> Iterator[pa.Table]:
        from langvar.tokens.dictionary import Dictionary  # Numba is slow to import.

        tables: list[pa.Table] = []
        new_ids: list[np.ndarray] = []
        dictionary, size = Dictionary(), 0
        for table, words in pieces:
            tables.append(table)
            new_ids.append(dictionary.ids_of(words))
            self.words, size = dictionary.words, size + table.nbytes
            if size > _WAITING_BYTES:
                yield passages.join(tables, new_ids)
                new_ids, size = [], 0
        if tables:
            yield passages.join(tables, new_ids)

    @property
    def counts(self) -> np.ndarray:
        """By token id."""
        ids = max(len(self.words) * self._ids_a_word, len(self.spellings))
        if (missing := ids - len(self._counts)) > 0:
            self._counts = np.pad(self._counts, (0, missing))
        return self._counts

    def count(self, table: pa.Table) -> None:
        passages.count_words(table, self.counts)

    def totals(self, slices: int) -> np.ndarray:
        """The tokens that have been counted for each slice."""
        totals = np.zeros(slices, np.int64)
        np.add.at(totals, self.codes, self.counts)
        return totals

    def text(self, ids: np.ndarray) -> pa.Array:
        return self.words.take(self.spellings[ids])

    def ranked(self) -> np.ndarray:
        """The ids that were counted: by slice, then the most frequent first, then by spelling."""
        used = np.flatnonzero(self.counts)
        alphabet = np.empty(len(self.words), np.int64)
        alphabet[_by_spelling(self.words)] = np.arange(len(self.words))
        rarity = -self.counts[used]
        levels = np.unique(rarity)
        places = self.codes[used] * np.int64(len(levels)) + np.searchsorted(levels, rarity)
        return used[np.argsort(places * len(self.words) + alphabet[self.spellings[used]])]


def _by_spelling(words: pa.Array) -> np.ndarray:
    """`sort_indices(words)`, but most are told apart by their first eight bytes as one number.

    >>> _by_spelling(columns.strings(["b", "abcdefghz", "é", "abcdefgh", "a"])).tolist()
    [4, 3, 1, 0, 2]
    """
    data, starts = np.pad(columns.bytes_of(words), (0, 8)), columns.bounds_of(words)
    eights = np.ndarray(len(data) - 7, ">u8", data, strides=(1,))[starts[:-1]]
    foreign_bits = (8 * (8 - np.diff(starts)).clip(0)).astype(np.uint64)
    keys = eights >> foreign_bits << foreign_bits
    table = pa.table({"slice": np.zeros(len(keys), np.int32), "key": keys, "word": words})
    return passages.key_order(table, ["word"])

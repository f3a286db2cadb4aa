"""Numbering distinct strings as they come, in a hash table that lasts from one call to the next."""

import numpy as np
import pyarrow as pa

from langvar import columns
from langvar.tokens import BREAK, PASSAGE_TOKENS, gather, scanner, unspaced
from langvar.tokens.boundaries import TokenRules
from langvar.tokens.gather import with_room

#: Room is first made for so many new spellings in a text. If it has more, it is scanned again.
_USUAL_NEW_SPELLINGS = 1 << 15


class Dictionary:
    """Strings keep their ids, which count from 0 in the order of their first coming.

    >>> dictionary = Dictionary()
    >>> [dictionary.ids_of(columns.strings(words)).tolist() for words in ("aba", "cb")]
    [[0, 1, 0], [2, 1]]
    >>> dictionary.words.to_pylist()
    ['a', 'b', 'c']
    """

    def __init__(self) -> None:
        self._count = 0
        # `scanner._number` explains these.
        self._spelled, self._ends = np.empty(0, np.uint8), np.zeros(1, np.int64)
        self._codes, self._table = np.empty((0, 2), np.uint64), np.zeros(0, np.int32)
        self._places = np.empty((0, 2), np.uint32)

    def __len__(self) -> int:
        return self._count

    @property
    def words(self) -> pa.Array:
        """The strings so far. Nothing is copied, and later ones do not change it."""
        ends = self._ends[: self._count + 1]
        return columns.from_bytes(self._spelled[: ends[-1]], ends)

    def ids_of(self, words: pa.Array) -> np.ndarray:
        """Adds those that are new."""
        data, bounds = _padded(words)
        self._make_room(len(words), len(data))
        ids = np.empty(len(words), np.int32)
        found = scanner.room_for_spans(), self._arrays(), self._count, ids
        self._count = scanner.number(data, bounds, *found)
        return ids

    def scan(self, text: pa.Array, rules: TokenRules) -> tuple[np.ndarray, ...]:
        """Add the spellings in some documents. Gives `ids, offsets, documents, places`.

        The `places` hold until the next call, which uses their memory again.
        """
        data, bounds = _padded(text)
        cuts = unspaced.word_ends(data, bounds, rules.classes)
        most_tokens = (len(data) + len(text)) // 2 + 1
        most_passages = len(text) + len(data) // PASSAGE_TOKENS
        most_passages += gather.count(data, BREAK)
        ids, spans = np.empty(most_tokens, np.int32), scanner.room_for_spans()
        self._places = places = with_room(self._places, 0, most_tokens)
        offsets, documents = np.zeros((2, most_passages + 1), np.int64)
        count, new = -1, min(_USUAL_NEW_SPELLINGS, most_tokens)
        while count < 0:
            self._make_room(new, len(data))
            found = spans, self._arrays(), self._count, ids, places, offsets, documents
            count, passages = scanner.scan(data, bounds, rules, cuts, *found)
            new = 2 * len(self._table)
        self._count = count
        tokens = offsets[passages]
        return ids[:tokens], offsets[: passages + 1], documents[:passages], places[:tokens]

    def _arrays(self) -> tuple[np.ndarray, ...]:
        return self._spelled, self._ends, self._codes, self._table

    def _make_room(self, words: int, letters: int) -> None:
        """For so many more. A new table forgets whatever a failed scan had entered."""
        used = int(self._ends[self._count])
        self._spelled = with_room(self._spelled, used, letters)
        if 2 * (self._count + words) < len(self._table):
            return
        self._table = np.zeros(2 << (self._count + words).bit_length(), np.int32)
        spare = len(self._table) // 2 + 1 - self._count
        self._ends = with_room(self._ends, self._count + 1, spare)
        self._codes = with_room(self._codes, self._count, spare)
        scanner.enter_all(self._table, self._codes, self._count)


def _padded(text: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """The bytes, as the scanner reads them, and the bounds of the strings."""
    data = np.concatenate([columns.bytes_of(text), np.zeros(scanner.WIDTH + 1, np.uint8)])
    return data, columns.bounds_of(text)

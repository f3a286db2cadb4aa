"""Finding the uses of many words and phrases in one pass, each as a target of its own."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from langvar.hashing import STEP, rekey, scramble
from langvar.jit import kernel, read_only, step
from langvar.tokens.marks import PUNCTUATION
from langvar.uses.matching import Matches
from langvar.uses.scan import StoredPassages
from langvar.uses.vocabulary import positions

_scramble = step(scramble)

#: Gives the uses in some passages, and the number of each one's phrase.
Finder = Callable[[StoredPassages], tuple[Matches, np.ndarray]]


class PhraseList:
    """No use crosses punctuation. Those of different phrases may overlap.

    A scan for it reads the column `marks`. It is a trie: a table of the hashes of each phrase's
    first token, its first two tokens, and so on.
    """

    def __init__(self, phrases: Sequence[Sequence[str]]) -> None:
        """Each is some tokens as the run spells them, and no two are the same."""
        listed = pa.array(phrases, pa.list_(pa.large_string()))
        encoded, offsets = listed.flatten().dictionary_encode(), listed.offsets.to_numpy()
        self.lengths, self._tokens = np.diff(offsets), encoded.dictionary
        tokens = encoded.indices.to_numpy()
        self._can_start = np.bincount(tokens[offsets[:-1]], minlength=len(self._tokens) + 1) > 0
        so_far, prefixes = np.zeros(len(listed), np.uint64), [np.zeros(0, np.uint64)]
        for place in range(self.lengths.max(initial=0)):
            longer = self.lengths > place
            so_far[longer] = rekey(so_far[longer], tokens[offsets[:-1][longer] + place])
            prefixes.append(so_far[longer])
        self._hashes = np.unique(np.concatenate(prefixes))
        #: For each hash: the phrase that ends there, or -1.
        self._numbers = np.full(len(self._hashes), -1, np.int32)
        self._numbers[self._hashes.searchsorted(so_far)] = np.arange(len(listed))
        self._shift = np.uint64(62 - len(self._hashes).bit_length())
        buckets = (self._hashes >> self._shift).astype(np.int64)
        sizes = np.bincount(buckets, minlength=1 << 64 - int(self._shift))
        self._bucket_starts = np.append(0, np.cumsum(sizes)).astype(np.uint32)

    def __len__(self) -> int:
        return len(self.lengths)

    def finder(self, words: pa.Array) -> Finder:
        """For token ids that index `words`."""
        return partial(self._find, self.lookup(words))

    def lookup(self, words: pa.Array) -> tuple[np.ndarray, np.ndarray]:
        """For each word: its number among the phrases' tokens, and whether one starts with it."""
        tokens = read_only(positions(words, self._tokens), np.int32)
        return tokens, self._can_start[tokens]

    def uses(
        self, lookup: tuple[np.ndarray, ...], ids: np.ndarray, marks: np.ndarray
    ) -> np.ndarray:
        """(2, uses): where each starts, and the number of its phrase."""
        text = read_only(ids, np.int32), read_only(marks, np.uint8), *lookup
        table = self._hashes, self._numbers, self._bucket_starts, self._shift
        found = np.empty((len(ids) // 4, 2), np.int32)
        while (count := _walk(*text, *table, found)) > len(found):
            found = np.empty((count, 2), np.int32)
        return found[:count].T.astype(np.int64, order="C")

    def _find(
        self, lookup: tuple[np.ndarray, ...], part: StoredPassages
    ) -> tuple[Matches, np.ndarray]:
        needs_marks = self.lengths.max(initial=0) > 1
        marks = part.marks if needs_marks else np.full(len(part.ids), PUNCTUATION, np.uint8)
        starts, numbers = self.uses(lookup, part.ids, marks)
        rows = np.asarray(part.offsets.searchsorted(starts, "right")) - 1
        return Matches(starts, starts + self.lengths[numbers], rows), numbers


@kernel
def _walk(
    ids: Any,
    marks: Any,
    tokens: Any,
    can_start: Any,
    hashes: Any,
    numbers: Any,
    bucket_starts: Any,
    shift: Any,
    found: Any,
) -> int:
    """Counts the uses, and writes the start and the phrase of as many as `found` has room for."""
    count = 0
    for start in range(len(ids)):
        if not can_start[np.uint32(ids[start])]:
            continue
        so_far = np.uint64(0)
        for at in range(start, len(ids)):
            token = tokens[np.uint32(ids[np.uint64(at)])]
            if token < 0 or (at > start and marks[np.uint64(at)] == PUNCTUATION):
                break
            so_far = _scramble(so_far + np.uint64(token + 1) * STEP)
            bucket = so_far >> shift
            entry, end = np.int64(bucket_starts[bucket]), bucket_starts[bucket + np.uint64(1)]
            while entry < end and hashes[entry] != so_far:
                entry += 1
            if entry == end:
                break
            if numbers[entry] >= 0:
                if count < len(found):
                    found[count, 0], found[count, 1] = start, numbers[entry]
                count += 1
    return count

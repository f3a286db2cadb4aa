"""Finding a target's uses among token ids."""

from collections import Counter
from functools import reduce
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from langvar.hashing import rekey
from langvar.tokens.gather import places_of
from langvar.uses.target import Target, fits, is_pattern


class Matches(NamedTuple):
    """A target's uses in some passages, in order. No two overlap."""

    starts: np.ndarray
    stops: np.ndarray
    #: The passage that each starts in.
    rows: np.ndarray

    def pick(self, kept: np.ndarray) -> "Matches":
        return Matches(*(values[kept] for values in self))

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
        self._can_start = fits((phrase[0] for phrase in target.phrases), words)
        self._is_whole = fits((word for word, *more in target.phrases if not more), words)
        longer = [phrase for phrase in target.phrases if len(phrase) > 1]
        #: For each phrase with a pattern in it, the words that each of its tokens stands for.
        self._patterns = [
            [fits([token], words) for token in one] for one in longer if any(map(is_pattern, one))
        ]
        #: By length, the hashes of the other phrases' ids. A thousand then cost what one does.
        self._hashes = {}
        for length in {len(phrase) for phrase in longer}:
            tokens = [token for phrase in longer if len(phrase) == length for token in phrase]
            ids = pc.index_in(pa.array(tokens, words.type), words).fill_null(-1).to_numpy()
            ids = ids.reshape(-1, length)
            self._hashes[length] = _hashed(ids[(ids >= 0).all(axis=1)])

    def find(self, ids: np.ndarray, offsets: np.ndarray, ends: np.ndarray) -> Matches:
        """`ends` says for each passage how far a use that starts in it may reach.

        Of uses that overlap, the first is kept, and of those that start together the longest.
        """
        starts = places_of(self._can_start, ids).astype(np.int64)
        rows = np.searchsorted(offsets, starts, "right") - 1
        stops = starts + self._is_whole[ids[starts]]
        for length, hashes in self._hashes.items():
            own = np.flatnonzero(starts + length <= ends[rows])
            own = own[np.isin(_hashed(ids[starts[own, None] + np.arange(length)]), hashes)]
            stops[own] = np.maximum(stops[own], starts[own] + length)
        for phrase in self._patterns:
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


def _hashed(ids: np.ndarray) -> np.ndarray:
    """A 64-bit hash of each row."""
    return reduce(rekey, ids.T, np.zeros(len(ids), np.uint64))


def _without_overlaps(starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
    kept = np.ones(len(starts), bool)
    reach = np.maximum.accumulate(stops)
    free = 0
    for at in np.flatnonzero(starts[1:] < reach[:-1]) + 1:
        if kept[at - 1]:
            free = stops[at - 1]
        kept[at] = starts[at] >= free
    return kept

"""Lists of nearest words, from cosines."""

import numpy as np
import pyarrow as pa

from langvar.embed.context_rows import unit_rows
from langvar.measure.nearest import highest
from langvar.uses.space import Space
from langvar.uses.vocabulary import is_ordinary, positions

#: So many cosines are held at a time, which keeps them in the processor's cache.
_COSINES_AT_ONCE = 1_000_000


def nearest_lists(
    vectors: np.ndarray, candidates: np.ndarray, words: pa.Array, itself: np.ndarray, count: int
) -> pa.Array:
    """For each vector, the `words` of the candidates that are nearest, but not the row `itself`.

    `itself` is -1 for a vector that is none of the candidates.
    """
    # Each product first copies all the candidates, so wide ones need more rows to be worth it.
    step = max(_COSINES_AT_ONCE // max(len(candidates), 1), 64, vectors.shape[1])
    starts = range(0, max(len(vectors), 1), step)
    top = np.vstack([highest(vectors[at : at + step] @ candidates.T, count + 1) for at in starts])
    kept = top != itself[:, None]
    kept &= np.cumsum(kept, axis=1) <= count
    offsets = np.concatenate([[0], np.cumsum(kept.sum(axis=1))]).astype(np.int32)
    return pa.ListArray.from_arrays(offsets, words.take(top[kept]))


class Candidates:
    """The nearest words are those whose contexts, in all slices together, are most alike."""

    def __init__(self, space: Space) -> None:
        self.words = space.words[: len(space.means)]
        self._rows = unit_rows(space.means - space.means.mean(axis=0))
        self._is_ordinary = is_ordinary(self.words.to_pandas()).to_numpy()

    def nearest(
        self, means: np.ndarray, allowed: np.ndarray, count: int, own: pa.Array | None = None
    ) -> pa.Array:
        """A list for each mean context, from the `allowed` words and without its `own` word."""
        allowed = allowed & self._is_ordinary
        words = self.words.filter(allowed)
        itself = np.full(len(means), -1) if own is None else positions(own, words)
        return nearest_lists(means, self._rows[allowed], words, itself, count)

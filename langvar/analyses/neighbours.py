"""Lists of nearest words, from cosines."""

import numpy as np
import pyarrow as pa

from langvar.measure.nearest import highest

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

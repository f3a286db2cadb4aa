"""Words that are often pieces of hyphenated ones, such as un, sub and post."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from langvar.measure.shift_means import FEWEST_FOLDS
from langvar.uses.scan import StoredPassages

#: A word is a piece if, in some slice, a hyphen joins this share of its uses to another word.
_BOUND_SHARE = 1 / 3


class HyphenPieces:
    """Finds them in a scan of the run's slices that is made for something else."""

    columns = ("marks",)

    def __init__(self) -> None:
        self.found: set[str] = set()

    def watch(self, words: pa.Array, parts: Iterator[StoredPassages]) -> Iterator[StoredPassages]:
        """Passes on the parts of one slice."""
        from langvar.tokens.marks import HYPHEN  # Numba is slow to import.

        bound, uses = np.zeros((2, len(words)), np.int64)
        for part in parts:
            seconds = np.flatnonzero(part.marks == HYPHEN)
            bound += np.bincount(part.ids[np.union1d(seconds - 1, seconds)], minlength=len(words))
            uses += np.bincount(part.ids, minlength=len(words))
            yield part
        is_piece = (bound >= FEWEST_FOLDS) & (bound >= _BOUND_SHARE * uses)
        self.found.update(words.filter(is_piece).to_pylist())

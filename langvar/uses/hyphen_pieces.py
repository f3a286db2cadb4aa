"""Words that are often pieces of hyphenated ones, such as un, sub and post."""

import numpy as np

from langvar.measure.shift_means import FEWEST_FOLDS
from langvar.store.folder import Folder
from langvar.uses.scan import scan
from langvar.uses.texts import Text

#: A word is a piece if, in some slice, a hyphen joins this share of its uses to another word.
_BOUND_SHARE = 1 / 3


def hyphen_pieces(folder: Folder, texts: list[Text]) -> set[str]:
    """For texts that are the run's slices."""
    from langvar.tokens.marks import HYPHEN  # Numba is slow to import.

    found: set[str] = set()
    for words, parts in scan(folder, texts, ["marks"]):
        bound, uses = np.zeros((2, len(words)), np.int64)
        for part in parts:
            seconds = np.flatnonzero(part.marks == HYPHEN)
            bound += np.bincount(part.ids[np.union1d(seconds - 1, seconds)], minlength=len(words))
            uses += np.bincount(part.ids, minlength=len(words))
        is_piece = (bound >= FEWEST_FOLDS) & (bound >= _BOUND_SHARE * uses)
        found.update(words.filter(is_piece).to_pylist())
    return found

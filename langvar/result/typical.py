"""Choosing the uses of a word that are most typical of it in a slice.

A *cell* is one word in one slice. Some of its uses are drawn at random. A use's *company* is the
content words within six tokens of it, and its merit is the sum over those of log(k), where k is
how many of the drawn uses have that word in their company.
"""

import numpy as np
import pandas as pd

from langvar.hashing import STEP
from langvar.uses.matching import Matches

_REACH = 6
#: A slice's most frequent words go with anything, so they are no company.
_FUNCTION_WORDS = 100


def function_word_count(distinct_words: int) -> int:
    return min(_FUNCTION_WORDS, distinct_words // 5)


def company(hashes: np.ndarray, ids: np.ndarray, offsets: np.ndarray, found: Matches) -> np.ndarray:
    """(uses, 12): the hashes of the distinct words near each use, and zeros.

    `hashes` has one for each token id, which is 0 for a function word.
    """
    steps = np.arange(_REACH)
    places = np.hstack([found.starts[:, None] - 1 - steps, found.stops[:, None] + steps])
    inside = (places >= offsets[found.rows, None]) & (places < offsets[found.rows + 1, None])
    near = np.sort(hashes[ids.take(places, mode="clip")] * inside)
    near[:, 1:] *= near[:, 1:] != near[:, :-1]
    return near


def most_typical(
    cells: np.ndarray,
    documents: np.ndarray,
    near: np.ndarray,
    is_poor: np.ndarray,
    wanted: np.ndarray,
) -> np.ndarray:
    """The numbers of the chosen uses, by cell and then the best first. `wanted` is by cell.

    A use comes last if it `is_poor`, or if a better one has the same document or the same company.
    """
    of_cell = cells.astype(np.uint64) * np.uint64(STEP)
    uses, places = np.nonzero(near)
    pairs = pd.factorize(near[uses, places] + of_cell[uses])[0]
    merits = np.bincount(uses, np.log(np.bincount(pairs))[pairs], len(cells))
    order = np.lexsort((-merits, 2 * cells + is_poor))
    is_last = is_poor[order]
    for key in documents.astype(np.uint64), near.sum(axis=1):
        is_last = is_last | pd.Index((key + of_cell)[order]).duplicated()
    order = order[np.argsort(2 * cells[order] + is_last, kind="stable")]
    return order[places_in_cells(cells[order]) < wanted[cells[order]]]


def places_in_cells(cells: np.ndarray) -> np.ndarray:
    """For rows in the order of their cells: 0 for the first of each, 1 for the next, and so on."""
    return np.arange(len(cells)) - cells.searchsorted(cells)

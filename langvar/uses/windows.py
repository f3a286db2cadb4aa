"""The contexts of single uses. `embed.contexts` gives the same, summed, and far faster for many."""

import numpy as np

from langvar.embed.context_rows import REACH, SIDE_SIZE, WIDE_SIZE, unit_rows

#: The places of a window, from the use, and how much each weighs.
STEPS = np.array([*range(-REACH, 0), *range(1, REACH + 1)])
WEIGHTS = (REACH + 1 - np.abs(STEPS)).astype(np.float32)


def windows(
    ids: np.ndarray, offsets: np.ndarray, starts: np.ndarray, stops: np.ndarray, rows: np.ndarray
) -> np.ndarray:
    """(uses, STEPS): the token ids around uses in these passages, or -1 beyond a passage."""
    places = np.where(STEPS < 0, starts[:, None], stops[:, None] - 1) + STEPS
    is_inside = (places >= offsets[rows, None]) & (places < offsets[rows + 1, None])
    return np.where(is_inside, ids.take(places, mode="clip"), -1)


def summed(rows: np.ndarray, around: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For each window of row numbers: the weighted sum of those rows. -1 adds nothing."""
    from scipy.sparse import csr_array  # Slow to import.

    bounds = np.arange(len(around) + 1) * around.shape[1]
    cells = (weights * (around >= 0)).astype(np.float32).ravel(), around.clip(0).ravel(), bounds
    return csr_array(cells, (len(around), len(rows))) @ rows


def wide_contexts(rows: np.ndarray, around: np.ndarray) -> np.ndarray:
    """From the space's rows. It is zero for a use with no known word in reach."""
    return unit_rows(summed(rows, around, WEIGHTS)[:, :WIDE_SIZE])


def contexts(rows: np.ndarray, around: np.ndarray, own: np.ndarray) -> np.ndarray:
    """With the near part. `own` has each use's own row, which is no part of its wide context."""
    sides = around[:, REACH - 1 : REACH + 1]
    near = (rows[sides, WIDE_SIZE:] * (sides >= 0)[..., None]).reshape(len(around), 2 * SIDE_SIZE)
    return np.hstack([wide_contexts(rows, np.where(around == own[:, None], -1, around)), near])

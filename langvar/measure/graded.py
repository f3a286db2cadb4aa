"""How much a word's meaning differs between two slices, from a contextual model's vectors."""

import numpy as np


def graded(a: np.ndarray, b: np.ndarray) -> float:
    """From each use's vector of length 1. It takes two uses in each slice.

    With ab the mean cosine between the slices, and aa and bb those between different uses in one:

        gap = (aa + bb - 2 ab) / (aa + bb)        graded = (1 - ab) + gap / 2

    It is not zero when nothing differs, since 1 - ab also measures how varied the word's uses are.
    """
    if min(len(a), len(b)) < 2:
        return np.nan
    between = a.mean(axis=0) @ b.mean(axis=0)
    within = sum((len(own) * (own.mean(axis=0) ** 2).sum() - 1) / (len(own) - 1) for own in (a, b))
    return float(1 - between + (within - 2 * between) / max(within, 0.02) / 2)

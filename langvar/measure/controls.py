"""Noise-corrected distances, from the squared distances d² between halves.

Halves are numbered so that 2i and 2i + 1 belong to slice i.
"""

from collections.abc import Sequence

import numpy as np

LEVEL = 0.95


def divergence_and_noise(halves: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each pair of slices: the mean d² across them less the mean within, and that mean."""
    count = len(halves) // 2
    across = halves.reshape(count, 2, count, 2).mean(axis=(1, 3))
    within = halves.diagonal(1)[::2]
    noise = (within[:, None] + within[None, :]) / 2
    divergence = across - noise
    np.fill_diagonal(divergence, 0)
    return divergence, noise


def chance_ratio(deals: Sequence[np.ndarray]) -> float:
    """The `divergence / noise` that 95% of pairs stay under when nothing differs.

    Each deal is the d² matrix of some disjoint control halves, any four of which could have been
    a pair of slices. Write d²ᵢⱼ = uᵢ + uⱼ + rᵢⱼ. The u cancel in `divergence`, so its variance over
    every pairing is ¾ of the variance of r, which H halves estimate with H(H − 3)/2 degrees of
    freedom. Student's t allows for that estimate's own error.
    """
    from scipy.special import stdtrit

    squares = freedom = 0.0
    for distances in deals:
        count = len(distances)
        rows = distances.sum(axis=1)
        own = (rows - rows.sum() / (2 * (count - 1))) / (count - 2)
        residuals = (distances - own[:, None] - own[None, :])[np.triu_indices(count, 1)]
        squares += residuals @ residuals
        freedom += count * (count - 3) / 2
    noise = np.mean([d[np.triu_indices(len(d), 1)].mean() for d in deals])
    return float(stdtrit(freedom, LEVEL) * np.sqrt(0.75 * squares / freedom) / noise)

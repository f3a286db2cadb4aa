"""Noise-corrected distances, from the matrix of squared distances d² between halves."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

LEVEL = 0.95


class HalfRows(NamedTuple):
    """For some slices, the rows of their two halves in that matrix."""

    first: np.ndarray
    second: np.ndarray

    @property
    def all(self) -> np.ndarray:
        return np.column_stack(self).ravel()


def divergence_and_noise(squares: np.ndarray, rows: HalfRows) -> tuple[np.ndarray, np.ndarray]:
    """For each pair of slices: the mean d² across them less the mean within, and that mean."""
    count = len(rows.first)
    across = squares[rows.all][:, rows.all].reshape(count, 2, count, 2).mean(axis=(1, 3))
    within = squares[rows.first, rows.second]
    noise = (within[:, None] + within[None, :]) / 2
    divergence = across - noise
    np.fill_diagonal(divergence, 0)
    return divergence, noise


def chance_ratio(squares: np.ndarray, pools: Sequence[HalfRows]) -> float:
    """The `divergence / noise` that 95% of pairs stay under when nothing differs.

    Each pool is some disjoint control halves, any four of which could have been
    a pair of slices. Write d²ᵢⱼ = uᵢ + uⱼ + rᵢⱼ. The u cancel in `divergence`, so its variance over
    every pairing is ¾ of the variance of r, which H halves estimate with H(H − 3)/2 degrees of
    freedom. Student's t allows for that estimate's own error.
    """
    from scipy.special import stdtrit

    matrices = [squares[pool.all][:, pool.all] for pool in pools]
    total = freedom = 0.0
    for distances in matrices:
        count = len(distances)
        rows = distances.sum(axis=1)
        own = (rows - rows.sum() / (2 * (count - 1))) / (count - 2)
        residuals = (distances - own[:, None] - own[None, :])[np.triu_indices(count, 1)]
        total += residuals @ residuals
        freedom += count * (count - 3) / 2
    noise = np.mean([d[np.triu_indices(len(d), 1)].mean() for d in matrices])
    return float(stdtrit(freedom, LEVEL) * np.sqrt(0.75 * total / freedom) / noise)

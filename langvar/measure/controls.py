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


def divergence_and_noise(
    squares: np.ndarray, rows: HalfRows, shared_units: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """For each pair of slices: the mean d² across them less the mean within, and that mean.

    With `shared_units`, all first halves have writers in common, and so have all second halves.
    That brings them closer, so only a first half against a second one counts.
    """
    crossed = squares[np.ix_(rows.first, rows.second)]
    across = (crossed + crossed.T) / 2
    if not shared_units:
        across = (across + sum(squares[np.ix_(side, side)] for side in rows) / 2) / 2
    noise = (crossed.diagonal()[:, None] + crossed.diagonal()) / 2
    divergence = across - noise
    np.fill_diagonal(divergence, 0)
    return divergence, noise


def chance_ratio(
    squares: np.ndarray, pools: Sequence[HalfRows], shared_units: bool = False
) -> float:
    """The `divergence / noise` that 95% of pairs stay under when nothing differs.

    Each pool is some disjoint control halves that could have been those of slices. Write
    d²ᵢⱼ = uᵢ + uⱼ + rᵢⱼ. The u cancel in `divergence`, so its variance over every way of pairing
    the halves follows from that of r. Student's t allows for that estimate's own error.
    """
    from scipy.special import stdtrit

    spread = _of_crossings if shared_units else _of_any_halves
    total, degrees_of_freedom, noise = np.mean([spread(squares, pool) for pool in pools], axis=0)
    return float(
        stdtrit(degrees_of_freedom * len(pools), LEVEL)
        * np.sqrt(total / degrees_of_freedom)
        / noise
    )


def _of_any_halves(squares: np.ndarray, pool: HalfRows) -> tuple[float, float, float]:
    """A sum of squares for `divergence` (¾ of r's variance), its degrees of freedom, mean d²."""
    distances = squares[np.ix_(pool.all, pool.all)]
    count, sums = len(distances), distances.sum(axis=1)
    own, upper = (sums - sums.sum() / (2 * (count - 1))) / (count - 2), np.triu_indices(count, 1)
    residuals = (distances - own[:, None] - own)[upper]
    return 0.75 * residuals @ residuals, count * (count - 3) / 2, distances[upper].mean()


def _of_crossings(squares: np.ndarray, pool: HalfRows) -> tuple[float, float, float]:
    """The same from first halves against second ones, where `divergence` has r's whole variance."""
    crossed = squares[np.ix_(pool.first, pool.second)]
    residuals = crossed - crossed.mean(axis=0) - crossed.mean(axis=1)[:, None] + crossed.mean()
    return np.square(residuals).sum(), (len(crossed) - 1) ** 2, crossed.mean()

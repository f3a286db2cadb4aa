"""Comparing groups within strata, such as parties within years, so that their mix cancels."""

import numpy as np

from langvar.measure.shift_means import Means, divide, leverage_correction

_ROUNDS = 200


def adjusted(cells: Means, groups: np.ndarray, strata: np.ndarray, count: int) -> Means:
    """Each of `count` groups' mean contexts, as if all had one mix of strata.

    `cells`, `groups` and `strata` have the shape (words, cells). A cell's mean is fitted as a part
    for its group plus a part for its stratum, by weighted least squares. For two groups, their
    difference is the mean of the strata's differences, weighted by 1 / (1 / n_a + 1 / n_b).
    A cell that is alone in its stratum says nothing, and is left out.
    """
    weight = cells.weight.astype(np.float64)
    member = groups[:, None] == np.arange(count)[:, None]
    together = (strata[:, :, None] == strata[:, None]) * weight[:, None]
    in_stratum = divide(together, together.sum(axis=2, keepdims=True))
    others = 1 - np.diagonal(in_stratum, axis1=1, axis2=2)
    weight = weight * (others > 1e-9)
    own = member * weight[:, None]
    totals = own.sum(axis=2)

    # Each of these has a row for each group, which gives its value from the cells' means.
    departures = own - own @ in_stratum
    effects = np.linalg.pinv(departures @ member.mT, 1e-9, hermitian=True) @ departures
    effects -= divide(totals, totals.sum(axis=1, keepdims=True))[:, None] @ effects
    overall = divide(weight, weight.sum(axis=1, keepdims=True))[:, None]
    mixing = ((overall + effects) * (totals > 0)[..., None]).astype(np.float32)

    telling = own * others[:, None]
    telling = divide(telling, telling.sum(axis=2, keepdims=True)).astype(np.float32)
    shares = (telling @ cells.shares[..., None])[..., 0]
    residuals, scale = mixing @ cells.fold_residuals, leverage_correction(shares)[..., None]
    residuals -= scale * shares[..., None] * (residuals / scale).sum(axis=0)  # They sum to zero.
    is_testable = (cells.is_testable | (weight == 0)).all(axis=1, keepdims=True) | (totals == 0)
    return Means(mixing @ cells.mean, residuals, shares, totals.astype(np.float32), is_testable)


def common_weights(sizes: np.ndarray) -> np.ndarray:
    """For two groups' sizes by stratum, (2, strata): weights that give both one mix of strata.

    They are Mantel and Haenszel's, scaled so that a weighted count of independent events has the
    variance of a plain count.
    """
    weights = divide(sizes[::-1], sizes.sum(axis=0)) * (sizes > 0)
    return (
        weights * divide((weights * sizes).sum(axis=1), (weights**2 * sizes).sum(axis=1))[:, None]
    )


def stratum_effects(
    counts: np.ndarray, sizes: np.ndarray, groups: np.ndarray, strata: np.ndarray
) -> np.ndarray:
    """For each cell, its stratum's rate as a multiple of the mean rate, whatever the groups in it.

    A cell's rate is fitted as its group's times its stratum's, which is Poisson regression.
    """
    of_groups, of_strata = np.bincount(groups, counts), np.bincount(strata, counts)
    effects = np.ones(len(counts))
    for _ in range(_ROUNDS):
        rates = divide(of_groups, np.bincount(groups, sizes * effects))[groups]
        effects = divide(of_strata, np.bincount(strata, sizes * rates))[strata]
    return effects / np.average(effects, weights=sizes)

"""The share of a word's uses that each sense has in each slice, and how sure that is."""

from typing import NamedTuple

import numpy as np

from langvar.measure.shift_means import FEWEST_FOLDS, divide

#: With so many coded uses of its own, a slice is corrected by those alone.
_CODED_A_SLICE = 10
_DRAWS = 1000


class Shares(NamedTuple):
    """Arrays of (slices, senses). The last three are NaN where chance cannot be judged."""

    share: np.ndarray
    low: np.ndarray
    high: np.ndarray
    #: The number of independent uses that would give as wide an interval.
    effective_uses: np.ndarray


def shares_of(counts: np.ndarray, is_testable: np.ndarray) -> Shares:
    """From counts by slice, fold and sense.

    These are Wilson's intervals at the effective sample size: the uses divided by the design
    effect, with folds as clusters (Korn and Graubard 1998).
    """
    from scipy.special import ndtri, stdtrit  # Slow to import.

    sizes = counts.sum(axis=2, keepdims=True)
    uses, folds = sizes.sum(axis=1), np.count_nonzero(sizes, axis=1)
    share = divide(counts.sum(axis=1), uses)
    left_out = divide(counts.sum(axis=1, keepdims=True) - counts, uses[:, None] - sizes)
    squares = ((left_out - share[:, None]) ** 2 * (sizes > 0)).sum(axis=1)
    variance, binomial = squares * (folds - 1) / folds.clip(1), divide(share * (1 - share), uses)
    own = divide(variance, binomial)

    # A share near 0 or 1 cannot show how its uses cluster, so the other slices stand in.
    beyond_one = divide((sizes**2).sum(axis=1), uses) - 1
    weights = share * (1 - share) * folds * (folds >= FEWEST_FOLDS)
    correlation = divide((weights * (own - 1)).sum(axis=0), (weights * beyond_one).sum(axis=0))
    effect = np.maximum(own, 1 + beyond_one * correlation.clip(0, 1))

    z = ndtri(0.975)
    effective = divide(uses, effect.clip(1)) * (z / stdtrit((folds - 1).clip(1), 0.975)) ** 2
    effective = np.where((folds >= FEWEST_FOLDS) & is_testable[:, None], effective, np.nan)
    middle = (share + z**2 / (2 * effective)) / (1 + z**2 / effective)
    margin = z * np.sqrt(share * (1 - share) * effective + z**2 / 4) / (effective + z**2)
    low, high = np.clip(middle - margin, 0, share), np.clip(middle + margin, share, 1)
    return Shares(np.where(uses > 0, share, np.nan), low, high, effective)


def corrected(
    assigned: Shares, slices: np.ndarray, coded: np.ndarray, predicted: np.ndarray
) -> Shares:
    """Take a classifier's errors out of the shares that it `assigned`.

    The other arrays are for a random sample of coded uses, each `predicted` without its own code.
    A slice with enough of them gets the mean error of its own added, which holds whatever the
    classifier's quality (prediction-powered inference, Angelopoulos et al. 2023). For the others,
    each sense is taken to be misread alike in every slice.
    """
    senses = np.eye(assigned.share.shape[1])
    share, low, high = _by_confusion(assigned, senses[coded].T @ senses[predicted])
    for number in np.flatnonzero(np.bincount(slices) >= _CODED_A_SLICE):
        errors = senses[coded[slices == number]] - senses[predicted[slices == number]]
        # A sample may have no error by luck, so one of each sign is added for the variance.
        variance = ((errors**2).sum(axis=0) + 2) / (len(errors) + 2) - errors.mean(axis=0) ** 2
        own, effective = assigned.share[number], assigned.effective_uses[number]
        margin = 1.96 * np.sqrt(variance.clip(0) / len(errors) + own * (1 - own) / effective)
        estimate = own + errors.mean(axis=0)
        share[number] = estimate.clip(0) / estimate.clip(0).sum()
        low[number], high[number] = estimate - margin, estimate + margin
    low, high = np.clip(low, 0, share), np.clip(high, share, 1)
    middle = (low + high) / 2
    return Shares(share, low, high, middle * (1 - middle) * (3.92 / (high - low).clip(1e-6)) ** 2)


def _by_confusion(assigned: Shares, confusion: np.ndarray) -> tuple[np.ndarray, ...]:
    """The shares that this matrix of coded by predicted senses turns into the assigned ones.

    The intervals are from draws of both, with Jeffreys's prior.
    """
    random, prior = np.random.default_rng(0), 1 / len(confusion)

    def unmixed(shares: np.ndarray, counts: np.ndarray) -> np.ndarray:
        found = (shares @ np.linalg.pinv(counts / counts.sum(axis=-1, keepdims=True))).clip(0)
        return divide(found, found.sum(axis=-1, keepdims=True))

    counts = np.nan_to_num(assigned.share * assigned.effective_uses.min(axis=1, keepdims=True))
    drawn = random.gamma(counts + prior, size=(_DRAWS, *counts.shape))
    drawn = unmixed(drawn, random.gamma(confusion + prior, size=(_DRAWS, *confusion.shape)))
    ends = np.where(np.isnan(assigned.low), np.nan, np.quantile(drawn, [0.025, 0.975], axis=0))
    return unmixed(assigned.share, confusion), *ends

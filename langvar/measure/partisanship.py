"""The leave-out estimator of partisanship (Gentzkow, Shapiro and Taddy 2019).

With q_i unit i's relative frequencies, and q_A and q_B those of each side's pooled counts without
unit i, it is the chance that a listener guesses the side from one feature:

      1/2 mean over i in A of q_i . q_A / (q_A + q_B)
    + 1/2 mean over i in B of q_i . q_B / (q_A + q_B)

That is a sum over features, so they can be dealt to tasks. Each task needs every unit's size.
"""

from typing import NamedTuple

import numpy as np

from langvar.measure.shift_means import FEWEST_FOLDS, divide

#: The times that the units are split into halves for the interval, and dealt for the placebo.
_SPLITS, _DEALS = 16, 8


class UnitCounts(NamedTuple):
    """Sparse counts: an entry for each feature and each unit that uses it."""

    features: np.ndarray
    units: np.ndarray
    #: (2, entries): its uses on each side. One unit may have text on both.
    counts: np.ndarray

    def pick(self, kept: np.ndarray) -> "UnitCounts":
        return UnitCounts(self.features[kept], self.units[kept], self.counts[:, kept])


class FeatureSums(NamedTuple):
    """For some features. Those of all the features add up."""

    #: What they add to the estimate beyond 0.5, and to that of each random deal.
    excess: float
    placebos: np.ndarray
    #: (splits, halves, 2): for half of the units, the excess and the share of the text behind it.
    halves: np.ndarray


def sums_of(entries: UnitCounts, sizes: np.ndarray) -> tuple[FeatureSums, np.ndarray]:
    """With each feature's own excess. `sizes` is (2, units), over the features of all tasks."""
    random, count = np.random.default_rng(0), sizes.shape[1]
    excess = _terms(entries, sizes)[0]
    usual_side, placebos = sizes.argmax(axis=0), np.zeros(_DEALS)
    uses, whole = entries.counts.sum(axis=0), sizes.sum(axis=0)
    for deal in range(_DEALS):
        on_side = random.permutation(usual_side) == np.arange(2)[:, None]
        dealt = entries._replace(counts=uses * on_side[:, entries.units])
        placebos[deal] = _terms(dealt, whole * on_side)[0].sum()

    halves = np.zeros((_SPLITS, 2, 2))
    for split in range(_SPLITS):
        is_first = np.zeros(count, bool)
        is_first[np.lexsort((random.random(count), usual_side))[::2]] = True
        for half, own in enumerate((is_first, ~is_first)):
            found = _terms(entries.pick(np.flatnonzero(own[entries.units])), sizes * own)
            halves[split, half] = [terms.sum() for terms in found]
    return FeatureSums(float(excess.sum()), placebos, halves), np.bincount(entries.features, excess)


def _terms(entries: UnitCounts, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each entry's part of the excess, and its weight. A feature of one unit has neither."""
    rest = divide(np.ones(1), sizes.sum(axis=1, keepdims=True) - sizes)
    weights = divide(np.ones(1), 2 * sizes * np.count_nonzero(sizes, axis=1)[:, None])
    q_a, q_b = (
        (np.bincount(entries.features, own)[entries.features] - own) * scale[entries.units]
        for own, scale in zip(entries.counts, rest, strict=True)
    )
    of_a, of_b = (
        own * scale[entries.units] for own, scale in zip(entries.counts, weights, strict=True)
    )
    both = q_a + q_b
    return (of_a - of_b) * divide(q_a - q_b, both) / 2, (of_a + of_b) * (both > 0)


def estimate(parts: list[FeatureSums], units: np.ndarray) -> tuple[float, float, float, float]:
    """Partisanship, the ends of its 95% interval, and the placebo, for so many `units` a side.

    Two disjoint halves of the units differ with four times the variance of the whole's estimate.
    Their difference is also free of the bias that a smaller sample has. A small side biases the
    estimate a little, as the placebo shows, so the interval is widened by that.
    """
    from scipy.special import stdtrit  # Slow to import.

    fewest = units.min()
    if fewest < 2:
        return np.nan, np.nan, np.nan, np.nan
    excess, placebos, halves = (np.sum(own, axis=0) for own in zip(*parts, strict=True))
    first, second = divide(halves[..., 0], halves[..., 1]).T
    error = np.sqrt(np.mean((first - second) ** 2) / 4) if fewest >= FEWEST_FOLDS else np.nan
    margin = stdtrit(min(_SPLITS, fewest - 1), 0.975) * error
    value, bias = 0.5 + excess, placebos.mean()
    return value, value - max(bias, 0) - margin, value - min(bias, 0) + margin, 0.5 + bias

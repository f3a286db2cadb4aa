"""Shift: how far apart mean contexts are, as a share of their lengths, with a 95% interval.

For two slices with mean contexts a and b,

    shift = |a - b|² / (|a|² + |b|² + FLOOR)

where each square has its sampling variance taken off, so that it does not grow as text shrinks.
Over more slices, numerator and denominator are each averaged over the pairs.
"""

from typing import NamedTuple

import numpy as np

from langvar.measure.fold_agreement import agreement, between_folds
from langvar.measure.shift_means import Means, divide, dots, gram, leverage_correction, over_slices
from langvar.measure.sign_flips import P_LEVEL, SignFlips

#: Keeps the ratio steady for words that go with any context.
FLOOR = 0.02
#: The shift between opposite contexts. No interval reaches higher.
LIMIT = 2


class Shift(NamedTuple):
    value: np.ndarray
    #: (folds, ...): each fold's influence on the value, which is the jackknife to first order.
    fold_residuals: np.ndarray
    #: The value with the sampling variance left in.
    raw: np.ndarray
    #: (..., folds, folds): what each two folds add to the value by chance. The diagonal is zero.
    chance: np.ndarray
    #: The degrees of freedom behind the variances. NaN where chance cannot be judged.
    degrees_of_freedom: np.ndarray
    #: The variance that another shared space would show, for each unit of the value.
    space_noise: np.ndarray | float = 0.0
    #: A statistic for the test of zero, and what chance gives for it. By default it is the value.
    test: tuple[np.ndarray, SignFlips] | None = None

    def p(self) -> np.ndarray:
        """The chance of so large a value if the true shift were zero."""
        statistic, flips = self.test or (self.value, SignFlips.of(self.chance))
        p = np.maximum(flips.upper_tail(statistic), P_LEVEL * (self.value <= 0))
        return np.where(np.isnan(self.degrees_of_freedom), np.nan, p)

    def interval(self) -> tuple[np.ndarray, np.ndarray]:
        """The true shifts from which the value is within Student's t of their standard errors.

        A squared distance is noisier the larger it is. Its variance is its `null_variance` plus a
        multiple of the true shift, which the jackknife gives. No true shift is below zero, so zero
        itself is tested on one side, as `p` does (Feldman and Cousins 1998). The interval
        therefore excludes zero just when `p` is under 0.05.
        """
        from scipy.special import stdtrit  # Slow to import, and reading a result does not need it.

        value, flips = self.value.astype(np.float64), SignFlips.of(self.chance)
        t = stdtrit(np.maximum(self.degrees_of_freedom, 1), 0.975)
        sampling = divide((self.fold_residuals**2).sum(axis=0), self.raw)
        # Two spaces differ by twice the variance of one, and the interval is to hold the other.
        slope = t**2 * (self.space_noise + np.maximum(sampling, self.space_noise))

        def larger_root(at_zero: np.ndarray) -> np.ndarray:
            """Of (value - shift)² = at_zero² + slope * shift."""
            return value + slope / 2 + np.sqrt(np.abs(at_zero**2 + slope * value + slope**2 / 4))

        below = np.where(flips.standard_deviation > 0, flips.critical_value(), np.abs(value))
        if self.test:  # Where the two tests disagree, this one decides.
            needed = value * divide(self.test[1].critical_value(), self.test[0])
            below = np.where(
                self.p() < P_LEVEL, np.minimum(below, needed), np.maximum(below, value)
            )
        above = t * flips.standard_deviation
        low = np.where(
            value > below, divide(value**2 - below**2, larger_root(below)), value - below
        )
        high = np.where(value > -above, larger_root(above), value + above)
        high = np.minimum(high, np.maximum(value, LIMIT))
        return np.where(np.isnan(t), np.nan, low), high


def null_variance(chance: np.ndarray) -> np.ndarray:
    """A shift's variance if its true value were zero."""
    return 2 * (chance**2).sum(axis=(-2, -1))


def denominator(length: np.ndarray, noise: np.ndarray) -> np.ndarray:
    """From a handful of uses, |a|² + |b|² less its noise could come out near zero by chance."""
    return np.maximum(length - noise, noise / 2) + FLOOR


def ratio(
    gap: np.ndarray,
    gap_noise: np.ndarray,
    gap_residuals: np.ndarray,
    length: np.ndarray,
    length_noise: np.ndarray,
    length_residuals: np.ndarray,
    chance: np.ndarray,
    degrees_of_freedom: np.ndarray,
) -> Shift:
    """From |a - b|² and |a|² + |b|², each with the sampling variance in it and its residuals."""
    below = denominator(length, length_noise)
    value = (gap - gap_noise) / below
    residuals = (gap_residuals - value * length_residuals) / below
    return Shift(value, residuals, gap / below, chance / below[..., None, None], degrees_of_freedom)


def shift(means: Means) -> Shift:
    """Of each word, over the slices that have it. A pair weighs sqrt(weight of a * weight of b).

    The mean over pairs of |a - b|² is a variance around the slices' mean, so the cost grows with
    the slices and not with the pairs.
    """
    part = np.sqrt(means.weight)
    part = divide(part, part.sum(axis=1, keepdims=True))
    pairs = (1 - (part**2).sum(axis=1, keepdims=True)) / 2
    in_gap, in_length = divide(part, pairs), divide(part * (1 - part), pairs)

    apart = means.mean - over_slices(part, means.mean)[:, None]
    common = over_slices(part, means.fold_residuals)
    products = gram(means.fold_residuals * np.sqrt(in_gap)[..., None])
    products -= gram(common) * in_gap.sum(axis=1)[:, None, None]
    squares = dots(means.fold_residuals, means.fold_residuals)
    noise = squares.sum(axis=0)
    length = (in_length * dots(means.mean, means.mean)).sum(axis=1)
    length_noise = (in_length * noise).sum(axis=1)

    towards = np.stack([in_gap[..., None] * apart, in_length[..., None] * means.mean], axis=-1)
    gap_residuals, length_residuals = (
        2 * (means.fold_residuals.transpose(1, 2, 0, 3) @ towards).sum(axis=1).T
    )

    gap_noise = np.trace(products, axis1=1, axis2=2)
    own, others = overlap_factors(means.shares, squares)
    overlap = (own * in_length).swapaxes(0, 1) @ others.transpose(1, 2, 0)
    products = between_folds(products + overlap + overlap.mT)
    folds = np.count_nonzero(means.shares, axis=0)
    few = divide((in_length * noise * few_folds(folds)).sum(axis=1), length_noise)
    chance = products * np.sqrt(few)[:, None, None]
    gap = (in_gap * dots(apart, apart)).sum(axis=1)
    # Satterthwaite's rule: the slices with most noise decide how well the variance is known.
    variance_terms = divide((in_length * noise) ** 2, np.maximum(even_folds(means.shares) - 1, 0))
    degrees_of_freedom = np.minimum(
        divide(length_noise**2, variance_terms.sum(axis=1)), len(means.shares) - 1
    )
    degrees_of_freedom = np.where(means.is_testable.all(axis=1), degrees_of_freedom, np.nan)
    lengths = length, length_noise, length_residuals
    found = ratio(gap, gap_noise, gap_residuals, *lengths, chance, degrees_of_freedom)
    return found._replace(test=agreement(means))


def even_folds(shares: np.ndarray) -> np.ndarray:
    """How many equal folds would make as steady a mean."""
    squares = (shares**2).sum(axis=0)
    return divide(np.ones_like(squares), squares)


def overlap_factors(shares: np.ndarray, squares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Two folds' residuals oppose each other a little, since both are measured from one mean.

    With these two arrays as u and v, adding u[k] v[l] + u[l] v[k] to their product undoes that.
    """
    scale = leverage_correction(shares)
    return scale * shares, scale * (squares - shares * squares.sum(axis=0) / 2)


def few_folds(folds: np.ndarray) -> np.ndarray:
    """By how much the products between so many folds understate the null variance."""
    return ((folds - 1) / np.maximum(folds - 3, 1)).astype(np.float32)

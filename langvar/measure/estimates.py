"""Estimates that are about normal: a position on an axis, and differences between estimates."""

from typing import NamedTuple

import numpy as np

from langvar.measure.shift import Shift, even_folds, null_variance
from langvar.measure.shift_means import Means, divide, dots


class NormalEstimate(NamedTuple):
    value: np.ndarray
    variance: np.ndarray
    #: The degrees of freedom behind the variance. NaN where chance cannot be judged.
    degrees_of_freedom: np.ndarray

    def interval(self) -> tuple[np.ndarray, np.ndarray]:
        from scipy.special import stdtrit  # Slow to import, and reading a result does not need it.

        margin = stdtrit(np.maximum(self.degrees_of_freedom, 1), 0.975) * np.sqrt(self.variance)
        return self.value - margin, self.value + margin

    def p(self) -> np.ndarray:
        """Two-sided, against a true value of zero."""
        from scipy.special import stdtr

        t = divide(np.abs(self.value), np.sqrt(self.variance))
        return 2 * stdtr(np.maximum(self.degrees_of_freedom, 1), -t.astype(np.float64))


def shift_difference(first: Shift, second: Shift) -> NormalEstimate:
    """The first less the second. Both have the same folds, so the noise that they share cancels.

    As for one shift, the variance is a constant plus a part that grows with the true shifts. The
    jackknife of the difference gives that part, by the share of the raw shifts that is not noise.
    """
    at_zero = null_variance(first.chance - second.chance)
    own = np.array([(one.fold_residuals**2).sum(axis=0) for one in (first, second)])
    shares = np.array([divide(one.value, one.raw) for one in (first, second)])
    share = divide((own * shares).sum(axis=0), own.sum(axis=0))
    growing = np.maximum(
        share * ((first.fold_residuals - second.fold_residuals) ** 2).sum(axis=0), -at_zero / 2
    )
    # Satterthwaite's rule. The constant comes from every pair of folds, and so is better known.
    folds = np.maximum(np.minimum(first.degrees_of_freedom, second.degrees_of_freedom), 1)
    variance_terms = (growing**2 + at_zero**2 * 2 / (folds + 1)) / folds
    variance = at_zero + growing + sum(one.space_noise * one.value for one in (first, second))
    return NormalEstimate(
        first.value - second.value, variance, np.maximum(divide(variance**2, variance_terms), folds)
    )


def position(means: Means, axis: np.ndarray) -> NormalEstimate:
    """The cosine of each mean context with an axis of length 1."""
    value, residuals = _cosines(means, axis)
    degrees_of_freedom = np.where(means.is_testable, even_folds(means.shares) - 1, np.nan)
    return NormalEstimate(value, (residuals**2).sum(axis=0), degrees_of_freedom)


def position_difference(pairs: Means, axis: np.ndarray) -> NormalEstimate:
    """Of means of shape (pairs, 2): the first one's position less the second's."""
    value, residuals = _cosines(pairs, axis)
    own = (residuals**2).sum(axis=0)
    # Satterthwaite's rule. Where both sides fill the same folds, those are all that there is.
    variance_terms = divide(own**2, np.maximum(even_folds(pairs.shares) - 1, 0)).sum(axis=1)
    degrees_of_freedom = np.minimum(
        divide(own.sum(axis=1) ** 2, variance_terms), len(residuals) - 1
    )
    degrees_of_freedom = np.where(pairs.is_testable.all(axis=1), degrees_of_freedom, np.nan)
    variance = ((residuals[..., 0] - residuals[..., 1]) ** 2).sum(axis=0)
    return NormalEstimate(value[:, 0] - value[:, 1], variance, degrees_of_freedom)


def _cosines(means: Means, axis: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """With their residuals by fold.

    Noise lengthens a mean, which would draw small slices towards zero, so it is taken off.
    """
    noise = dots(means.fold_residuals, means.fold_residuals).sum(axis=0)
    square = np.maximum(dots(means.mean, means.mean) - noise, noise / 2)
    value = divide(means.mean @ axis, np.sqrt(square)).clip(-1, 1)
    along = divide(means.fold_residuals @ axis, np.sqrt(square))
    return value, along - value * divide(dots(means.fold_residuals, means.mean), square)

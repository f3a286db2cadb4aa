"""A word's shift in every pair of slices at once, and the time at which it changed."""

from typing import NamedTuple

import numpy as np

from langvar.measure.shift import denominator
from langvar.measure.shift_means import Means, divide, dots

#: For contexts whose noise spreads over some 20 dimensions, two standard errors of |a - b|² are
#: about this many times sqrt(|a - b|² * its sampling variance).
_TWO_ERRORS = 0.9
#: A time fits unless the best one beats it by this many standard errors.
_FITS = 2.0
#: The least share of a word's variation between slices that one step must account for.
_STEP_SHARE = 0.5


class Products(NamedTuple):
    """Between a word's mean contexts in each two slices: (words, slices, slices)."""

    raw: np.ndarray
    #: What sampling adds to them.
    noise: np.ndarray


def products_of(means: Means) -> Products:
    residuals = np.moveaxis(means.fold_residuals, 0, 2).reshape(*means.weight.shape, -1)
    return Products(means.mean @ means.mean.mT, residuals @ residuals.mT)


def pair_shifts(means: Means, products: Products) -> tuple[np.ndarray, np.ndarray]:
    """Each pair's shift, and a rough lower bound that is only for putting them in order.

    The bound is -inf unless both slices have the word and the first comes before the second.
    """

    def lengths(matrix: np.ndarray) -> np.ndarray:
        own = np.diagonal(matrix, axis1=1, axis2=2)
        return own[:, :, None] + own[:, None]

    length, length_noise = lengths(products.raw), lengths(products.noise)
    gap, gap_noise = length - 2 * products.raw, length_noise - 2 * products.noise
    below = denominator(length, length_noise)
    value = (gap - gap_noise) / below
    bound = value - _TWO_ERRORS * np.sqrt(np.maximum(gap * gap_noise, 0)) / below
    present = means.weight > 0
    return value, np.where(np.triu(present[:, :, None] & present[:, None], 1), bound, -np.inf)


def dates(means: Means, products: Products, times: np.ndarray) -> np.ndarray:
    """For slices in time order: where each word changed, and the first and last places that fit.

    Gives (words, 3): positions of slices that start the new use, or -1 for a word with no date.
    The best step is the cut into an earlier and a later use that accounts for most variation.
    It dates a word only if it accounts for half, does better than a steady drift, and some other
    cut does not fit.
    """
    part = divide(means.weight, means.weight.sum(axis=1, keepdims=True))
    before = np.cumsum(part, axis=1) - part
    is_cut = (part > 0) & (before > 1e-6)
    # Each row, applied to the slices' means, gives a vector whose square is the variation that
    # one cut accounts for. The same goes for `drift`.
    cuts = part[:, None] * (np.tri(part.shape[1], k=-1, dtype=np.float32) - before[:, :, None])
    cuts *= np.sqrt(divide(is_cut.astype(np.float32), np.abs(before * (1 - before))))[:, :, None]
    years = (times - dots(part, times)[:, None]).astype(np.float32)
    drift = divide(part * years, np.sqrt(dots(part, years**2))[:, None])

    spread = products.raw - products.noise
    steps = np.where(is_cut, dots(cuts @ spread, cuts), -np.inf)
    steady = dots((drift[:, None] @ spread)[:, 0], drift)
    total = dots(part, np.diagonal(spread, axis1=1, axis2=2) - (part[:, None] @ spread)[:, 0])

    step = steps.max(axis=1)
    (words,) = np.nonzero((step > 0) & (step >= steady) & (step >= _STEP_SHARE * total))
    found = np.full((len(part), 3), -1)
    for word in words:
        fits = np.flatnonzero(_fitting(means.pick(word), cuts[word], steps[word]))
        if len(fits) < is_cut[word].sum():
            found[word] = steps[word].argmax(), fits[0], fits[-1]
    return found


def _fitting(means: Means, cuts: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """For one word, whether each cut's step is within chance of the largest."""
    residuals = 2 * dots(cuts @ means.fold_residuals, cuts @ means.mean)
    errors = np.linalg.norm(residuals - residuals[:, [steps.argmax()]], axis=0)
    return steps.max() - steps <= _FITS * errors

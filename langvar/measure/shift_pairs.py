"""A word's shift in every pair of slices at once, and the time at which it changed."""

from typing import NamedTuple

import numpy as np

from langvar.measure.shift import denominator
from langvar.measure.shift_means import Means, divide, dots, over_slices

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
    pulls = np.moveaxis(means.pulls, 0, 2).reshape(*means.weight.shape, -1)
    return Products(means.mean @ means.mean.mT, pulls @ pulls.mT)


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
    scale = divide(is_cut.astype(np.float32), before * (1 - before))

    spread = (products.raw - products.noise).astype(np.float64)
    spread -= part[:, None] @ spread
    spread -= spread @ part[:, :, None]
    total = dots(part, np.diagonal(spread, axis1=1, axis2=2))
    spread *= part[:, :, None] * part[:, None]
    years = times - dots(part, times)[:, None]
    drift = divide(dots(years, (spread @ years[:, :, None])[..., 0]), dots(part, years**2))
    added = 2 * np.tril(spread, -1).sum(axis=2) + np.diagonal(spread, axis1=1, axis2=2)
    steps = np.where(is_cut, scale * (np.cumsum(added, axis=1) - added), -np.inf)

    step = steps.max(axis=1)
    (words,) = np.nonzero((step > 0) & (step >= drift) & (step >= _STEP_SHARE * total))
    fits = _fitting(means.pick(words), part[words], scale[words], steps[words])
    last = fits.shape[1] - 1 - fits[:, ::-1].argmax(axis=1)
    found = np.full((len(part), 3), -1)
    found[words] = np.column_stack([steps[words].argmax(axis=1), fits.argmax(axis=1), last])
    found[words[(fits == is_cut[words]).all(axis=1)]] = -1
    return found


def _fitting(means: Means, part: np.ndarray, scale: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """Whether each cut's step is within chance of the largest."""

    def earlier(vectors: np.ndarray) -> np.ndarray:
        apart = (vectors - over_slices(part, vectors)[..., None, :]) * part[..., None]
        return np.cumsum(apart, axis=-2) - apart

    pulls = 2 * scale * dots(earlier(means.pulls), earlier(means.mean))
    best = steps.argmax(axis=1)[:, None]
    errors = np.linalg.norm(pulls - np.take_along_axis(pulls, best[None], axis=2), axis=0)
    return steps.max(axis=1, keepdims=True) - steps <= _FITS * errors

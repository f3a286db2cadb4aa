"""Whether mean contexts differ at all: one test for a word, however many slices have it."""

import numpy as np

from langvar.measure.shift import between_folds
from langvar.measure.shift_means import Means, divide, gram, over_slices, pull_scale

_MOST_FREEDOM = 1e4


def p_values(means: Means) -> np.ndarray:
    """For each word, the chance of so much agreement between folds if no slice differs.

    Each fold gives a vector: how its uses in each slice depart from the word's overall mean.
    If nothing differs, these are as likely to point one way as the opposite way. The statistic
    is the sum of the products between folds, judged as if their signs were flipped at random.
    """
    part = divide(means.weight, means.weight.sum(axis=1, keepdims=True))
    root = np.sqrt(part)
    apart = means.mean - over_slices(part, means.mean)[:, None]
    departures = means.pulls * (root / pull_scale(means.shares))[..., None]
    departures += (root * means.shares)[..., None] * apart
    # What a fold shows in all slices alike is its writers' own habit, and no change.
    products = (gram(departures) - gram(over_slices(root, departures))).astype(np.float64)
    # The overall mean is itself estimated, which makes the folds agree a little.
    largest = ((part * means.shares) ** 2).sum(axis=(0, 2))
    expected = np.trace(products, axis1=1, axis2=2) * largest / (1 - largest)
    products = between_folds(products)
    return upper_tail(products.sum(axis=(1, 2)) - expected, products)


def upper_tail(statistic: np.ndarray, products: np.ndarray) -> np.ndarray:
    """Of the sum of `products` (..., folds, folds; zero diagonal) under random signs.

    It is the chi-squared tail with the same variance and skewness, but never under the chance
    that all the signs agree.
    """
    from scipy.special import chdtrc  # Slow to import, and reading a result does not need it.

    variance = 2 * (products**2).sum(axis=(-2, -1))
    deviation = np.sqrt(variance)
    scaled = divide(products, deviation[..., None, None])
    skewness = 8 * ((scaled @ scaled) * scaled).sum(axis=(-2, -1), dtype=np.float64)
    freedom = 8 / np.maximum(skewness, (8 / _MOST_FREEDOM) ** 0.5) ** 2
    point = freedom + divide(statistic, deviation) * np.sqrt(2 * freedom)
    p = np.where(variance > 0, chdtrc(freedom, np.maximum(point, 0)), 1.0)
    return np.maximum(p, 2.0 ** (1 - products.shape[-1]))

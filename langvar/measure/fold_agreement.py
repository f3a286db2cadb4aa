"""Whether mean contexts differ at all: one test for a word, however many slices have it."""

import numpy as np

from langvar.measure.shift_means import Means, divide, gram, leverage_correction, over_slices
from langvar.measure.sign_flips import SignFlips


def between_folds(products: np.ndarray) -> np.ndarray:
    """(..., folds, folds) with a zero diagonal."""
    return products * (1 - np.eye(products.shape[-1], dtype=products.dtype))


def agreement(means: Means) -> tuple[np.ndarray, SignFlips]:
    """For each word: how far its folds agree on a difference, and what chance would give.

    Each fold gives a vector: how its uses in each slice depart from the word's overall mean.
    If nothing differs, these are as likely to point one way as the opposite way. The statistic
    is the sum of the products between folds, judged as if their signs were flipped at random.
    """
    part = divide(means.weight, means.weight.sum(axis=1, keepdims=True))
    root = np.sqrt(part)
    apart = means.mean - over_slices(part, means.mean)[:, None]
    departures = means.fold_residuals * (root / leverage_correction(means.shares))[..., None]
    departures += (root * means.shares)[..., None] * apart
    # What a fold shows in all slices alike is its writers' own habit, and no change.
    products = (gram(departures) - gram(over_slices(root, departures))).astype(np.float64)
    # The overall mean is itself estimated, which makes the folds agree a little.
    largest = ((part * means.shares) ** 2).sum(axis=(0, 2))
    expected = np.trace(products, axis1=1, axis2=2) * largest / (1 - largest)
    products = between_folds(products)
    return products.sum(axis=(1, 2)) - expected, SignFlips.of(products)

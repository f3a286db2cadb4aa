"""Whether mean contexts differ at all: one test for a word, however many slices have it."""

import numpy as np

from langvar.measure.shift import Shift, between_folds
from langvar.measure.shift_means import Means, divide, gram, leverage_correction, over_slices
from langvar.measure.sign_flips import P_LEVEL, SignFlips


def p_values(means: Means, shift: Shift) -> np.ndarray:
    """For each word, from its whole contexts and the `shift` of their wide parts.

    The shift's own test decides whether p is under `P_LEVEL`, so p agrees with the interval. Below
    that level, the test that also sees the adjacent tokens may say how far below.
    """
    own = shift.p()
    return np.where(own < P_LEVEL, np.minimum(_of_agreement(means), np.sqrt(P_LEVEL * own)), own)


def _of_agreement(means: Means) -> np.ndarray:
    """For each word, the chance of so much agreement between folds if no slice differs.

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
    return SignFlips.of(products).upper_tail(products.sum(axis=(1, 2)) - expected)

"""How often a word is used, and by how much that differs between two texts.

Uses come in bursts, so n of them say less than n independent ones would. A jackknife over the
folds gives the factor, the *dispersion*. Counts are divided by it, and then treated as
independent, which stays sound where a count is small or zero. Arrays have the fold last.
"""

from typing import NamedTuple

import numpy as np

from langvar.measure.shift_means import FEWEST_FOLDS, divide

_SMALLEST_SHARE = 1e-15


class LogRatios(NamedTuple):
    #: In base 2.
    value: np.ndarray
    low: np.ndarray
    high: np.ndarray
    p: np.ndarray


def rates(counts: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Uses a token, and the ends of its 95% interval. Text from too few folds has no interval."""
    from scipy.special import gammaincinv, ndtri, stdtrit  # Slow to import.

    count, size, folds = counts.sum(axis=-1), sizes.sum(axis=-1), np.count_nonzero(sizes, axis=-1)
    # The dispersion is itself estimated, from few folds.
    widening = (stdtrit(np.maximum(folds - 1, 1), 0.975) / ndtri(0.975)) ** 2
    factor = np.maximum(_dispersion(counts, sizes) * widening, 1)
    low = np.where(count > 0, gammaincinv(count / factor + 0.5, 0.025), 0)
    high = gammaincinv(count / factor + np.where(count > 0, 0.5, 1), 0.975)
    scale = np.where(folds >= FEWEST_FOLDS, divide(factor, size), np.nan)
    return divide(count, size), low * scale, high * scale


def log_ratios(counts: np.ndarray, sizes: np.ndarray) -> LogRatios:
    """The rate in the first text over that in the second, from (2, words, folds) and (2, folds).

    A word that one text lacks gets one more use, shared between the texts by their sizes.
    """
    from scipy.special import betainc, betaincinv, ndtr, ndtri, stdtr, stdtrit

    count, size = counts.sum(axis=2), sizes.sum(axis=1, keepdims=True)
    smoothed = count + size / size.sum() * (count == 0).any(axis=0)
    value = np.log2(smoothed[0] / size[0]) - np.log2(smoothed[1] / size[1])

    # Given their sum, the first text's share of the independent uses has a beta distribution.
    dispersions, degrees_of_freedom = (
        _dispersions(counts, sizes),
        np.count_nonzero(sizes, axis=1).min() - 1,
    )
    expected = size / dispersions / (size / dispersions).sum(axis=0)
    independent = count / dispersions
    # Jeffreys's half a use, unless that is more than a tiny text could be expected to have.
    a, b = independent + np.minimum(expected * independent.sum(axis=0), 0.5)
    tail = np.minimum(betainc(a, b, expected[0]), betainc(b, a, expected[1]))
    outside = ndtr(stdtrit(degrees_of_freedom, 0.025))
    lowest = betaincinv([a, b], [b, a], outside).clip(_SMALLEST_SHARE, 1 - _SMALLEST_SHARE)
    low, high = np.log2(lowest / (1 - lowest)) * [[1], [-1]] - np.log2(expected[0] / expected[1])
    p = 2 * stdtr(degrees_of_freedom, ndtri(np.maximum(tail, np.finfo(float).tiny)))
    return LogRatios(value, np.minimum(low, value), np.maximum(high, value), p)


def _dispersions(counts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """For each text and word. If every fold has the word, they give the log ratio's jackknife.

    The fewer folds of a text have it, the less they show of how it bursts. So the dispersion of
    both texts together takes over, and a word that two writers repeat is not key.
    """
    count = counts.sum(axis=2)
    own = np.maximum(_dispersion(counts, sizes[:, None]), 1)
    pooled = (own * count).sum(axis=0) / count.sum(axis=0)
    trust = np.count_nonzero(counts, axis=2) / np.count_nonzero(sizes, axis=1)[:, None]

    # A unit that writes in both texts is in one fold, so its habits cancel in the ratio.
    rest = sizes.sum(axis=1, keepdims=True) - sizes
    left_out = np.log((count[..., None] - counts + 0.5) / rest[:, None])
    variance = _jackknife(left_out[0] - left_out[1], sizes.sum(axis=0) > 0)
    paired = variance / (own / (count + 0.5)).sum(axis=0)
    return np.maximum(own**trust * pooled ** (1 - trust) * paired ** trust.min(axis=0), 1)


def _dispersion(counts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """A count's variance over that of as many independent uses."""
    count, size = counts.sum(axis=-1), sizes.sum(axis=-1)
    left_out = divide(count[..., None] - counts, size[..., None] - sizes)
    return divide(_jackknife(left_out, sizes > 0) * size**2, count)


def _jackknife(left_out: np.ndarray, has_text: np.ndarray) -> np.ndarray:
    """An estimate's variance, from its values without each fold."""
    folds = np.maximum(has_text.sum(axis=-1), 1)
    apart = left_out - ((left_out * has_text).sum(axis=-1) / folds)[..., None]
    return (apart**2 * has_text).sum(axis=-1) * (folds - 1) / folds

"""Mean contexts and their residuals by fold: what every shift statistic starts from.

The sum of the squared residuals is the cluster-robust variance of the mean, with folds as clusters.
Arrays have the fold first and the context's dimensions last. Between is usually (words, slices).
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

#: A word counts in a slice if it is used in this many folds there.
FEWEST_FOLDS = 5
# No fold weighs more than three times the average fold that has the word, or a third of them all.
_HEAVIEST, _LARGEST_SHARE = 3, 1 / 3
#: The weight of uses at which a word counts half towards its slice's centre.
_HALF_WEIGHT = 10


class Means(NamedTuple):
    #: (..., dimensions)
    mean: np.ndarray
    #: (folds, ..., dimensions): a fold's share times its distance from the mean, scaled so that
    #: the sum of squares over folds is an unbiased estimate of the mean's variance.
    fold_residuals: np.ndarray
    #: (folds, ...): each fold's share of the weight.
    shares: np.ndarray
    #: (...): the weight of all the uses. Where it is zero, so is everything else.
    weight: np.ndarray
    #: (...): False where there are uses, but their folds are not independent.
    is_testable: np.ndarray

    def pick(self, *index: Any) -> "Means":
        """Index the axes between folds and dimensions."""
        by_fold = (slice(None), *index)
        return Means(
            self.mean[index],
            self.fold_residuals[by_fold],
            self.shares[by_fold],
            self.weight[index],
            self.is_testable[index],
        )

    def testable_only(self) -> "Means":
        """As if the others had no uses."""
        if (kept := self.is_testable).all():
            return self
        mean, residuals = self.mean * kept[..., None], self.fold_residuals * kept[..., None]
        return Means(mean, residuals, self.shares * kept, self.weight * kept, np.ones_like(kept))

    def first(self, dimensions: int) -> "Means":
        return self._replace(
            mean=self.mean[..., :dimensions], fold_residuals=self.fold_residuals[..., :dimensions]
        )


class Centres(NamedTuple):
    """What all of a slice's words share: (slices, dimensions), and (folds, slices, dimensions)."""

    mean: np.ndarray
    fold_residuals: np.ndarray

    def of(self, slices: Any) -> "Centres":
        return Centres(self.mean[slices], self.fold_residuals[:, slices])


def means_of(sums: np.ndarray, weights: np.ndarray, is_testable: np.ndarray | bool = True) -> Means:
    """From each fold's sum of weighted contexts, and its sum of weights."""
    folds = np.count_nonzero(weights, axis=0)
    capped = np.minimum(weights, _heaviest(weights, folds)) * (folds >= FEWEST_FOLDS)
    weight = capped.sum(axis=0)
    shares = divide(capped, weight).astype(np.float32)
    residuals = sums * divide(shares, weights).astype(np.float32)[..., None]
    mean = residuals.sum(axis=0)
    residuals -= shares[..., None] * mean
    residuals *= leverage_correction(shares)[..., None]
    return Means(mean, residuals, shares, weight.astype(np.float32), is_testable | (weight == 0))


def stacked(slices: Sequence[Means]) -> Means:
    """From each slice's means of shape (words,) to (words, slices)."""
    return Means(*map(np.stack, zip(*slices, strict=True), (1, 2, 2, 1, 1)))


def _heaviest(weights: np.ndarray, folds: np.ndarray) -> np.ndarray:
    """The limit on a fold's weight that leaves none above its allowed share of the capped sum."""
    share = np.minimum(_HEAVIEST / np.maximum(folds, 1), _LARGEST_SHARE)
    # With the j heaviest folds at the limit, it is share * (j * limit + the others' weight).
    others = np.cumsum(np.sort(weights, axis=0), axis=0)[::-1]
    room = 1 - np.multiply.outer(np.arange(len(weights)), share)
    return np.where(room > 1e-9, share * others / room.clip(1e-9), np.inf).min(axis=0)


def leverage_correction(shares: np.ndarray) -> np.ndarray:
    """A fold draws the mean towards itself, which hides some of its distance. This restores it.

    It is exact whatever each fold's variance. For K equal folds it is sqrt(K / (K - 1)).
    """
    rest = 1 - 2 * shares
    return 1 / np.sqrt(rest * (1 + (shares**2 / rest).sum(axis=0)))


def centre_of(words: Means, pooled: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """One slice's centre and its residuals, from common words and their means in all the text.

    Each word is measured from its own pooled mean, so it does not matter which a slice lacks.
    """
    trust = words.weight / (words.weight + _HALF_WEIGHT)
    trust = divide(trust, trust.sum())
    overall = pooled.sum(axis=0) / max(len(pooled), 1)
    return overall + trust @ (words.mean - pooled), trust @ words.fold_residuals


def centred(means: Means, centres: Centres) -> Means:
    """Take the centres, and their noise, from the means. Overwrites `means`."""
    mean, residuals = means.mean, means.fold_residuals
    mean -= centres.mean
    residuals -= centres.fold_residuals
    absent = means.weight == 0
    mean[absent] = 0
    residuals[:, absent] = 0
    return means


def divide(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    """Zero where `below` is zero."""
    return above / np.where(below == 0, np.inf, below).astype(below.dtype)


def dots(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.einsum("...d,...d->...", a, b)


def gram(vectors: np.ndarray) -> np.ndarray:
    """(folds, words, ...) to (words, folds, folds): the products between each word's folds."""
    rows = vectors.reshape(*vectors.shape[:2], -1).swapaxes(0, 1)
    return rows @ rows.mT


def over_slices(weights: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """Sum (..., words, slices, dimensions) over slices, with weights of shape (words, slices)."""
    return (weights[:, None] @ vectors)[..., 0, :]

"""Regression of context vectors on covariates, with each coefficient on the scale of shift.

With A = X'WX, coefficient j is the sum of t y over the uses, where t is column j of X A⁻¹. The uses
with t > 0 and those with t < 0 are two sides, each weighted by |t| (Frisch, Waugh and Lovell). The
coefficient is the difference of their means, so it is judged as a pair of slices is.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from langvar.measure.shift_means import Centres, Means, centred, divide, means_of

#: An eigenvalue or a weight under this share of the largest is rounding.
_TINY = 1e-9
_SERIES_TERMS = 30


def inverse_of(products: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A generalized inverse of X'WX, and which coefficients the data tell apart."""
    inverse = np.linalg.pinv(products, _TINY, hermitian=True)
    return inverse, np.isclose(np.diagonal(inverse @ products), 1, atol=1e-6)


@dataclass
class FoldSums:
    """For each fold and each weighting t of the uses: the sums of t w x, and of t w y."""

    covariates: np.ndarray
    contexts: np.ndarray

    @classmethod
    def zeros(cls, folds: int, weightings: int, columns: int, dimensions: int) -> Self:
        return cls(
            np.zeros((folds, weightings, columns)), np.zeros((folds, weightings, dimensions))
        )

    def add(self, folds: np.ndarray, t: np.ndarray, wx: np.ndarray, wy: np.ndarray) -> None:
        for fold in np.unique(folds):
            own = folds == fold
            self.covariates[fold] += t[own].T @ wx[own]
            self.contexts[fold] += t[own].T @ wy[own]

    def __iadd__(self, other: Self) -> Self:
        self.covariates += other.covariates
        self.contexts += other.contexts
        return self


def sides_of(design: np.ndarray, inverse: np.ndarray) -> np.ndarray:
    """The weightings for `coefficient_means`: all the positive sides, then the negative."""
    t = design @ inverse
    t[np.abs(t) < _TINY**0.5 * np.diagonal(inverse)] = 0
    return np.hstack([t.clip(0), (-t).clip(0)])


def coefficient_means(
    sums: FoldSums, sizes: np.ndarray, common: FoldSums, is_testable: bool
) -> Means:
    """(columns, 2): the fitted mean contexts half a step above and below, less their centres.

    `sizes` are the sides' effective numbers of uses. `common` is weighted by x itself, and is for
    the contexts of common words, whose own regression gives the centres. Column 0 is the intercept.
    """
    folds, _, columns = sums.covariates.shape
    shape = folds, 2, columns, -1
    covariates, contexts = (
        one.reshape(shape).swapaxes(1, 2) for one in (sums.covariates, sums.contexts)
    )
    coefficients = contexts.sum(axis=0)[:, 0] - contexts.sum(axis=0)[:, 1]
    weights = covariates[..., 0]
    totals = weights.sum(axis=0)
    middle = divide(covariates.sum(axis=0), totals[..., None]).mean(axis=1)
    ends = middle[:, None] + np.eye(columns)[:, None] * [[0.5], [-0.5]]
    residuals = contexts - covariates @ coefficients
    widening = _widening(covariates, residuals, divide(weights, totals))
    residuals *= totals[..., None]
    scale = divide(sizes.reshape(2, columns).T, totals)
    fitted = (weights[..., None] * (ends @ coefficients) + residuals) * scale[..., None]
    means = means_of(fitted.astype(np.float32), weights * scale, is_testable)
    means.fold_residuals[...] *= widening[:, None, None]

    inverse, _ = inverse_of(common.covariates.sum(axis=0))
    of_centre = inverse @ common.contexts.sum(axis=0)
    by_fold = inverse @ (common.contexts - common.covariates @ of_centre) * (1 - 1 / folds) ** -0.5
    return centred(means, Centres(ends @ of_centre, ends @ by_fold[:, None]))


def _widening(covariates: np.ndarray, residuals: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """For each coefficient, by how much its fold residuals understate its standard error.

    A fold draws the fit towards itself, the more so the more terms there are and the further out
    its values lie. The CR2 estimator (Bell and McCaffrey 2002) undoes that. `means_of` does so for
    a fold's share of a side, and this is the ratio of the two.
    """
    leverages = covariates[:, :, 0] - covariates[:, :, 1]
    whole = _restored(partial(np.matmul, leverages), residuals[:, :, 0] - residuals[:, :, 1])
    sides = _restored(partial(np.multiply, shares[..., None]), residuals)
    variances = ((own**2).sum(axis=(0, 2)) for own in (whole, sides[:, :, 0] - sides[:, :, 1]))
    return np.sqrt(divide(*variances)).clip(1)


def _restored(leverage: Callable[[np.ndarray], np.ndarray], residuals: np.ndarray) -> np.ndarray:
    """(I - H)^(-1/2) times them, by the binomial series, which stays finite if H reaches 1."""
    total = term = residuals
    for power in range(1, _SERIES_TERMS):
        term = leverage(term) * (1 - 0.5 / power)
        total = total + term
    return total

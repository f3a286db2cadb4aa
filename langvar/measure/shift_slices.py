"""Shift between whole slices.

Its numerator and denominator are a word's, averaged over the words that both slices have. No
centre is taken off, since what all of a slice's words share is much of how it differs.
"""

from typing import NamedTuple

import numpy as np

from langvar.measure.fold_agreement import between_folds
from langvar.measure.shift import Shift, few_folds, overlap_factors, ratio
from langvar.measure.shift_means import Means, divide, dots

#: Another seed's shared space moves a shift with a variance of this much times the shift, but by
#: no more than this share of it. `benchmarks.validation.defaults` checks both.
_SPACE_VARIANCE, _SPACE_SHARE = 4.7e-5, 0.03


class Profiles(NamedTuple):
    """Some slices' mean contexts for one list of words, laid out for matrix products."""

    #: (slices, folds + 1, words * dimensions): the folds' residuals, then the mean.
    rows: np.ndarray
    #: (slices, words, folds + 1, folds + 1): each word's products between those rows.
    products: np.ndarray
    #: (slices, words): 1 where the slice has the word.
    present: np.ndarray
    #: (slices, words): the squared length of each mean, in float64.
    squares: np.ndarray
    #: (slices,): the folds that hold text, or NaN if they are not independent.
    folds: np.ndarray

    @classmethod
    def empty(cls, slices: int, words: int, folds: int, dimensions: int) -> "Profiles":
        return cls(
            np.zeros((slices, folds + 1, words * dimensions), np.float32),
            np.zeros((slices, words, folds + 1, folds + 1), np.float32),
            np.zeros((slices, words), np.float32),
            np.zeros((slices, words)),
            np.zeros(slices),
        )

    @classmethod
    def of(cls, words: Means) -> "Profiles":
        """One slice's."""
        folds, count, dimensions = words.fold_residuals.shape
        profiles = cls.empty(1, count, folds, dimensions)
        profiles.put(0, words)
        return profiles

    def put(self, index: int, words: Means) -> None:
        rows = np.concatenate([words.fold_residuals, words.mean[None]])
        self.rows[index] = rows.reshape(len(rows), -1)
        products = np.matmul(rows.swapaxes(0, 1), rows.transpose(1, 2, 0), self.products[index])
        own, others = overlap_factors(
            words.shares, dots(words.fold_residuals, words.fold_residuals)
        )
        overlap = own.T[:, :, None] * others.T[:, None]
        products[:, :-1, :-1] += between_folds(overlap + overlap.mT)
        self.squares[index] = (words.mean.astype(np.float64) ** 2).sum(axis=1)
        self.present[index] = words.weight > 0
        folds = np.count_nonzero(words.shares.any(axis=1))
        self.folds[index] = folds if words.is_testable.all() else np.nan

    def part(self, slices: slice) -> "Profiles":
        return Profiles(*(array[slices] for array in self))


def slice_shifts(first: Profiles, second: Profiles) -> tuple[Shift, np.ndarray]:
    """The shift and the number of words behind it, each of shape (first, second)."""
    shape, size = (len(first.rows), len(second.rows)), first.rows.shape[1]
    words = first.present @ second.present.T
    cross = first.rows.reshape(shape[0] * size, -1) @ second.rows.reshape(shape[1] * size, -1).T
    cross = cross.reshape(shape[0], size, shape[1], size).swapaxes(1, 2)
    own = _over_words(first, second) + _over_words(second, first).swapaxes(0, 1)
    gaps = own - cross - cross.mT
    own, gaps = (divide(products, words[..., None, None]) for products in (own, gaps))

    def noise(products: np.ndarray) -> np.ndarray:
        return np.trace(products[..., :-1, :-1], axis1=2, axis2=3)

    def residuals(products: np.ndarray) -> np.ndarray:
        return 2 * np.moveaxis(products[..., -1, :-1], 2, 0)

    folds = np.minimum.outer(first.folds, second.folds)
    few = few_folds(np.nan_to_num(folds)).clip(1)
    products = between_folds(gaps[..., :-1, :-1]) * np.sqrt(few)[..., None, None]
    gap, length = _gaps_and_lengths(first, second, words)
    found = ratio(
        gap, noise(gaps), residuals(gaps), length, noise(own), residuals(own), products, folds - 1
    )
    space_noise = np.clip(_SPACE_SHARE**2 * found.value, 0, _SPACE_VARIANCE)
    return found._replace(space_noise=space_noise), words.astype(np.int64)


def _gaps_and_lengths(
    first: Profiles, second: Profiles, words: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Between large slices that are alike, the gap is too small a difference for float32."""
    a, b = (side.rows[:, -1].astype(np.float64) for side in (first, second))
    of_a = first.squares @ second.present.T
    of_b = first.present @ second.squares.T
    return divide(of_a + of_b - 2 * a @ b.T, words), divide(of_a + of_b, words)


def _over_words(own: Profiles, other: Profiles) -> np.ndarray:
    """Each slice's own products, summed over the words that each other slice has."""
    slices, words, size, _ = own.products.shape
    sums = other.present @ own.products.reshape(slices, words, -1)
    return sums.reshape(slices, -1, size, size)

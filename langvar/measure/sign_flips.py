"""The distribution of a sum of products between folds, if each fold's sign were flipped at random.

That is what chance gives when nothing differs. It is approximated by the chi-squared distribution
with the same variance and skewness, shifted to a mean of zero.
"""

from typing import NamedTuple

import numpy as np

from langvar.measure.shift_means import divide

#: A `p` under this is called "more than chance", and 95% intervals then exclude zero.
P_LEVEL = 0.05
_MOST_DEGREES_OF_FREEDOM = 1e4


class SignFlips(NamedTuple):
    standard_deviation: np.ndarray
    degrees_of_freedom: np.ndarray
    folds: int

    @classmethod
    def of(cls, products: np.ndarray) -> "SignFlips":
        """`products` are (..., folds, folds), with a zero diagonal."""
        deviation = np.sqrt(2 * (products**2).sum(axis=(-2, -1)))
        scaled = divide(products, deviation[..., None, None])
        skewness = 8 * ((scaled @ scaled) * scaled).sum(axis=(-2, -1), dtype=np.float64)
        degrees = 8 / np.maximum(skewness, (8 / _MOST_DEGREES_OF_FREEDOM) ** 0.5) ** 2
        return cls(deviation.astype(np.float64), degrees, products.shape[-1])

    def upper_tail(self, statistic: np.ndarray) -> np.ndarray:
        """It is never under the chance that all the signs agree."""
        from scipy.special import chdtrc  # Slow to import, and reading a result does not need it.

        deviation, degrees = self.standard_deviation, self.degrees_of_freedom
        point = degrees + divide(statistic, deviation) * np.sqrt(2 * degrees)
        p = np.where(deviation > 0, chdtrc(degrees, np.maximum(point, 0)), 1.0)
        return np.maximum(p, 2.0 ** (1 - self.folds))

    def critical_value(self) -> np.ndarray:
        """The statistic whose upper tail is `P_LEVEL`."""
        from scipy.special import chdtri

        degrees = self.degrees_of_freedom
        return self.standard_deviation * (chdtri(degrees, P_LEVEL) - degrees) / np.sqrt(2 * degrees)

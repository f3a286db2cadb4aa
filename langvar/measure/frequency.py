"""The distance between two slices' word frequencies."""

import numpy as np


def jensen_shannon(p: np.ndarray, q: np.ndarray) -> float:
    """The Jensen-Shannon divergence in bits, from 0 to 1.

    `p` and `q` are the relative frequencies of the words that both slices have. Any other word
    adds half of its frequency, which the constant accounts for.

    >>> jensen_shannon(np.array([0.5]), np.array([0.5]))  # half of each is its own
    0.5
    """
    both = p + q
    return max(float(1 + (p @ np.log2(p / both) + q @ np.log2(q / both)) / 2), 0.0)

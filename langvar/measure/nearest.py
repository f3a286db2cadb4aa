"""The highest few values in each of many long rows, such as a word's nearest words."""

import numpy as np

_GROUP_SIZE = 16


def highest(values: np.ndarray, count: int) -> np.ndarray:
    """For each row, the columns of its `count` highest values, the highest first.

    They lie in the `count` groups of columns whose maxima are highest, and a maximum costs far
    less than a partition does.

    >>> highest(np.array([[3, 9, 5], [7, 1, 4]]), 2).tolist()
    [[1, 2], [0, 2]]
    """
    rows, size = values.shape
    columns, groups = np.broadcast_to(np.arange(size), values.shape), size // _GROUP_SIZE
    if groups > count > 0:
        whole = groups * _GROUP_SIZE
        maxima = values[:, :whole].reshape(rows, _GROUP_SIZE, groups).max(axis=1)
        best = np.argpartition(maxima, -count, axis=1)[:, -count:]
        members = [best + groups * member for member in range(_GROUP_SIZE)]
        columns = np.hstack([*members, columns[:, whole:]])
    order = np.argsort(-np.take_along_axis(values, columns, axis=1), axis=1)
    return np.take_along_axis(columns, order[:, :count], axis=1)

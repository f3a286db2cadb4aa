"""Whether two groups of a word's uses are different senses.

Clusters differ by construction, so their own distance proves nothing. A use is seen in two ways
instead: by the words next to it, and by the words further off. A topic shows only in the second,
and a turn of phrase only in the first. A sense shows in both.

So one view is learned on half of the units, and sorts the uses of the other half. The shift between
those two groups is then measured in the other view, which had no say in them.
"""

import numpy as np

from langvar.measure.shift import shift
from langvar.measure.shift_means import means_of

#: Each of the two shifts must reach the first of these, and their mean the second.
_LEAST_SHIFT, _LEAST_MEAN_SHIFT = 0.4, 0.62


def are_senses(
    near: np.ndarray, far: np.ndarray, is_second: np.ndarray, folds: np.ndarray, fold_count: int
) -> bool:
    """`near` and `far` have a row a use, and are zero for text in general."""
    found = []
    for sorting, measured in (near, far), (far, near):
        groups = _sorted_by(sorting, is_second, folds % 2 == 0)
        cells = (2 * folds + groups == np.arange(2 * fold_count)[:, None]).astype(np.float32)
        sums = (cells @ measured).reshape(fold_count, 1, 2, -1)
        means = means_of(sums, cells.sum(axis=1).reshape(fold_count, 1, 2))
        if not means.weight.all():
            return False
        gap = shift(means)
        if gap.value[0] < _LEAST_SHIFT or not gap.interval()[0][0] > 0:
            return False
        found.append(gap.value[0])
    return bool(np.mean(found) >= _LEAST_MEAN_SHIFT)


def _sorted_by(view: np.ndarray, is_second: np.ndarray, half: np.ndarray) -> np.ndarray:
    """Each use's group as the other half predicts it, with the groups' sizes kept."""
    groups = np.zeros(len(view), np.int64)
    for own in half, ~half:
        members = np.array([~own & ~is_second, ~own & is_second], np.float32)
        if own.any() and members.any(axis=1).all():
            first, second = members @ view / members.sum(axis=1, keepdims=True)
            scores = view[own] @ (second - first)
            groups[own] = scores > np.quantile(scores, 1 - is_second.mean())
    return groups

"""The design effect of a grouping of documents: by how much it multiplies a variance.

It is the cluster-robust variance of a word's relative frequency with the groups as clusters, over
that with documents as clusters, averaged over words (Kish 1965). Arrays of counts have words last,
and after them one more column with all the tokens.
"""

from typing import NamedTuple

import numpy as np

from langvar.measure.shift_means import divide

#: A word with fewer uses than this says too little about its variance.
_FEWEST_USES = 10


class DesignEffects(NamedTuple):
    #: For the differences between slices, where a group that writes in several cancels.
    between_slices: float
    #: For all the slices together.
    pooled: float


def design_effects(counts: np.ndarray, products: np.ndarray) -> DesignEffects:
    """`counts` are by slice and group.

    `products` are (slices, 2, words + 1): the sums over documents of each count's square, and of
    its product with the document's tokens.
    """
    totals = counts.sum(axis=1)
    sizes, is_used = totals[:, -1:], totals[:, :-1].sum(axis=0) >= _FEWEST_USES
    rates, shares = totals[:, :-1] / sizes, sizes / sizes.sum()
    residuals = (counts[..., :-1] - rates[:, None] * counts[..., -1:]) / sizes[:, None]
    squares, with_sizes = products[:, 0], products[:, 1]
    by_document = squares[:, :-1] - 2 * rates * with_sizes[:, :-1] + rates**2 * squares[:, -1:]
    by_document = np.maximum(by_document, 0) / sizes**2

    def mean_ratio(by_group: np.ndarray, weights: np.ndarray) -> float:
        ratios = divide(by_group, (weights * by_document).sum(axis=0))[is_used]
        return float(ratios.mean()) if len(ratios) else 0.0

    overall = (shares[:, None] * residuals).sum(axis=0)
    between = (shares[:, None] * (residuals - overall) ** 2).sum(axis=(0, 1))
    return DesignEffects(
        mean_ratio(between, shares * (1 - shares)), mean_ratio((overall**2).sum(axis=0), shares**2)
    )

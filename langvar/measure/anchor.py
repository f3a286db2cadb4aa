"""The Global Anchor distance, without any anchor-by-anchor matrix.

With A = EᵀE, B = FᵀF and C = EᵀF, ‖EEᵀ − FFᵀ‖² = ‖A‖² + ‖B‖² − 2‖C‖². That subtracts large
numbers, so products are summed in float64. Large ones are taken in float32, a chunk at a time,
which is faster and holds to about 1e-8 of ‖A‖².
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

Precision = type[np.float32] | type[np.float64]

_CHUNK_ANCHORS = 2048
#: Multiplications in one product from which float32 saves time that matters.
_LARGE_PRODUCT = 2_000_000
#: With `anchor`² over this share of ‖A‖² + ‖B‖², float32 gives `anchor` to better than 1e-5.
_RESOLVED_SHARE = 2e-3


def precision_for(anchors: int, width: int) -> Precision:
    return np.float32 if anchors * width**2 >= _LARGE_PRODUCT else np.float64


def resolved(overlaps: np.ndarray) -> bool:
    """Whether every pair is so far apart that float32 products were good enough for its ‖C‖²."""
    a, b = np.triu_indices(len(overlaps), 1)
    least = _RESOLVED_SHARE * (overlaps[a, a] + overlaps[b, b])
    return bool((squared_distances(overlaps)[a, b] > least).all())


def unit_rows(vectors: np.ndarray, precision: Precision = np.float64) -> np.ndarray:
    """Rows scaled to length 1. A row of zeros stays as it is."""
    norms = np.sqrt(np.einsum("ij,ij->i", vectors, vectors, dtype=np.float64))[:, None]
    return vectors / np.where(norms > 0, norms, 1).astype(precision)


def centred_rows(
    vectors: np.ndarray, anchors: slice = slice(None), precision: Precision = np.float64
) -> np.ndarray:
    """Unit rows, less the mean of the anchors' rows, scaled to length 1 again.

    The mean direction of word2vec vectors follows the amount of training, not the language.
    """
    unit = unit_rows(vectors, precision)
    unit -= unit[anchors].mean(axis=0, dtype=np.float64).astype(precision)
    return unit_rows(unit, precision)


def products(left: Sequence[np.ndarray], right: Sequence[np.ndarray]) -> list[list[np.ndarray]]:
    """EᵀF for each E on the left and F on the right, as one product summed over anchor chunks."""
    rows = np.cumsum([0] + [matrix.shape[1] for matrix in left])
    columns = np.cumsum([0] + [matrix.shape[1] for matrix in right])
    total = np.zeros((rows[-1], columns[-1]))
    for start in range(0, len(left[0]), _CHUNK_ANCHORS):
        chunk = slice(start, start + _CHUNK_ANCHORS)
        first = np.hstack([matrix[chunk] for matrix in left])
        second = first if right is left else np.hstack([matrix[chunk] for matrix in right])
        total += first.T @ second
    return [np.hsplit(band, columns[1:-1]) for band in np.vsplit(total, rows[1:-1])]


def squared_distances(overlaps: np.ndarray) -> np.ndarray:
    """xᵢᵢ + xⱼⱼ − 2xᵢⱼ: `anchor`² from each pair's ‖C‖², or `procrustes`² from its best trace."""
    own = np.diag(overlaps)
    return np.maximum(own[:, None] + own[None, :] - 2 * overlaps, 0)


def anchor_distance(E: ArrayLike, F: ArrayLike, *, normalize: bool = True) -> float:
    """The Global Anchor distance ‖EEᵀ − FFᵀ‖ (Frobenius norm) between two embeddings.

    Parameters
    ----------
    E, F
        Shapes (n, d) and (n, k). Row i of both is the same word; d and k may differ.
    normalize
        Scale rows to unit length first, as a run does for its `anchor` column.

    Examples
    --------
    >>> anchor_distance([[1, 0], [0, 1]], [[0, 2], [-3, 0]])  # a rotation changes nothing
    0.0
    >>> round(anchor_distance([[1, 0], [0, 1]], [[1], [1]]) ** 2, 9)
    2.0
    """
    pair = [np.asarray(E, np.float64), np.asarray(F, np.float64)]
    if any(matrix.ndim != 2 for matrix in pair) or len(pair[0]) != len(pair[1]):
        raise ValueError(
            "E and F must be matrices with a row for each of the same words, "
            f"but their shapes are {pair[0].shape} and {pair[1].shape}."
        )
    if normalize:
        pair = [unit_rows(matrix) for matrix in pair]
    overlaps = np.array([[np.square(C).sum() for C in row] for row in products(pair, pair)])
    return float(np.sqrt(squared_distances(overlaps)[0, 1]))

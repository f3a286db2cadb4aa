"""Orthogonal Procrustes: the Q that minimizes ‖E − FQ‖, from C = EᵀF alone.

Where widths differ, the narrower matrix counts as padded with zeros.
"""

from typing import Literal

import numpy as np

Method = Literal["svd", "gradient"]


def rotation(product: np.ndarray, method: Method = "svd") -> np.ndarray:
    """Q, of shape (width of F, width of E)."""
    if method == "gradient":
        return _descend(product)
    left, _, right = np.linalg.svd(product, full_matrices=False)
    return (left @ right).T


def best_trace(product: np.ndarray, method: Method = "svd") -> float:
    """tr(CQ) at the best Q, so that the squared distance is ‖E‖² + ‖F‖² less twice this."""
    if method == "gradient":
        return float(np.sum(product.T * _descend(product)))
    return float(np.linalg.svd(product, compute_uv=False).sum())


def _descend(product: np.ndarray) -> np.ndarray:
    """Projected gradient descent, with no SVD anywhere.

    On the orthogonal group ‖FQ‖ is constant, so the loss is linear in Q, with gradient −2Cᵀ.
    Any step then descends, and the step can grow until Q settles.
    """
    size = max(product.shape)
    downhill = np.zeros((size, size))
    downhill[: product.shape[1], : product.shape[0]] = product.T
    downhill /= np.linalg.norm(downhill) or 1
    Q, step = np.eye(size), 0.7
    while step < 1e9:
        Q = _project(Q + step * downhill)
        step *= 8
    return Q[: product.shape[1], : product.shape[0]]


def _project(matrix: np.ndarray) -> np.ndarray:
    """The nearest orthogonal matrix, by Newton-Schulz iteration."""
    X = matrix / np.linalg.norm(matrix)
    for _ in range(100):
        error = X.T @ X - np.eye(len(X))
        if np.abs(error).max() < 1e-13:
            break
        X = X - X @ error / 2
    return X

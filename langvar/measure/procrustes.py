"""Orthogonal Procrustes: the Q that minimizes ‖E − FQ‖, from C = EᵀF alone.

Where widths differ, the narrower matrix counts as padded with zeros.
"""

from collections.abc import Sequence
from typing import Literal

import numpy as np

Method = Literal["svd", "gradient"]


def rotation(product: np.ndarray, method: Method = "svd") -> np.ndarray:
    """Q, of shape (width of F, width of E)."""
    if method == "gradient":
        return _descend(product)
    left, _, right = np.linalg.svd(product, full_matrices=False)
    return (left @ right).T


def best_traces(
    products: Sequence[np.ndarray], method: Method = "svd", rough: bool = False
) -> np.ndarray:
    """Each tr(CQ) at the best Q, so that the squared distance is ‖E‖² + ‖F‖² less twice this.

    `rough` takes the singular values from the eigenvalues of CᵀC, which is faster. Each is then
    right to 1e-8 of the largest.
    """
    if method == "gradient":
        return np.array([np.sum(C.T * _descend(C)) for C in products])
    # NumPy keeps the GIL for one matrix, and releases it for a stack.
    stack = np.zeros((len(products), *np.max([C.shape for C in products], axis=0)))
    for padded, C in zip(stack, products, strict=True):
        padded[: C.shape[0], : C.shape[1]] = C
    if rough:
        return np.sqrt(np.linalg.eigvalsh(stack.mT @ stack).clip(0)).sum(axis=1)
    return np.linalg.svd(stack, compute_uv=False).sum(axis=1)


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

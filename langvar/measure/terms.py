"""Zhou et al.'s measures of terms and fields."""

import numpy as np


def neighbourhoods(cosines: np.ndarray, k: int) -> np.ndarray:
    """For each row, True at its k largest cosines. A cosine of −inf is never a neighbour."""
    k = min(k, cosines.shape[1])
    least = np.partition(cosines, -k)[:, -k, None]
    return (cosines >= least) & np.isfinite(cosines)


def jaccard_distances(weights: np.ndarray) -> np.ndarray:
    """1 − Σ min / Σ max between all rows, whose entries are not negative.

    >>> jaccard_distances(np.array([[1.0, 0.5, 0.0], [0.5, 0.5, 0.5]])).tolist()
    [[0.0, 0.5], [0.5, 0.0]]
    """
    shared = np.zeros((len(weights), len(weights)))
    for row in range(len(weights)):
        sums = np.minimum(weights[row], weights[row:]).sum(axis=1, dtype=np.float64)
        shared[row, row:] = shared[row:, row] = sums
    union = np.diag(shared)[:, None] + np.diag(shared)[None, :] - shared
    return 1 - np.divide(shared, union, out=np.ones_like(union), where=union > 0)


def field_similarities(
    cosines: np.ndarray, near: np.ndarray, shares: np.ndarray, fields: np.ndarray, count: int
) -> np.ndarray:
    """For each row and field, the mean of cosine times frequency over the field's near terms.

    Columns are terms, with their relative frequencies in `shares` and their field in `fields`.
    The paper's sim is this times the row's own frequency.
    """
    member = (fields[:, None] == np.arange(count)).astype(np.float64)
    sums = (np.where(near, cosines, 0) * shares) @ member
    return sums / np.maximum(near @ member, 1)


def field_dis(similarity: np.ndarray) -> np.ndarray:
    """FieldDis, from the sum of sim over a field's terms: 1 at a sum of 0, and 0 at a sum of 1."""
    return np.expm1(1 - similarity) / np.expm1(1)


def readable_field_dis(similarity: np.ndarray) -> np.ndarray:
    """FieldDis of similarities made symmetric, with each field's likeness to itself scaled to 1.

    That scaling also cancels any renormalizing of a field's frequencies.
    """
    own = np.diag(similarity)
    own = np.sqrt(np.where(own > 0, own, np.nan))
    return field_dis((similarity + similarity.T) / 2 / np.outer(own, own))


def plane(vectors: np.ndarray) -> np.ndarray:
    """Rows on their first two principal components, with the signs fixed."""
    centred = vectors - vectors.mean(axis=0)
    axes = np.linalg.eigh(centred.T @ centred)[1][:, :-3:-1]
    return centred @ (axes * np.sign(axes[np.abs(axes).argmax(axis=0), [0, 1]]))

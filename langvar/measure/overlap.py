"""How much slices have in common, from short lists of hashes and their tokens."""

from collections.abc import Sequence

import numpy as np


def shared_with_any(hashes: Sequence[np.ndarray], tokens: Sequence[np.ndarray]) -> np.ndarray:
    """For each list, the share of its tokens under hashes that another list has too."""
    _, numbers, lists = np.unique(np.concatenate(hashes), return_inverse=True, return_counts=True)
    is_shared = np.split(lists[numbers] > 1, np.cumsum([len(own) for own in hashes])[:-1])
    return np.array(
        [own[mask].sum() / own.sum() for own, mask in zip(tokens, is_shared, strict=True)]
    )


def shared_by_pair(
    hashes: Sequence[np.ndarray], tokens: Sequence[np.ndarray], is_whole: Sequence[bool]
) -> np.ndarray:
    """At [a, b], the share of a's tokens that b has too. Each list has a slice's lowest hashes.

    Where b's list is not whole, a's hashes above its last one say nothing and are left out.

    >>> lists, ones = [np.array([1, 2, 8, 9]), np.array([2, 3])], [np.ones(4), np.ones(2)]
    >>> shared_by_pair(lists, ones, [True, False]).tolist()
    [[0.0, 0.5], [0.5, 0.0]]
    """
    from scipy.sparse import csr_array

    _, numbers = np.unique(np.concatenate(hashes), return_inverse=True)
    matrix = csr_array((np.concatenate(tokens), numbers, np.cumsum([0, *map(len, hashes)])))
    shared = (matrix @ (matrix > 0).T).toarray().astype(float)
    lasts = np.array([own[-1] for own in hashes])
    for row, own, sizes in zip(shared, hashes, tokens, strict=True):
        seen = np.where(is_whole, len(own), np.searchsorted(own, lasts, "right"))
        row /= np.maximum(np.append(0, np.cumsum(sizes))[seen], 1)
    np.fill_diagonal(shared, 0)
    return shared

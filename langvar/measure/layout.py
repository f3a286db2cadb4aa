"""The map of the slices: a Laplacian embedding of their distances."""

import numpy as np


def laplacian_map(distances: np.ndarray) -> np.ndarray:
    """Coordinates `x, y` for each slice, from a symmetric matrix of distances.

    With W = exp(−D / median D) and G its row sums, they are the eigenvectors of
    I − G^(−½) W G^(−½) that follow the trivial one. Each axis is turned to rise with the order of
    the slices. Two slices have y = 0, and slices that do not differ all lie at the origin.
    """
    count = len(distances)
    distances = np.maximum(distances, 0)
    pairs = distances[np.triu_indices(count, 1)]
    coordinates = np.zeros((count, 2))
    if not pairs.any():
        return coordinates
    weights = np.exp(-distances / (np.median(pairs) or np.median(pairs[pairs > 0])))
    root = np.sqrt(weights.sum(axis=1))
    trivial = root / np.linalg.norm(root)
    # Lifting the trivial vector to the top of the spectrum leaves it out even when a far-away
    # slice brings a second eigenvalue down to zero.
    laplacian = np.eye(count) - weights / np.outer(root, root) + 3 * np.outer(trivial, trivial)
    values, vectors = np.linalg.eigh(laplacian)
    order = np.arange(count) - (count - 1) / 2
    for axis in range(min(2, count - 1)):
        if abs(values[axis] - 1) < 1e-9:  # Tells nothing apart but slices that coincide.
            continue
        vector = vectors[:, axis]
        lean = vector @ order
        if abs(lean) < 1e-9:
            lean = -vector[np.argmax(np.abs(vector) > 1e-9)]
        coordinates[:, axis] = vector * np.sign(lean)
    return coordinates

"""Grouping the uses of a word by their features, and a classifier that assigns further uses.

With k-means alone, a large sense is split before a small one is found. So the uses are clustered
finely, and the clusters are then merged.
"""

from typing import NamedTuple

import numpy as np

#: The fine clusters of each of several tries. No try has more than one for so many uses.
_FINE_CLUSTERS, _USES_A_CLUSTER = (12, 16, 20, 14), 8
_ITERATIONS, _REFINEMENTS = 6, 3
_LEAST_SHRINKAGE = 0.5


class Classifier(NamedTuple):
    """Linear discriminant analysis: classes are normal, and share a covariance matrix."""

    #: (features, classes) and (classes,)
    weights: np.ndarray
    intercepts: np.ndarray

    @classmethod
    def fit(cls, features: np.ndarray, classes: np.ndarray, count: int) -> "Classifier":
        """The covariance is shrunk towards a sphere. A class with no rows is never chosen."""
        (rows, width), sizes = features.shape, np.bincount(classes, minlength=count)
        means = _means(features, classes, count)
        residuals = features - means[classes]
        covariance = (residuals.T @ residuals).astype(float) / max(rows, 1)
        shrinkage = max(_LEAST_SHRINKAGE, width / (width + rows))
        sphere = np.eye(width) * max(np.trace(covariance) / width, 1e-6)
        weights = np.linalg.solve((1 - shrinkage) * covariance + shrinkage * sphere, means.T)
        priors = np.where(sizes > 0, np.log(sizes.clip(1)), -np.inf)
        return cls(weights.astype(np.float32), priors - (means.T * weights).sum(axis=0) / 2)

    def scores(self, features: np.ndarray) -> np.ndarray:
        return features @ self.weights + self.intercepts

    def classes(self, features: np.ndarray) -> np.ndarray:
        return self.scores(features).argmax(axis=1)

    def of(self, classes: np.ndarray) -> "Classifier":
        """For only these classes, numbered in this order."""
        return Classifier(self.weights[:, classes], self.intercepts[classes])


def refined(
    features: np.ndarray, classes: np.ndarray, count: int, known: np.ndarray | None = None
) -> Classifier:
    """A classifier that has learned from its own assignments. `known` classes stay; -1 is none."""
    classifier = Classifier.fit(features[classes >= 0], classes[classes >= 0], count)
    for _ in range(_REFINEMENTS - 1):
        assigned = classifier.classes(features)
        assigned = assigned if known is None else np.where(known >= 0, known, assigned)
        if len(np.unique(assigned)) < count:
            break
        classifier = Classifier.fit(features, assigned, count)
    return classifier


def cross_fitted(features: np.ndarray, classes: np.ndarray, count: int) -> np.ndarray:
    """Each row's class as a classifier predicts it that was fitted on nine tenths of the others."""
    tenths, predicted = np.arange(len(classes)) % 10, np.empty_like(classes)
    for own in (tenths == tenth for tenth in np.unique(tenths)):
        predicted[own] = Classifier.fit(features[~own], classes[~own], count).classes(features[own])
    return predicted


class Hierarchy:
    """Several tries at fine clusters, each merged two at a time until one is left."""

    def __init__(self, features: np.ndarray, most: int, random: np.random.Generator) -> None:
        """The features are zero for text in general. `most` groups will be asked for."""
        self._tries = []
        for wanted in _FINE_CLUSTERS:
            count = max(min(wanted, len(features) // _USES_A_CLUSTER), most + 1)
            centres, clusters = k_means(features, count, random)
            sizes = np.bincount(clusters, minlength=len(centres))
            self._tries.append((clusters, _merges(centres, sizes)))

    def groups(self, count: int) -> np.ndarray:
        """Each row's group, from the try that agrees best with the others."""
        found = [merges[min(count, len(merges)) - 1][clusters] for clusters, merges in self._tries]

        def shared_pairs(a: np.ndarray, b: np.ndarray) -> float:
            return float((np.bincount(a * count + b) ** 2).sum())

        shared = np.array([[shared_pairs(a, b) for a in found] for b in found])
        disagreement = np.add.outer(shared.diagonal(), shared.diagonal()) - 2 * shared
        return found[disagreement.sum(axis=1).argmin()]


def k_means(
    features: np.ndarray, count: int, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The centres, from a k-means++ start, and each row's. Identical rows may give fewer."""
    squares, starts = np.einsum("ij,ij->i", features, features), list[int]()
    distances = np.ones(len(features))
    while len(starts) < count and distances.max() > 1e-5:
        starts.append(random.choice(len(features), p=distances / distances.sum()))
        own = (squares - 2 * features @ features[starts[-1]] + squares[starts[-1]]).clip(0)
        distances = np.minimum(distances, own) if len(starts) > 1 else own.astype(float)
    centres = features[starts]
    for _ in range(_ITERATIONS):
        nearest = (features @ centres.T - (centres**2).sum(axis=1) / 2).argmax(axis=1)
        is_used = np.bincount(nearest, minlength=len(centres)) > 0
        nearest = (np.cumsum(is_used) - 1)[nearest]
        centres = _means(features, nearest, int(is_used.sum()))
    return centres, nearest


def _means(features: np.ndarray, classes: np.ndarray, count: int) -> np.ndarray:
    members = (classes == np.arange(count)[:, None]).astype(np.float32)
    return members @ features / members.sum(axis=1, keepdims=True).clip(1)


def _merges(centres: np.ndarray, sizes: np.ndarray) -> list[np.ndarray]:
    """Each cluster's group if there is one group, if there are two, and so on.

    The cost of a merge is the cosine distance times the root of Ward's weight, so that a few odd
    uses do not outlast a sense.
    """
    sums, sizes = centres * sizes[:, None], sizes.astype(float)
    found = [np.arange(len(centres))]
    while len(sums) > 1:
        directions = sums / np.linalg.norm(sums, axis=1, keepdims=True).clip(1e-12)
        weights = np.outer(sizes, sizes) / np.add.outer(sizes, sizes)
        costs = (1 - directions @ directions.T) * np.sqrt(weights)
        np.fill_diagonal(costs, np.inf)
        kept, gone = sorted(divmod(int(costs.argmin()), len(sums)))
        sums[kept] += sums[gone]
        sizes[kept] += sizes[gone]
        sums, sizes = np.delete(sums, gone, axis=0), np.delete(sizes, gone)
        groups = np.where(found[-1] == gone, kept, found[-1])
        found.append(groups - (groups > gone))
    return found[::-1]

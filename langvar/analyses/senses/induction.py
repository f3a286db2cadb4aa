"""Finding a word's senses in a sample of its uses. Slices play no part in it."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from langvar.embed.context_rows import WIDE_SIZE, unit_rows
from langvar.measure.clusters import Classifier, Hierarchy, refined
from langvar.measure.sense_test import are_senses
from langvar.tokens import FOLDS
from langvar.uses.surroundings import Surroundings
from langvar.uses.use_features import UseFeatures

_MOST_SENSES = 6
#: A sense has at least this share of the sample, and so many uses in it.
_LEAST_SHARE, _FEWEST_USES = 0.03, 12


def induced(
    features: UseFeatures, uses: Surroundings, vectors: np.ndarray, count: int | None = None
) -> Classifier:
    """For `count` senses, or else for the most of which every two pass `are_senses`.

    It classifies `vectors`: the uses' whole features, or those from a contextual model.
    """
    whole, far = features.whole(uses), features.far(uses)
    hierarchy = Hierarchy(vectors, count or _MOST_SENSES, np.random.default_rng(0))
    if count:
        return refined(vectors, hierarchy.groups(count), count)
    near, least = whole[:, WIDE_SIZE:], max(_LEAST_SHARE * len(whole), _FEWEST_USES)

    def differ(senses: np.ndarray, a: int, b: int) -> bool:
        own = np.flatnonzero((senses == a) | (senses == b))
        return are_senses(near[own], far[own], senses[own] == b, uses.fold[own].astype(int), FOLDS)

    for count in range(_MOST_SENSES, 1, -1):
        senses = hierarchy.groups(count)
        if np.bincount(senses, minlength=count).min() < least:
            continue
        centres = unit_rows(np.array([whole[senses == own].mean(axis=0) for own in range(count)]))
        pairs = sorted(
            combinations(range(count), 2), key=lambda two: -centres[two[0]] @ centres[two[1]]
        )
        if all(differ(senses, *two) for two in pairs):
            return refined(vectors, senses, count)
    return refined(vectors, np.zeros(len(vectors), np.int64), 1)


def seeded(
    features: UseFeatures,
    uses: Surroundings,
    vectors: np.ndarray,
    seeds: Sequence[Sequence[int]],
) -> Classifier:
    """For senses that are each named by some rows of the shared space.

    A use with the seeds of one sense around it has that sense. The classifier first learns from
    those, and from the half of each sense's uses that are most clearly nearest to its seeds.
    """
    whole, count = features.whole(uses), len(seeds)
    has_seed = np.array([np.isin(uses.window, own).any(axis=1) for own in seeds]).T
    known = np.where(has_seed.sum(axis=1) == 1, has_seed.argmax(axis=1), -1)
    directions = unit_rows(np.array([features.vectors[list(own)].mean(axis=0) for own in seeds]))
    scores = whole.reshape(len(whole), -1, WIDE_SIZE).sum(axis=1) @ directions.T
    nearest, margins = scores.argmax(axis=1), np.diff(np.sort(scores))[:, -1]
    senses = known.copy()
    for sense in np.unique(nearest):
        own = (nearest == sense) & (known < 0)
        senses[own & (margins >= np.median(margins[nearest == sense]))] = sense
    return refined(vectors, senses, count, known)

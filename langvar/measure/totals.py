"""Words' results summed over pairs of slices, in memory that does not grow with the pairs.

Each reduction is one class. Its attributes are arrays over the words. `add` takes in
one pair, and `merge` the reduction of other pairs, whose words have the given `ids` here.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

_SMALLEST = 32


@dataclass(frozen=True)
class PairWords:
    """One pair's words. `a` and `b` number its slices, with a < b."""

    a: int
    b: int
    ids: np.ndarray
    counts: tuple[np.ndarray, np.ndarray]
    #: `score`, `distance`, and any other measure asked for, always in the same order.
    measures: dict[str, np.ndarray]
    p: np.ndarray | None


class Sums:
    """Each measure's sum, and the number of pairs."""

    def __init__(self, words: int, measures: int) -> None:
        self.pairs, self.sums = np.zeros(words, np.int64), np.zeros((measures, words))

    def add(self, pair: PairWords) -> None:
        self.pairs[pair.ids] += 1
        for sums, values in zip(self.sums, pair.measures.values(), strict=True):
            sums[pair.ids] += values

    def merge(self, other: Self, ids: np.ndarray) -> None:
        self.pairs[ids] += other.pairs
        self.sums[:, ids] += other.sums


class TopPair:
    """The pair with the highest score. `found` has its two slices and the word's two counts."""

    def __init__(self, words: int) -> None:
        self.score, self.found = np.full(words, -np.inf), np.zeros((4, words), np.int64)

    def add(self, pair: PairWords) -> None:
        higher = self._raise(pair.ids, pair.measures["score"])
        self.found[:2, pair.ids[higher]] = [[pair.a], [pair.b]]
        self.found[2:, pair.ids[higher]] = [own[higher] for own in pair.counts]

    def merge(self, other: Self, ids: np.ndarray) -> None:
        higher = self._raise(ids, other.score)
        self.found[:, ids[higher]] = other.found[:, higher]

    def _raise(self, ids: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """Gives the places of the scores that are their words' highest so far."""
        higher = np.flatnonzero(scores > self.score[ids])
        self.score[ids[higher]] = scores[higher]
        return higher


class SmallestP:
    """The smallest p-values, which are all that Simes' rule needs. `p` has a row a word."""

    def __init__(self, words: int, pairs: int) -> None:
        self.p = np.full((words, min(pairs, _SMALLEST)), np.inf)

    def add(self, pair: PairWords) -> None:
        if pair.p is not None:
            largest = self.p.take(pair.ids, axis=0).argmax(axis=1)
            self.p[pair.ids, largest] = np.minimum(self.p[pair.ids, largest], pair.p)

    def merge(self, other: Self, ids: np.ndarray) -> None:
        self.p[ids] = np.sort(np.hstack([self.p[ids], other.p]))[:, : self.p.shape[1]]


class Spans:
    """For each slice t, the pairs that have one slice before t and one from t on.

    Running sums of `steps` along time give those pairs' summed score, and their number.
    """

    def __init__(self, words: int, times: int) -> None:
        self.steps = np.zeros((times, 2, words))
        self.squared_scores = np.zeros(words)

    def add(self, pair: PairWords) -> None:
        self.squared_scores[pair.ids] += np.square(pair.measures["score"])
        for time, sign in ((pair.a + 1, 1), (pair.b + 1, -1)):
            if time < len(self.steps):
                self.steps[time, 0][pair.ids] += sign * pair.measures["score"]
                self.steps[time, 1][pair.ids] += sign

    def merge(self, other: Self, ids: np.ndarray) -> None:
        self.steps[:, :, ids] += other.steps
        self.squared_scores[ids] += other.squared_scores


class Courses:
    """For each slice, the score against the latest and against the first earlier slice."""

    def __init__(self, words: int, times: int) -> None:
        self.scores = np.full((times, 2, words), np.nan, np.float32)
        #: How late, or how early, each score's earlier slice is. Zero stands for none.
        self.fits = np.zeros(self.scores.shape, np.int16)

    def add(self, pair: PairWords) -> None:
        if pair.b < len(self.scores):
            for side, fit in enumerate((pair.a + 1, pair.b - pair.a)):
                fits = self.fits[pair.b, side]
                better = np.flatnonzero(fit > fits[pair.ids])
                fits[pair.ids[better]] = fit
                self.scores[pair.b, side][pair.ids[better]] = pair.measures["score"][better]

    def merge(self, other: Self, ids: np.ndarray) -> None:
        time, side, word = better = np.nonzero(other.fits > self.fits[:, :, ids])
        self.fits[time, side, ids[word]] = other.fits[better]
        self.scores[time, side, ids[word]] = other.scores[better]


class Totals:
    """Every reduction, for so many words. `times` counts the slices if they are times, or is 0."""

    def __init__(self, words: int, measures: int, pairs: int, times: int) -> None:
        self.sums, self.top = Sums(words, measures), TopPair(words)
        self.smallest = SmallestP(words, pairs)
        self.spans, self.courses = Spans(words, times), Courses(words, times)

    def add(self, pair: PairWords) -> None:
        for reduction in vars(self).values():
            reduction.add(pair)

    def merge(self, other: Self, ids: np.ndarray) -> None:
        for name, reduction in vars(self).items():
            reduction.merge(getattr(other, name), ids)

    def arrays(self) -> dict[str, np.ndarray]:
        """The whole state by name, for storing."""
        return {
            f"{name}.{key}": array
            for name, reduction in vars(self).items()
            for key, array in vars(reduction).items()
        }

    def restore(self, stored: Mapping[str, np.ndarray]) -> None:
        for name, array in self.arrays().items():
            array[...] = stored[name]

"""Words' results summed over pairs of slices, in memory that does not grow with the pairs."""

from dataclasses import dataclass

import numpy as np

from langvar.measure.courses import Courses
from langvar.measure.significance import simes

_SMALLEST = 32


@dataclass(frozen=True)
class PairWords:
    """One pair's words. `a` and `b` number its slices, with a < b."""

    a: int
    b: int
    ids: np.ndarray
    counts: tuple[np.ndarray, np.ndarray]
    #: `score`, `distance`, and any other measure asked for.
    measures: dict[str, np.ndarray]
    p: np.ndarray | None


class Totals:
    """Running totals for `size` words. `times` counts the slices, if they are in time order."""

    def __init__(self, size: int, measures: tuple[str, ...], pairs: int, times: int) -> None:
        self.measures, self.shape = measures, (pairs, times)
        self.pairs = np.zeros(size, np.int64)
        self.sums = np.zeros((len(measures), size))
        self.top_score = np.full(size, -np.inf)
        #: The slices and counts of the pair with that score.
        self.top_pair = np.zeros((size, 4), np.int64)
        self.smallest = np.full((size, min(pairs, _SMALLEST)), np.inf)
        #: Running sums of this along time give, at t, the scores and the number of the pairs that
        #: have one slice before t and one from t on.
        self.steps = np.zeros((times, 2, size))
        self.courses = Courses(times, size)

    def add(self, pair: PairWords) -> None:
        ids, score = pair.ids, pair.measures["score"]
        self.pairs[ids] += 1
        for sums, name in zip(self.sums, self.measures, strict=True):
            sums[ids] += pair.measures[name]
        higher = self._raise_top_scores(ids, score)
        self.top_pair[ids[higher], :2] = pair.a, pair.b
        self.top_pair[ids[higher], 2:] = np.column_stack([own[higher] for own in pair.counts])
        if pair.p is not None:
            largest = self.smallest.take(ids, axis=0).argmax(axis=1)
            self.smallest[ids, largest] = np.minimum(self.smallest[ids, largest], pair.p)
        self.courses.add(pair.a, pair.b, ids, score)
        for time, sign in ((pair.a + 1, 1), (pair.b + 1, -1)):
            if time < len(self.steps):
                self.steps[time, 0][ids] += sign * score
                self.steps[time, 1][ids] += sign

    def merge(self, other: "Totals", ids: np.ndarray) -> None:
        """Add other pairs' totals, whose words have these ids here."""
        self.pairs[ids] += other.pairs
        self.sums[:, ids] += other.sums
        higher = self._raise_top_scores(ids, other.top_score)
        self.top_pair[ids[higher]] = other.top_pair[higher]
        both = np.sort(np.hstack([self.smallest[ids], other.smallest]))
        self.smallest[ids] = both[:, : self.smallest.shape[1]]
        self.steps[:, :, ids] += other.steps
        self.courses.merge(other.courses, ids)

    def _raise_top_scores(self, ids: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """Gives the places of the scores that are their words' highest so far."""
        higher = np.flatnonzero(scores > self.top_score[ids])
        self.top_score[ids[higher]] = scores[higher]
        return higher

    def mean(self, measure: str) -> np.ndarray:
        return self.sums[self.measures.index(measure)] / np.maximum(self.pairs, 1)

    def p_values(self) -> np.ndarray:
        return simes(self.smallest, np.maximum(self.pairs, 1))

    def change_points(self) -> tuple[np.ndarray, np.ndarray]:
        """The slice that best divides each word's history, and the size of the step there.

        The step is the mean score of the pairs that span the cut less that of the other pairs,
        among which one of score 0 is counted. The best cut has the largest step for its standard
        error. Of equal cuts, the last is the slice in which the word is next seen.
        """
        across, spanning = np.cumsum(self.steps, axis=0).transpose(1, 0, 2)
        others = self.pairs - spanning + 1
        rest = self.sums[self.measures.index("score")] - across
        step = across / np.maximum(spanning, 1) - rest / others
        fit = np.where(spanning > 0, step * np.sqrt(spanning * others), -np.inf)
        cut = len(fit) - 1 - fit[::-1].argmax(axis=0)
        return cut, step[cut, np.arange(len(cut))]

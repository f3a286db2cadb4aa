"""Words' scores along time, gathered from pairs of slices that come in any order."""

import numpy as np

SIDES = ("from_previous", "from_first")


class Courses:
    """For each slice and word, its score against the latest and the first earlier slice with it."""

    def __init__(self, times: int, size: int) -> None:
        self.scores = np.full((times, len(SIDES), size), np.nan, np.float32)
        #: How well each score's earlier slice suits its side. Zero stands for none.
        self.fits = np.zeros(self.scores.shape, np.int16)

    def add(self, a: int, b: int, ids: np.ndarray, scores: np.ndarray) -> None:
        if b < len(self.scores):
            for side, fit in enumerate((a + 1, b - a)):
                fits = self.fits[b, side]
                better = np.flatnonzero(fit > fits[ids])
                fits[ids[better]] = fit
                self.scores[b, side][ids[better]] = scores[better]

    def merge(self, other: "Courses", ids: np.ndarray) -> None:
        """Take in other pairs' scores, whose words have these ids here."""
        time, side, word = better = np.nonzero(other.fits > self.fits[:, :, ids])
        self.fits[time, side, ids[word]] = other.fits[better]
        self.scores[time, side, ids[word]] = other.scores[better]

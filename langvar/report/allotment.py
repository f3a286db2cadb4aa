"""Sharing the page's bytes among the words: which get a sheet, and how much of one.

Every word gets its counts and its course in all slices, and its nearest words in some. What is
left goes to nearest words in all slices, and then to sentences, from the top of the lists down.
Matrices are words by slices. Sizes are estimates, so the caller measures what it then makes.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from langvar.measure.shift_means import FEWEST_FOLDS

#: Packed bytes of a count, of a point on a course, of a list of nearest words, and of a sentence.
_COUNT, _COURSE, _NEAREST, _SENTENCE = 0.9, 7, 21, 100
#: The shares of the room that may be taken before sentences: by the least sheets, and in all.
_LEAST_SHARE, _SHARE = 0.65, 0.75
_FEW_SLICES = 8
#: The first so many words and cells get two sentences in every slice.
_LEADING_WORDS, _LEADING_CELLS = 600, 8000
#: Choosing more than this would slow a run.
_MOST_SENTENCES = 60_000


@dataclass(frozen=True)
class Allotment:
    counts: np.ndarray
    #: The cells that some list names.
    named: np.ndarray
    is_timed: bool

    def within(self, room: int) -> "Allotment":
        """For as many of the first words as have room for the least sheet."""
        kept = slice(np.searchsorted(np.cumsum(self._least_bytes), _LEAST_SHARE * room))
        return Allotment(self.counts[kept], self.named[kept], self.is_timed)

    def nearest(self, depths: np.ndarray, room: int) -> np.ndarray:
        """Whether each cell gets nearest words. Words of less depth are served first."""
        few = self._few
        more = _NEAREST * (self._frequent & ~few).sum(axis=1)
        is_whole = _served(more, depths, _SHARE * room - self._least_bytes.sum())
        return (few | is_whole[:, None]) & (self.counts > 0)

    def sentences(self, depths: np.ndarray, room: int) -> np.ndarray:
        """How many sentences each cell gets."""
        most = min(_LEADING_WORDS, _LEADING_CELLS // self.counts.shape[1])
        leads = _served(np.ones(len(depths)), depths, most)
        wanted = np.where(leads[:, None], 2, self._few).clip(max=self.counts)
        most = min(room // _SENTENCE, _MOST_SENTENCES)
        return wanted * _served(wanted.sum(axis=1), depths, most)[:, None]

    @cached_property
    def _frequent(self) -> np.ndarray:
        return self.counts >= FEWEST_FOLDS

    @cached_property
    def _least_bytes(self) -> np.ndarray:
        frequent = self._frequent
        cells = _COUNT + _COURSE * self.is_timed * frequent + _NEAREST * (frequent & self._few)
        return cells.sum(axis=1)

    @cached_property
    def _few(self) -> np.ndarray:
        """The named cells, and those with the most uses: in time, one from each stretch first."""
        merits, words = self.counts.astype(float), np.arange(len(self.counts))
        if self.is_timed:
            for stretch in np.array_split(np.arange(merits.shape[1]), _FEW_SLICES):
                if len(stretch):
                    best = words, stretch[self.counts[:, stretch].argmax(axis=1)]
                    merits[best] = np.where(self.counts[best] >= FEWEST_FOLDS, np.inf, merits[best])
        few = self.named.copy()
        few[words[:, None], np.argsort(-merits, axis=1, kind="stable")[:, :_FEW_SLICES]] = True
        return few


def _served(costs: np.ndarray, depths: np.ndarray, room: float) -> np.ndarray:
    """Whether each word is reached, in order of depth, before the room runs out."""
    order, served = np.argsort(depths, kind="stable"), np.zeros(len(costs), bool)
    served[order] = np.cumsum(costs[order]) <= room
    return served

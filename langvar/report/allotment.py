"""Sharing the page's bytes among the words: which get a sheet, and how much of one.

Matrices are words by slices, and the words that a reader is likeliest to open come first. Sizes are
estimates, so the caller measures what it then makes.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from langvar.measure.shift_means import FEWEST_FOLDS

#: Packed bytes of a count, of a point on a course, of a list of nearest words, and of a sentence.
_COUNT, _COURSE, _NEAREST, SENTENCE_BYTES = 0.8, 6, 21, 100
#: The share of the room that is kept for the sentences of named cells, if they need it.
_NAMED_SHARE = 0.5
#: The shares of what is then left that the least sheets may take, and that all but sentences may.
_LEAST_SHARE, _SHARE = 0.75, 0.78
_FEW_SLICES = 8
#: The first so many words and cells get two sentences in every slice.
_LEADING_WORDS, _LEADING_CELLS = 600, 4000


@dataclass(frozen=True)
class Allotment:
    counts: np.ndarray
    #: The cells that the findings or the lists of pairs name.
    named: np.ndarray
    #: For each ranked word, the cells of the two slices in which it differs most.
    furthest: np.ndarray
    is_timed: bool
    #: False in a run without text.
    has_sentences: bool

    def beside_named(self, room: int) -> float:
        """The room that is left beside the sentences of the named cells."""
        needed = SENTENCE_BYTES * self.has_sentences * int(self.named.sum())
        return room - min(needed, _NAMED_SHARE * room)

    def within(self, room: float) -> "Allotment":
        """For as many of the first words as have room for the least sheet."""
        share = _LEAST_SHARE if self.has_sentences else 1
        kept = slice(np.searchsorted(np.cumsum(self._least_bytes), share * room))
        cells = self.counts[kept], self.named[kept], self.furthest[kept]
        return Allotment(*cells, self.is_timed, self.has_sentences)

    def nearest(self, room: float) -> np.ndarray:
        """Whether each cell gets nearest words: a few of each word's, and all of the first's."""
        more = _NEAREST * (self._frequent & ~self._few).sum(axis=1)
        is_whole = np.cumsum(more) <= _SHARE * room - self._least_bytes.sum()
        return (self._few | is_whole[:, None]) & (self.counts > 0)

    def sentences(self, most: int) -> np.ndarray:
        """How many sentences each cell gets, of `most` in all.

        Each of these claims is met for all the words, or for the first, before the next is.
        """
        words, slices = self.counts.shape
        leads = np.arange(words)[:, None] < min(_LEADING_WORDS, _LEADING_CELLS // slices)
        one = self._most_used(1, self.furthest | self.named)
        claims = [self.named, 2 * leads, one, self.furthest, self._few, self.counts > 0]
        wanted = np.zeros(self.counts.shape, np.int8)
        for claim in claims:
            added = (np.minimum(claim, self.counts) - wanted).clip(min=0).astype(np.int8)
            added[np.cumsum(added.sum(axis=1)) > most] = 0
            wanted, most = wanted + added, most - int(added.sum())
        return wanted

    @cached_property
    def _frequent(self) -> np.ndarray:
        return self.counts >= FEWEST_FOLDS

    @cached_property
    def _least_bytes(self) -> np.ndarray:
        frequent = self._frequent
        points, lists = frequent.sum(axis=1) * self.is_timed, (frequent & self._few).sum(axis=1)
        return _COUNT * frequent.shape[1] + _COURSE * points + _NEAREST * lists

    @cached_property
    def _few(self) -> np.ndarray:
        """The named cells, and those with the most uses: in time, one from each stretch first."""
        is_first, words = np.zeros_like(self.named), np.arange(len(self.counts))
        if self.is_timed:
            for stretch in np.array_split(np.arange(self.counts.shape[1]), _FEW_SLICES):
                if len(stretch):
                    is_first[words, stretch[self.counts[:, stretch].argmax(axis=1)]] = True
        return self.named | self.furthest | self._most_used(_FEW_SLICES, is_first & self._frequent)

    def _most_used(self, count: int, preferred: np.ndarray | bool = False) -> np.ndarray:
        """So many cells of each word: the `preferred`, and then those with the most uses."""
        merits = self.counts + preferred * (self.counts.max(initial=0) + 1)
        for _ in range(count):
            merits[np.arange(len(merits)), merits.argmax(axis=1)] = -1
        return merits < 0

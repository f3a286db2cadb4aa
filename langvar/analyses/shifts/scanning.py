"""From the stored tokens to the mean contexts of some words in some slices."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from langvar.analyses.shifts.space import Space
from langvar.analyses.shifts.text import CappedSlice, positions, vocabularies
from langvar.embed.context_rows import WIDTH
from langvar.measure.shift_means import FEWEST_FOLDS, Centres, Means, centred, means_of
from langvar.runtime.worker import cancellable
from langvar.store.folder import Folder
from langvar.tokens import FOLD_SHIFT, FOLDS, passages

if TYPE_CHECKING:
    from langvar.embed.contexts import ContextSums

#: An entry is one word in one slice. It has a sum and a weight for every fold.
ENTRY_BYTES = FOLDS * (4 * WIDTH + 8)
#: So many entries are worked on at a time, which keeps them in the processor's cache.
_BATCH_ENTRIES = 256


def new_sums(space: Space, targets: int) -> "ContextSums":
    from langvar.embed.contexts import ContextSums  # Numba is slow to import.

    return ContextSums(space.rows, targets, FOLDS)


def add_slice(
    sums: "ContextSums", folder: Folder, text: CappedSlice, rows: np.ndarray, targets: np.ndarray
) -> None:
    """`rows` and `targets` are by the slice's token ids: the space's row and the sum, or -1."""
    from langvar.embed.contexts import Passages

    for table in cancellable()(text.tables(folder)):
        folds = passages.column(table, "unit") >> FOLD_SHIFT
        repeats = passages.column(table, "weight")
        sums.add(
            Passages(*passages.flat(table), folds, repeats, text.stored.weighted), rows, targets
        )


def in_use(space: Space, rows: np.ndarray) -> np.ndarray:
    """For each word that has a mean in the space: whether it is among these rows."""
    found = np.zeros(len(space.means), bool)
    found[rows[(rows >= 0) & (rows < len(found))]] = True
    return found


class WordScan:
    """Some words' contexts in some slices, from one pass over their tokens.

    `words` are rows of `choice.spread_of_words` for these slices. A word has an entry for each
    slice that uses it enough, and its entries are together, in the order of the slices.
    """

    def __init__(
        self,
        folder: Folder,
        space: Space,
        texts: Sequence[CappedSlice],
        centres: Centres,
        words: pa.Table,
    ) -> None:
        self.space, self.words, self._centres = space, words["word"].combine_chunks(), centres
        self._sizes = words["slices"].to_numpy()
        self._starts = np.cumsum(self._sizes) - self._sizes
        self._sums = new_sums(space, int(self._sizes.sum()))
        #: By entry: its slice, and its uses.
        self.slices, self.uses = np.zeros(self._sizes.sum(), np.int64), self._sums.uses
        #: (slices, words with a mean in the space): whether the slice uses the word enough.
        self.in_use = np.zeros((len(texts), len(space.means)), bool)

        #: By slice.
        self.is_testable = np.array([text.stored.is_testable for text in texts])
        free = self._starts.copy()
        for number, (known, uses) in enumerate(vocabularies(folder, texts)):
            rows, enough = positions(known, space.words), np.count_nonzero(uses >= FEWEST_FOLDS)
            self.in_use[number] = in_use(space, rows[:enough])
            found = positions(known[:enough], self.words)
            (ids,) = np.nonzero(found >= 0)
            if len(ids):
                targets = np.full(len(known), -1)
                targets[ids] = free[found[ids]]
                self.slices[targets[ids]] = number
                free[found[ids]] += 1
                add_slice(self._sums, folder, texts[number], rows, targets)

    def batches(self) -> Iterator[tuple[np.ndarray, np.ndarray, Means]]:
        """Some words' numbers, their entries as (words, slices), and their centred means."""
        for size in np.unique(self._sizes):
            alike, step = np.flatnonzero(self._sizes == size), max(_BATCH_ENTRIES // size, 1)
            for start in cancellable()(range(0, len(alike), step)):
                batch = alike[start : start + step]
                entries = self._starts[batch, None] + np.arange(size)
                yield batch, entries, self._means(entries)

    def in_pairs(self, words: np.ndarray, pairs: np.ndarray) -> Iterator[Means]:
        """In batches: each word's centred means in its pair of slices, which both have it."""
        slices, step = len(self.in_use), _BATCH_ENTRIES // 2
        keys = np.repeat(np.arange(len(self.words)), self._sizes) * slices + self.slices
        entries = np.searchsorted(keys, words[:, None].astype(np.int64) * slices + pairs)
        for start in cancellable()(range(0, len(entries), step)):
            yield self._means(entries[start : start + step])

    def _means(self, entries: np.ndarray) -> Means:
        weights = np.ascontiguousarray(self._sums.weights[:, entries])
        slices = self.slices[entries]
        means = means_of(
            np.take(self._sums.sums, entries, axis=1), weights, self.is_testable[slices]
        )
        return centred(means, self._centres.of(slices))

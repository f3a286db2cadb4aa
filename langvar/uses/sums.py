"""From the stored tokens to the mean contexts of some words in some texts."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from langvar.embed.context_rows import CONTEXT_SIZE
from langvar.measure.shift_means import Centres, Means, centred, means_of
from langvar.runtime.worker import cancellable
from langvar.store.folder import Folder
from langvar.tokens import FOLDS
from langvar.uses.scan import scan
from langvar.uses.space import Space
from langvar.uses.texts import Text
from langvar.uses.vocabulary import positions, well_used

if TYPE_CHECKING:
    from langvar.embed.contexts import ContextSums

#: An entry is one word in one slice. It has a sum and a weight for every fold.
ENTRY_BYTES = FOLDS * (4 * CONTEXT_SIZE + 8)
#: The entries of one batch stay in the processor's cache.
_BATCH_ENTRIES = 256


def new_sums(space: Space, targets: int, texts: int = 1) -> "ContextSums":
    """For each fold of each of the texts."""
    from langvar.embed.contexts import ContextSums  # Numba is slow to import.

    return ContextSums(space.rows, targets, texts * FOLDS)


def word_means(
    folder: Folder, space: Space, texts: Sequence[Text], wanted: pa.Array
) -> Iterator[Means]:
    """Each text's mean contexts for these words, with no centre taken off."""
    sums = new_sums(space, len(wanted), len(texts))
    for words, parts in scan(folder, texts):
        rows, targets = positions(words, space.words), positions(words, wanted)
        for part in parts:
            sums.add(part.summed_by(part.cells), rows, targets)
    for number, text in enumerate(texts):
        own = slice(number * FOLDS, (number + 1) * FOLDS)
        yield means_of(sums.sums[own], sums.weights[own], text.is_testable)


class WordScan:
    """Some words' contexts in some slices, from one pass over their tokens.

    `words` are rows of `spread_of_words` for these slices. A word has an entry for each
    slice that uses it enough, and its entries are together, in the order of the slices.
    """

    def __init__(
        self,
        folder: Folder,
        space: Space,
        texts: Sequence[Text],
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
        self.is_testable = np.array([text.is_testable for text in texts])
        free, to_read, entries = self._starts.copy(), [], []
        for number, (known, _) in enumerate(well_used(folder, texts)):
            self.in_use[number] = space.has_among(known)
            if len(own := np.flatnonzero(positions(self.words, known) >= 0)):
                to_read.append(texts[number])
                entries.append((own, free[own]))
                self.slices[free[own]] = number
                free[own] += 1
        for known, parts in scan(folder, to_read):
            rows, found = positions(known, space.words), positions(known, self.words)
            for number, part in (one for whole in parts for one in whole.by_text()):
                entry_of = np.full(len(self.words) + 1, -1)
                entry_of[entries[number][0]] = entries[number][1]
                self._sums.add(part.summed_by(part.folds), rows, entry_of[found])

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

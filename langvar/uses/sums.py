"""From the stored tokens to the mean contexts of some words in some texts."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from langvar.embed.context_rows import CONTEXT_SIZE
from langvar.measure.shift_means import Centres, Means, centred, means_of
from langvar.runtime.worker import cancellable
from langvar.store.folder import Folder
from langvar.tokens import FOLDS
from langvar.uses.hyphen_pieces import HyphenPieces
from langvar.uses.scan import StoredPassages, scan
from langvar.uses.space import Space
from langvar.uses.texts import Text
from langvar.uses.vocabulary import positions, well_used

if TYPE_CHECKING:
    from langvar.embed.contexts import ContextSums
    from langvar.uses.phrase_list import PhraseList

#: Adds the uses in some passages, given the entry of each word there.
_Add = Callable[[StoredPassages, np.ndarray], None]
#: An entry is one word in one slice. It has a sum and a weight for every fold.
ENTRY_BYTES = FOLDS * (4 * CONTEXT_SIZE + 8)
#: The entries of one batch stay in the processor's cache.
_BATCH_ENTRIES = 256


def new_sums(space: Space, targets: int, texts: int = 1) -> "ContextSums":
    """For each fold of each of the texts."""
    from langvar.embed.contexts import ContextSums  # Numba is slow to import.

    return ContextSums(space.rows, targets, texts * FOLDS)


def word_means(
    folder: Folder,
    space: Space,
    texts: Sequence[Text],
    wanted: pa.Array,
    pieces: HyphenPieces | None = None,
) -> Iterator[Means]:
    """Each text's mean contexts for these words, with no centre taken off."""
    sums = new_sums(space, len(wanted), len(texts))
    for words, parts in scan(folder, texts, pieces.columns if pieces else ()):
        rows, targets = positions(words, space.words), positions(words, wanted)
        for part in pieces.watch(words, parts) if pieces else parts:
            sums.add(part.summed_by(part.cells), rows, targets)
    for number, text in enumerate(texts):
        own = slice(number * FOLDS, (number + 1) * FOLDS)
        yield means_of(sums.sums[own], sums.weights[own], text.is_testable)


class WordScan:
    """Some words' contexts in some slices, from one pass over their tokens.

    `words` are rows of `spread_of_words` for these slices. A word has an entry for each
    slice that uses it enough, and its entries are together, in the order of the slices. A use of
    one of the `pieces` does not count where a hyphen joins it to another word.
    """

    def __init__(
        self,
        folder: Folder,
        space: Space,
        texts: Sequence[Text],
        centres: Centres,
        words: pa.Table,
        pieces: Sequence[str] = (),
    ) -> None:
        self.space, self.words, self._centres = space, words["word"].combine_chunks(), centres
        self._folder, self._texts, self._table = folder, texts, words
        self._is_piece = np.append(
            positions(self.words, pa.array(pieces, self.words.type)) >= 0, False
        )
        self._sizes = words["slices"].to_numpy()
        self._starts = np.cumsum(self._sizes) - self._sizes
        self._sums = new_sums(space, int(self._sizes.sum()))
        #: By entry: its slice, and its uses.
        self.slices, self.uses = np.zeros(self._sizes.sum(), np.int64), self._sums.uses
        #: By slice.
        self.is_testable = np.array([text.is_testable for text in texts])

        free, to_read, entries = self._starts.copy(), [], []
        for number, own in enumerate(self._in_each_slice()):
            if len(own):
                to_read.append(texts[number])
                entries.append((own, free[own]))
                self.slices[free[own]] = number
                free[own] += 1
        for known, parts in scan(folder, to_read, self._columns):
            add = self._adder(known, positions(known, space.words))
            for number, part in (one for whole in parts for one in whole.by_text()):
                entry_of = np.full(len(self.words) + 1, -1)
                entry_of[entries[number][0]] = entries[number][1]
                add(part, entry_of)

    @property
    def in_use(self) -> np.ndarray:
        """(slices, words with a mean in the space): whether the slice uses the word enough."""
        return np.array([own for own, _ in self._well_used])

    @cached_property
    def _well_used(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """For each slice: its row of `in_use`, and the numbers of the words that it uses enough."""
        return [
            (self.space.has_among(known), np.flatnonzero(positions(self.words, known) >= 0))
            for known, _ in well_used(self._folder, self._texts)
        ]

    @property
    def _columns(self) -> list[str]:
        return ["marks"] * bool(self._is_piece.any())

    def _in_each_slice(self) -> list[np.ndarray]:
        return [own for _, own in self._well_used]

    def _adder(self, known: pa.Array, rows: np.ndarray) -> _Add:
        """For the passages of a stored slice, with these words and their rows in the space."""
        from langvar.tokens.gather import places_of  # Numba is slow to import.
        from langvar.tokens.marks import HYPHEN

        found = positions(known, self.words)
        is_piece = self._is_piece[found]

        def add(part: StoredPassages, entry_of: np.ndarray) -> None:
            text, lookup = part.summed_by(part.folds), (rows, entry_of[found])
            if is_piece.any():  # A bound use gets an id of its own, with a row but no target.
                at, ids = places_of(is_piece, part.ids), part.ids.copy()
                after = part.marks.take(at + 1, mode="wrap")
                ids[at[(part.marks[at] == HYPHEN) | (after == HYPHEN)]] += len(known)
                text = text._replace(tokens=ids)
                lookup = np.tile(rows, 2), np.append(lookup[1], np.full(len(known), -1))
            self._sums.add(text, *lookup)

        return add

    def batches(
        self, only: np.ndarray | None = None
    ) -> Iterator[tuple[np.ndarray, np.ndarray, Means]]:
        """Some words' numbers, their entries as (words, slices), and their centred means."""
        words = np.arange(len(self.words)) if only is None else only
        for size in np.unique(self._sizes[words]):
            alike, step = words[self._sizes[words] == size], max(_BATCH_ENTRIES // size, 1)
            for start in cancellable()(range(0, len(alike), step)):
                batch = alike[start : start + step]
                entries = self._starts[batch, None] + np.arange(size)
                yield batch, entries, self._means(entries)

    def in_pairs(self, words: np.ndarray, pairs: np.ndarray) -> Iterator[Means]:
        """In batches: each word's centred means in its pair of slices, which both have it."""
        slices, step = len(self._texts), _BATCH_ENTRIES // 2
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


class PhraseScan(WordScan):
    """The same for the rows of `PhraseCounts.spread`."""

    @property
    def _columns(self) -> list[str]:
        return ["marks"]

    def _in_each_slice(self) -> list[np.ndarray]:
        listed = self._table["in_slices"].combine_chunks()
        slices, phrases = (
            listed.flatten().to_numpy(),
            np.repeat(np.arange(len(listed)), self._sizes),
        )
        ends = np.cumsum(np.bincount(slices, minlength=len(self._texts)))
        return np.split(phrases[np.argsort(slices, kind="stable")], ends[:-1])

    @cached_property
    def _list(self) -> "PhraseList":
        from langvar.uses.phrase_list import PhraseList  # Numba is slow to import.

        return PhraseList(self._table["parts"].to_pylist())

    def _adder(self, known: pa.Array, rows: np.ndarray) -> _Add:
        from langvar.embed.span_contexts import add_spans

        find = self._list.finder(known)

        def add(part: StoredPassages, entry_of: np.ndarray) -> None:
            found, numbers = find(part)
            kept = (entry_of[numbers] >= 0) & part.is_counted(found)
            spans = [*found.pick(kept), entry_of[numbers[kept]]]
            add_spans(self._sums, part.summed_by(part.folds), rows, spans)

        return add

"""The scan: every question and analysis that reads the stored tokens does so through `scan`."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from langvar.runtime.worker import cancellable
from langvar.store.folder import Folder
from langvar.store.slices import StoredSlice, read_row_groups, read_vocabularies
from langvar.tokens import FOLD_SHIFT, FOLDS, PASSAGE_TOKENS, passages
from langvar.uses.texts import Text, extents

if TYPE_CHECKING:
    from langvar.embed.contexts import Passages


class StoredPassages:
    """Some passages of one stored slice."""

    def __init__(self, table: pa.Table, texts: np.ndarray, stored: StoredSlice) -> None:
        self.table, self.stored = table, stored
        #: For each passage, the number of its text among those that are scanned.
        self.texts = texts
        self.ids, self.offsets = passages.flat(table)
        self.units = passages.column(table, "unit")
        self.folds = (self.units >> FOLD_SHIFT).astype(np.int64)
        #: How often each occurs: 1, but for n-grams.
        self.repeats = passages.column(table, "weight")

    @property
    def cells(self) -> np.ndarray:
        """Each passage's place in a flat array of texts by folds."""
        return self.texts * FOLDS + self.folds

    @cached_property
    def run_ends(self) -> np.ndarray:
        """Where each passage ends or, if it was cut only for its length, where its text does."""
        goes_on = np.diff(self.offsets) == PASSAGE_TOKENS
        goes_on &= np.append(passages.column(self.table, "passage")[1:] > 0, False)
        ends = np.where(goes_on, len(self.ids), self.offsets[1:])
        return np.minimum.accumulate(ends[::-1])[::-1]

    def by_text(self) -> Iterator[tuple[int, "StoredPassages"]]:
        if len(numbers := np.unique(self.texts).tolist()) == 1:
            yield numbers[0], self
            return
        for number in numbers:
            own = self.texts == number
            yield (
                number,
                StoredPassages(passages.only(self.table, own), self.texts[own], self.stored),
            )

    def summed_by(self, cells: np.ndarray) -> "Passages":
        """As `ContextSums` takes them, with the number of the sum that each passage adds to."""
        from langvar.embed.contexts import Passages  # Numba is slow to import.

        return Passages(self.ids, self.offsets, cells, self.repeats, self.stored.weighted)


def scan(
    folder: Folder, texts: Sequence[Text]
) -> Iterator[tuple[pa.Array, Iterator[StoredPassages]]]:
    """For each stored slice that the texts have some of: its words by token id, and those parts."""
    number_of = {piece.stored.name: at for at, text in enumerate(texts) for piece in text.pieces}

    def parts(stored: StoredSlice, tokens: int) -> Iterator[StoredPassages]:
        for table in _whole_runs(_first_tokens(folder, stored, tokens)):
            yield StoredPassages(table, np.full(len(table), number_of[stored.name]), stored)

    pieces = extents(texts)
    vocabularies = read_vocabularies(folder, (piece.stored for piece in pieces))
    for piece, vocabulary in zip(pieces, vocabularies, strict=True):
        yield vocabulary["word"].combine_chunks(), parts(*piece)


def _first_tokens(folder: Folder, stored: StoredSlice, tokens: int) -> Iterator[pa.Table]:
    starts = np.cumsum([0] + [row_group.tokens for row_group in stored.row_groups])
    tables = read_row_groups(folder, stored, stored.row_groups[: np.searchsorted(starts, tokens)])
    for table, start, stop in zip(cancellable()(tables), starts, starts[1:], strict=False):
        yield table if stop <= tokens else passages.token_range(table, 0, tokens - start)


def _whole_runs(tables: Iterator[pa.Table]) -> Iterator[pa.Table]:
    """A passage that was cut for its length stays with the next, so that no phrase is lost."""
    held: list[pa.Table] = []
    for table in tables:
        table = pa.concat_tables([*held, table])
        last = np.flatnonzero(passages.lengths(table) != PASSAGE_TOKENS).max(initial=-1) + 1
        held = [table.slice(last)] if last < len(table) else []
        if last:
            yield table.slice(0, last)
    yield from held

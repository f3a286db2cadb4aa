"""The scan: every question and analysis that reads the stored tokens does so through `scan`."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, reduce
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import pyarrow as pa

from langvar.hashing import rekey
from langvar.runtime.worker import cancellable
from langvar.store.folder import Folder
from langvar.store.slices import StoredSlice, read_row_groups, read_vocabularies
from langvar.tokens import FOLD_SHIFT, FOLDS, PASSAGE_TOKENS, passages
from langvar.uses.selection import Selection
from langvar.uses.texts import Text, extents

if TYPE_CHECKING:
    from langvar.embed.contexts import Passages
    from langvar.uses.matching import Matches
    from langvar.uses.target import Target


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

    @cached_property
    def marks(self) -> np.ndarray:
        """What precedes each token. Format 3 has no marks, and only its passages part tokens."""
        from langvar.tokens import marks  # Numba is slow to import.

        found = np.full(len(self.ids), marks.SPACE, np.uint8)
        if "marks" in self.table.column_names:
            found = marks.unpacked(self.table, self.offsets)
        found[np.append(0, self.run_ends[self.run_ends < len(found)])] = marks.PUNCTUATION
        return found

    def is_counted(self, found: "Matches") -> np.ndarray:
        """N-grams overlap, so a use has its context only in the one that it is in the middle of."""
        if not self.stored.weighted:
            return np.ones(len(found.rows), bool)
        sizes = np.diff(self.offsets)[found.rows] - (found.stops - found.starts - 1)
        return found.starts - self.offsets[found.rows] == sizes // 2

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
    folder: Folder, texts: Sequence[Text], columns: Sequence[str] = ()
) -> Iterator[tuple[pa.Array, Iterator[StoredPassages]]]:
    """For each stored slice that the texts have some of: its words by token id, and those parts.

    The texts are of one selection. `columns` are read beside the usual ones.
    """
    selection = texts[0].selection if texts else None
    number_of = {label: number for number, text in enumerate(texts) for label in text.labels}
    #: By stored slice: for each text that has some of it, how far that is read.
    limits: dict[str, dict[int, int]] = defaultdict(dict)
    for number, text in enumerate(texts):
        for stored, tokens in text.pieces:
            limits[stored.name][number] = tokens
    wanted = [*passages.COLUMNS, *columns, *(selection_columns(selection) if selection else ())]

    def parts(words: pa.Array, stored: StoredSlice, tokens: int) -> Iterator[StoredPassages]:
        own, done = limits[stored.name], 0
        mentions = mentioning(folder, stored, words, selection.mentions if selection else ())
        for table in _whole_runs(_first_tokens(folder, stored, tokens, wanted)):
            numbers = np.full(len(table), next(iter(own)))
            if selection:
                codes, labels = selection.groups(table, stored, mentions(table))
                found = [number_of.get(label, -1) for label in labels]
                ends = np.array([own.get(number, 0) for number in found] + [0])[codes]
                sizes = passages.uses(table)
                is_kept, done = done + np.cumsum(sizes) - sizes < ends, done + sizes.sum()
                table, numbers = passages.only(table, is_kept), np.array(found, int)[codes[is_kept]]
            if len(table):
                yield StoredPassages(_with_units(table, stored, texts[numbers[0]]), numbers, stored)

    pieces = extents(texts)
    vocabularies = read_vocabularies(folder, (piece.stored for piece in pieces))
    for piece, vocabulary in zip(pieces, vocabularies, strict=True):
        words = vocabulary["word"].combine_chunks()
        yield words, parts(words, *piece)


def selection_columns(selection: Selection) -> list[str]:
    return selection.columns + ["document"] * bool(selection.mentions)


def mentioning(
    folder: Folder, stored: StoredSlice, words: pa.Array, targets: Sequence["Target"]
) -> Callable[[pa.Table], np.ndarray]:
    """Gives a test of which of a slice's passages are from documents that use all the targets."""

    def documents(table: pa.Table) -> np.ndarray:
        """Runs of format 3 have no numbers for them, and n-grams have none."""
        return passages.column(table, "document" if "document" in table.column_names else "key")

    def using(target: "Target") -> np.ndarray:
        from langvar.uses.matching import Matcher  # Numba is slow to import.

        matcher, found = Matcher(target, words), []
        tables = _first_tokens(folder, stored, stored.usable, [*passages.COLUMNS, "document"])
        for table in _whole_runs(tables):
            part = StoredPassages(table, np.zeros(len(table), np.int64), stored)
            found.append(
                np.unique(
                    documents(table)[matcher.find(part.ids, part.offsets, part.run_ends).rows]
                )
            )
        return np.concatenate(found)

    if not targets:
        return lambda table: np.ones(len(table), bool)
    wanted = pd.Index(np.unique(reduce(np.intersect1d, map(using, targets))))
    return lambda table: wanted.get_indexer(documents(table)) >= 0


def _with_units(table: pa.Table, stored: StoredSlice, text: Text) -> pa.Table:
    if text.by_document:
        return passages.replace(table, unit=rekey(passages.column(table, "key"), 0))
    if stored.name in text.unit_of:
        return passages.replace(
            table, unit=np.full(len(table), text.unit_of[stored.name], np.uint64)
        )
    return table


def _first_tokens(
    folder: Folder, stored: StoredSlice, tokens: int, columns: Sequence[str]
) -> Iterator[pa.Table]:
    starts = np.cumsum([0] + [row_group.tokens for row_group in stored.row_groups])
    row_groups = stored.row_groups[: np.searchsorted(starts, tokens)]
    tables = read_row_groups(folder, stored, row_groups, list(dict.fromkeys(columns)))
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

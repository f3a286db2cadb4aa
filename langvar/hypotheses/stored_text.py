"""The stored tokens as the scans of this package read them: all of them, with their folds."""

import logging
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np
import pyarrow as pa

from langvar.errors import LangvarError, listing
from langvar.runtime.worker import cancellable
from langvar.store.folder import Folder
from langvar.store.slices import StoredSlice, read_row_groups
from langvar.store.stored_run import StoredRun
from langvar.store.summary import JOB
from langvar.tokens import FOLD_SHIFT, FOLDS, passages
from langvar.tokens.tokenizer import PASSAGE_TOKENS

#: A scan's task reads about this much, and takes no more memory than this.
_TASK_TOKENS = 8_000_000
TASK_BYTES = 400_000_000


class StoredPassages:
    """Some passages of one slice."""

    def __init__(self, table: pa.Table) -> None:
        self._table = table
        self.ids, self.offsets = passages.flat(table)
        self.units = passages.column(table, "unit")
        self.folds = (self.units >> FOLD_SHIFT).astype(np.int64)
        #: How often each occurs: 1, but for n-grams.
        self.repeats = passages.column(table, "weight")

    @cached_property
    def run_ends(self) -> np.ndarray:
        """Where each passage ends or, if it was cut only for its length, where its text does."""
        goes_on = np.diff(self.offsets) == PASSAGE_TOKENS
        goes_on &= np.append(passages.column(self._table, "passage")[1:] > 0, False)
        ends = np.where(goes_on, len(self.ids), self.offsets[1:])
        return np.minimum.accumulate(ends[::-1])[::-1]

    def tokens_by_fold(self) -> np.ndarray:
        return np.bincount(self.folds, np.diff(self.offsets) * self.repeats, FOLDS)


def read_rows(folder: Folder, stored: StoredSlice) -> Iterator[StoredPassages]:
    """A passage that was cut for its length stays with the next, so that no phrase is lost."""
    held: list[pa.Table] = []
    for table in cancellable()(read_row_groups(folder, stored, stored.row_groups)):
        table = pa.concat_tables([*held, table])
        last = np.flatnonzero(passages.lengths(table) != PASSAGE_TOKENS).max(initial=-1) + 1
        held = [table.slice(last)] if last < len(table) else []
        if last:
            yield StoredPassages(table.slice(0, last))
    yield from map(StoredPassages, held)


def shares_of_tasks(slices: Sequence[StoredSlice], most: int = 10_000) -> list[list[StoredSlice]]:
    """The slices in their order, in at most so many lists of about equal size."""
    sizes = np.array([stored.usable for stored in slices])
    each = max(_TASK_TOKENS, -(-int(sizes.sum()) // most))
    cuts = np.flatnonzero(np.diff((np.cumsum(sizes) - sizes) // each, prepend=-1))
    return [list(slices[start:stop]) for start, stop in pairwise([*cuts, len(slices)])]


def stored_slices(run: StoredRun, what: str) -> dict[str, StoredSlice]:
    """By name. Refuses to give `what` from a run whose tokens will not do."""
    if run.catalog.imported:
        raise LangvarError(f"This run has only imported vectors, and {what} needs the text.")
    if run.summary.format_version < 2:
        raise LangvarError(
            f"This run is of format 1, which stored no units, and {what} needs them. To add them, "
            f"with its inputs in place: langvar run {run.folder.url(JOB)}"
        )
    if partly := [one.name for one in run.catalog.slices if one.usable < one.tokens]:
        logging.getLogger("langvar").warning(
            "The n-grams of %s were sampled or damped (slices.tokens, slices.weights), so these "
            "counts are too. tables/counts.parquet has each word's full count.",
            listing(partly, 3),
        )
    return {stored.name: stored for stored in run.catalog.slices}

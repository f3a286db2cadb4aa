"""Settling which of a slice's documents are stored, and under which keys and units."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import repeat
from typing import Literal

import numpy as np
import pyarrow as pa

from langvar.tokens import passages, sorting
from langvar.tokens.sorting import Sorter
from langvar.tokens.templates import Families

# A document that is over an eighth of its slice is cut into blocks of a sixty-fourth, or else it
# could not be divided between halves.
_LONGEST_SHARE, _BLOCK_SHARE = 8, 64


@dataclass(frozen=True)
class Policy:
    duplicates: Literal["drop", "drop-exact", "keep"]
    #: How n-grams are weighted; None for running text.
    weights: str | None
    #: Whether a slice that is all one unit's falls back to documents.
    may_ignore_unit: bool


class Settled:
    """A first pass over a slice's sorted rows counts what is kept. `tables` is the second."""

    def __init__(self, sorter: Sorter, word_hashes: np.ndarray, policy: Policy) -> None:
        self._sorter, self._policy = sorter, policy
        self._drops = policy.weights is None and policy.duplicates != "keep"
        finds_families = self._drops and policy.duplicates == "drop"
        self.families = (
            Families(word_hashes, sorter.tokens, sorter.rows) if finds_families else None
        )
        self.counts = np.zeros(len(word_hashes), np.int64)
        self.duplicates = self.near_duplicates = self.near_duplicate_tokens = 0
        #: The tokens of documents that have no unit.
        self.unitless_tokens = 0
        self._longest, self._has_copies = 0, False
        self._units: set[int] = set()
        #: For each of the sorter's tables, the rows that are kept, as bits.
        self._kept: list[np.ndarray] = []
        for table in sorter:
            self._count(self._without_duplicates(table) if self._drops else table)
        self.ignores_unit = (
            policy.may_ignore_unit and len(self._units) == 1 and 0 not in self._units
        )

    def _without_duplicates(self, table: pa.Table) -> pa.Table:
        kept, is_first = passages.first_copies(table), passages.column(table, "passage") == 0
        self.duplicates += int(passages.column(table, "weight")[is_first].sum())
        self.duplicates -= int(np.count_nonzero(kept & is_first))
        if self.families:
            near = np.flatnonzero(kept)[self.families.copies(_only(table, kept))]
            self.near_duplicates += int(np.count_nonzero(is_first[near]))
            self.near_duplicate_tokens += int(passages.lengths(table)[near].sum())
            kept[near] = False
        self._kept.append(np.packbits(kept))
        return _weighed(_only(table, kept), "none")

    def _count(self, table: pa.Table) -> None:
        if not len(table):
            return
        self.counts += passages.word_counts(table, len(self.counts))
        if self._policy.weights is None:
            keys, units = passages.column(table, "key"), passages.column(table, "unit")
            self.unitless_tokens += int(
                (passages.lengths(table) * passages.column(table, "weight"))[units == 0].sum()
            )
            self._units |= {int(units.min()), int(units.max())}
            self._longest = max(self._longest, int(passages.document_sizes(table).max()))
            self._has_copies |= passages.column(table, "weight").max() > 1
            self._has_copies |= len(passages.run_starts(keys)) < len(
                passages.run_starts(keys, units)
            )

    def tables(self) -> Iterator[pa.Table]:
        """The final rows, in key order."""
        total = int(self.counts.sum())
        if self._longest <= total // _LONGEST_SHARE and not self._has_copies:
            yield from map(passages.with_own_units, self._kept_rows())
            return
        with Sorter(total) as again:
            for table in self._kept_rows():
                table = passages.cut_long(table, total // _LONGEST_SHARE, total // _BLOCK_SHARE + 1)
                table = passages.with_own_units(table)
                spread = passages.spread_copies(table, sorting.BUCKET_TOKENS)
                again.filled(spread if self._has_copies else [table])
            yield from again

    def dropped_keys(self, keys: np.ndarray) -> np.ndarray:
        """Which of these keys belong to no document that is kept."""
        found = np.zeros(len(keys), bool)
        for table in self._kept_rows():
            found |= np.isin(keys, passages.column(table, "key"))
        return ~found

    def _kept_rows(self) -> Iterator[pa.Table]:
        for table, kept in zip(self._sorter, self._kept or repeat(None), strict=False):
            if kept is not None:
                is_kept = np.unpackbits(kept, count=len(table)).astype(bool)
                table = _weighed(_only(table, is_kept), "none")
            if self.ignores_unit:
                table = passages.replace(table, unit=np.zeros(len(table), np.uint64))
            if len(table):
                yield _weighed(table, self._policy.weights or "count")


def _only(table: pa.Table, rows: np.ndarray) -> pa.Table:
    return table if rows.all() else table.filter(rows)


def _weighed(table: pa.Table, scheme: str) -> pa.Table:
    weights = passages.column(table, "weight")
    if scheme == "log":
        weights = np.rint(1 + np.log(weights)).astype(np.int64)
    elif scheme == "none":
        weights = np.ones_like(weights)
    return passages.replace(table, weight=weights)

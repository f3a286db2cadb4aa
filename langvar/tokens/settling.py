"""Settling which documents of some slices are stored, and under which keys and units.

Long documents with the same tokens are copies. Short ones are copies only if they are the same
record: the same id and unit. The column `record` tells apart equal documents that are no copies.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np
import pyarrow as pa

from langvar.hashing import rekey
from langvar.tokens import passages, thinning, word_counts
from langvar.tokens.sizes import SliceSize
from langvar.tokens.sorting import Sorter
from langvar.tokens.templates import Families
from langvar.tokens.tokenizer import word_hashes
from langvar.tokens.vocabulary import Vocabulary

# A document that is over an eighth of its slice is cut into blocks of a sixty-fourth, or else it
# could not be divided between halves.
_LONGEST_SHARE, _BLOCK_SHARE = 8, 64
_EXAMPLE_WORDS = 25


@dataclass(frozen=True)
class Policy:
    duplicates: Literal["drop", "drop-exact", "keep"]
    #: How n-grams are weighted; None for running text.
    weights: str | None
    #: Whether a slice that is all one unit's falls back to documents.
    may_ignore_unit: bool
    seed: int


class Settled:
    """A first pass over the sorted rows drops duplicates and counts. `tables` is the second.

    All figures are arrays by slice code. No slice's rows depend on the others that are here.
    """

    def __init__(
        self, sorter: Sorter, vocabulary: Vocabulary, sizes: Sequence[SliceSize], policy: Policy
    ) -> None:
        self._sorter, self._vocabulary = sorter, vocabulary
        self._sizes, self._policy = sizes, policy
        self.duplicates, self.near_duplicates, self.near_duplicate_tokens = self._zeros(3)
        #: The tokens of documents that have no unit.
        self.unitless_tokens, self._longest = self._zeros(2)
        self._has_copies = False
        self._lowest_unit = np.full(len(sizes), np.iinfo(np.uint64).max, np.uint64)
        self._highest_unit = np.zeros(len(sizes), np.uint64)
        #: For slices with near-duplicates: the documents in the largest family, and its start.
        self.templates: dict[int, tuple[int, np.ndarray]] = {}
        self._families: dict[int, Families] = {}

    def _zeros(self, count: int) -> np.ndarray:
        return np.zeros((count, len(self._sizes)), np.int64)

    def take(self, tables: Iterable[pa.Table], rates: np.ndarray, has_years: np.ndarray) -> None:
        """Fill the sorter. Slices of n-grams have `rates`, and some keep their years apart."""
        for table in tables:
            if self._policy.weights == "count":  # A sample, with the counts of the whole.
                table, counts = word_counts.split(table)
                self._vocabulary.count(counts)
                table = _as_ngrams(thinning.thinned(table, rates), self._policy.seed, has_years)
            elif self._policy.weights:
                self._vocabulary.count(table)
                table = _as_ngrams(table, self._policy.seed, has_years)
            else:
                table = _as_documents(table, self._policy)
            if len(table):
                self._sorter.add(table)

    def first_pass(self) -> None:
        """Drop the duplicates, and count what is left."""
        if not self._policy.weights:
            if self._policy.duplicates == "drop":
                self._hashes = word_hashes(self._vocabulary.words)[self._vocabulary.spellings]
            self._sorter.rewrite(self._settle)
            self._families.clear()
        self.totals = self._vocabulary.totals(len(self._sizes))
        is_one_unit = (self._lowest_unit == self._highest_unit) & (self._lowest_unit != 0)
        self.ignores_unit = is_one_unit & self._policy.may_ignore_unit

    def _settle(self, table: pa.Table) -> pa.Table:
        if self._policy.duplicates != "keep":
            table = _weighed(self._without_duplicates(table), "none")
        if len(table):
            self._count(table)
        return table

    def _without_duplicates(self, table: pa.Table) -> pa.Table:
        codes, is_first = passages.column(table, "slice"), passages.column(table, "passage") == 0
        kept = (passages.copy_numbers(table) == 0) | (passages.column(table, "record") != 0)
        np.add.at(self.duplicates, codes, (passages.column(table, "weight") - kept) * is_first)
        if self._policy.duplicates == "drop":
            near = self._near_duplicates(table, kept)
            np.add.at(self.near_duplicates, codes[near & is_first], 1)
            np.add.at(self.near_duplicate_tokens, codes[near], passages.lengths(table)[near])
            kept &= ~near
        return passages.only(table, kept)

    def _near_duplicates(self, table: pa.Table, kept: np.ndarray) -> np.ndarray:
        """Which rows are such. Of equal documents the first is looked at."""
        codes, keys = passages.column(table, "slice"), passages.column(table, "key")
        (ids, offsets), firsts = passages.flat(table), passages.run_starts(codes, keys)
        starts = offsets[firsts]
        stops = starts + passages.document_sizes(table)[firsts]
        is_copy, bounds = np.zeros(len(firsts), bool), passages.run_starts(codes[firsts])
        ranges = pairwise([*bounds.tolist(), len(firsts)])
        for code, (first, last) in zip(codes[firsts[bounds]].tolist(), ranges, strict=True):
            size = self._sizes[code]
            if size.rows == 1:
                continue
            if code not in self._families:  # The slice before it is done.
                self._families = {code: Families(self._hashes, size.tokens, size.rows)}
            found = self._families[code].copies(ids, starts[first:last], stops[first:last])
            if found.any():
                is_copy[first:last] = found
                documents, original = self._families[code].largest()
                self.templates[code] = documents, original[:_EXAMPLE_WORDS].copy()
        return np.repeat(is_copy, np.diff(firsts, append=len(table))) & kept

    def _count(self, table: pa.Table) -> None:
        self._vocabulary.count(table)
        codes, units = passages.column(table, "slice"), passages.column(table, "unit")
        np.add.at(self.unitless_tokens, codes, passages.lengths(table) * (units == 0))
        np.minimum.at(self._lowest_unit, codes, units)
        np.maximum.at(self._highest_unit, codes, units)
        np.maximum.at(self._longest, codes, passages.document_sizes(table))
        self._has_copies |= bool(passages.copy_numbers(table).any())

    def tables(self) -> Iterator[pa.Table]:
        """The final rows, by slice and key."""
        longest = self.totals // _LONGEST_SHARE
        if (self._longest <= longest).all() and not self._has_copies:
            yield from map(passages.with_own_units, self._kept_rows())
            return
        with Sorter(np.array([size.bytes for size in self._sizes])) as again:
            for table in self._kept_rows():
                # Equal documents under one key would be trained in a row. Each short one is a unit
                # of its own, but long ones that were kept stay one unit.
                table = passages.replace(table, record=passages.copy_numbers(table))
                table = _with_keys_of_copies(table, passages.column(table, "is_short"))
                table = passages.cut_long(table, longest, self.totals // _BLOCK_SHARE + 1)
                again.add(_with_keys_of_copies(passages.with_own_units(table), True))
            yield from again.drain()

    def _kept_rows(self) -> Iterator[pa.Table]:
        for table in self._sorter.drain():
            is_ignored = self.ignores_unit[passages.column(table, "slice")]
            table = passages.replace(table, unit=passages.column(table, "unit") * ~is_ignored)
            yield _weighed(table, self._policy.weights or "count")


def _as_documents(table: pa.Table, policy: Policy) -> pa.Table:
    """With `record`, and with keys and units hashed anew, so that their order is this seed's."""
    keys, units, ids, numbers, is_short = (
        passages.column(table, name) for name in ("key", "unit", "id", "document", "is_short")
    )
    records = np.where(ids == 0, numbers, ids) * is_short
    units = passages.seeded_keys(units, policy.seed) * (units != 0)
    table = passages.replace(table, key=passages.seeded_keys(keys, policy.seed), unit=units)
    return table.append_column("record", [numbers if policy.duplicates == "keep" else records])


def _as_ngrams(table: pa.Table, seed: int, has_years: np.ndarray) -> pa.Table:
    """An n-gram has a key in each year that is kept apart, so that each is sampled by itself."""
    units = passages.column(table, "unit") * has_years[passages.column(table, "slice")]
    keys = passages.seeded_keys(passages.column(table, "key") + units, seed)
    return passages.replace(table, key=keys, unit=units)


def _with_keys_of_copies(table: pa.Table, rows: np.ndarray | bool) -> pa.Table:
    keys, copies = passages.column(table, "key"), passages.column(table, "record")
    return passages.replace(table, key=np.where(rows & (copies > 0), rekey(keys, copies), keys))


def _weighed(table: pa.Table, scheme: str) -> pa.Table:
    weights = passages.column(table, "weight")
    if scheme == "log":
        weights = np.rint(1 + np.log(weights)).astype(np.int64)
    elif scheme == "none":
        weights = np.ones_like(weights)
    return passages.replace(table, weight=weights)

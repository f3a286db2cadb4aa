"""Exact counts of the words of n-grams by slice, which go along with a sample of the n-grams."""

from typing import Any

import numpy as np
import pyarrow as pa

from langvar import columns
from langvar.jit import kernel, read_only
from langvar.tokens import passages
from langvar.tokens.tokenizer import Tokens

#: The `passage` of a row that holds a count.
COUNT = -1
COLUMNS = [*passages.COLUMNS, "marks"]
#: Counts are stored and begun anew at so many cells, or words.
MOST_CELLS, MOST_WORDS = 8_000_000, 500_000


def as_rows(code: int, counts: np.ndarray) -> pa.Table:
    """One slice's counts as passages: each has the next token id, and its count as the weight."""
    size = len(counts)
    codes, numbers = (np.full(size, value, np.int32) for value in (code, COUNT))
    zeros, offsets = np.zeros(size, np.uint64), np.arange(size + 1)
    values = [codes, zeros, zeros, numbers, counts.astype(np.int64), pa.nulls(size)]
    table = passages.with_tokens(pa.table(values, passages.COLUMNS), offsets[:-1], offsets)
    return table.append_column("marks", columns.blanks(size).view(pa.large_binary()))


def split(table: pa.Table) -> tuple[pa.Table, pa.Table]:
    """Its n-grams, and its rows of counts."""
    is_count = passages.column(table, "passage") == COUNT
    return passages.only(table, ~is_count), passages.only(table, is_count)


class CountMatrix:
    """Words by slices. An n-gram is tokenized once, and then added for each of its years."""

    def __init__(self) -> None:
        self._matrix = np.zeros((0, 0), np.int64)
        self._words = 0

    @property
    def counts(self) -> np.ndarray:
        return self._matrix[: self._words]

    def add(
        self, tokens: Tokens, grams: np.ndarray, codes: np.ndarray, weights: np.ndarray, slices: int
    ) -> np.ndarray:
        """For records, whose `grams` index the documents of `tokens`. Gives each slice's tokens."""
        self._make_room(len(tokens.words), slices)
        bounds = tokens.offsets[tokens.documents.searchsorted(np.arange(grams[-1] + 2))]
        uses = np.zeros(slices, np.int64)
        records = (
            read_only(grams, np.int64),
            read_only(codes, np.int32),
            read_only(weights, np.int64),
        )
        _add(read_only(tokens.ids, np.int32), bounds, *records, self._matrix, uses)
        return uses

    def _make_room(self, words: int, slices: int) -> None:
        rows, width = self._matrix.shape
        if words > rows or slices > width:  # Rows that are never touched cost nothing.
            larger = np.zeros((max(2 * words, rows), slices), np.int64)
            larger[: self._words, :width] = self._matrix[: self._words]
            self._matrix = larger
        self._words = words


@kernel
def _add(
    ids: Any, bounds: Any, grams: Any, codes: Any, weights: Any, matrix: Any, uses: Any
) -> None:
    for record in range(len(grams)):
        gram, code, weight = np.uint64(grams[record]), np.uint32(codes[record]), weights[record]
        start, stop = bounds[gram], bounds[gram + np.uint64(1)]
        uses[code] += weight * (stop - start)
        for at in range(start, stop):
            matrix[np.uint32(ids[np.uint64(at)]), code] += weight

"""How a slice's tokens are spread over its units, in bounded memory."""

import numpy as np
import pyarrow as pa

from langvar.tokens import BIN_SHIFT, BINS, passages

#: A slice's profile lists so many of its largest units, and of its first documents.
_LISTED = 2000
#: Beyond so many units, their number is estimated from those with the lowest hashes.
_MOST_HELD = 1_000_000


def bins_of(table: pa.Table) -> np.ndarray:
    return (passages.column(table, "unit") >> BIN_SHIFT).astype(np.intp)


class UnitTally:
    """Takes a slice's tables in key order."""

    def __init__(self) -> None:
        self._bins = np.zeros(BINS, np.int64)
        self._units = self._keys = np.zeros(0, np.uint64)
        self._unit_tokens = self._key_tokens = np.zeros(0, np.int64)
        #: Every unit with a hash up to this is held, and so are the largest others.
        self._limit = np.iinfo(np.uint64).max

    def add(self, table: pa.Table) -> None:
        sizes, units = passages.uses(table), passages.column(table, "unit")
        self._bins += np.bincount(bins_of(table), sizes, BINS).astype(np.int64)
        self._units, self._unit_tokens = _summed(self._units, self._unit_tokens, units, sizes)
        if len(self._units) > _MOST_HELD:
            while np.count_nonzero(self._units <= self._limit) > _MOST_HELD // 2:
                self._limit //= 2
            held = self._units <= self._limit
            held[self._largest()] = True
            self._units, self._unit_tokens = self._units[held], self._unit_tokens[held]
        if len(self._keys) <= _LISTED:
            keys = passages.column(table, "key")
            self._keys, self._key_tokens = _summed(self._keys, self._key_tokens, keys, sizes)

    def _largest(self) -> np.ndarray:
        tokens = self._unit_tokens
        least = np.partition(tokens, -_LISTED)[-_LISTED] if len(tokens) > _LISTED else 0
        large = np.flatnonzero(tokens >= least)
        return large[np.argsort(-tokens[large], kind="stable")[:_LISTED]]

    @property
    def count(self) -> int:
        return round(np.count_nonzero(self._units <= self._limit) * (2**64 / (self._limit + 1)))

    @property
    def largest_unit(self) -> int:
        return int(self._unit_tokens.max(initial=0))

    def profile(self) -> dict[str, np.ndarray]:
        """Tokens by bin, in the largest units, and in the documents with the lowest keys."""
        largest = self._largest()
        return {
            "bin_tokens": self._bins,
            "units": self._units[largest],
            "unit_tokens": self._unit_tokens[largest],
            "keys": self._keys[:_LISTED],
            "key_tokens": self._key_tokens[:_LISTED],
        }


def _summed(
    hashes: np.ndarray, tokens: np.ndarray, more: np.ndarray, more_tokens: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Distinct hashes in order, each with its tokens."""
    order = np.argsort(more)
    hashes, tokens = np.append(hashes, more[order]), np.append(tokens, more_tokens[order])
    order = np.argsort(hashes, kind="stable")  # This kind merges two sorted runs in one pass.
    starts = passages.run_starts(hashes[order])
    return hashes[order[starts]], np.add.reduceat(tokens[order], starts)


def count_by_slice(table: pa.Table) -> tuple[list[int], list[int]]:
    """For each of some whole slices, in the order of their codes: its units, and its largest."""
    order = passages.key_order(passages.replace(table, key=passages.column(table, "unit")), [])
    codes, units = (passages.column(table, name)[order] for name in ("slice", "unit"))
    starts = passages.run_starts(codes, units)
    tokens = np.add.reduceat(passages.uses(table)[order], starts)
    firsts = passages.run_starts(codes[starts])
    counts = np.diff(firsts, append=len(starts))
    return counts.tolist(), np.maximum.reduceat(tokens, firsts).tolist()

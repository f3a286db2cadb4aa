"""How many distinct n-grams a slice has, judged from those with the lowest keys.

The keys that count follow from the number of records alone, so samples of any parts can be joined.
"""

from collections.abc import Collection, Iterable

import numpy as np
import pyarrow as pa

from langvar.hashing import rekey
from langvar.tokens import passages

#: Up to so many records the count is exact.
SAMPLED_RECORDS = 200_000


def _highest_key(records: int) -> np.uint64:
    return np.uint64((2**64 - 1) * SAMPLED_RECORDS // max(records, SAMPLED_RECORDS))


class LowestKeys:
    def __init__(self) -> None:
        self.records = 0
        self._held: list[np.ndarray] = [np.zeros(0, own) for own in ("int32", "uint64", "uint64")]

    def add(self, codes: np.ndarray, keys: np.ndarray, units: np.ndarray) -> None:
        self.records += len(keys)
        highest = _highest_key(self.records)
        old, new = np.flatnonzero(self._held[1] <= highest), np.flatnonzero(keys <= highest)
        self._held = [
            np.append(held[old], more[new])
            for held, more in zip(self._held, (codes, keys, units), strict=True)
        ]

    def table(self, names: pa.Array) -> pa.Table:
        codes, keys, units = self._held
        return pa.table({"slice": names.take(codes), "key": keys, "unit": units})


def count(tables: Iterable[pa.Table], records: int, by_year: Collection[str]) -> dict[str, int]:
    """From the tables of all `records`. In the slices `by_year`, an n-gram counts in each year."""
    highest = _highest_key(records)
    low = pa.concat_tables(one.filter(passages.column(one, "key") <= highest) for one in tables)
    slices = low["slice"].combine_chunks().dictionary_encode()
    names, codes = slices.dictionary.to_pylist(), slices.indices.to_numpy()
    has_years = np.array([name in by_year for name in names], bool)
    keys = passages.column(low, "key") + passages.column(low, "unit") * has_years[codes]
    _, firsts = np.unique(rekey(keys, codes), return_index=True)
    found = np.bincount(codes[firsts]) * max(records / SAMPLED_RECORDS, 1)
    return dict(zip(names, map(round, found.tolist()), strict=True))

"""Keeping a random share of the uses of n-grams, so that a slice need not be sorted whole."""

from typing import Any

import numpy as np
import pyarrow as pa

from langvar.hashing import rekey
from langvar.jit import kernel, read_only
from langvar.tokens import passages

#: Beyond so many distinct n-grams, their number is estimated from those with the lowest keys.
_MOST_HELD = 4_000_000
MEMORY = 80 * _MOST_HELD


class Thinning:
    """Keeps each use of an n-gram with its slice's chance in `rates`.

    The draw follows from a row's seeded key and its weight, not from where the row was stored.
    """

    def __init__(self, rates: np.ndarray) -> None:
        self.rates = rates
        self._keys: list[np.ndarray] = []
        self._codes: list[np.ndarray] = []
        self._held, self._limit = 0, np.iinfo(np.uint64).max

    def thinned(self, table: pa.Table) -> pa.Table:
        codes, keys = passages.column(table, "slice"), passages.column(table, "key")
        self._note(codes, keys, passages.column(table, "passage") == 0)
        weights = passages.column(table, "weight")
        drawn = np.empty(len(table), np.int64)
        _draw(rekey(keys, weights), read_only(weights, np.int64), self.rates[codes], drawn)
        return passages.only(passages.replace(table, weight=drawn), drawn > 0)

    def documents(self) -> list[int]:
        """The distinct n-grams of each slice, kept or not."""
        self._drop_repeats()
        held = np.bincount(self._codes[0], minlength=len(self.rates))
        return [round(count * 2**64 / (self._limit + 1)) for count in held.tolist()]

    def _note(self, codes: np.ndarray, keys: np.ndarray, is_first: np.ndarray) -> None:
        wanted = is_first & (keys <= self._limit)
        self._keys.append(keys[wanted])
        self._codes.append(codes[wanted])
        self._held += len(self._keys[-1])
        if self._held > _MOST_HELD * 3 // 2:
            self._drop_repeats()

    def _drop_repeats(self) -> None:
        keys, codes = np.concatenate(self._keys), np.concatenate(self._codes)
        order = passages.key_order(pa.table({"slice": codes, "key": keys}), [])
        order = order[passages.run_starts(codes[order], keys[order])]
        while len(order) > _MOST_HELD:
            self._limit //= 2
            order = order[keys[order] <= self._limit]
        self._keys, self._codes, self._held = [keys[order]], [codes[order]], len(order)


@kernel
def _draw(seeds: Any, weights: Any, rates: Any, drawn: Any) -> None:
    """Binomial draws, by skipping from each kept use to the next."""
    for row in range(len(drawn)):
        if rates[row] >= 1:
            drawn[row] = weights[row]
            continue
        state, scale = seeds[row], 1 / np.log1p(-rates[row])
        passed, count = 0.0, -1
        while passed <= weights[row]:
            state += np.uint64(0x9E3779B97F4A7C15)
            mixed = (state ^ state >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
            mixed = (mixed ^ mixed >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
            uniform = (np.float64(mixed >> np.uint64(12)) + 0.5) / 2.0**52
            passed, count = passed + np.floor(np.log(uniform) * scale) + 1, count + 1
        drawn[row] = count

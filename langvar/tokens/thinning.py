"""Keeping a random share of the uses of n-grams, so that a slice need not be stored whole.

A record's draw follows from its n-gram, year and count alone. A record that is drawn at one rate is
drawn at every higher rate. So reading may keep too many records, and trimming them later gives
the very sample that the exact rate would have.
"""

from typing import Any

import numpy as np
import pyarrow as pa

from langvar import hashing
from langvar.jit import kernel, read_only, step
from langvar.tokens import passages

#: A slice is thinned to twice its budget and so many tokens, which chance cannot undo.
_SPARE_TOKENS = 1000
_scramble = step(hashing.scramble)


def rate(budget: int, uses: float) -> float:
    """The share that is stored of a slice with so many tokens.

    >>> rate(2000, 50_000), rate(2000, 4000)
    (0.1, 1.0)
    """
    return min((2 * budget + _SPARE_TOKENS) / max(uses, 1), 1.0)


def draw(keys: np.ndarray, weights: np.ndarray, codes: np.ndarray, rates: np.ndarray) -> np.ndarray:
    """How many of each record's uses are kept, each with its slice's chance in `rates`.

    `keys` are the records' `key` plus their `unit`, before any seed has entered.
    """
    drawn = np.empty(len(keys), np.int64)
    hazards = -np.log1p(-np.where(rates < 1, rates, 0))
    arrays = read_only(keys, np.uint64), read_only(weights, np.int64), read_only(codes, np.int32)
    _draw(*arrays, hazards, drawn)
    return drawn


def draw_rows(table: pa.Table, rates: np.ndarray) -> np.ndarray:
    """`draw`, for a table of passages."""
    keys, units, weights, codes = (
        passages.column(table, name) for name in ("key", "unit", "weight", "slice")
    )
    return draw(keys + units, weights, codes, rates)


def thinned(table: pa.Table, rates: np.ndarray) -> pa.Table:
    drawn = draw_rows(table, rates)
    return passages.only(passages.replace(table, weight=drawn), drawn > 0)


@kernel
def _draw(keys: Any, weights: Any, codes: Any, hazards: Any, drawn: Any) -> None:
    """Binomial draws, by skipping from each kept use to the next. A hazard of 0 keeps them all."""
    for row in range(len(drawn)):
        weight, hazard = weights[row], hazards[np.uint32(codes[row])]
        if hazard == 0:
            drawn[row] = weight
            continue
        state = _scramble(keys[row] + np.uint64(weight) * hashing.STEP)
        passed, count = 0.0, 0
        while True:
            state += hashing.STEP
            uniform = (np.int64(_scramble(state) >> np.uint64(12)) + 0.5) / 2.0**52
            if 1 - uniform >= (weight - passed) * hazard:  # This spares most records a logarithm.
                break
            passed += np.floor(-np.log(uniform) / hazard) + 1
            if passed > weight:
                break
            count += 1
        drawn[row] = count

"""Looking up and copying token ids, without first widening every index as NumPy and Arrow do."""

from typing import Any

import numpy as np

from langvar.jit import kernel, read_only


def look_up(table: np.ndarray, ids: np.ndarray) -> np.ndarray:
    """`table[ids]`, as int32.

    >>> look_up(np.array([7, 8, 9]), np.array([2, 0])).tolist()
    [9, 7]
    """
    found = np.empty(len(ids), np.int32)
    if not _look_up(read_only(table, np.int32), read_only(ids, np.int32), found):
        raise IndexError("a token id is outside its dictionary")
    return found


def take_runs(
    ids: np.ndarray, offsets: np.ndarray, rows: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The runs `ids[offsets[row]:offsets[row + 1]]` one after another, and their new offsets."""
    new_offsets = np.concatenate([[0], np.cumsum(np.diff(offsets)[rows])])
    taken = np.empty(new_offsets[-1], np.int32)
    _take_runs(read_only(ids, np.int32), offsets[rows], new_offsets, taken)
    return taken, new_offsets


@kernel
def _look_up(table: Any, ids: Any, found: Any) -> bool:
    for at in range(len(ids)):
        row = np.uint32(ids[at])
        if row >= len(table):
            return False
        found[at] = table[row]
    return True


@kernel
def _take_runs(ids: Any, starts: Any, offsets: Any, taken: Any) -> None:
    for run in range(len(starts)):
        start, out = starts[run], offsets[run]
        for step in range(offsets[run + 1] - out):
            taken[np.uint64(out + step)] = ids[np.uint64(start + step)]


def thin_evenly(
    bins: np.ndarray, sizes: np.ndarray, rates: np.ndarray, owed: np.ndarray
) -> np.ndarray:
    """Which rows to keep so that each bin keeps at least its rate of its tokens, all along.

    `owed` carries each bin's balance from call to call, and starts at zero.

    >>> thin_evenly(np.zeros(4), np.ones(4), np.array([0.5]), np.zeros(1)).tolist()
    [True, False, True, False]
    """
    kept = np.empty(len(bins), np.bool_)
    _thin_evenly(read_only(bins, np.int64), read_only(sizes, np.int64), rates, owed, kept)
    return kept


@kernel
def _thin_evenly(bins: Any, sizes: Any, rates: Any, owed: Any, kept: Any) -> None:
    for row in range(len(bins)):
        owed[bins[row]] += rates[bins[row]] * sizes[row]
        kept[row] = owed[bins[row]] > 0
        owed[bins[row]] -= kept[row] * sizes[row]

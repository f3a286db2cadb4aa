"""Looking up and copying token ids, without first widening every index as NumPy and Arrow do."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa

from langvar import columns
from langvar.jit import kernel, move, read_only, step
from langvar.tokens.intrinsics import prefetch


def with_room(array: np.ndarray, used: int, more: int) -> np.ndarray:
    """The array if `more` fit after its `used` start, or else a longer one with that start."""
    if used + more <= len(array):
        return array
    longer = np.empty((max(used + more, 2 * used), *array.shape[1:]), array.dtype)
    longer[:used] = array[:used]
    return longer


def look_up(table: np.ndarray, ids: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
    """`table[ids]`, as int32.

    >>> look_up(np.array([7, 8, 9]), np.array([2, 0])).tolist()
    [9, 7]
    """
    found = np.empty(len(ids), np.int32) if out is None else out
    if not _look_up(read_only(table, np.int32), read_only(ids, np.int32), found):
        raise IndexError("a token id is outside its dictionary")
    return found


def places_of(is_wanted: np.ndarray, ids: np.ndarray) -> np.ndarray:
    """`np.flatnonzero(is_wanted[ids])`, where few are wanted.

    >>> places_of(np.array([False, True]), np.array([1, 0, 1])).tolist()
    [0, 2]
    """
    places = np.empty(len(ids), np.int32)
    return places[: _places_of(is_wanted, read_only(ids, np.int32), places)].copy()


@kernel
def _places_of(is_wanted: Any, ids: Any, places: Any) -> int:
    count = 0
    for at in range(len(ids)):
        if is_wanted[np.uint32(ids[at])]:
            places[count], count = at, count + 1
    return count


def take_runs(
    ids: np.ndarray, offsets: np.ndarray, rows: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The runs `ids[offsets[row]:offsets[row + 1]]` one after another, and their new offsets."""
    sizes = np.diff(offsets)[rows]
    taken = np.empty(sizes.sum(), np.int32)
    return taken, copy_runs(read_only(ids, np.int32), offsets[rows], sizes, taken)


def copy_runs(
    source: np.ndarray, starts: np.ndarray, sizes: np.ndarray, to: np.ndarray
) -> np.ndarray:
    """Copy runs of `source` one after another into `to`, and give their offsets there.

    They may be one array, if the runs are in order and move towards its start.

    >>> values = np.arange(6)
    >>> copy_runs(values, np.array([1, 4]), np.array([2, 2]), values).tolist()
    [0, 2, 4]
    >>> values[:4].tolist()
    [1, 2, 4, 5]
    """
    offsets = np.append(0, np.cumsum(sizes))
    width, as_bytes = source.itemsize, read_only(source.view(np.uint8), np.uint8)
    _copy_runs(as_bytes, starts * width, offsets * width, to.view(np.uint8))
    return offsets


def take_strings(text: pa.Array, rows: np.ndarray) -> pa.Array:
    """`text.take(rows)`, for `large_string` without nulls.

    >>> take_strings(columns.strings(["a", "bc", "d"])[1:], np.array([1, 0])).to_pylist()
    ['d', 'bc']
    """
    offsets = columns.offsets_of(text)
    starts = offsets.take(rows)
    sizes = offsets[1:].take(rows) - starts
    taken = np.empty(sizes.sum(), np.uint8)
    bounds = copy_runs(columns.bytes_of(text), starts - offsets[0], sizes, taken)
    return columns.from_bytes(taken, bounds)


def count(data: np.ndarray, character: str) -> int:
    """How many bytes are an ASCII character. `bytes.count` is far slower, and holds the GIL.

    >>> count(np.frombuffer(b"ab" * 5000, np.uint8), "b")
    5000
    """
    return _count(read_only(data, np.uint8), ord(character))


@kernel
def _count(data: Any, wanted: int) -> int:
    total: Any = 0
    for start in range(0, len(data), 1 << 15):
        found = np.uint16(0)  # Narrow sums fill a vector with more bytes.
        for at in range(start, min(start + (1 << 15), len(data))):
            found = np.uint16(found + (data[np.uint64(at)] == np.uint8(wanted)))
        total += found
    return total


def take_groups(
    ids: np.ndarray, offsets: np.ndarray, rows: np.ndarray, firsts: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Like `take_runs`, but each group of `rows`, from one of `firsts` on, gets ids of its own.

    Also gives the old id of each new one, and the bounds of each group's new ids.

    >>> ids, offsets = np.array([7, 9, 7, 7]), np.array([0, 3, 4])
    >>> [one.tolist() for one in take_groups(ids, offsets, np.arange(2), np.arange(2))]
    [[0, 1, 0, 2], [0, 3, 4], [7, 9, 7], [0, 2, 3]]
    """
    new_offsets = np.concatenate([[0], np.cumsum(np.diff(offsets)[rows])])
    taken, old_ids = np.empty(new_offsets[-1], np.int32), np.empty(len(ids) + 1, np.int32)
    latest, bounds = np.full(ids.max() + 1, -1, np.int32), np.zeros(len(firsts) + 1, np.int64)
    runs = offsets[rows], new_offsets, np.append(firsts, len(rows))
    _take_groups(read_only(ids, np.int32), *runs, latest, taken, old_ids, bounds)
    return taken, new_offsets, old_ids[: bounds[-1]].copy(), bounds


def each_group(
    ids: np.ndarray, starts: np.ndarray, sizes: np.ndarray, cuts: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """As `take_groups`, for the runs between each two `cuts` in turn, which stay in the cache.

    Gives the ids, their offsets, and the old id of each new one.
    """
    latest, bounds = np.full(ids.max() + 1, -1, np.int32), np.zeros(2, np.int64)
    for first, last in pairwise(cuts):
        offsets = np.append(0, np.cumsum(sizes[first:last]))
        taken, old_ids = np.empty(offsets[-1], np.int32), np.empty(offsets[-1] + 1, np.int32)
        runs = starts[first:last], offsets, np.array([0, last - first], np.int64)
        _take_groups(read_only(ids, np.int32), *runs, latest, taken, old_ids, bounds)
        latest[old_ids[: bounds[1]]] = -1
        yield taken, offsets, old_ids[: bounds[1]]


@kernel
def _take_groups(
    ids: Any,
    starts: Any,
    offsets: Any,
    groups: Any,
    latest: Any,
    taken: Any,
    old_ids: Any,
    bounds: Any,
) -> None:
    count: Any = 0
    for group in range(len(groups) - 1):
        first = count
        for run in range(groups[group], groups[group + 1]):
            _fetch_ahead(ids, starts, run)
            start, out = starts[run], offsets[run]
            for at in range(offsets[run + 1] - out):
                # No branch: the processor could not foresee which words are new.
                old = old_ids[np.uint64(count)] = np.uint32(ids[np.uint64(start + at)])
                known = latest[old]
                is_new = np.int64(known < first)
                latest[old] = taken[np.uint64(out + at)] = known + is_new * (count - known)
                count += is_new
        bounds[group + 1] = count


def add_counts(
    counts: np.ndarray, ids: np.ndarray, offsets: np.ndarray, weights: np.ndarray
) -> None:
    """Add each run's weight to the count of each of its ids."""
    if len(ids) and ids.max() >= len(counts):
        raise IndexError("a token id is outside its dictionary")
    _add_counts(counts, read_only(ids, np.int32), offsets, read_only(weights, np.int64))


@kernel
def _add_counts(counts: Any, ids: Any, offsets: Any, weights: Any) -> None:
    for run in range(len(weights)):
        weight = weights[run]
        for at in range(offsets[run], offsets[run + 1]):
            counts[np.uint32(ids[np.uint64(at)])] += weight


@kernel
def _look_up(table: Any, ids: Any, found: Any) -> bool:
    for at in range(len(ids)):
        row = np.uint32(ids[at])
        if row >= len(table):
            return False
        found[at] = table[row]
    return True


@kernel
def _copy_runs(source: Any, starts: Any, places: Any, to: Any) -> None:
    first = 0  # Runs that follow each other in the source are moved as one.
    for run in range(len(starts)):
        _fetch_ahead(source, starts, run)
        size = places[run + 1] - places[first]
        if run + 1 == len(starts) or starts[run + 1] != starts[first] + size:
            move(to, places[first], source, starts[first], size)
            first = run + 1


@step
def _fetch_ahead(values: Any, starts: Any, run: int) -> None:
    """Runs lie anywhere in memory, and most touch three lines of the cache."""
    later = starts[min(run + 8, len(starts) - 1)]
    for line in range(3):
        prefetch(values, np.uint64(later + line * 64 // values.itemsize))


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

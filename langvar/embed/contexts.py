"""The context of each use of a word, summed by fold. `context_rows` says what a context is."""

from typing import Any, NamedTuple

import numpy as np

from langvar.embed.context_rows import CONTEXT_SIZE, REACH, SIDE_SIZE, WIDE_SIZE
from langvar.embed.lanes import (
    LANES,
    LINE,
    add,
    add_product,
    load,
    prefetch,
    registers,
    splat,
    store,
    totals,
)
from langvar.jit import aligned_zeros, kernel, read_only, step

_PARTS = WIDE_SIZE // LANES
# The kernel's rows are the wide row, the short row, 2 * SIDE_SIZE zeros, and the short row again.
# The near part is then the sum of two plain loads.
_STRIDE = CONTEXT_SIZE + 2 * SIDE_SIZE
#: Memory is asked for this many tokens or uses before it is needed.
_AHEAD = 6
_MARGIN = REACH + _AHEAD
#: With rows in whole steps of this size, a window's running sum is exact in float32.
_STEP = 2.0**-16


class Passages(NamedTuple):
    """Text to scan. No context crosses from one passage to the next."""

    #: Passage i is `tokens[offsets[i]:offsets[i + 1]]`.
    tokens: np.ndarray
    offsets: np.ndarray
    folds: np.ndarray
    #: How often each passage occurs: 1, but for n-grams.
    repeats: np.ndarray
    #: N-grams overlap, so that each use is in several. It is counted where it is in the middle.
    middles_only: bool = False


class ContextSums:
    """Running sums for some targets, such as one word in one slice.

    A word used n times in one passage gives each use the weight 1 / sqrt(n), since those uses say
    much the same. A use with no known word in reach is left out.
    """

    def __init__(self, rows: np.ndarray, targets: int, folds: int) -> None:
        # One more row, of zeros, stands for every word without one.
        self._rows = aligned_zeros(len(rows) + 1, _STRIDE)
        self._rows[:-1, :WIDE_SIZE] = np.rint(rows[:, :WIDE_SIZE] / _STEP) * _STEP
        self._rows[:-1, WIDE_SIZE : WIDE_SIZE + SIDE_SIZE] = rows[:, WIDE_SIZE:]
        self._rows[:-1, -SIDE_SIZE:] = rows[:, WIDE_SIZE:]
        self.sums = aligned_zeros(folds * targets, CONTEXT_SIZE).reshape(
            folds, targets, CONTEXT_SIZE
        )
        #: (folds, targets), like the sums, but each target's are together in memory.
        self.weights = np.zeros((targets, folds)).T
        self.uses = np.zeros(targets, np.int64)

    def add(self, text: Passages, rows: np.ndarray, targets: np.ndarray) -> None:
        """`rows` and `targets` give each token id's row and target, or -1 if it has none."""
        longest = np.diff(text.offsets).max(initial=0)
        _add_contexts(
            read_only(text.tokens, np.int32),
            read_only(text.offsets, np.int64),
            read_only(text.folds, np.int64),
            read_only(text.repeats, np.int64),
            text.middles_only,
            read_only(np.column_stack([self.row_starts(rows), targets]), np.int32),
            *self.buffers(),
            np.empty(longest + 2 * _MARGIN, np.int32),
            np.empty((longest + 1, 2), np.int32),
            np.zeros(LANES, np.float32),
        )

    def row_starts(self, rows: np.ndarray) -> np.ndarray:
        """Where these rows are in the first of the `buffers`."""
        return (np.where(rows < 0, len(self._rows) - 1, rows) * _STRIDE).astype(np.int32)

    def buffers(self) -> tuple[np.ndarray, ...]:
        """For a kernel: the rows, the sums, the weights, the uses, and a zero for each target."""
        totals = self.sums.reshape(-1), self.weights.T, self.uses
        return self._rows.reshape(-1), *totals, np.zeros(len(self.uses), np.int32)


@kernel
def _add_contexts(
    tokens: Any,
    offsets: Any,
    folds: Any,
    repeats: Any,
    middles_only: bool,
    lookup: Any,
    rows: Any,
    sums: Any,
    weights: Any,
    uses: Any,
    seen: Any,
    line: Any,
    found: Any,
    spare: Any,
) -> None:
    """`lookup` has where each token id's row starts, and its target.

    For the open passage, `line` holds those starts between margins of blank rows, `found` the
    place and target of each use, and `seen` the uses of each target.
    """
    blank, targets = len(rows) - _STRIDE, len(uses)
    for passage in range(len(folds)):
        first, fold, repeat = offsets[passage], folds[passage], repeats[passage]
        size, count = offsets[passage + 1] - first, 0
        for at in range(size):
            token = np.uint32(tokens[_at(first + at)])
            line[_at(_MARGIN + at)] = lookup[token, 0]
            found[_at(count), 0], found[_at(count), 1] = _MARGIN + at, lookup[token, 1]
            count += (lookup[token, 1] >= 0) & (not middles_only or at == size // 2)
        for at in range(_MARGIN):
            line[at] = line[_at(_MARGIN + size + at)] = blank
        for use in range(count):
            seen[_at(found[_at(use), 1])] += 1

        # The weights form a triangle, so three rows are enough to move the window on by a token.
        window, slope, here = registers(_PARTS), registers(_PARTS), -REACH
        for use in range(count):
            place, target = found[_at(use), 0], found[_at(use), 1]
            coming = _at(min(use + _AHEAD, count - 1))
            for x in range(0, CONTEXT_SIZE, LINE):
                prefetch(sums, (fold * targets + found[coming, 1]) * CONTEXT_SIZE + x)
            prefetch(weights, found[coming, 1] * weights.shape[1] + fold)
            if place - here > REACH:
                here = place
                _start_window(window, slope, rows, line, here)
            while here < place:
                here += 1
                _move_window(window, slope, rows, line, here)

            own, itself = line[_at(here)], np.int32(REACH + 1)
            if seen[_at(target)] > 1 or middles_only:
                for away in range(1, REACH + 1):
                    left, right = line[_at(here - away)], line[_at(here + away)]
                    itself += (REACH + 1 - away) * (np.int32(left == own) + np.int32(right == own))
            wide, squares, less = registers(_PARTS), registers(1), splat(np.float32(-itself))
            for x in range(_PARTS):
                wide[x] = add_product(window[x], less, load(rows, own + x * LANES))
                squares[0] = add_product(squares[0], wide[x], wide[x])
            store(spare, 0, totals(squares, 0))
            if spare[0] == 0:
                continue

            weight = np.float32(repeat) / np.sqrt(np.float32(seen[_at(target)]))
            weights[_at(target), _at(fold)] += weight
            uses[_at(target)] += repeat
            start, scale = (
                (fold * targets + target) * CONTEXT_SIZE,
                splat(weight / np.sqrt(spare[0])),
            )
            for x in range(_PARTS):
                to = start + x * LANES
                store(sums, to, add_product(load(sums, to), scale, wide[x]))
            before, after = line[_at(here - 1)] + WIDE_SIZE, line[_at(here + 1)] + CONTEXT_SIZE
            for x in range(0, 2 * SIDE_SIZE, LANES):
                to, sides = (
                    start + WIDE_SIZE + x,
                    add(load(rows, before + x), load(rows, after + x)),
                )
                store(sums, to, add_product(load(sums, to), splat(weight), sides))
        for use in range(count):
            seen[_at(found[_at(use), 1])] = 0


@step
def _at(index: Any) -> Any:
    """An unsigned index spares Numba its test for a negative one."""
    return np.uint64(index)


@step
def _start_window(window: Any, slope: Any, rows: Any, line: Any, here: int) -> None:
    """The weighted sum around `here`, and by how much it exceeds that of the token before."""
    for x in range(_PARTS):
        window[x] = slope[x] = splat(0)
    for away in range(-REACH - 1, REACH + 1):
        row, weight = line[_at(here + away)], splat(np.float32(REACH + 1 - abs(away)))
        sign = splat(np.float32(-1 if away < 0 else 1))
        for x in range(_PARTS):
            window[x] = add_product(window[x], weight, load(rows, row + x * LANES))
            slope[x] = add_product(slope[x], sign, load(rows, row + x * LANES))


@step
def _move_window(window: Any, slope: Any, rows: Any, line: Any, here: int) -> None:
    """From the token before `here`."""
    entering, passing = line[_at(here + REACH)], line[_at(here - 1)]
    leaving, coming = line[_at(here - REACH - 2)], line[_at(here + REACH + _AHEAD)]
    for x in range(0, CONTEXT_SIZE, LINE):
        prefetch(rows, coming + x)
    for x in range(_PARTS):
        ends = add(load(rows, entering + x * LANES), load(rows, leaving + x * LANES))
        bend = add_product(ends, splat(-2), load(rows, passing + x * LANES))
        slope[x] = add(slope[x], bend)
        window[x] = add(window[x], slope[x])

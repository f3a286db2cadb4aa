"""The context of each use of a word, summed by fold. `context_rows` says what a context is."""

from typing import Any, NamedTuple

import numpy as np

from langvar.embed.context_rows import REACH, SIDE, WIDE, WIDTH
from langvar.embed.lanes import (
    LANES,
    LINE,
    add,
    add_product,
    aligned_zeros,
    load,
    prefetch,
    registers,
    splat,
    store,
    totals,
)
from langvar.jit import kernel, read_only

_PARTS = WIDE // LANES
# The kernel's rows are the wide row, the short row, 2 * SIDE zeros, and the short row again. The
# near part is then the sum of two plain loads.
_STRIDE = WIDTH + 2 * SIDE
_MARGIN = 2 * REACH + 2
_REACH, _ONE = np.uint64(REACH), np.uint64(1)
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
        self._rows[:-1, :WIDE] = np.rint(rows[:, :WIDE] / _STEP) * _STEP
        self._rows[:-1, WIDE : WIDE + SIDE] = rows[:, WIDE:]
        self._rows[:-1, -SIDE:] = rows[:, WIDE:]
        self.sums = aligned_zeros(folds * targets, WIDTH).reshape(folds, targets, WIDTH)
        #: (folds, targets), like the sums, but each target's are together in memory.
        self.weights = np.zeros((targets, folds)).T
        self.uses = np.zeros(targets, np.int64)

    def add(self, text: Passages, rows: np.ndarray, targets: np.ndarray) -> None:
        """`rows` and `targets` give each token id's row and target, or -1 if it has none."""
        _add_contexts(
            read_only(text.tokens, np.int32),
            read_only(text.offsets, np.int64),
            read_only(text.folds, np.int64),
            read_only(text.repeats, np.int64),
            text.middles_only,
            read_only(np.where(rows < 0, len(self._rows) - 1, rows) * _STRIDE, np.int32),
            read_only(targets, np.int32),
            self._rows.reshape(-1),
            self.sums.reshape(-1),
            self.weights.T,
            self.uses,
            np.zeros(len(targets), np.int32),
            np.empty(np.diff(text.offsets).max(initial=0) + 2 * _MARGIN, np.int32),
            np.zeros(LANES, np.float32),
        )


@kernel
def _add_contexts(
    tokens: Any,
    offsets: Any,
    folds: Any,
    repeats: Any,
    middles_only: bool,
    starts: Any,
    targets: Any,
    rows: Any,
    sums: Any,
    weights: Any,
    uses: Any,
    seen: Any,
    line: Any,
    spare: Any,
) -> None:
    """`starts` is where each token id's row starts, and `seen` its uses in the open passage.

    `line` holds the starts of that passage's rows, between margins of blank rows. The window's
    weights form a triangle, so three rows are enough to move its sum on by one token.
    """
    blank, cells = len(rows) - _STRIDE, len(uses)
    for passage in range(len(folds)):
        first, fold = offsets[passage], folds[passage]
        size = offsets[passage + 1] - first
        for at in range(size):
            token = np.uint32(tokens[np.uint64(first + at)])
            seen[token] += 1
            line[np.uint64(_MARGIN + at)] = starts[token]
        for at in range(_MARGIN):
            line[at] = line[np.uint64(_MARGIN + size + at)] = blank

        window, slope = registers(_PARTS), registers(_PARTS)
        for at in range(-REACH, size):
            here = np.uint64(_MARGIN + at)
            entering, passing = line[here + _REACH], line[here - _ONE]
            leaving = line[here - _REACH - _ONE - _ONE]
            for x in range(_PARTS):
                ends = add(load(rows, entering + x * LANES), load(rows, leaving + x * LANES))
                bend = add_product(ends, splat(-2), load(rows, passing + x * LANES))
                slope[x] = add(slope[x], bend)
                window[x] = add(window[x], slope[x])
            if at + REACH < size:
                ahead = targets[np.uint32(tokens[np.uint64(first + at + REACH)])]
                if ahead >= 0:
                    for x in range(0, WIDTH, LINE):
                        prefetch(sums, (fold * cells + ahead) * WIDTH + x)
            if at < 0 or (middles_only and at != size // 2):
                continue
            token = np.uint32(tokens[np.uint64(first + at)])
            target = targets[token]
            if target < 0:
                continue

            own, itself = line[here], np.int32(REACH + 1)
            if seen[token] > 1:
                for away in range(1, REACH + 1):
                    again = np.int32(line[here - np.uint64(away)] == own)
                    itself += (REACH + 1 - away) * (again + (line[here + np.uint64(away)] == own))
            wide, squares, less = registers(_PARTS), registers(1), splat(np.float32(-itself))
            for x in range(_PARTS):
                wide[x] = add_product(window[x], less, load(rows, own + x * LANES))
                squares[0] = add_product(squares[0], wide[x], wide[x])
            store(spare, 0, totals(squares, 0))
            if spare[0] == 0:
                continue

            weight = np.float32(repeats[passage]) / np.sqrt(np.float32(seen[token]))
            weights[np.uint32(target), np.uint64(fold)] += weight
            uses[np.uint32(target)] += repeats[passage]
            cell, scale = (fold * cells + target) * WIDTH, splat(weight / np.sqrt(spare[0]))
            for x in range(_PARTS):
                to = cell + x * LANES
                store(sums, to, add_product(load(sums, to), scale, wide[x]))
            for x in range(0, 2 * SIDE, LANES):
                sides = add(
                    load(rows, passing + WIDE + x), load(rows, line[here + _ONE] + WIDTH + x)
                )
                to = cell + WIDE + x
                store(sums, to, add_product(load(sums, to), splat(weight), sides))
        for at in range(size):
            seen[np.uint32(tokens[np.uint64(first + at)])] = 0

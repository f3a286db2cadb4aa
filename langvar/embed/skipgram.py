"""The skip-gram kernel.

A centre word's whole window shares one set of negatives (Ji et al. 2016, arXiv:1604.04661), which
makes the window a small matrix product that stays in registers. `inner` and `outer` are the flat
input and output matrices. `targets` holds offsets into `outer`: the centre, then its negatives.
"""

from functools import cache
from typing import Any

import numpy as np

from langvar.embed.lanes import (
    LANES,
    add,
    add_product,
    gradient,
    indices,
    load,
    padded,
    prefetch,
    registers,
    splat,
    store,
    totals,
)
from langvar.embed.sampling import advance, below, draw
from langvar.jit import inline, kernel


@inline
def learn_window(
    inner: Any,
    outer: Any,
    context: Any,
    size: int,
    targets: Any,
    grid: Any,
    rate: float,
    width: int,
    outputs: int,
    stride: int,
) -> None:
    """One gradient step for the first `size` offsets of `context` against all the targets."""
    for j in range(size):
        sums = registers(outputs)
        for x in range(0, width, LANES):
            word = load(inner, context[j] + x)
            for k in range(outputs):
                sums[k] = add_product(sums[k], word, load(outer, targets[k] + x))
        for k in range(0, outputs, LANES):
            store(grid, j * stride + k, gradient(totals(sums, k), k == 0, splat(rate)))

    for x in range(0, width, LANES):
        before, change = registers(outputs), registers(outputs)
        for k in range(outputs):
            before[k] = load(outer, targets[k] + x)
        for j in range(size):
            at = context[j] + x
            word = moved = load(inner, at)
            for k in range(outputs):
                step = splat(grid[np.uint64(j * stride + k)])
                moved = add_product(moved, step, before[k])
                change[k] = add_product(change[k], step, word)
            store(inner, at, moved)
        for k in range(outputs):  # Added, not stored: a word may be drawn twice.
            store(outer, targets[k] + x, add(load(outer, targets[k] + x), change[k]))


@cache
def compile_for(width: int, outputs: int) -> Any:
    """The kernel for one padded row width and one number of targets.

    It may close over integers alone. A compiled function in the closure would make Numba miss
    its disk cache in every process.
    """
    stride = padded(outputs)

    @kernel
    def train(
        rows: Any,
        ends: Any,
        inner: Any,
        outer: Any,
        noise: Any,
        window: int,
        rate: float,
        decay: float,
        state: Any,
        context: Any,
        grid: Any,
    ) -> None:
        targets, upcoming = indices(outputs), indices(outputs)
        blank = noise.shape[0] * width
        for k in range(1, outputs):
            state = advance(state)
            upcoming[k] = draw(state, noise) * width
        start = 0
        for passage in range(len(ends)):
            end = ends[passage]
            for at in range(start, end):
                targets[0] = rows[np.uint64(at)] * width
                for k in range(1, outputs):
                    targets[k] = upcoming[k]
                    if targets[k] == targets[0]:
                        # A word is not its own noise. A row of zeros takes its place.
                        targets[k] = blank
                        for x in range(0, width, LANES):
                            store(outer, blank + x, splat(0))
                    state = advance(state)
                    upcoming[k] = draw(state, noise) * width
                    for x in range(0, width, 2 * LANES):
                        prefetch(outer, upcoming[k] + x)
                if at + window + 1 < end:
                    ahead = rows[np.uint64(at + window + 1)] * width
                    for x in range(0, width, 2 * LANES):
                        prefetch(inner, ahead + x)
                        prefetch(outer, ahead + x)

                state = advance(state)
                reach = 1 + below(state, window)
                first = max(start, at - reach)
                size = min(end, at + reach + 1) - first - 1
                for j in range(size):
                    context[j] = rows[np.uint64(first + j + (first + j >= at))] * width
                now = rate - decay * at
                learn_window(
                    inner, outer, context, size, targets, grid, now, width, outputs, stride
                )
            start = end

    return train

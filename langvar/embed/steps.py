"""One gradient step of word2vec with negative sampling, for a centre word and its window.

`inner` and `outer` are the flat input and output matrices. The first `size` entries of `context`
are offsets into `inner`. `targets` holds offsets into `outer`: the centre, then its negatives.
`width` (the padded row), `outputs` (the targets), `stride` and `held` must be constants.
`context` and `grid` need `SPARE` rows beyond `size`.
"""

from typing import Any

import numpy as np

from langvar.embed.lanes import (
    LANES,
    add,
    add_product,
    gradient,
    load,
    padded,
    registers,
    splat,
    store,
    totals,
)
from langvar.jit import inline

SPARE = LANES // 4


def stride_for(outputs: int) -> int:
    """The room for one context word's scores: whole registers, or a share that divides one."""
    return 4 if outputs <= 4 else 8 if outputs <= 8 else padded(outputs)


def held_for(outputs: int) -> int:
    """The targets' registers that are updated at a time: two of each if the processor has room."""
    return 2 * outputs if LANES == 16 and outputs <= 6 else outputs


@inline
def skipgram(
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
    held: int,
) -> None:
    """Each context word predicts the centre.

    The whole window shares its negatives (Ji et al. 2016, arXiv:1604.04661), which makes the step
    a small matrix product that stays in registers.
    """
    together = (LANES - 1) // stride + 1  # The context words whose scores fill a register.
    for j in range(together - 1):
        context[size + j] = 0  # Any row will do: its scores are not used.
    for j in range(0, size, together):
        sums = registers(stride)
        for x in range(0, width, LANES):
            for i in range(together):
                word = load(inner, context[j + i] + x)
                for k in range(outputs):
                    at = i * stride + k
                    sums[at] = add_product(sums[at], word, load(outer, targets[k] + x))
        for k in range(0, outputs, LANES):
            store(grid, j * stride + k, gradient(totals(sums, k), k, stride, splat(rate)))

    span = held // outputs
    for start in range(0, width, span * LANES):
        before, change, steps = registers(held), registers(held), registers(outputs)
        for x in range(span):
            if start + x * LANES < width:
                for k in range(outputs):
                    before[x * outputs + k] = load(outer, targets[k] + start + x * LANES)
        for j in range(size):
            row = context[j] + start
            for k in range(outputs):
                steps[k] = splat(grid[np.uint64(j * stride + k)])
            for x in range(span):
                if start + x * LANES < width:
                    word = moved = load(inner, row + x * LANES)
                    for k in range(outputs):
                        at = x * outputs + k
                        moved = add_product(moved, steps[k], before[at])
                        change[at] = add_product(change[at], steps[k], word)
                    store(inner, row + x * LANES, moved)
        for k in range(outputs):
            row = targets[k] + start
            for x in range(span):
                if start + x * LANES < width:  # Added, not stored: a word may be drawn twice.
                    at = row + x * LANES
                    store(outer, at, add(load(outer, at), change[x * outputs + k]))


@inline
def cbow(
    inner: Any,
    outer: Any,
    context: Any,
    size: int,
    targets: Any,
    grid: Any,
    rate: float,
    parts: int,
    outputs: int,
) -> None:
    """The context's mean predicts the centre. `parts` is the registers that a row takes.

    As in word2vec and gensim, every context word gets the mean's whole gradient.
    """
    row, share = registers(parts), splat(1 / size)
    for j in range(size):
        for x in range(parts):
            row[x] = add_product(row[x], share, load(inner, context[j] + x * LANES))

    sums = registers(outputs)
    for x in range(parts):
        for k in range(outputs):
            sums[k] = add_product(sums[k], row[x], load(outer, targets[k] + x * LANES))
    for k in range(0, outputs, LANES):
        store(grid, k, gradient(totals(sums, k), k, outputs + LANES, splat(rate)))

    for x in range(parts):  # `row` turns from the mean into its gradient.
        mean, row[x] = row[x], splat(0)
        for k in range(outputs):
            at, step = targets[k] + x * LANES, splat(grid[np.uint64(k)])
            output = load(outer, at)
            row[x] = add_product(row[x], step, output)
            store(outer, at, add_product(output, step, mean))
    for j in range(size):
        at = context[j]
        for x in range(parts):
            store(inner, at + x * LANES, add(load(inner, at + x * LANES), row[x]))

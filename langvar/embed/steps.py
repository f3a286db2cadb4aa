"""One gradient step of word2vec with negative sampling, for a centre word and its window.

`inner` and `outer` are the flat input and output matrices. The first `size` entries of `context`
are offsets into `inner`. `targets` holds offsets into `outer`: the centre, then its negatives.
`width` (the padded row), `outputs` (the targets) and `stride` (those, padded) must be constants.
"""

from typing import Any

import numpy as np

from langvar.embed.lanes import (
    LANES,
    add,
    add_product,
    gradient,
    load,
    registers,
    splat,
    store,
    totals,
)
from langvar.jit import inline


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
) -> None:
    """Each context word predicts the centre.

    The whole window shares its negatives (Ji et al. 2016, arXiv:1604.04661), which makes the step
    a small matrix product that stays in registers.
    """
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
        store(grid, k, gradient(totals(sums, k), k == 0, splat(rate)))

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

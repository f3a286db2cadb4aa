"""The contexts of uses that may overlap, such as those of phrases, added to `ContextSums`."""

from typing import Any

import numpy as np

from langvar.embed.context_rows import REACH, SIDE_SIZE, WIDE_SIZE
from langvar.embed.contexts import ContextSums, Passages
from langvar.embed.lanes import LANES, add_product, load, registers, splat, store, totals
from langvar.jit import kernel, read_only

_PARTS = WIDE_SIZE // LANES


def add_spans(sums: ContextSums, text: Passages, rows: np.ndarray, spans: list[np.ndarray]) -> None:
    """`spans` are the uses' starts, stops, passages and targets, in the order of their starts."""
    _add_spans(
        read_only(sums.row_starts(rows)[text.tokens], np.int32),
        *(read_only(values, np.int64) for values in (text.offsets, text.folds, text.repeats)),
        read_only(np.column_stack(spans), np.int64),
        *sums.buffers(),
        np.zeros(LANES, np.float32),
    )


@kernel
def _add_spans(
    line: Any,
    offsets: Any,
    folds: Any,
    repeats: Any,
    spans: Any,
    rows: Any,
    sums: Any,
    weights: Any,
    uses: Any,
    seen: Any,
    spare: Any,
) -> None:
    """`line` has where each token's row starts, and `seen` the uses in the open passage."""
    first = last = 0
    for use in range(len(spans)):
        start, stop, passage, target = spans[use, 0], spans[use, 1], spans[use, 2], spans[use, 3]
        if use == last:
            for earlier in range(first, last):
                seen[spans[earlier, 3]] = 0
            first = use
            while last < len(spans) and spans[last, 2] == passage:
                seen[spans[last, 3]] += 1
                last += 1

        before = min(REACH, start - offsets[passage])
        after = max(min(REACH, offsets[passage + 1] - stop), 0)
        wide, squares = registers(_PARTS), registers(1)
        for step in range(-before, after):
            row = line[np.uint64(start + step if step < 0 else stop + step)]
            nearness = splat(np.float32(REACH + 1 + step if step < 0 else REACH - step))
            for x in range(_PARTS):
                wide[x] = add_product(wide[x], nearness, load(rows, row + x * LANES))
        for x in range(_PARTS):
            squares[0] = add_product(squares[0], wide[x], wide[x])
        store(spare, 0, totals(squares, 0))
        if spare[0] == 0:
            continue

        weight = np.float32(repeats[passage]) / np.sqrt(np.float32(seen[target]))
        weights[target, folds[passage]] += weight
        uses[target] += repeats[passage]
        to = (folds[passage] * len(uses) + target) * (WIDE_SIZE + 2 * SIDE_SIZE)
        scale = splat(weight / np.sqrt(spare[0]))
        for x in range(_PARTS):
            store(sums, to + x * LANES, add_product(load(sums, to + x * LANES), scale, wide[x]))
        for x in range(WIDE_SIZE, WIDE_SIZE + SIDE_SIZE):
            if before:
                sums[np.uint64(to + x)] += weight * rows[np.uint64(line[start - 1] + x)]
            if after:
                sums[np.uint64(to + SIDE_SIZE + x)] += weight * rows[np.uint64(line[stop] + x)]

"""The training loop: walks passages, draws windows and negatives, and takes a step for each."""

from functools import cache
from typing import Any

import numpy as np

from langvar.embed.lanes import LANES, LINE, indices, prefetch, splat, store
from langvar.embed.sampling import advance, below, draw
from langvar.embed.steps import cbow, held_for, skipgram, stride_for
from langvar.jit import kernel


@cache
def compile_for(width: int, outputs: int, is_cbow: bool) -> Any:
    """The kernel for one padded row width, number of targets and architecture.

    It may close over integers alone. A compiled function in the closure would make Numba miss
    its disk cache in every process.
    """
    stride, held, parts = stride_for(outputs), held_for(outputs), width // LANES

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
                    for x in range(0, width, LINE):
                        prefetch(outer, upcoming[k] + x)
                if at + window + 1 < end:
                    ahead = rows[np.uint64(at + window + 1)] * width
                    for x in range(0, width, LINE):
                        prefetch(inner, ahead + x)
                        prefetch(outer, ahead + x)

                state = advance(state)
                reach = 1 + below(state, window)
                first = max(start, at - reach)
                size = min(end, at + reach + 1) - first - 1
                for j in range(size):
                    context[j] = rows[np.uint64(first + j + (first + j >= at))] * width
                now = rate - decay * at
                if not is_cbow:
                    skipgram(
                        inner,
                        outer,
                        context,
                        size,
                        targets,
                        grid,
                        now,
                        width,
                        outputs,
                        stride,
                        held,
                    )
                elif size:
                    cbow(inner, outer, context, size, targets, grid, now, parts, outputs)
            start = end

    return train

"""Finding the words of Chinese, Japanese, Thai and the like, with ICU's dictionaries."""

from typing import Any

import numpy as np

from langvar import columns
from langvar.jit import kernel
from langvar.tokens.boundaries import class_at
from langvar.tokens.gather import copy_runs
from langvar.tokens.spelling import MARK, UNSPACED

#: Every unspaced letter takes three bytes or more, so its first byte is this or higher.
_LEAD = 0xE0
_BLOCK = 64


def word_ends(data: np.ndarray, bounds: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """For each byte of the padded text, whether a word of an unspaced run ends before it.

    ICU sees each run of letters alone, so the words do not depend on what else is in the batch.
    """
    ends = np.zeros(len(data), np.bool_)
    runs = np.empty((len(data) // 3, 2), np.int64)
    starts, stops = runs[: _find_runs(data, bounds, classes, runs)].T.copy()
    if len(starts):
        from icu4py.breakers import WordBreaker  # Most corpora never need its large tables.

        lines = np.empty((stops - starts + 1).sum(), np.uint8)
        line_starts = copy_runs(data, starts, stops - starts + 1, lines)
        lines[line_starts[1:] - 1] = ord("\n")
        words = columns.strings(list(WordBreaker(lines.tobytes().decode(), "")))
        places = columns.bounds_of(words)[:-1]
        run = line_starts.searchsorted(places, "right") - 1
        ends[starts[run] + places - line_starts[run]] = True
    return ends


@kernel
def _find_runs(data: Any, bounds: Any, classes: Any, runs: Any) -> int:
    """Enter the start and end of each run of unspaced letters with their marks, and count them."""
    count = document = 0
    at = 0
    while at < bounds[-1]:
        highest = np.uint8(0)
        for index in range(_BLOCK):  # This loop becomes vector instructions.
            highest = max(highest, data[np.uint64(at + index)])
        block_end = min(at + _BLOCK, bounds[-1])
        while highest >= _LEAD and at < block_end:
            if data[at] < _LEAD:
                at += 1
                continue
            while bounds[document + 1] <= at:
                document += 1
            start, stop = at, bounds[document + 1]
            kind, after = class_at(data, at, stop, classes)
            while kind == UNSPACED or (kind == MARK and at > start):
                at = after
                kind, after = class_at(data, at, stop, classes)
            if at > start:
                runs[count, 0], runs[count, 1] = start, at
                count += 1
            else:
                at = after
        at = max(at, block_end)
    return count

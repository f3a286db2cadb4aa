"""The notices that Reddit leaves in place of a text, such as "[removed]"."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from langvar import columns
from langvar.jit import kernel, read_only

#: The reason that follows "Removed by Reddit" may hold a link, with brackets of its own.
_REASON = r" by (?:user|reddit|moderator)(?:[^\[\]\n]|\[[^\[\]\n]*\]\()*"
_NOTICE = rf"(?i:\\?\[ ?(?:deleted|removed)(?:{_REASON})? ?\\?\])\s*$"
_BRACKET = ord("]")


def is_notice(text: pa.Array) -> np.ndarray:
    """Which documents are a notice and nothing else."""
    return _matching(text, rf"^\s*{_NOTICE}")


def final_sizes(text: pa.Array) -> np.ndarray:
    """The bytes of the notice that ends each document, as when a title was joined to its text."""
    rows = np.flatnonzero(_matching(text, _NOTICE))
    sizes = np.zeros(len(text), np.int64)
    if len(rows):
        ending = columns.take(text, rows)
        stripped = pc.replace_substring_regex(ending, _NOTICE, "")
        sizes[rows] = columns.sizes(ending) - columns.sizes(stripped)
    return sizes


def _matching(text: pa.Array, pattern: str) -> np.ndarray:
    """Only documents with a bracket among their last three bytes reach the regular expression."""
    found = np.zeros(len(text), np.bool_)
    _mark_brackets(read_only(columns.bytes_of(text), np.uint8), columns.bounds_of(text), found)
    if len(rows := np.flatnonzero(found)):
        found[rows] = columns.integers(pc.match_substring_regex(columns.take(text, rows), pattern))
    return found


@kernel
def _mark_brackets(data: np.ndarray, bounds: np.ndarray, found: np.ndarray) -> None:
    for row in range(len(found)):
        if bounds[row + 1] - bounds[row] >= 3:
            for back in range(1, 4):
                found[row] |= data[np.uint64(bounds[row + 1] - back)] == _BRACKET

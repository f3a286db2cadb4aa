"""The notices that Reddit leaves in place of a text, such as "[removed]"."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from langvar import columns

#: The reason that follows "Removed by Reddit" may hold a link, with brackets of its own.
_REASON = r" by (?:user|reddit|moderator)(?:[^\[\]\n]|\[[^\[\]\n]*\]\()*"
_NOTICE = rf"(?i:\\?\[ ?(?:deleted|removed)(?:{_REASON})? ?\\?\])\s*$"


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
    if len(data := columns.bytes_of(text)):
        last_three = columns.bounds_of(text)[1:, None] - np.arange(1, 4)
        rows = np.unique(np.flatnonzero(data.take(last_three, mode="clip") == ord("]")) // 3)
        if len(rows):
            matches = pc.match_substring_regex(columns.take(text, rows), pattern)
            found[rows] = columns.integers(matches)
    return found

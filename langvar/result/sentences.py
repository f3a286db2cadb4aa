"""Cutting the sentence around a use out of its document."""

import re
from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from langvar import columns
from langvar.tokens import BREAK

#: The most characters on each side of a use, and bytes that are sure to hold more than that.
_REACH, _REACH_BYTES = 150, 610
#: A stop after two letters, a year or a bracket, but not after a title, and before a space. Or a
#: mark that ends a sentence anywhere, or an empty line. One set of marks first is fastest.
_END = re.compile(
    rf"""[.!?。！？।{BREAK}\n](?:
        (?<=[.!?]) (?: (?<=[^\W\d]{{2}}.) | (?<=\d{{4}}.) | (?<=[)\]"”’].) )
        (?<!\b[MD]r.) (?<!\bMs.) (?<!\bMrs.) ["'”’)]? (?=\s)
      | (?<=[。！？।{BREAK}])
      | (?<=\n) \r?\n
    )""",
    re.VERBOSE,
)
#: In text without punctuation, each line is a sentence.
_PUNCTUATION, _LINE_END = re.compile("[.,;!?。，]"), re.compile(f"[\n{BREAK}]")


def sentence(before: str, use: str, after: str) -> str:
    """With single spaces. A long one is cut at a space, and has … there.

    >>> sentence('He said "go." So Mr. J.\\nDoe ', "went", ", in 1999. Then")
    'So Mr. J. Doe went, in 1999.'
    """
    left = before[-_REACH:]
    text, use_end = left + use + after[:_REACH], len(left) + len(use)
    ends = _END if _PUNCTUATION.search(text) else _LINE_END
    start, stop, opening, closing = 0, len(text), "", ""
    for end in ends.finditer(text, 0, len(left)):
        start = end.end()
    if not start and len(before) > _REACH:
        start, opening = left.find(" ") + 1, "…"
    if last := ends.search(text, use_end):
        stop = last.end()
    elif len(after) > _REACH:
        space = text.rfind(" ", use_end)
        stop, closing = space if space >= 0 else stop, "…"
    return opening + " ".join(text[start:stop].split()) + closing  # BREAK counts as a space.


def sentences(documents: pa.Array, owners: np.ndarray, spans: np.ndarray) -> Iterator[str]:
    """For uses in the documents `owners`. `spans` has each one's start and end in their bytes."""
    data, bounds = columns.bytes_of(documents).data, columns.bounds_of(documents)
    starts, stops = spans.astype(np.int64).T
    firsts = np.maximum(starts - _REACH_BYTES, bounds[owners])
    lasts = np.minimum(stops + _REACH_BYTES, bounds[owners + 1])
    for first, start, stop, last in np.column_stack([firsts, starts, stops, lasts]).tolist():
        yield sentence(
            str(data[first:start], "utf-8", "ignore"),
            str(data[start:stop], "utf-8", "ignore"),
            str(data[stop:last], "utf-8", "ignore"),
        )

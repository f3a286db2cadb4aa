"""Google Books n-grams, in the editions of 2009, 2012 and 2020."""

import re
from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from langvar import columns
from langvar.read.batch import Batch
from langvar.read.files import naming
from langvar.read.files.member import Member
from langvar.read.format import Format, first_lines
from langvar.read.parsing import ngrams
from langvar.read.state import ReadState

_YEAR_A_LINE = r"\t[12][0-9]{3}\t[0-9]{1,15}\t[0-9]+(?:\t[0-9]+)?"
_ALL_YEARS = r"(?:\t[12][0-9]{3},[0-9]{1,15},[0-9]+)+"
_LINE = re.compile(rf"[^\t]++(?:{_YEAR_A_LINE}|{_ALL_YEARS})".encode())

_TAG = r"(?:NOUN|VERB|ADJ|ADV|PRON|DET|ADP|NUM|CONJ|PRT|X|\.)"
#: A word with a tag, a tag in place of a word, or a dependency arc.
_TAGGED = rf"(?:[^ ]_{_TAG}|(?:^| )_(?:{_TAG}|ROOT)_)(?: |$)|[^ ]=>[^ ]"


def recognizes(member: Member) -> bool:
    lines = first_lines(member, 20)
    good = [bool(_LINE.fullmatch(line)) for line in lines]
    table = naming.claimed(member.path) == "csv"
    # A table of the same shape has a header.
    return sum(good) > len(good) / 2 and (good[0] or not table)


def read(member: Member, state: ReadState) -> Iterator[Batch]:
    import pyarrow.compute as pc

    records = ngrams.records(member, state, "year")
    sample = first_lines(member, 200)
    if sample and not any(b" " in line for line in sample):
        ngrams.warn_of_single_words(state)
    packed = sum(b"," in line.rpartition(b"\t")[2] for line in sample) > len(sample) / 2
    pattern = r"[^\t]+" + (_ALL_YEARS if packed else _YEAR_A_LINE)
    for lines in ngrams.valid_lines(member, state, pattern, "an n-gram with years and counts"):
        halves = pc.split_pattern(lines, "\t", max_splits=1).flatten()
        grams = columns.take(halves, np.arange(0, len(halves), 2))
        # Tagged lines repeat the counts of plain ones.
        plain = np.flatnonzero(~ngrams.matching(grams, _TAGGED))
        state.skip("tagged", len(grams) - len(plain))
        if len(plain):
            entries = _entries(columns.take(halves, 2 * plain + 1), packed)
            yield ngrams.batch(
                records, state, _without_boundaries(columns.take(grams, plain)), *entries
            )


def _entries(numbers: pa.Array, packed: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The line, the year and the matches of each entry."""
    import pyarrow.compute as pc

    rows = np.arange(len(numbers))
    if packed:
        entries = pc.split_pattern(numbers, "\t")
        rows, numbers = columns.integers(pc.list_parent_indices(entries)), entries.flatten()
    cells = pc.split_pattern(numbers, "," if packed else "\t", max_splits=2).flatten()
    firsts = np.arange(0, len(cells), 3)
    years, counts = (columns.integers(columns.take(cells, firsts + at)) for at in (0, 1))
    return rows, years, counts


def _without_boundaries(grams: pa.Array) -> pa.Array:
    """Without the tokens that mark a sentence's start and end."""
    import pyarrow.compute as pc

    return pc.replace_substring_regex(grams, "^_(?:START|END)_(?: |$)| _END_$", "")


FORMAT = Format("google-ngrams", recognizes, read, weighted=True)

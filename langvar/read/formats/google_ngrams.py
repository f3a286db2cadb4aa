"""Google Books n-grams, in the editions of 2009, 2012 and 2020."""

import re
from collections.abc import Iterator

from langvar.read.batch import Batch
from langvar.read.files import naming
from langvar.read.files.member import Member
from langvar.read.format import Format, first_lines
from langvar.read.parsing import ngrams
from langvar.read.state import ReadState

_YEAR_A_LINE = r"\t[12][0-9]{3}\t[0-9]{1,15}\t[0-9]+(?:\t[0-9]+)?"
_ALL_YEARS = r"(?:\t[12][0-9]{3},[0-9]{1,15},[0-9]+)+"
_LINE = re.compile(rf"[^\t]++(?:{_YEAR_A_LINE}|{_ALL_YEARS})".encode())


def recognizes(member: Member) -> bool:
    lines = first_lines(member, 20)
    good = [bool(_LINE.fullmatch(line)) for line in lines]
    table = naming.claimed(member.path) == "csv"
    # A table of the same shape has a header.
    return sum(good) > len(good) / 2 and (good[0] or not table)


def read(member: Member, state: ReadState) -> Iterator[Batch]:
    from langvar.read.parsing.ngram_scanner import scan  # Numba is slow to import.

    records = ngrams.records(member, state, "year")
    sample = first_lines(member, 200)
    if sample and not any(b" " in line for line in sample):
        ngrams.warn_of_single_words(state)
    packed = sum(b"," in line.rpartition(b"\t")[2] for line in sample) > len(sample) / 2
    for number, block in member.blocks():
        found = scan(block, packed)
        state.skip("tagged", found.tagged)  # They repeat the counts of plain lines.
        if found.bad:
            problem = "it is not an n-gram with years and counts."
            state.bad(member.place(number + found.first_bad), problem, found.bad, len(found.rows))
        if len(found.rows):
            yield ngrams.batch(records, state, found.grams, found.rows, found.years, found.counts)


FORMAT = Format("google-ngrams", recognizes, read, weighted=True)

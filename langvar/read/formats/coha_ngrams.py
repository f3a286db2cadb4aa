"""COHA's n-grams: a frequency, the words, perhaps their tags, and a code for the decade."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import pyarrow as pa

from langvar import columns
from langvar.read.batch import Batch
from langvar.read.files import naming
from langvar.read.files.member import Member
from langvar.read.format import Format, first_lines
from langvar.read.parsing import ngrams
from langvar.read.state import ReadState

_DECADE = "(?:0?[1-9]|1[0-9]|2[0-2])"
_LINE = re.compile(rf"[0-9]{{1,15}}(?:\t[^\t ]+){{1,8}}\t{_DECADE}".encode())
#: The shape of a tag in CLAWS 7, perhaps with a ditto number or with alternatives.
_TAG = re.compile(
    rb"(appge|at1?|bcl|cc|ccb|cs[antw]?|d[abd][12rt]?|ddq(ge|v)?|ex|f[ouw]|ge|i[fiow]|jj[rt]?|jk"
    rb"|mc[12]?|mc(ge|mc)|m[df]|nd1|nn[ablotu]?[12]?|np[dm]?[12]?|pn1?|pnq[osv]|p[np]x[12]|ppge"
    rb"|pp(h|[hi][os])[12]|ppy|r[aglprt]|rex|r[gr](qv?|[rt])|rpk|to|uh|v[bdhv][0dgimnrz][krz]?"
    rb"|vmk?|xx|y|zz[12])([2-9][1-9])?([_@%].*)?",
    re.IGNORECASE,
)
_ALSO_WORDS = {b"at", b"to", b"if", b"ex", b"uh"}


def recognizes(member: Member) -> bool:
    if naming.claimed(member.path) == "csv":
        return False
    lines = first_lines(member, 200)
    rows = [line.split(b"\t") for line in lines if _LINE.fullmatch(line)]
    # A word list numbers its lines, and a table of numbers has no words.
    numbered = sum(int(row[0]) + 1 == int(after[0]) for row, after in pairwise(rows))
    numbers = all(cell.isdigit() for row in rows for cell in row)
    return len(rows) > 0.6 * len(lines) and numbered < max(0.8 * len(rows), 5) and not numbers


def read(member: Member, state: ReadState) -> Iterator[Batch]:
    import pyarrow.compute as pc

    records = ngrams.records(member, state, "decade")
    width, words = _layout(member)
    if words == 1:
        ngrams.warn_of_single_words(state)
    pattern = rf"[0-9]{{1,15}}(?:\t[^\t]+){{{width - 2}}}\t{_DECADE}"
    shape = f"a frequency, {width - 2} words or tags, and a decade's code"
    for lines in _valid_lines(member, state, pattern, shape):
        cells = pc.split_pattern(lines, "\t").flatten()
        firsts = np.arange(0, len(cells), width)
        counts, codes = (columns.integers(columns.take(cells, firsts + i)) for i in (0, width - 1))
        tokens = [columns.take(cells, firsts + 1 + at) for at in range(words)]
        grams = pc.binary_join_element_wise(*tokens, columns.strings([" "])[0])
        yield ngrams.batch(records, state, grams, np.arange(len(lines)), 1800 + 10 * codes, counts)


def _valid_lines(member: Member, state: ReadState, pattern: str, shape: str) -> Iterator[pa.Array]:
    """Blocks of the lines that match `pattern`, without their ends. `shape` says it in words."""
    import pyarrow.compute as pc

    for number, block in member.blocks():
        ends = np.flatnonzero(np.frombuffer(block, np.uint8) == 10) + 1
        lines = pc.ascii_rtrim_whitespace(columns.from_bytes(block, np.append(0, ends)))
        good = columns.integers(pc.match_substring_regex(lines, f"^{pattern}$")) > 0
        if len(bad := np.flatnonzero(~good & (columns.sizes(lines) > 0))):
            place = member.place(number + int(bad[0]))
            state.bad(place, f"it is not {shape}.", len(bad), among=int(good.sum()))
        if good.any():
            yield lines if good.all() else columns.take(lines, np.flatnonzero(good))


def _layout(member: Member) -> tuple[int, int]:
    """The cells and the words in a line. Only their content tells two tags from two more words."""
    rows = [line.split(b"\t") for line in first_lines(member, 2000) if _LINE.fullmatch(line)]
    width = Counter(map(len, rows)).most_common(1)[0][0]
    middle = width - 2
    cells = [cell for row in rows if len(row) == width for cell in row[1 + middle // 2 : -1]]
    telling = [cell for cell in cells if cell.lower() not in _ALSO_WORDS]
    tags = sum(bool(_TAG.fullmatch(cell)) for cell in telling) > len(telling) / 2
    return width, middle // 2 if middle % 2 == 0 and (tags or middle > 4) else middle


FORMAT = Format("coha", recognizes, read, weighted=True)

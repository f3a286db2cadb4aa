"""Delimited tables with a header, as programs and spreadsheets write them."""

from collections.abc import Iterator, Sequence
from functools import partial

from langvar.read import fields
from langvar.read.added import LINES
from langvar.read.batch import Batch
from langvar.read.files import naming
from langvar.read.files.member import Member
from langvar.read.format import Format, first_lines, uncut
from langvar.read.formats import sites
from langvar.read.parsing import delimited
from langvar.read.source import TIME, Source
from langvar.read.state import ReadState

#: A file of so many bytes is worth the import of Arrow's parser.
_ARROW_FROM = 4_000_000


def recognizes(member: Member) -> bool:
    return naming.claimed(member.path) == "csv"


def is_table(member: Member, source: Source) -> bool:
    """Whether a file whose name does not say so, such as a .txt, is a table."""
    if source.text:
        header = _layout(member, source).header
        is_short = len(header) > 1 and max(map(len, header)) < delimited.LONGEST_NAME
        if (is_short and fields.find([source.text], header)) or delimited.has_columns(member):
            return True
    first = b"".join(first_lines(member, 1)).decode(errors="replace").replace('"', "")
    # "Mind, Body, and Soul" is no header.
    separators = "\t" if " " in first else delimited.SEPARATORS
    rows = (first.split(separator) for separator in separators)
    return any(1 < len(cells) < 1000 and fields.find(fields.TEXT, cells) for cells in rows)


def read(member: Member, state: ReadState) -> Iterator[Batch]:
    layout = _layout(member, state.source)
    header = layout.header
    try:
        records = sites.records(
            header, member, state, partial(delimited.first_cells, member, layout)
        )
    except fields.MissingField as error:
        raise error.reworded(
            f"{error} If those are not the columns' names, add a header row or give "
            "--set read.separator=CHARACTER."
        ) from None
    fields.refuse_repeats(records.required, header, member.path)
    needed = max(map(header.index, records.required)) + 1
    left = None
    if member.file_range.size >= _ARROW_FROM:
        from langvar.read.parsing.regular_rows import RegularRows

        regular = RegularRows(member, layout, state.source.options.quoting)
        yield from map(records.batch, regular.tables(lambda: records.wanted))
        left = regular.rest
    for lines, rows in delimited.blocks(member, state, layout, needed, left):
        places = {name: header.index(name) for name in records.wanted}
        cells = {name: [row[at].lstrip(" ") for row in rows] for name, at in places.items()}
        yield records.batch({**cells, LINES: lines})


def header_fields(source: Source) -> list[Sequence[str]]:
    """The fields that a header is known by, each with the names that it may have."""
    return [[source.text] if source.text else fields.TEXT, [source.by, *source.variables], TIME]


def _layout(member: Member, source: Source) -> delimited.TableLayout:
    return delimited.layout(member, source.options, header_fields(source))


FORMAT = Format("csv", recognizes, read, split=uncut)

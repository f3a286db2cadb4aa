"""Delimited tables with a header, as programs and spreadsheets write them."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import chain, islice, tee

from langvar.errors import LangvarError
from langvar.read import fields
from langvar.read.batch import Batch
from langvar.read.files import naming
from langvar.read.files.member import MAX_RECORD, Member
from langvar.read.format import Format, first_lines
from langvar.read.records import Records
from langvar.read.source import TIME
from langvar.read.state import ReadState

_SEPARATORS = ",\t;|"
#: The header is among this many first rows.
_HEADER_WITHIN = 50

_Rows = Iterator[tuple[list[str] | None, int, list[str]]]


def recognizes(member: Member) -> bool:
    if naming.SUFFIXES.get(naming.suffix(member.path)) == "csv":
        return True
    # Spreadsheets save tables with tabs as .txt.
    cells = b"".join(first_lines(member, 1)).decode(errors="replace").split("\t")
    return 1 < len(cells) < 1000 and fields.find(fields.TEXT, cells) is not None


def read(member: Member, state: ReadState) -> Iterator[Batch]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD))
    separator, skipped, header = _layout(member, state)
    try:
        chosen = fields.choose(header, state.source, member.path)
    except LangvarError as error:
        raise LangvarError(
            f"{error} If those are not the columns' names, add a header row or give "
            "--set read.separator=CHARACTER."
        ) from None
    for name in chosen.names:
        if header.count(name) > 1:
            raise LangvarError(f"{member.path} has two columns named {name!r}. Rename one.")
    records = Records(member, chosen, state)
    needed = max(map(header.index, chosen.names)) + 1
    for rows in _blocks(member, state, _rows(member, separator, skipped), header, needed):
        places = {name: header.index(name) for name in records.wanted}
        yield records.batch({name: [row[at] for row in rows] for name, at in places.items()})


def _layout(member: Member, state: ReadState) -> tuple[str, int, list[str]]:
    """The separator, the lines up to the end of the header, and the header.

    The header is the row that names the most fields of the job. If none does, it is the first of
    the widest rows, so that the message about the missing field lists the right names.
    """
    source, head = state.source, member.head.decode()
    declared = re.match(r'"?sep=(.)"?\r?\n', head)
    separators = source.options.delimiter or (declared[1] if declared else _SEPARATORS)
    wanted = [[source.text] if source.text else fields.TEXT, [source.by, *source.variables], TIME]
    best, layout = (-1, 0), (separators[0], 0, [""])
    for separator in separators:
        reader = csv.reader(
            io.StringIO(head, newline=""), delimiter=separator, skipinitialspace=separator != " "
        )
        rows = [(reader.line_num, _names(row)) for row in islice(reader, _HEADER_WITHIN)]
        for lines, row in rows:
            named = sum(fields.find(names, row) is not None for names in wanted)
            # Prose splits at commas too, so cells that are too long for a name count for nothing.
            width = sum(0 < len(cell) < 40 for cell in row)
            if (named, width) > best and (named > best[0] or not named or separator != layout[0]):
                best, layout = (named, width), (separator, lines, row)
    return layout


def _names(row: list[str]) -> list[str]:
    return [cell.strip().lstrip("\ufeff") for cell in row]


def _rows(member: Member, separator: str, skipped: int) -> _Rows:
    """Each row with its first line's number and its lines. None where a quote is not closed."""
    blocks = (io.StringIO(block.decode(), newline="") for _, block in member.blocks())
    lines, copy = tee(islice(chain.from_iterable(blocks), skipped, None))
    spaced = separator not in " \t"
    reader = csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=spaced)
    while True:
        before = reader.line_num
        try:
            row = next(reader)
        except StopIteration:
            return
        except csv.Error:
            row = None
        own = [*islice(copy, reader.line_num - before)]
        if row is None and separator == "\t":  # Such files often have no quoting: a quote is text.
            for number, line in enumerate(own, skipped + before + 1):
                yield line.rstrip("\r\n").split("\t"), number, [line]
        elif row is not None or not member.cut:
            yield row, skipped + before + 1, own


def _blocks(
    member: Member, state: ReadState, rows: _Rows, header: list[str], needed: int
) -> Iterator[list[list[str]]]:
    """The rows that have the `needed` first cells, filled up to the header's. Others are bad."""
    width, last = max(at for at, name in enumerate(header, 1) if name), needed - 1
    block: list[list[str]] = []
    size, most = 0, min(member.block_size, 1 << 20)
    for row, number, lines in rows:
        if row is None:
            problem = 'a quoted cell is not closed. Write a quote inside a cell as "".'
            state.bad(member.place(number), problem, len(lines), among=len(block))
        elif not "".join(row).strip(" \t\x1a"):
            continue
        elif len(row) < needed or "".join(row[len(header) :]).strip():
            problem = (
                f"the header has {len(header)} cells, but this row has {len(row)}. Quote cells "
                "that hold the separator, or give --set read.separator=CHARACTER."
            )
            state.bad(member.place(number), problem, len(lines), among=len(block))
        elif header[last] in row[last] and _names(row) == header:
            state.skip("repeated header")
        else:
            if len(row) < width:
                short = "Rows with fewer cells than the header were read from the left: {}."
                state.note(member, short)
                row += [""] * (width - len(row))
            block.append(row)
        size += sum(map(len, lines)) + 32  # What a short row costs to hold.
        if size >= most:
            yield block
            block, size = [], 0
    yield block


FORMAT = Format("csv", recognizes, read, split=lambda member, size: [])

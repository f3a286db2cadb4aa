"""Delimited tables with a header, as programs and spreadsheets write them."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import chain, islice

from langvar.errors import LangvarError
from langvar.read import fields
from langvar.read.batch import Batch
from langvar.read.files import naming
from langvar.read.files.member import HEAD, MAX_RECORD, Member
from langvar.read.format import Format, first_lines
from langvar.read.records import Records
from langvar.read.state import ReadState

_SEPARATORS = ",\t;|"
#: The header is among this many first rows.
_HEADER_WITHIN = 50
_BLOCK = 1 << 20


def recognizes(member: Member) -> bool:
    if naming.SUFFIXES.get(naming.suffix(member.path)) == "csv":
        return True
    # Spreadsheets save tables with tabs as .txt.
    cells = b"".join(first_lines(member, 1)).decode(errors="replace").split("\t")
    return 1 < len(cells) < 1000 and fields.find(fields.TEXT, cells) is not None


def read(member: Member, state: ReadState) -> Iterator[Batch]:
    csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_RECORD))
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
    places = {name: header.index(name) for name in chosen.names}
    records = Records(member, chosen, state)
    rows = _Rows(member, state, separator, header, needed=max(places.values()) + 1)
    for block in rows.blocks(skipped):
        table = {name: [row[at] for row in block] for name, at in places.items()}
        for name in set(records.wanted) - table.keys():  # A short row may lack these.
            at = header.index(name)
            table[name] = [row[at] if at < len(row) else "" for row in block]
        yield records.batch(table)


def _layout(member: Member, state: ReadState) -> tuple[str, int, list[str]]:
    """The separator, the lines up to the end of the header, and the header.

    The header is the row that names the most fields of the job. If none does, it is the first of
    the widest rows, so that the message about the missing field lists the right names.
    """
    source, head = state.source, member.head.decode(errors="ignore")
    head = head.rpartition("\n")[0] or head
    declared = re.match(r'"?sep=(.)"?\r?\n', head)
    separators = source.options.delimiter or (declared[1] if declared else _SEPARATORS)
    wanted = [[source.text] if source.text else fields.TEXT, [source.by], fields.TIME]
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


class _Rows:
    """The rows below the header. Lines that make no row are counted as bad."""

    def __init__(
        self, member: Member, state: ReadState, separator: str, header: list[str], needed: int
    ) -> None:
        self._member, self._state, self._separator = member, state, separator
        self._header, self._needed = header, needed
        self._width = max(at for at, name in enumerate(header, 1) if name)
        #: The lines of the row that is being parsed, their size, and the number of the first.
        self._row_lines: list[str] = []
        self._size = 0
        self._number = 1
        self._rows: list[list[str]] = []

    def blocks(self, skipped: int) -> Iterator[list[list[str]]]:
        self._number += skipped
        blocks = (io.StringIO(block.decode(), newline="") for _, block in self._member.blocks())
        lines = self._remember_lines(islice(chain.from_iterable(blocks), skipped, None))
        spaced = self._separator not in " \t"
        reader = csv.reader(lines, delimiter=self._separator, strict=True, skipinitialspace=spaced)
        size, most = 0, min(_BLOCK, max(self._state.limit or _BLOCK, HEAD))
        while True:
            try:
                self._add(next(reader), self._number, len(self._row_lines))
            except StopIteration:
                break
            except csv.Error:
                self._after_stray_quote()
            size += self._size
            self._number += len(self._row_lines)
            self._row_lines, self._size = [], 0
            if size >= most:
                yield self._rows
                self._rows, size = [], 0
        yield self._rows

    def _remember_lines(self, lines: Iterator[str]) -> Iterator[str]:
        for line in lines:
            self._row_lines.append(line)
            self._size += len(line) + 32  # What an empty line costs to hold.
            if self._size > MAX_RECORD:
                raise self._member.too_large(self._number)
            yield line

    def _add(self, row: list[str], number: int, lines: int) -> None:
        if not any(cell.strip(" \t\x1a") for cell in row):
            return
        if len(row) < self._needed or any(map(str.strip, row[len(self._header) :])):
            self._bad(
                number,
                f"the header has {len(self._header)} cells, but this row has {len(row)}. Quote "
                "cells that hold the separator, or give --set read.separator=CHARACTER.",
                lines,
            )
        elif (
            self._header[self._needed - 1] in row[self._needed - 1] and _names(row) == self._header
        ):
            self._state.skip("repeated header")
        else:
            if len(row) < self._width:
                self._state.note(
                    self._member,
                    "Rows with fewer cells than the header were read from the left: {}.",
                )
            self._rows.append(row)

    def _after_stray_quote(self) -> None:
        """Deal with lines that a stray quotation mark has run together."""
        if self._separator == "\t":  # Such files often have no quoting, and a quote is just text.
            for number, line in enumerate(self._row_lines, self._number):
                self._add(line.rstrip("\r\n").split("\t"), number, 1)
        elif not self._member.cut:
            problem = 'a quoted cell is not closed. Write a quote inside a cell as "".'
            self._bad(self._number, problem, len(self._row_lines))

    def _bad(self, number: int, problem: str, lines: int) -> None:
        self._state.bad(self._member.place(number), problem, lines, among=len(self._rows))


FORMAT = Format("csv", recognizes, read, split=lambda member, size: [])

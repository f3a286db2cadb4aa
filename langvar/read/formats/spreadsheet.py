"""Excel and OpenDocument workbooks. Each visible sheet is a table with a header."""

import datetime
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from langvar.read import extras, fields, unusable
from langvar.read.added import LINES
from langvar.read.batch import Batch
from langvar.read.files import binary, compression
from langvar.read.files.member import Member
from langvar.read.format import Format, uncut
from langvar.read.formats import csv, sites
from langvar.read.parsing import delimited
from langvar.read.slicing.slicer import spelled
from langvar.read.state import ReadState

_ROWS = 5000


@dataclass(frozen=True)
class Sheet:
    name: str
    header: list[str]
    #: The rows below the header that are not empty, by their numbers.
    rows: dict[int, list[str]]

    def first_values(self, name: str) -> Sequence[str]:
        return self.columns([name], list(self.rows)[:_ROWS])[name]

    def columns(self, names: Sequence[str], numbers: Sequence[int]) -> dict[str, Sequence[str]]:
        places = {name: self.header.index(name) for name in names}
        return {name: [self.rows[number][at] for number in numbers] for name, at in places.items()}


def read(member: Member, state: ReadState) -> Iterator[Batch]:
    lacking: dict[str, unusable.Unusable] = {}
    is_read = False
    for sheet in sheets(member, state, csv.header_fields(state.source)):
        added = {} if fields.find(["sheet"], sheet.header) else {"sheet": sheet.name}
        try:
            records = sites.records([*sheet.header, *added], member, state, sheet.first_values)
            fields.refuse_repeats(records.required, sheet.header, member.path)
            numbers = [number for number, row in sheet.rows.items() if row != sheet.header]
            for start in range(0, len(numbers), _ROWS):
                some = numbers[start : start + _ROWS]
                table = sheet.columns([name for name in records.wanted if name not in added], some)
                own = {name: [value] * len(some) for name, value in added.items()}
                yield records.batch({**table, **own, LINES: some})
        except fields.MissingField as error:
            lacking[sheet.name] = error.or_passed_over()
        except unusable.Unusable as error:
            lacking[sheet.name] = error
        else:
            is_read = True
            state.skip("repeated header", len(sheet.rows) - len(numbers))
    if lacking and not is_read:  # A sheet that has text is likelier to be meant than one without.
        raise min(lacking.values(), key=lambda error: error.passed == fields.NO_TEXT)
    for name, lacked in lacking.items():
        state.note(member, f"Passed over the sheet {name!r} ({lacked.passed}): {{}}.")


def sheets(member: Member, state: ReadState, wanted: Sequence[Sequence[str]]) -> Iterator[Sheet]:
    """Those that have any cells. The header is found by the `wanted` names, as in a CSV file."""
    calamine = extras.library("python_calamine", member.path)
    assert member.file is not None
    try:
        binary.refuse_if_too_large(member.file, member.path)
        book = calamine.CalamineWorkbook.from_filelike(member.file)
        for about in book.sheets_metadata:
            if about.visible != calamine.SheetVisibleEnum.Visible:
                state.note(member, f"Passed over the sheet {about.name!r} (hidden): {{}}.")
            elif about.typ == calamine.SheetTypeEnum.WorkSheet and (
                rows := _rows(book, about.name)
            ):
                member.sheet = about.name * (len(book.sheet_names) > 1)
                at, header = delimited.header_among(rows, wanted)
                yield Sheet(about.name, header, {n: row for n, row in rows.items() if n > at})
    except calamine.PasswordError:
        raise unusable.locked(member.path) from None
    except (calamine.CalamineError, *compression.DAMAGE) as error:
        if "limit exceeded" in str(error):
            raise unusable.because(
                member.path,
                "a sheet spans over 100 million cells",
                "Delete the stray cells far from its table, or save it as CSV.",
            ) from None
        state.damaged(member, error)


def _rows(book: Any, name: str) -> dict[int, list[str]]:
    """A label that is merged down over several rows is given to each. A text is not repeated."""
    from python_calamine import MergedCellsNotSupported

    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        merges = sheet.merged_cell_ranges
    except MergedCellsNotSupported:  # In OpenDocument.
        sheet, merges = book.get_sheet_by_name(name, load_merged_cells=False), []
    rows = [list(map(_text, row)) for row in sheet.to_python()]
    top, left = sheet.start or (0, 0)
    for (first, column), (last, _) in merges:
        if first >= top and 0 <= (at := column - left) < sheet.width:
            merged = rows[first - top : last - top + 1]
            for row in merged[1:]:
                if any(row) and len(label := merged[0][at]) < delimited.LONGEST_NAME:
                    row[at] = label
    return {number: row for number, row in enumerate(rows, top + 1) if any(row)}


def _text(cell: Any) -> str:
    if isinstance(cell, datetime.date):
        return cell.isoformat()[:10]
    return cell.strip() if isinstance(cell, str) else spelled(cell)


FORMAT = Format("spreadsheet", lambda member: member.binary == "spreadsheet", read, split=uncut)

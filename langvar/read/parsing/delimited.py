"""The header and the rows of a delimited table, however its quotes were written."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, islice, tee
from typing import Any, NamedTuple

from langvar.errors import LangvarError
from langvar.read import fields
from langvar.read.files.member import MAX_RECORD, Member
from langvar.read.format import first_lines
from langvar.read.source import ReadOptions
from langvar.read.state import ReadState

SEPARATORS = ",\t;|"
#: Tables with these separators often have no quoting, so that a quote is text.
OFTEN_UNQUOTED = "\t|"
#: Prose splits at commas too, but into cells that are longer than the name of a column.
LONGEST_NAME = 40
#: The header is among this many first rows.
_HEADER_WITHIN = 50
#: A row is tried with backslash quotes over at most this many lines.
_TRIAL_LINES = 10_000

_ESCAPED = re.compile(r'\\(["\\])')

#: A row's cells, or None where a quote is not closed; its first line's number; and its lines.
_Rows = Iterator[tuple[list[str] | None, int, list[str]]]


@dataclass(frozen=True)
class TableLayout:
    separator: str
    #: The lines up to the end of the header.
    skipped: int
    #: A name for each cell of a row, which may be empty.
    header: list[str]
    #: Whether the rows start with a cell that the file's header leaves out, as R writes them.
    has_row_names: bool = False


class Rest(NamedTuple):
    """What is left of a table whose start has been read in another way."""

    blocks: Iterable[bytes]
    lines_before: int


def has_columns(member: Member) -> bool:
    """Whether a file starts with short cells, and with lines that tabs or bars divide alike."""
    lines = first_lines(member, 10)
    for separator in map(str.encode, OFTEN_UNQUOTED):
        if len(lines) > 1 and len({line.count(separator) for line in lines}) == 1:
            cells = lines[0].split(separator)
            if len(cells) > 1 and all(0 < len(cell) < LONGEST_NAME for cell in cells[:-1]):
                return True
    return False


def layout(member: Member, options: ReadOptions, wanted: Sequence[Sequence[str]]) -> TableLayout:
    """The header is the row that names the most fields, each of which has some `wanted` names.

    If none does, it is the first of the widest rows, so that the message about the missing field
    lists the right names.
    """
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD))
    head = member.head.decode()
    declared = re.match(r'"?sep=(.)"?\r?\n', head)
    spaced = re.match(r'("[^"\n]+" )+"[^"\n]+"\r?\n', head)  # R's default.
    separators = options.delimiter or (declared[1] if declared else " " if spaced else SEPARATORS)
    best, found = (-1, 0), TableLayout(separators[0], 0, [""])
    for separator in separators:
        reader = _reader(io.StringIO(head, newline=""), separator, options.quoting, strict=False)
        for row in map(header_names, islice(reader, _HEADER_WITHIN)):
            named, width = _as_header(row, wanted)
            is_other = named > best[0] or not named or separator != found.separator
            if (named, width) > best and is_other:
                best, found = (named, width), TableLayout(separator, reader.line_num, row)
    if _has_row_names(head, found):
        return replace(found, header=["", *found.header], has_row_names=True)
    return found


def header_among(
    rows: dict[int, list[str]], wanted: Sequence[Sequence[str]]
) -> tuple[int, list[str]]:
    """The number and the names of the header, by the rule of `layout`, among rows of cells."""

    def score(number: int) -> tuple[int, int]:
        named, width = _as_header(rows[number], wanted)
        return named, min(width, 2) if named else width  # A title has no cell beside it.

    number = max(islice(rows, _HEADER_WITHIN), key=score)
    return number, header_names(rows[number])


def _as_header(row: list[str], wanted: Sequence[Sequence[str]]) -> tuple[int, int]:
    """The fields that a row names, and its cells that could be names."""
    named = sum(fields.find(names, row) is not None for names in wanted)
    return named, sum(0 < len(cell) < LONGEST_NAME for cell in row)


def _has_row_names(head: str, found: TableLayout) -> bool:
    """Whether the first rows are a cell wider than the header, and start with distinct labels."""
    lines = islice(io.StringIO(head, newline=""), max(found.skipped - 1, 0), None)
    is_quoted = next(lines, "").startswith('"')
    reader = _reader(lines, found.separator, "backslash", strict=False)
    rows = list(islice(filter(None, reader), _HEADER_WITHIN))
    rows = rows[:-1] if len(rows) > 2 else rows  # The head may end inside the last.
    labels = {row[0] for row in rows if row[0].isdigit() or is_quoted}
    wider = all(len(row) == len(found.header) + 1 for row in rows)
    return wider and len(labels) == len(rows) > 1 and any(row[-1].strip() for row in rows)


def first_cells(member: Member, table: TableLayout, name: str) -> list[str]:
    """A column, as far as it is in the file's head."""
    lines = islice(io.StringIO(member.head.decode(), newline=""), table.skipped, None)
    rows, at = _reader(lines, table.separator, None, strict=False), table.header.index(name)
    return [row[at] for row in islice(rows, 1000) if len(row) > at]


def header_names(row: list[str]) -> list[str]:
    return [cell.strip().lstrip("\ufeff") for cell in row]


def _reader(lines: Iterable[str], separator: str, quoting: str | None, strict: bool = True) -> Any:
    if quoting == "backslash":  # The module's own escapechar would take the backslash of \n too.
        lines = (_ESCAPED.sub(_doubled, line) for line in lines)
    return csv.reader(
        lines,
        delimiter=separator,
        strict=strict,
        skipinitialspace=separator not in " \t",
        quoting=csv.QUOTE_NONE if quoting == "none" else csv.QUOTE_MINIMAL,
    )


def _doubled(escaped: re.Match[str]) -> str:
    return '""' if escaped[1] == '"' else "\\"


def _rows(member: Member, state: ReadState, table: TableLayout, left: Rest | None) -> _Rows:
    separator, width = table.separator, len(table.header)
    content, done = left or Rest((block for _, block in member.blocks()), table.skipped)
    quoting = state.source.options.quoting
    may_be_unquoted = quoting is None and separator in OFTEN_UNQUOTED
    blocks = (io.StringIO(block.decode(), newline="") for block in content)
    lines, rest = tee(islice(chain.from_iterable(blocks), 0 if left else done, None))
    reader = _reader(lines, separator, quoting)
    while True:
        before = reader.line_num
        try:
            row = next(reader)
        except StopIteration:
            return
        except csv.Error:
            row = None
        own = [*islice(rest, reader.line_num - before)]
        fits = row is not None and len(row) == width
        if not fits and quoting is None and any('\\"' in line for line in own):
            rest, ahead = tee(rest)
            if _fits_with_backslashes(chain(own, islice(ahead, _TRIAL_LINES)), table):
                quoting = "backslash"
                lines, rest = tee(chain(own, rest))
                reader = _reader(lines, separator, quoting)
            del ahead  # It would hold every later line.
            if quoting:
                continue
        quotes_are_text = may_be_unquoted and row is None
        if may_be_unquoted and not (fits and len(own) == 1) and _could_be_rows(own, table):
            if fits:
                raise LangvarError(
                    f"{member.place(done + 1)}: lines between quotes could be whole rows or "
                    "one cell. Say which with --set read.quoting=none (rows) or double (a cell)."
                )
            quotes_are_text = True
        if quotes_are_text:
            for number, line in enumerate(own, done + 1):
                yield line.rstrip("\r\n").split(separator), number, [line]
        elif row is not None or not member.cut:
            yield row, done + 1, own
        done += len(own)


def _fits_with_backslashes(lines: Iterable[str], table: TableLayout) -> bool:
    with suppress(csv.Error):
        return len(next(_reader(lines, table.separator, "backslash"))) == len(table.header)
    return False


def _could_be_rows(lines: list[str], table: TableLayout) -> bool:
    """Whether the first line and most others have as many cells as the header, quotes aside."""
    width = len(table.header)
    widths = [line.count(table.separator) + 1 for line in lines if line.strip("\r\n")]
    return width > 1 and widths[:1] == [width] and widths.count(width) > len(widths) / 2


def blocks(
    member: Member, state: ReadState, table: TableLayout, needed: int, left: Rest | None = None
) -> Iterator[tuple[list[int], list[list[str]]]]:
    """Rows with the `needed` first cells, filled up to the header's, after their lines' numbers.

    Other rows are bad.
    """
    header = table.header
    width, last = max(at for at, name in enumerate(header, 1) if name), needed - 1
    if table.has_row_names:
        state.note(
            member, "The header is a cell short, so rows were taken to start with a name: {}."
        )
    numbers: list[int] = []
    block: list[list[str]] = []
    size, most = 0, min(member.block_size, 1 << 20)
    for row, number, lines in _rows(member, state, table, left):
        if row is None:
            problem = (
                'a quoted cell is not closed. Write a quote inside a cell as "", or give '
                "--set read.quoting=none if quotes are only text."
            )
            state.bad(member.place(number), problem, len(lines), among=len(block))
        elif not "".join(row).strip(" \t\x1a"):
            continue
        elif len(row) < needed or "".join(row[len(header) :]).strip():
            problem = (
                f"the header has {len(header)} cells, but this row has {len(row)}. Quote cells "
                "that hold the separator, or give --set read.separator=CHARACTER."
            )
            state.bad(member.place(number), problem, len(lines), among=len(block))
        elif header[last] in row[last] and header_names(row) == header:
            state.skip("repeated header")
        else:
            if len(row) < width:
                short = "Rows with fewer cells than the header were read from the left: {}."
                state.note(member, short)
                row += [""] * (width - len(row))
            numbers.append(number)
            block.append(row)
        size += sum(map(len, lines)) + 32  # What a short row costs to hold.
        if size >= most:
            yield numbers, block
            numbers, block, size = [], [], 0
    yield numbers, block

"""Reading and checking the table that `--join` names. It may lie in several files."""

import os
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any

from msgspec import structs

from langvar import columns
from langvar.errors import LangvarError, listing
from langvar.filesystem import absolute
from langvar.read import fields, joining, opening, units
from langvar.read.batch import Tally
from langvar.read.files import binary, naming
from langvar.read.files.groups import FileRange, InputGroup, JoinKey
from langvar.read.files.listing import File, expand
from langvar.read.files.member import Member
from langvar.read.formats import arrow, jsonl, parquet, spreadsheet
from langvar.read.parsing import delimited, json_input
from langvar.read.slicing import slicer
from langvar.read.source import TIME, Joined, ReadOptions, Source
from langvar.read.state import ReadState

#: Some rows: what their numbers count, those numbers, and a column for each name.
_Block = tuple[str, Sequence[int], dict[str, Sequence[Any]]]
#: Keys are hashed so many at a time, since most columns soon prove to be no key.
_STEP = 10_000


def files(source: Source) -> list[File]:
    if not source.join:
        return []
    try:
        return expand([source.join], "", source.options.anonymous)
    except LangvarError as error:
        raise LangvarError(f"Cannot read the table for --join. {error}") from error


def read(source: Source) -> tuple["SideTable", list[str]]:
    """The table that the job joins, and warnings about its files."""
    # How the inputs are written says nothing about a table from elsewhere.
    options = ReadOptions(anonymous=source.options.anonymous, max_bad=0)
    state = ReadState(structs.replace(source, text=None, options=options), Tally())
    table = SideTable()
    for file in files(source):
        try:
            _add_file(table, file, state)
        except OSError as error:
            raise opening.unreadable(file.location, error) from error
    table.refuse_if_empty(source.join)
    return table, _in_own_words(state.tally.warnings)


def attach(source: Source, input_groups: Sequence[InputGroup]) -> Source:
    """The source with the table that it joins, if any, by the key that was found for the groups."""
    if not source.join:
        return source
    table, _ = read(source)
    key = input_groups[0].join_key or JoinKey(table.names[0], table.names[0])
    return structs.replace(source, joined=table.joined(source, key))


def whole(given: Any, is_known: Callable[[str], bool]) -> tuple[Joined, list[str]]:
    """All the columns of a file or a pandas DataFrame, and warnings about it.

    The key is the first column if the documents are known by its name, or else the only other such.
    """
    source, table = Source(by="", join="The DataFrame", keep=("*",)), SideTable()
    warnings: list[str] = []
    if hasattr(given, "columns"):
        frame = given.reset_index() if given.index.name else given
        cells = {
            str(name): own.astype(object).where(own.notna(), None) for name, own in frame.items()
        }
        numbers = range(1, len(frame) + 1)
        table.add(
            "the DataFrame", ("row", numbers, {name: list(own) for name, own in cells.items()})
        )
        table.refuse_if_empty(source.join)
    else:
        source = structs.replace(source, join=absolute(os.fspath(given)))
        table, warnings = read(source)
    known = list(filter(is_known, table.names))
    column, *others = list(filter(table.is_key, known)) or known[:1] or table.names[:1]
    if column != table.names[0]:
        if others:
            raise LangvarError(
                f"Any of {listing([column, *others])} could be the table's key. Put the one that "
                "is in its first column."
            )
        warnings.append(f"The table was joined by its column {column!r}.")
    return table.joined(source, JoinKey(column, column)), warnings


def _add_file(table: "SideTable", file: File, state: ReadState) -> None:
    if naming.is_foreign(file.location):
        raise _not_a_table(file.location)
    try:
        for member in opening.members(FileRange(file.location, file.size, file.stamp), state):
            for block in _blocks(member, state):
                table.add(member.path, block)
            if guess := member.decoder.guess:
                state.note(member, f"Not UTF-8, so read as {guess}: {{}}.")
        state.finish()
    except LangvarError as error:
        raise LangvarError(*_in_own_words([str(error)])) from error


def _not_a_table(path: str) -> LangvarError:
    return LangvarError(
        f"Cannot read {path} as a table. Save it as CSV, Parquet, JSON Lines or Excel."
    )


def _in_own_words(messages: list[str]) -> list[str]:
    note = " The read settings do not apply to the table for --join, so mend the file."
    return [message + note * ("--set read." in message) for message in messages]


def _blocks(member: Member, state: ReadState) -> Iterator[_Block]:
    if member.empty:
        return
    if member.binary == "spreadsheet":
        for sheet in islice(spreadsheet.sheets(member, state, [_named(state.source)]), 1):
            names = list(filter(None, sheet.header))
            fields.refuse_repeats(names, sheet.header, member.path)
            if member.sheet:
                state.note(member, f"Only the sheet {sheet.name!r} was joined of: {{}}.")
            yield "row", [*sheet.rows], {**sheet.columns(names, [*sheet.rows])}
    elif member.binary in ("parquet", "arrow"):
        cells = (parquet if member.binary == "parquet" else arrow).whole_columns(member, state)
        yield "row", range(1, 1 + max(map(len, cells.values()), default=0)), cells
    elif member.binary or naming.claimed(member.path) in (*binary.FORMATS, "xml", "html"):
        raise _not_a_table(member.path)
    elif jsonl.recognizes(member):
        data, first = json_input.JsonInput(member, state), 1
        for table in data.tables(lambda: list(data.paths)) if data.paths else ():
            cells = {name: columns.as_list(column) for name, column in table.items() if name}
            end = first + max(map(len, cells.values()))
            yield "record", range(first, end), cells
            first = end
    else:
        layout = delimited.layout(member, state.source.options, [_named(state.source)])
        # pandas and R start each row with its number, in a column without a name.
        places = {name: at for at, name in enumerate(layout.header) if name}
        fields.refuse_repeats(places, layout.header, member.path)
        for lines, rows in delimited.blocks(member, state, layout, 1) if places else ():
            yield "line", lines, {name: [row[at] for row in rows] for name, at in places.items()}


def _named(source: Source) -> list[str]:
    return [name.removeprefix(fields.OF_TABLE) for name in source.named]


class SideTable:
    """All the cells of a table, any of whose columns may be the key."""

    def __init__(self) -> None:
        self.names: list[str] = []
        self._cells: dict[str, list[Any]] = {}
        #: For each row its file, what its number counts, and that number.
        self._places: list[tuple[str, str, int]] = []
        self._indexed: dict[str, tuple[dict[int, int], tuple[int, int] | None]] = {}

    def add(self, path: str, block: _Block) -> None:
        counted, numbers, cells = block
        self.names = self.names or list(cells)
        if set(cells) != set(self.names):
            raise LangvarError(
                f"{path} has other columns than the first table for --join, which has "
                f"{', '.join(self.names)}. Give a pattern that matches tables of one kind."
            )
        for name, column in cells.items():
            self._cells.setdefault(name, []).extend(column)
        self._places += [(path, counted, number) for number in numbers]

    def refuse_if_empty(self, location: str | None) -> None:
        if len(self.names) < 2 or not self._places:
            raise LangvarError(
                f"{location} is not a table that can be joined. It needs a header and rows, "
                "with a key in one column and labels in others, as in country,bloc."
            )

    def as_text(self) -> dict[str, list[str]]:
        return {name: list(map(_text, own)) for name, own in self._cells.items()}

    def is_key(self, column: str) -> bool:
        """Whether none of its values has two different rows."""
        return self._index(column)[1] is None

    def rows_by_key(self, column: str) -> dict[int, int]:
        """By the hash of each value, its first row."""
        return self._index(column)[0]

    def _index(self, column: str) -> tuple[dict[int, int], tuple[int, int] | None]:
        """Stops at the first two rows that share a value and differ, and gives those too."""

        def others(row: int) -> list[str]:
            return [_text(cells[row]) for name, cells in self._cells.items() if name != column]

        def index() -> tuple[dict[int, int], tuple[int, int] | None]:
            rows: dict[int, int] = {}
            for start in range(0, len(self._places), _STEP):
                keys = units.hashes(self._cells[column][start : start + _STEP]).tolist()
                for row, key in enumerate(keys, start):
                    first = rows.setdefault(key, row) if key else row
                    if first != row and others(first) != others(row):
                        return rows, (first, row)
            return rows, None

        if column not in self._indexed:
            self._indexed[column] = index()
        return self._indexed[column]

    def joined(self, source: Source, key: JoinKey) -> Joined:
        """With only the cells that the job may use, and with no unit's name."""
        if key.column not in self.names:
            raise LangvarError(
                f"{source.join} has lost its column {key.column!r}. Run the job again."
            )
        rows, repeated = self._index(key.column)
        if repeated:
            (path, counted, number), later = (self._places[row] for row in repeated)
            second = f"{'' if later[0] == path else f'{later[0]}, '}{later[1]} {later[2]:,}"
            raise LangvarError(
                f"The {key.column} {_text(self._cells[key.column][repeated[1]])!r} has two "
                f"different rows in the table for --join: {path}, {counted} {number:,} and "
                f"{second}. Keep one, or name another key with --set read.join_key=COLUMN."
            )
        named = [*_named(source), *TIME]
        shown = _named(structs.replace(source, unit=None)) + list(TIME)
        # A key that the records call otherwise is also a column that they gain.
        others = [name for name in self.names if name != key.column or name != key.field]
        cells: dict[str, Sequence[str]] = {}
        for name in others:
            if fields.find(named, [name]) or source.unit is None or "*" in source.keep:
                cells[name] = [_text(self._cells[name][row]) for row in rows.values()]
                if not (fields.find(shown, [name]) or "*" in source.keep):
                    cells[name] = [unit or "" for unit in units.hashed(cells[name])]
        return Joined(key.field, tuple(others), joining.ordered([*rows], cells))


def _text(value: Any) -> str:
    """A cell as it would name a slice."""
    return value.strip() if type(value) is str else slicer.spelled(value)


def cells(table: Any) -> dict[str, list[str]]:
    """Each column of a small file or of a pandas DataFrame, as text."""
    if hasattr(table, "columns"):
        known = table.astype(object).where(table.notna(), None)
        return {str(name): list(map(_text, own)) for name, own in known.items()}
    state, found = ReadState(Source(by="", options=ReadOptions(max_bad=0)), Tally()), SideTable()
    for file in expand([absolute(os.fspath(table))], "", False):
        _add_file(found, file, state)
    return found.as_text()

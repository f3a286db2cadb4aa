"""Reading and checking the table that `--join` names. It may lie in several files."""

import os
from collections.abc import Iterator, Sequence
from typing import Any

from msgspec import structs

from langvar import columns
from langvar.errors import LangvarError
from langvar.filesystem import absolute
from langvar.read import fields, joining, opening, units
from langvar.read.batch import Tally
from langvar.read.files import naming
from langvar.read.files.groups import FileRange
from langvar.read.files.listing import File, expand
from langvar.read.files.member import Member
from langvar.read.formats import jsonl, parquet
from langvar.read.parsing import delimited, json_input
from langvar.read.slicing import slicer
from langvar.read.source import TIME, Joined, ReadOptions, Source
from langvar.read.state import ReadState

#: Some rows: what their numbers count, those numbers, and a column for each name.
_Block = tuple[str, Sequence[int], dict[str, Sequence[Any]]]


def files(source: Source) -> list[File]:
    if not source.join:
        return []
    try:
        return expand([source.join], "", source.options.anonymous)
    except LangvarError as error:
        raise LangvarError(f"Cannot read the table for --join. {error}") from error


def attach(source: Source) -> tuple[Source, list[str]]:
    """The source with the table that it joins, if any, and warnings about that table's files."""
    if not source.join:
        return source, []
    # How the inputs are written says nothing about a table from elsewhere.
    options = ReadOptions(anonymous=source.options.anonymous, max_bad=0)
    state = ReadState(structs.replace(source, text=None, options=options), Tally())
    table = _KeyedRows()
    for file in files(source):
        try:
            _add_file(table, file, state)
        except OSError as error:
            raise opening.unreadable(file.location, error) from error
    return structs.replace(source, joined=table.joined(source)), _in_own_words(state.tally.warnings)


def whole(table: Any) -> tuple[Joined, list[str]]:
    """All the columns of a file or a pandas DataFrame, and warnings about the file."""
    if not hasattr(table, "columns"):
        source, warnings = attach(Source(by="", join=absolute(os.fspath(table)), keep=("*",)))
        assert source.joined is not None
        return source.joined, warnings
    frame, rows = table.reset_index() if table.index.name else table, _KeyedRows()
    cells = {str(name): own.astype(object).where(own.notna(), None) for name, own in frame.items()}
    numbers = range(1, len(frame) + 1)
    rows.add("the DataFrame", ("row", numbers, {name: list(own) for name, own in cells.items()}))
    return rows.joined(Source(by="", join="The DataFrame", keep=("*",))), []


def _add_file(table: "_KeyedRows", file: File, state: ReadState) -> None:
    if naming.is_foreign(file.location):
        raise LangvarError(f"Cannot join {file.location}. Save it as CSV, Parquet or JSON Lines.")
    try:
        for member in opening.members(FileRange(file.location, file.size, file.stamp), state):
            for block in _blocks(member, state):
                table.add(member.path, block)
            if guess := member.decoder.guess:
                state.note(member, f"Not UTF-8, so read as {guess}: {{}}.")
        state.finish()
    except LangvarError as error:
        raise LangvarError(*_in_own_words([str(error)])) from error


def _in_own_words(messages: list[str]) -> list[str]:
    note = " The read settings do not apply to the table for --join, so mend the file."
    return [message + note * ("--set read." in message) for message in messages]


def _blocks(member: Member, state: ReadState) -> Iterator[_Block]:
    if member.empty:
        return
    if member.file is not None:
        cells = parquet.whole_columns(member, state)
        yield "row", range(1, 1 + max(map(len, cells.values()), default=0)), cells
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


class _KeyedRows:
    def __init__(self) -> None:
        self.names: list[str] = []
        #: By the hash of its key: a row's other cells, and where it is.
        self.rows: dict[int, tuple[tuple[str, ...], tuple[str, str, int]]] = {}

    def add(self, path: str, block: _Block) -> None:
        counted, numbers, cells = block
        self.names = self.names or list(cells)
        if set(cells) != set(self.names):
            raise LangvarError(
                f"{path} has other columns than the first table for --join, which has "
                f"{', '.join(self.names)}. Give a pattern that matches tables of one kind."
            )
        keys, *others = (cells[name] for name in self.names)
        rows = zip(*(map(_text, column) for column in others), strict=True)
        for at, (key, row) in enumerate(zip(units.hashes(keys).tolist(), rows, strict=False)):
            place = path, counted, numbers[at]
            earlier, first = self.rows.setdefault(key, (row, place)) if key else (row, place)
            if earlier != row:
                second = f"{'' if first[0] == path else f'{path}, '}{counted} {numbers[at]:,}"
                raise LangvarError(
                    f"The {self.names[0]} {_text(keys[at])!r} has two different rows in the table "
                    f"for --join: {first[0]}, {first[1]} {first[2]:,} and {second}. Keep one. "
                    "The key is the table's first column."
                )

    def joined(self, source: Source) -> Joined:
        """With only the cells that the job may use, and with no unit's name."""
        if len(self.names) < 2 or not self.rows:
            raise LangvarError(
                f"{source.join} is not a table that can be joined. It needs a header and rows, "
                "with the key in its first column and labels in others, as in country,bloc."
            )
        named = [*_named(source), *TIME]
        shown = _named(structs.replace(source, unit=None)) + list(TIME)
        cells: dict[str, Sequence[str]] = {}
        for at, name in enumerate(self.names[1:]):
            if fields.find(named, [name]) or source.unit is None or "*" in source.keep:
                cells[name] = [row[at] for row, _ in self.rows.values()]
                if not (fields.find(shown, [name]) or "*" in source.keep):
                    cells[name] = [unit or "" for unit in units.hashed(cells[name])]
        return Joined(self.names[0], tuple(self.names[1:]), joining.ordered([*self.rows], cells))


def _text(value: Any) -> str:
    """A cell as it would name a slice."""
    return value.strip() if type(value) is str else slicer.spelled(value)

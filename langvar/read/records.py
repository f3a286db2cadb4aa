"""From a format's columns to batches: slicing records and accounting for those left out."""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

import numpy as np
import pyarrow as pa

from langvar import columns
from langvar.errors import LangvarError
from langvar.read import units
from langvar.read.added import DROPPED, LINES, MET, AddedFields, Table, length
from langvar.read.batch import CANDIDATE, RESIDUE, UNIT, Batch, Metadata
from langvar.read.citing import Citing
from langvar.read.fields import ChosenVariable, Fields
from langvar.read.files.member import Member
from langvar.read.slicing import dating, times
from langvar.read.slicing.slicer import (
    COUNTED,
    NO_SLICE,
    NO_TIME,
    REASONS,
    SEVERAL,
    UNJOINED,
    Slicer,
)
from langvar.read.source import PATHS
from langvar.read.state import ReadState


class Records:
    """Makes the batches of one member."""

    def __init__(self, member: Member, fields: Fields, state: ReadState) -> None:
        self._member, self._fields, self._state = member, fields, state
        timed = (state.slicer.levels(one.by) for one in fields.variables if one.is_time)
        self._needs = next(timed, state.slicer).periods.needs
        self._clock = times.clock_of(member, state.source.options, self._needs != "year")
        self._done, self._candidates = 0, list(fields.candidates)
        self.added = AddedFields(member.path, fields, state)
        self._citing = Citing(member, fields, self.added, state)

    def batch(self, table: Table) -> Batch:
        """The records of a table that has a column for each field."""
        state, title, reasons = self._state, self._fields.title, table.get(DROPPED, ())
        codes = self.codes(table, len(table[self._fields.text]))
        text = self.strings(table, self._fields.text)
        for reason in sorted(filter(None, set(reasons))):
            drop(state, codes, np.array([own == reason for own in reasons]), reason)
        if LINES in table and not state.source.options.retweets:  # A whole file is no tweet.
            drop(state, codes, _are_retweets(text), "retweet")
        titles = None if title is None else self.strings(table, title)
        return select(state, codes, text, titles, metadata=self.metadata(table))

    @property
    def required(self) -> list[str]:
        """The fields that the job cannot do without."""
        return self._fields.names

    @property
    def wanted(self) -> list[str]:
        """The fields that the next table needs. Some candidates for the unit soon drop out."""
        chosen = self._fields
        return chosen.own([*chosen.names, *chosen.described, *self._candidates])

    def metadata(self, table: Table) -> Metadata:
        """What is known of each record beside its text and slice. It is called after `codes`."""
        found = self._citing.metadata(table)
        if MET in table:
            found[RESIDUE] = np.array([kinds or 0 for kinds in table[MET]], np.int64)
        if (unit := self._units(table)) is not None:
            found[UNIT] = unit
        for name in list(self._candidates):
            if units.are_names(values := self.added.column(table, name)):
                found[CANDIDATE + name] = units.hashes(values)
                self._state.tally.candidates.add(name)
            else:
                self._candidates.remove(name)
        return found

    def _units(self, table: Table) -> np.ndarray | None:
        if self._fields.unit is not None:
            self._state.tally.unit = self._fields.unit
            values = self.added.column(table, self._fields.unit)
            self._warn_of_lookalikes(values)
            return units.hashes(values)
        if (unit := self._state.source.unit) not in PATHS:
            return None
        self._state.tally.unit = unit
        return np.repeat(units.hashes([f"/{self._member.names[unit]}/"]), length(table))

    def _warn_of_lookalikes(self, values: Sequence[Any]) -> None:
        """The place is given, since the name of a unit is not to be stored."""
        spellings = self._state.spellings
        if spellings and (row := spellings.first_lookalike(values)) is not None:
            self._state.spellings = None
            self._state.tally.warn(
                f"{self._place(row - len(values))}: the {self._fields.unit} differs from an "
                "earlier one only in case, spacing or a full stop, so the two are different units. "
                "If they are one, spell them alike."
            )

    def codes(self, table: Table, count: int) -> np.ndarray:
        """Each record's slice, or why it has none. It is called once for each table."""
        self.added.count_unmatched(table)
        codes = self.slices(table, count)
        self._done += count
        return codes

    def slices(self, table: Table, count: int, days: np.ndarray | None = None) -> np.ndarray:
        """The `codes` of rows that need not be records. Any `days` stand in for the path's date."""
        levels = []
        for variable in self._fields.variables:
            codes = self._levels(variable, table, count, days)
            if variable.field in self._fields.of_table:
                codes[self.added.unmatched(table) & np.isin(codes, (NO_SLICE, NO_TIME))] = UNJOINED
            levels.append(codes)
        return levels[0] if len(levels) == 1 else self._state.slicer.of_levels(*levels)

    def _levels(
        self, variable: ChosenVariable, table: Table, count: int, days: np.ndarray | None
    ) -> np.ndarray:
        slicer, name = self._state.slicer.levels(variable.by), variable.field
        if name is None and not variable.is_time:
            return np.full(count, slicer[self._member.names[variable.by]], np.int32)
        if name is None:
            return slicer.of_days(np.full(count, self._day_of_path()) if days is None else days)
        try:
            if variable.is_time:
                return self._of_times(slicer, name, self.added.column(table, name))
            return self._of_values(slicer, name, self.added.column(table, name))
        except TypeError:
            raise LangvarError(
                f"{self._member.path}: the field {name!r} holds objects. Give --by a "
                "field with one value a record. A nested field is written as outer.inner."
            ) from None

    def _of_values(self, slicer: Slicer, name: str, values: Sequence[Any]) -> np.ndarray:
        codes = _by_value(slicer.of_values, values)
        if SEVERAL in codes:
            self._state.tally.warn(
                f"Records whose {name!r} lists several values belong to no one slice. They were "
                "dropped, and counted as `several values`. To use them, give each one value."
            )
        return codes

    def _day_of_path(self) -> int:
        member, only = self._member, self._state.source.time
        day, doubtful = dating.of_member(member, only, self._needs)
        if day == times.MISSING:
            self._state.note(
                member,
                f"Left out, with no {self._needs} in the name of the file or its folder: {{}}. "
                "Rename them, give their dates with --join, or give --by file or folder.",
            )
        elif doubtful and only not in PATHS:
            self._state.note(
                member,
                "A number that may not be a year, or a second year, is in the path of: {}. A whole "
                "date was taken, or else a folder named for a year, or else the name's first year. "
                "Give --time file or --time folder to choose, or give the dates with --join.",
            )
        return day

    def strings(self, table: Table, name: str) -> pa.Array:
        values = self.added.column(table, name)
        if isinstance(values, pa.Array):
            return values
        try:
            return columns.strings(values)
        except TypeError:
            # One cell is too little to tell an encoding from.
            self._decode(b"\n".join(value for value in values if isinstance(value, bytes)))
            return columns.strings([self._string(value, name) for value in values])

    def _string(self, value: Any, name: str) -> str:
        if isinstance(value, bytes):
            return self._decode(value)
        if isinstance(value, list):
            parts = [item.get("text") if isinstance(item, dict) else item or "" for item in value]
            # Telegram cuts a message where its style changes, which may be inside a word.
            styled = any(isinstance(item, dict) and "type" in item for item in value)
            if all(isinstance(part, str) for part in parts):
                return ("" if styled else "\n").join(map(str, parts))
        if isinstance(value, list | dict):
            raise LangvarError(
                f"{self._member.path}: the field {name!r} holds objects, not text. Name another "
                "with --text or --title. A nested field is written as outer.inner."
            )
        return "" if value is None or value != value else str(value)

    def _decode(self, cell: bytes) -> str:
        decoder, given = self._member.decoder, self._member.decoder.encoding
        try:
            return cell.decode(given) if given else decoder.utf8(cell).decode()
        except UnicodeError as error:
            raise self._member.wrong_encoding(error) from error

    def _of_times(self, slicer: Slicer, name: str, values: Sequence[Any]) -> np.ndarray:
        try:
            days = self._clock.days(values)
        except times.MixedOrders:
            raise LangvarError(
                f"{self._member.path}: some dates in {name!r} have the day first and "
                "some the month. Write them one way, slice by years, "
                "or give --set read.time_format=day-first or month-first."
            ) from None
        if self._clock.doubtful:
            self._state.note(
                self._member,
                "Times of six digits were read as a year and a month: {}. Confirm that with "
                "--set read.time_format=%Y%m, or give %y%m%d if they are dates.",
            )
        if self._clock.short_years and self._state.source.options.latest_year is None:
            last = self._clock.latest_year
            self._state.tally.warn(
                f"Years of two digits were read as {last - 99} to {last}. Give the last year that "
                "they can stand for with --set read.latest_year=YEAR."
            )
        codes = slicer.of_days(days)
        if len(rows := np.flatnonzero(days == times.AMBIGUOUS)):
            raise LangvarError(
                f"{self._place(rows[0])}: in {str(values[rows[0]])!r} the day or the month "
                "could come first. Give --set read.time_format=day-first or month-first."
            )
        vague = times.coarse(days, self._needs)
        if len(rows := np.flatnonzero(vague | (days == times.BAD))):
            quote = f" {str(values[rows[0]])[:60]!r}"
            problem = f"the time{quote} in {name!r} "
            if vague[rows[0]]:
                problem += f"has no {self._needs}. Slice by years, or name another with --time."
            else:
                problem += (
                    "cannot be read for certain. Name another field with --time, or say how it is "
                    "written, as in --set read.time_format=%d/%m/%y (or seconds, or milliseconds)."
                )
            good = len(days) - len(rows)
            self._state.bad(self._place(rows[0]), problem, len(rows), good, "bad time", quote)
            codes[rows] = COUNTED
        return codes

    def _place(self, row: int) -> str:
        return self._member.place(self._done + int(row) + 1, "record")


def _by_value(function: Callable[[Sequence[Any]], np.ndarray], column: Any) -> np.ndarray:
    """Apply a function of lists to a column. Of an array, only distinct values reach Python."""
    if not isinstance(column, pa.Array):
        return function(column)
    encoded = column.dictionary_encode()
    return function(encoded.dictionary.to_pylist())[columns.integers(encoded.indices)]


def _are_retweets(text: pa.Array) -> np.ndarray:
    """Which texts start as another's tweet does, in whatever kind of file."""
    start = np.frombuffer(b"RT @", np.uint8)
    found = columns.sizes(text) > len(start)
    places = columns.bounds_of(text)[:-1][found, None] + np.arange(len(start))
    found[found] = (columns.bytes_of(text)[places] == start).all(axis=1)
    return found


def first_filled(texts: list[pa.Array]) -> pa.Array:
    """For each record, the first of the texts that is not empty."""
    import pyarrow.compute as pc

    def either(first: pa.Array, second: pa.Array) -> pa.Array:
        return pc.if_else(pc.binary_length(first).cast(pa.bool_()), first, second)

    return reduce(either, [text for text in texts if columns.sizes(text).any()] or texts[:1])


def drop(state: ReadState, codes: np.ndarray, rows: np.ndarray, reason: str) -> None:
    """Take the records that the mask `rows` marks out of their slices."""
    rows = rows & (codes >= 0)
    state.skip(reason, int(np.count_nonzero(rows)))
    state.tally.count(reason, state.slicer.names, codes[rows])
    codes[rows] = COUNTED


def select(
    state: ReadState,
    codes: np.ndarray,
    text: pa.Array,
    title: pa.Array | None = None,
    weight: np.ndarray | None = None,
    metadata: Metadata | None = None,
) -> Batch:
    """Count all records, and keep those with text and a slice. Names are the slicer's own."""
    from langvar.tokens.gather import take_strings  # Numba is slow to import.

    drop(state, codes, columns.sizes(text) == 0, "no text")
    rows, metadata = np.flatnonzero(codes >= 0), metadata or {}
    state.tally.read += len(rows)
    if len(rows) < len(codes):
        for code, reason in REASONS.items():
            state.skip(reason, int(np.count_nonzero(codes == code)))
        codes, text = codes[rows], take_strings(text, rows)
        title = None if title is None else take_strings(title, rows)
        weight = None if weight is None else weight[rows]
        metadata = {
            name: take_strings(values, rows) if isinstance(values, pa.Array) else values[rows]
            for name, values in metadata.items()
        }
    return Batch(state.slicer.names, codes, text, title, weight, metadata)

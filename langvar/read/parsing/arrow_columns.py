"""The columns of an Arrow table as the values that their writer meant."""

import json
import re
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from langvar.read import fields
from langvar.read.files.member import Member
from langvar.read.state import ReadState


def flat(table: pa.Table) -> pa.Table:
    """With nested fields as columns named outer.inner."""
    return flat(table.flatten()) if any(map(pa.types.is_struct, table.schema.types)) else table


def names_in(schema: pa.Schema) -> list[str]:
    return flat(pa.Table.from_batches([], schema)).column_names


_OFFSET = re.compile(r"([+-])(\d\d):?(\d\d)")


class ArrowColumns:
    """For the tables of one file."""

    def __init__(self, schema: pa.Schema, member: Member, state: ReadState) -> None:
        self._member, self._state = member, state
        described = json.loads((schema.metadata or {}).get(b"huggingface", b"{}"))
        self._labels = dict(_class_labels(described.get("info", {}).get("features"), ""))

    def values(self, table: pa.Table, name: str) -> list[Any]:
        """Of a `flat` table. A date is given as text, and a label by its name."""
        column = table[name]
        if frequency := _period_frequency(table.schema.field(name)):
            import pandas as pd

            ordinals = column.cast(pa.int64()).to_pylist()
            periods = {n: str(pd.Period(ordinal=n, freq=frequency)) for n in set(ordinals) - {None}}
            return list(map(periods.get, ordinals))
        if pa.types.is_dictionary(column.type):
            column = column.cast(column.type.value_type)
        if pa.types.is_float32(column.type):  # As Python's float, 0.1 would have 17 digits.
            column = column.cast(pa.string()).cast(pa.float64())
        if offset := _OFFSET.fullmatch(getattr(column.type, "tz", None) or ""):
            # Arrow 21 knows time zones only by their names.
            ahead = int(f"{offset[1]}1") * timedelta(hours=int(offset[2]), minutes=int(offset[3]))
            column = pc.add(
                column.cast(pa.timestamp(column.type.unit)), pa.scalar(ahead, pa.duration("s"))
            )
        if (known := self._with_known_zones(column.type)) != column.type:
            column = column.cast(known)
        if pa.types.is_timestamp(column.type) or pa.types.is_date(column.type):
            column = column.cast(pa.date32(), safe=False).cast(pa.string())
        if name in self._labels:
            return _named(column.to_pylist(), self._labels[name])
        if pa.types.is_nested(column.type):
            return _plain(column.to_pylist())
        return column.to_pylist()

    def all_values(self, table: pa.Table) -> dict[str, Sequence[Any]]:
        """A pandas index comes first if it has a name, and is left out if not."""
        table = flat(table)
        fields.refuse_repeats(table.column_names, table.column_names, self._member.path)
        found: dict[str, Sequence[Any]] = {}
        for index in (table.schema.pandas_metadata or {}).get("index_columns", []):
            if isinstance(index, str):
                found[index] = []
            elif index["name"]:  # A range of numbers is not stored as a column.
                found[index["name"]] = range(index["start"], index["stop"], index["step"])
        found |= {name: self.values(table, name) for name in table.column_names}
        return {name: own for name, own in found.items() if not name.startswith("__index_level_")}

    def _with_known_zones(self, kind: pa.DataType) -> pa.DataType:
        """Timestamps are stored in UTC, so they can do without their time zone."""

        def inner(field: pa.Field) -> pa.Field:
            return field.with_type(self._with_known_zones(field.type))

        if pa.types.is_struct(kind):
            return pa.struct(map(inner, kind))
        if pa.types.is_list(kind) or pa.types.is_large_list(kind):
            return (pa.list_ if pa.types.is_list(kind) else pa.large_list)(inner(kind.value_field))
        if pa.types.is_map(kind):
            return pa.map_(kind.key_field, inner(kind.item_field), kind.keys_sorted)
        try:
            if pa.types.is_timestamp(kind):
                pa.nulls(1, kind).cast(pa.date32())
        except pa.ArrowInvalid:
            self._state.note(
                self._member,
                f"The time zone {kind.tz!r} is unknown to this machine, so dates were taken in "
                "UTC, which may be a day off: {}. Install or update the system's tzdata.",
            )
            return pa.timestamp(kind.unit)
        return kind


def _class_labels(feature: Any, path: str) -> Iterator[tuple[str, dict[int, str]]]:
    """The names that Hugging Face's datasets keeps for the numbers in each column of labels."""
    match feature:
        case {"_type": "ClassLabel", "names": list(names)}:
            yield path, dict(enumerate(names))
        case {"_type": str(), "feature": inner}:  # A list of them.
            yield from _class_labels(inner, path)
        case [inner]:
            yield from _class_labels(inner, path)
        case dict():
            for name, inner in feature.items():
                yield from _class_labels(inner, f"{path}.{name}" if path else name)


def _named(value: Any, names: dict[int, str]) -> Any:
    """-1 stands for no label."""
    if isinstance(value, list):
        return [_named(one, names) for one in value]
    return None if value == -1 else names.get(value, value)


def _plain(value: Any) -> Any:
    """As JSON would hold it. A null in an object is a field that the object lacks."""
    match value:
        case list():
            return list(map(_plain, value))
        case (key, dict() | None as item):  # An entry of a map from ids to objects.
            return {"id": key} | _plain(item or {})
        case dict():
            record: dict[str, Any] = {}
            for name, cell in value.items():
                if isinstance(cell, dict):
                    record |= {f"{name}.{inner}": one for inner, one in _plain(cell).items()}
                elif cell is not None:
                    record[name] = _plain(cell)
            return record
        case date():
            return value.isoformat()[:10]
    return value


def _period_frequency(field: pa.Field) -> str | None:
    """pandas stores a Period as a count. Arrow knows that type only once pandas has told it."""
    if getattr(field.type, "extension_name", None) == "pandas.period":
        return field.type.freq
    metadata = field.metadata or {}
    if metadata.get(b"ARROW:extension:name") == b"pandas.period":
        return json.loads(metadata[b"ARROW:extension:metadata"])["freq"]
    return None

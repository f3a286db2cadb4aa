"""Parquet files. Only the columns that the job uses are read."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

import pyarrow as pa

from langvar.errors import LangvarError
from langvar.read import fields, sites
from langvar.read.batch import Batch
from langvar.read.files import naming
from langvar.read.files.member import Member
from langvar.read.format import Format, Ranges
from langvar.read.state import ReadState

_BLOCK = 4 << 20
_MOST_ROWS = 16_384


def recognizes(member: Member) -> bool:
    return member.file is not None or naming.SUFFIXES.get(naming.suffix(member.path)) == "parquet"


def read(member: Member, state: ReadState) -> Iterator[Batch]:
    if member.file is None:
        raise LangvarError(
            f"{member.path} is not a Parquet file. If it is compressed or in an archive, unpack "
            "it. Otherwise name its format with --format."
        )
    try:
        yield from _batches(_open(member), member, state)
    except (pa.ArrowException, UnicodeDecodeError, OSError) as error:
        state.damaged(member, error)


def whole_columns(member: Member, state: ReadState) -> dict[str, Sequence[Any]]:
    """All of a small file. A pandas index comes first if it has a name, and is left out if not."""
    try:
        table = _flat(_open(member).read(use_threads=False))
    except (pa.ArrowException, OSError) as error:
        state.damaged(member, error)
        return {}
    fields.refuse_repeats(table.column_names, table.column_names, member.path)
    found: dict[str, Sequence[Any]] = {}
    for index in (table.schema.pandas_metadata or {}).get("index_columns", []):
        if isinstance(index, str):
            found[index] = []
        elif index["name"]:  # A range of numbers is not stored as a column.
            found[index["name"]] = range(index["start"], index["stop"], index["step"])
    found |= {name: _values(table, name) for name in table.column_names}
    return {name: cells for name, cells in found.items() if not name.startswith("__index_level_")}


def split(member: Member, size: int) -> Ranges:
    try:
        sizes = _group_sizes(_open(member).metadata)
    except (pa.ArrowException, OSError):
        return []  # Reading reports the damage.
    ranges, start, total = [], 0, 0
    for stop, group in enumerate(sizes, 1):
        total += group
        if total >= size or stop == len(sizes):
            ranges.append((start, stop, total))
            start, total = stop, 0
    return ranges


def _open(member: Member) -> Any:
    import pyarrow.parquet as pq

    # With a buffer, a row group is streamed rather than loaded whole.
    # Spark's timestamps are read as milliseconds, since nanoseconds reach back only to 1677.
    return pq.ParquetFile(
        member.file, buffer_size=1 << 20, pre_buffer=False, coerce_int96_timestamp_unit="ms"
    )


def _group_sizes(metadata: Any) -> list[int]:
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    return [sum(g.column(i).total_compressed_size for i in range(g.num_columns)) for g in groups]


def _batches(file: Any, member: Member, state: ReadState) -> Iterator[Batch]:
    known = _flat(pa.Table.from_batches([], file.schema_arrow)).column_names
    records = sites.records(known, member, state)
    fields.refuse_repeats(records.wanted, known, member.path)
    indices = range(file.num_row_groups)[member.file_range.start : member.file_range.stop]
    groups = {index: file.metadata.row_group(index) for index in indices}
    total = sum(group.num_rows for group in groups.values())
    block = _BLOCK if state.limit is None else min(_BLOCK, state.limit // 4)
    for index, group in groups.items():
        rows = min(max(block * group.num_rows // max(group.total_byte_size, 1), 1), _MOST_ROWS)
        for table in file.iter_batches(rows, [index], records.wanted, use_threads=False):
            if state.enough():
                return
            state.produced += table.nbytes
            state.consumed += member.file_range.size * len(table) / total
            flat = _flat(pa.Table.from_batches([table]))
            yield records.batch({name: _values(flat, name) for name in records.wanted})


def _flat(table: pa.Table) -> pa.Table:
    """With nested fields as columns named outer.inner."""
    return _flat(table.flatten()) if any(map(pa.types.is_struct, table.schema.types)) else table


def _values(table: pa.Table, name: str) -> list[Any]:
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
    if pa.types.is_timestamp(column.type) or pa.types.is_date(column.type):
        column = column.cast(pa.date32(), safe=False).cast(pa.string())
    return column.to_pylist()


def _period_frequency(field: pa.Field) -> str | None:
    """pandas stores a Period as a count. Arrow knows that type only once pandas has told it."""
    if getattr(field.type, "extension_name", None) == "pandas.period":
        return field.type.freq
    metadata = field.metadata or {}
    if metadata.get(b"ARROW:extension:name") == b"pandas.period":
        return json.loads(metadata[b"ARROW:extension:metadata"])["freq"]
    return None


FORMAT = Format("parquet", recognizes, read, split=split)

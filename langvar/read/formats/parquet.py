"""Parquet files. Only the columns that the job uses are read."""

import json
from collections.abc import Iterator, Sequence
from datetime import date
from typing import Any

import numpy as np
import pyarrow as pa

from langvar.errors import LangvarError
from langvar.read import fields
from langvar.read.added import LINES
from langvar.read.batch import Batch
from langvar.read.files import naming
from langvar.read.files.member import Member
from langvar.read.format import Format, Ranges
from langvar.read.formats import sites
from langvar.read.parsing import replies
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
    threads = replies.Threads(state.source.text, state.source.title, known)
    nested = [one for one in file.schema_arrow if one.name != state.source.text and _nested(one)]
    example = dict.fromkeys(known, "") | {field.name: _example(field) for field in nested}
    names = dict.fromkeys(name for post in threads.flatten(example) for name in post)
    records = sites.records([*names], member, state)
    fields.refuse_repeats(records.wanted, known, member.path)
    indices = range(file.num_row_groups)[member.file_range.start : member.file_range.stop]
    groups = {index: file.metadata.row_group(index) for index in indices}
    total = sum(group.num_rows for group in groups.values())
    block = _BLOCK if state.limit is None else min(_BLOCK, state.limit // 4)
    for index, group in groups.items():
        rows = min(max(block * group.num_rows // max(group.total_byte_size, 1), 1), _MOST_ROWS)
        wanted = None if nested else records.wanted
        for table in file.iter_batches(rows, [index], wanted, use_threads=False):
            if state.enough():
                return
            state.produced += table.nbytes
            state.consumed += member.file_range.size * len(table) / total
            flat = _flat(pa.Table.from_batches([table]))
            numbers = np.arange(len(flat)) + member.lines + 1
            member.lines += len(flat)
            if nested:
                yield records.batch(_posts(flat, threads, records.wanted, numbers))
            else:
                cells = {name: _values(flat, name) for name in records.wanted}
                yield records.batch({**cells, LINES: numbers})


def _nested(field: pa.Field) -> bool:
    """Whether a column holds replies: a list of objects, or a map from ids to them."""
    return replies.holds_replies(field.name) and pa.types.is_struct(_item(field))


def _item(field: pa.Field) -> pa.DataType:
    return getattr(field.type, "item_type", getattr(field.type, "value_type", pa.null()))


def _example(field: pa.Field) -> list[replies.Record]:
    """A reply with every field that the column's replies can have."""
    inner = pa.schema(list(_item(field)))
    names = _flat(pa.Table.from_batches([], inner)).column_names
    keyed = ["id"] if pa.types.is_map(field.type) else []
    return [
        dict.fromkeys(keyed + names, "a b") | {f.name: _example(f) for f in inner if _nested(f)}
    ]


def _posts(
    table: pa.Table, threads: replies.Threads, wanted: list[str], numbers: np.ndarray
) -> dict[str, list[Any]]:
    """The columns of the rows and of their replies."""
    columns = {
        field.name: _with_replies(table[field.name])
        if _nested(field)
        else _values(table, field.name)
        for field in table.schema
    }
    rows = (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))
    numbered = zip(numbers.tolist(), rows, strict=True)
    posts = [post | {LINES: at} for at, row in numbered for post in threads.flatten(row)]
    return {name: [post.get(name) for post in posts] for name in [*wanted, LINES]}


def _with_replies(column: pa.ChunkedArray) -> list[Any]:
    """As JSON would hold them. A null is a field that the reply lacks."""

    def plain(value: Any) -> Any:
        if isinstance(value, tuple):  # An entry of a map.
            return {"id": value[0]} | (plain(value[1]) or {})
        if not isinstance(value, dict):
            return list(map(plain, value)) if isinstance(value, list) else value
        record: replies.Record = {}
        for name, cell in value.items():
            if isinstance(cell, dict):
                record |= {f"{name}.{inner}": one for inner, one in plain(cell).items()}
            elif cell is not None:
                record[name] = cell.isoformat()[:10] if isinstance(cell, date) else plain(cell)
        return record

    return plain(column.to_pylist())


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

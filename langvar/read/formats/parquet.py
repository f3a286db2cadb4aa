"""Parquet files. Only the columns that the job uses are read."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from langvar.errors import LangvarError
from langvar.read.batch import Batch
from langvar.read.files import naming
from langvar.read.files.member import Member
from langvar.read.format import Format, Ranges
from langvar.read.formats.arrow_rows import DAMAGE, ArrowRows
from langvar.read.parsing.arrow_columns import ArrowColumns
from langvar.read.state import ReadState


def recognizes(member: Member) -> bool:
    return "parquet" in (member.binary, naming.claimed(member.path))


def read(member: Member, state: ReadState) -> Iterator[Batch]:
    if member.file is None:
        raise LangvarError(
            f"{member.path} is not a Parquet file. If it is compressed or in an archive, unpack "
            "it. Otherwise name its format with --format."
        )
    try:
        yield from _batches(_open(member), member, state)
    except DAMAGE as error:
        state.damaged(member, error)


def whole_columns(member: Member, state: ReadState) -> dict[str, Sequence[Any]]:
    """All of a small file."""
    try:
        table = _open(member).read(use_threads=False)
        return ArrowColumns(table.schema, member, state).all_values(table)
    except DAMAGE as error:
        state.damaged(member, error)
        return {}


def split(member: Member, size: int) -> Ranges:
    try:
        sizes = _group_sizes(_open(member).metadata)
    except DAMAGE:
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
    rows = ArrowRows(
        file.schema_arrow, partial(file.iter_batches, 1000, None, use_threads=False), member, state
    )
    indices = range(file.num_row_groups)[member.file_range.start : member.file_range.stop]
    groups = {index: file.metadata.row_group(index) for index in indices}
    total = sum(group.num_rows for group in groups.values())
    for index, group in groups.items():
        step = rows.at_a_time(group.num_rows, group.total_byte_size)
        for part in file.iter_batches(step, [index], rows.wanted, use_threads=False):
            if state.enough():
                return
            state.produced += part.nbytes
            state.consumed += member.file_range.size * len(part) / total
            yield rows.batch(part)


FORMAT = Format("parquet", recognizes, read, split=split)

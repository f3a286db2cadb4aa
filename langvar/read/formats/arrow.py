"""Feather files and Arrow's streams, which are what a saved Hugging Face dataset holds."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any

import pyarrow as pa

from langvar.read.batch import Batch
from langvar.read.files.member import Member
from langvar.read.format import Format, uncut
from langvar.read.formats.arrow_rows import DAMAGE, ArrowRows
from langvar.read.parsing.arrow_columns import ArrowColumns
from langvar.read.state import ReadState


def read(member: Member, state: ReadState) -> Iterator[Batch]:
    assert member.file is not None
    try:
        schema, stored = _open(member)
        first = list(islice(stored, 1))
        rows, done = ArrowRows(schema, lambda names: iter(first), member, state), 0
        for whole in chain(first, stored):
            step = rows.at_a_time(len(whole), whole.nbytes)
            size, done = max(member.file.tell() - done, 0), member.file.tell()
            for start in range(0, len(whole), step):
                if state.enough():
                    return
                part = whole.slice(start, step)
                if not member.is_in_memory:
                    state.produced += part.nbytes
                    state.consumed += size * len(part) / len(whole)
                yield rows.batch(part)
    except DAMAGE as error:
        state.damaged(member, error)


def whole_columns(member: Member, state: ReadState) -> dict[str, Sequence[Any]]:
    """All of a small file."""
    try:
        schema, stored = _open(member)
        return ArrowColumns(schema, member, state).all_values(pa.Table.from_batches(stored, schema))
    except DAMAGE as error:
        state.damaged(member, error)
        return {}


def _open(member: Member) -> tuple[pa.Schema, Iterator[pa.RecordBatch]]:
    if member.head.startswith(b"FEA1"):  # Feather's first version, which R wrote until 2020.
        from pyarrow import feather

        table = feather.read_table(member.file, use_threads=False)
        return table.schema, iter(table.to_batches())
    options = pa.ipc.IpcReadOptions(use_threads=False)
    if member.head.startswith(b"ARROW1"):
        file = pa.ipc.open_file(member.file, options=options)
        return file.schema, map(_checked, map(file.get_batch, range(file.num_record_batches)))
    stream = pa.ipc.open_stream(member.file, options=options)
    return stream.schema, map(_checked, stream)


def _checked(rows: pa.RecordBatch) -> pa.RecordBatch:
    """Arrow trusts the offsets in a file, and would crash on damaged ones."""
    rows.validate(full=True)
    return rows


FORMAT = Format("arrow", lambda member: member.binary == "arrow", read, split=uncut)

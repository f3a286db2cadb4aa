"""Batches of the records that a parser gives one by one, each with the fields that it has."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from langvar.read import prose, unusable
from langvar.read.added import DROPPED, LINES, MET
from langvar.read.batch import Batch
from langvar.read.fields import MissingField
from langvar.read.files.member import Member
from langvar.read.parsing import look_ahead
from langvar.read.records import Records
from langvar.read.state import ReadState

#: Values by field. It has a `text`, and may have `LINES`, `MET` and `DROPPED`.
Row = dict[str, Any]

_BLOCK = 1 << 20
#: What a short record costs to hold.
_ROW_BYTES = 400


def batches(
    rows: Iterable[Row],
    member: Member,
    state: ReadState,
    default_unit: str | None = None,
    text_name: str = "text",
) -> Iterator[Batch]:
    """The fields are those of the first rows, and any other that the job needs."""
    blocks, held, known = _blocks(rows), [], {"text": None}
    lacking = unusable.because(member.path, "it holds no text", "Check its format.")
    for block in blocks:
        held.append(block)
        known |= dict.fromkeys(name for row in block for name in row)
        names = [name for name in known if name not in (LINES, MET, DROPPED)]
        try:
            chosen = prose.choose(member, state, names, default_unit, text_name)
        except MissingField as error:
            lacking = error
            if len(held) * _BLOCK < look_ahead.LIMIT:
                continue
            raise
        records = Records(member, chosen, state)
        for some in chain(held, blocks):
            wanted = [*records.wanted, *[LINES] * (LINES in known), MET, DROPPED]
            yield records.batch({name: [row.get(name) for row in some] for name in wanted})
        return
    if held or not member.cut:
        raise lacking


def _blocks(rows: Iterable[Row]) -> Iterator[list[Row]]:
    block, size = [], 0
    for row in rows:
        block.append(row)
        if (size := size + len(row["text"]) + _ROW_BYTES) >= _BLOCK:
            yield block
            block, size = [], 0
    if block:
        yield block

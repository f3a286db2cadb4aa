"""JSON Lines, and JSON arrays of objects."""

from collections.abc import Iterator

from langvar.read.batch import Batch
from langvar.read.files import naming
from langvar.read.files.member import Member
from langvar.read.format import Format
from langvar.read.formats import sites
from langvar.read.parsing import json_input
from langvar.read.state import ReadState


def recognizes(member: Member) -> bool:
    named = naming.SUFFIXES.get(naming.suffix(member.path)) == "jsonl"
    return named or bool(json_input.first_record(member))


def read(member: Member, state: ReadState) -> Iterator[Batch]:
    data = json_input.JsonInput(member, state, with_replies=True)
    if not data.paths:
        return
    while "*" in state.source.keep and state.limit is None and data.blocks.search():
        pass
    records = data.blocks.until_found(
        lambda: sites.records(list(data.paths), member, state, sampled=True)
    )
    yield from map(records.batch, data.tables(lambda: records.wanted))


FORMAT = Format("jsonl", recognizes, read, split=json_input.split)

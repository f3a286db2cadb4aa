"""JSON Lines, and JSON arrays of objects."""

from collections.abc import Iterator

from langvar.read.batch import Batch
from langvar.read.files import naming
from langvar.read.files.member import Member
from langvar.read.format import Format
from langvar.read.formats import sites, tweets
from langvar.read.parsing import json_input
from langvar.read.records import Records
from langvar.read.state import ReadState


def recognizes(member: Member) -> bool:
    named = naming.claimed(member.path) == "jsonl"
    return named or bool(json_input.first_record(member))


def read(member: Member, state: ReadState) -> Iterator[Batch]:
    if not state.source.text:
        tweets.refuse_other_parts(member)
    data = json_input.JsonInput(member, state, with_replies=True)
    if not data.paths:
        return
    while "*" in state.source.keep and state.limit is None and data.blocks.search():
        pass

    def choose(complete: bool) -> Records:
        return sites.records(list(data.paths), member, state, data.first_values, True, complete)

    records = data.blocks.until_found(choose)
    yield from map(records.batch, data.tables(lambda: records.wanted))


FORMAT = Format("jsonl", recognizes, read, split=json_input.split)

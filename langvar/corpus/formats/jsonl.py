"""JSON Lines, and JSON arrays of objects."""

from collections.abc import Iterator

from langvar.corpus import fields, naming
from langvar.corpus.batch import Batch
from langvar.corpus.context import Context
from langvar.corpus.formats import json_input
from langvar.corpus.formats.base import Format
from langvar.corpus.member import Member
from langvar.corpus.records import Records


def recognizes(member: Member) -> bool:
    named = naming.SUFFIXES.get(naming.suffix(member.path)) == "jsonl"
    return named or bool(json_input.first_record(member))


def read(member: Member, context: Context) -> Iterator[Batch]:
    data = json_input.JsonInput(member, context)
    if not data.paths:
        data.skip_all()
        return
    chosen = fields.choose(list(data.paths), context.source, member.path)
    yield from map(Records(member, chosen, context).batch, data.tables(chosen.names))


FORMAT = Format("jsonl", recognizes, read, split=json_input.split)

"""COHA's full text: files named <genre>_<year>_<id>.txt."""

import re
from collections.abc import Iterator

import pyarrow as pa

from langvar.errors import LangvarError
from langvar.read import fields
from langvar.read.batch import Batch
from langvar.read.files import naming
from langvar.read.files.member import Member
from langvar.read.format import Format
from langvar.read.formats import text
from langvar.read.records import Records
from langvar.read.state import ReadState
from langvar.tokens import BREAK

_NAME = re.compile(r"(?P<genre>[A-Za-z]+)_(?P<year>[12][0-9]{3})_(?P<id>[0-9]+)")


def recognizes(member: Member) -> bool:
    named = _NAME.fullmatch(naming.stem(member.path))
    return bool(named and re.match(rb"\s*(@@|##)[0-9]", member.head))


def read(member: Member, state: ReadState) -> Iterator[Batch]:
    named = _NAME.fullmatch(naming.stem(member.path))
    if not named:
        raise LangvarError(
            f"{member.path} is neither COHA's n-grams nor a text named as in fic_1985_123.txt. "
            "Leave it out, or check --format."
        )
    chosen = fields.choose(["text", *named.groupdict()], state.source, member.path)
    records = Records(member, chosen, state)
    table = {name: [value] for name, value in named.groupdict().items()}
    for document in text.documents(member, state):
        yield records.batch({**table, "text": [document]})


def clean(documents: pa.Array) -> pa.Array:
    """Drop the text's number, and break the context at removed words and between paragraphs."""
    import pyarrow.compute as pc

    documents = pc.replace_substring_regex(documents, r"^\s*(?:@@|##)[0-9]+\s*", "")
    return pc.replace_substring_regex(documents, r"\s*(?:@(?:\s*@)+|</?[pP]>)\s*", BREAK)


FORMAT = Format("coha", recognizes, read, clean)

"""XML: TEI, or any other whose text is in elements of one name."""

import re
from collections.abc import Iterator
from functools import partial

from langvar.read import rows
from langvar.read.batch import Batch
from langvar.read.files import naming
from langvar.read.files.member import Member
from langvar.read.format import Format, uncut
from langvar.read.formats import text
from langvar.read.parsing import xml_events
from langvar.read.parsing.tei import TeiHandler
from langvar.read.parsing.xml_records import RecordHandler
from langvar.read.state import ReadState

_START = re.compile(rb"\s*<(\?xml\s|TEI\b|teiCorpus\b)")
_TEI = re.compile(rb"""<(\w+:)?(TEI|teiHeader)\b|xmlns=["']http://www\.tei-c\.org/""")
#: The parser starts an unfinished tag over with each block, so they should not be small.
_BLOCK = 4 << 20


def recognizes(member: Member) -> bool:
    starts = bool(_START.match(member.head)) and text.recognizes(member)
    return starts or naming.claimed(member.path) == "xml"


def read(member: Member, state: ReadState) -> Iterator[Batch]:
    handler = (TeiHandler if _TEI.search(member.head[:5000]) else RecordHandler)(member, state)

    def documents() -> Iterator[rows.Row]:
        blocks = iter(partial(member.read, _BLOCK), b"")
        for _ in xml_events.parse(blocks, handler, member, state, whole=True):
            yield from handler.found.take()
        yield from handler.found.take(is_over=True)

    return rows.batches(documents(), member, state, text_name=handler.text_name)


FORMAT = Format("xml", recognizes, read, split=uncut)

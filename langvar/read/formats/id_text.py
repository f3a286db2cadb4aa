"""Lines of an identifier, a tab and a document, as in ParlaMint and the Leipzig corpora."""

import re
from collections.abc import Iterator

from langvar.read import prose
from langvar.read.added import LINES, MET
from langvar.read.batch import Batch
from langvar.read.cleaning import notes, residue
from langvar.read.files import naming
from langvar.read.files.member import Member
from langvar.read.format import Format, first_lines
from langvar.read.formats import text
from langvar.read.parsing import layout
from langvar.read.records import Records
from langvar.read.state import ReadState

#: An identifier has a digit. The "1." or "1)" of a paragraph is none.
_LINE = re.compile(rb"(?=[^\s\d]*+\d)(\S{1,200})(?<![.):])(\t[^\t]*)?")


def recognizes(member: Member) -> bool:
    lines = first_lines(member, 20)
    ids = {found[1] for found in map(_LINE.fullmatch, lines) if found}
    if not text.recognizes(member) or not lines:
        return False
    if len(ids) < len(lines) or b"\t" not in lines[0]:  # A title or a stray line is forgiven.
        return min(len(ids), sum(b"\t" in line for line in lines)) >= max(len(lines) * 2 / 3, 5)
    return len(lines) > 1 or lines[0].decode().startswith(naming.stem(member.path))


def read(member: Member, state: ReadState) -> Iterator[Batch]:
    if state.source.format is None:
        layout.refuse_list(member.head.decode().splitlines(), member.path)
    records = Records(member, prose.choose(member, state, ["id", "text"]), state)
    for first, block in member.blocks():
        lines = {
            at: line for at, line in enumerate(block.decode().split("\n"), first) if line.strip()
        }
        rows = [line.split("\t", 1) if "\t" in line else ["", line] for line in lines.values()]
        ids, texts = [row[0] for row in rows], [row[1].strip() for row in rows]
        # Here double brackets are never a wiki's links, so they need no judging.
        spoken = [notes.DOUBLE_BRACKETS.sub(" ", one) if "[[" in one else one for one in texts]
        met = [residue.NOTE * (one != other) for one, other in zip(texts, spoken, strict=True)]
        texts = spoken if state.source.clean else texts
        yield records.batch({"id": ids, "text": texts, LINES: list(lines), MET: met})


FORMAT = Format("id-text", recognizes, read)

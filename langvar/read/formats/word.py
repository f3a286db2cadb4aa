"""Word documents. A file is a document: its paragraphs, also in tables and text boxes."""

from collections.abc import Iterator
from typing import Any

from langvar.read import extras, prose, unusable
from langvar.read.batch import Batch
from langvar.read.cleaning import residue
from langvar.read.files import binary, compression
from langvar.read.files.member import Member
from langvar.read.format import Format, uncut
from langvar.read.records import Records
from langvar.read.state import ReadState

_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
#: These repeat text that is elsewhere: a text box for older programs, and text that was moved.
_COPIES = (
    "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback",
    f"{_WORD}moveFrom",
)
_NOTES = [f"{_WORD}{kind}Reference" for kind in ("footnote", "endnote", "comment")]


def read(member: Member, state: ReadState) -> Iterator[Batch]:
    assert member.file is not None
    records = Records(member, prose.choose(member, state), state)
    if member.head.startswith(binary.OLD_OFFICE):
        why = "it has a password, or is in Word's old format"
        raise unusable.because(member.path, why, "Save it as .docx, without a password.")
    docx = extras.library("docx", member.path)
    try:
        binary.refuse_if_too_large(member.file, member.path)
        body = docx.Document(member.file).element.body
    except (*compression.DAMAGE, AttributeError, KeyError, SyntaxError, ValueError) as error:
        state.damaged(member, error)
        return
    text = "".join(_pieces(body)).strip()
    has_notes = next(body.iter(*_NOTES), None) is not None
    yield from prose.batches(records, member, state, "word", [text], residue.NOTE * has_notes)


def _pieces(body: Any) -> Iterator[str]:
    """By runs, since the library's paragraphs leave out tracked insertions and form fields."""
    for element in body.iter(f"{_WORD}p", f"{_WORD}r"):
        if next(element.iterancestors(*_COPIES), None) is None:
            yield "\n" if element.tag == f"{_WORD}p" else element.text


FORMAT = Format("word", lambda member: member.binary == "word", read, split=uncut)

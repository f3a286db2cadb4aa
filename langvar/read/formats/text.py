"""Plain text: a file is a document."""

from collections.abc import Iterator

from msgspec import structs

from langvar.read import fields
from langvar.read.batch import Batch
from langvar.read.files import naming
from langvar.read.files.member import Member
from langvar.read.format import Format
from langvar.read.parsing import delimited
from langvar.read.records import Records
from langvar.read.state import ReadState

#: A longer file is cut into documents of about this many bytes.
DOCUMENT = 1 << 20
_NO_FIELDS = "plain text has no fields"


def recognizes(member: Member) -> bool:
    suffix = naming.suffix(member.path)
    if naming.unwanted(member.path) and suffix not in naming.SUFFIXES:
        return False
    return naming.SUFFIXES.get(suffix) == "text" or not suffix[1:].isalpha()


def read(member: Member, state: ReadState) -> Iterator[Batch]:
    records = Records(member, choose(member, state, ["text"]), state)
    if state.source.format is None and delimited.has_columns(member):
        state.note(
            member,
            "Read as plain text, though the lines look like a table's: {}. Name the column "
            "that holds the text with --text, or confirm with --format text.",
        )
    for document in documents(member, state):
        yield records.batch({"text": [document]})


def choose(member: Member, state: ReadState, known: list[str]) -> fields.Fields:
    """Among the few `known` fields of a file without a header, and those that are added to it."""
    source, path = state.source, member.path
    try:
        untitled = structs.replace(source, text=None, title=None)
        chosen = fields.choose(known, untitled, path, dated_by_name=True)
    except fields.MissingField as error:
        remedy = "Give --unit file or folder"
        if error.flag == "--by":
            remedy = "Give --by file or folder, or year, decade or month if the names hold dates"
        message = (
            f"{path} is plain text, which has no field {error.name!r}. {remedy}, or add fields "
            "with --join. If it is a table, give --format csv."
        )
        raise error.reworded(str(error) if source.joined else message, _NO_FIELDS) from None
    if fields.fold(source.text or "text") != "text":
        state.note(member, "Read as plain text, which has no field for --text to name: {}.")
    return chosen


def documents(member: Member, state: ReadState) -> Iterator[str]:
    """The content, cut at white space. The cuts do not depend on the size of chunks."""
    # A sample cannot wait for a full document.
    size = min(DOCUMENT, max(state.limit or DOCUMENT, 4096))
    rest = b""
    while chunk := member.read():
        rest += chunk
        while len(rest) > size:
            end = _cut_position(rest, size)
            yield rest[:end].decode()
            rest = rest[end:]
    if member.cut and rest:
        rest = rest[: _cut_position(rest, len(rest) - 1)]
    if rest:
        yield rest.decode()


def _cut_position(data: bytes, most: int) -> int:
    end = max(data.rfind(space, most // 2, most) for space in (b" ", b"\n", b"\t")) + 1
    # Without white space, at least keep a character whole.
    starts = (at for at in range(most, max(most - 4, -1), -1) if data[at] & 0xC0 != 0x80)
    return end or next(starts, most)


FORMAT = Format("text", recognizes, read)

"""Plain text: a file is a document."""

from collections.abc import Iterator

from langvar.read import prose
from langvar.read.batch import Batch
from langvar.read.files import naming
from langvar.read.files.member import Member
from langvar.read.format import Format
from langvar.read.parsing import delimited
from langvar.read.records import Records
from langvar.read.state import ReadState

#: A longer file is cut into documents of about this many bytes.
DOCUMENT = 1 << 20


def recognizes(member: Member) -> bool:
    suffix = naming.suffix(member.path)
    if naming.unwanted(member.path) and suffix not in naming.SUFFIXES:
        return False
    return naming.SUFFIXES.get(suffix) == "text" or not suffix[1:].isalpha()


def may_be_any_text(member: Member) -> bool:
    """Whether a file's name leaves it to its content to tell its format."""
    return naming.claimed(member.path) in (None, "text") and not naming.is_foreign(member.path)


def read(member: Member, state: ReadState) -> Iterator[Batch]:
    records = Records(member, prose.choose(member, state), state)
    yield from prose.batches(records, member, state, "text", documents(member, state))
    if state.source.format is None and delimited.has_columns(member):
        state.note(
            member,
            "Read as plain text, though the lines look like a table's: {}. Name the column "
            "that holds the text with --text, or confirm with --format text.",
        )


def documents(member: Member, state: ReadState) -> Iterator[str]:
    """The content, cut at line ends or spaces. The cuts do not depend on the size of chunks."""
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
    ends = (data.rfind(space, most // 2, most) + 1 for space in (b"\n", b" ", b"\t"))
    end = next(filter(None, ends), 0)
    # Without white space, at least keep a character whole.
    starts = (at for at in range(most, max(most - 4, -1), -1) if data[at] & 0xC0 != 0x80)
    return end or next(starts, most)


FORMAT = Format("text", recognizes, read)

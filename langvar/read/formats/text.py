"""Plain text: a file is a document."""

import posixpath
from collections.abc import Iterator

import numpy as np

from langvar import columns
from langvar.errors import LangvarError
from langvar.read import fields
from langvar.read.batch import Batch
from langvar.read.files import naming
from langvar.read.files.member import Member
from langvar.read.format import Format
from langvar.read.records import coarse, path_units, select
from langvar.read.slicing import times
from langvar.read.source import Source
from langvar.read.state import ReadState

#: A longer file is cut into documents of about this many bytes.
DOCUMENT = 1 << 20


def recognizes(member: Member) -> bool:
    suffix = naming.suffix(member.path)
    if naming.unwanted(member.path) and suffix not in naming.SUFFIXES:
        return False
    return naming.SUFFIXES.get(suffix) == "text" or not suffix[1:].isalpha()


def needs_fields(source: Source) -> bool:
    return _sliced_by_field(source) or source.unit not in (None, "document", "file", "folder")


def _sliced_by_field(source: Source) -> bool:
    return not source.timed and source.by not in ("file", "folder")


def no_fields(path: str, source: Source) -> LangvarError:
    if not _sliced_by_field(source):
        return LangvarError(
            f"{path} is plain text, which has no field {source.unit!r}. Give --unit file or "
            "folder. If it is a table, give --format csv."
        )
    return LangvarError(
        f"{path} is plain text, which has no field {source.by!r}. Give --by file or folder, or "
        "year, decade or month if the names hold dates. If it is a table, give --format csv."
    )


def read(member: Member, state: ReadState) -> Iterator[Batch]:
    code = _slice_code(member, state)
    fields.check_path_unit(state.source)
    unit = path_units(member, state, 1)
    for document in documents(member, state):
        yield select(state, np.array([code], np.int32), columns.strings([document]), unit=unit)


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


def _slice_code(member: Member, state: ReadState) -> int:
    if needs_fields(state.source):
        raise no_fields(member.path, state.source)
    if not state.source.timed:
        return state.slicer[member.name]
    folder = posixpath.basename(posixpath.dirname(member.path))
    needs = state.slicer.periods.needs
    days = np.array([times.in_name(naming.stem(member.path)), times.in_name(folder)])
    days = days[(days > 0) & ~coarse(days, needs)]
    if not len(days):
        state.note(
            member,
            f"Left out, with no {needs} in the name of the file or its folder: {{}}. "
            "Rename them, or give --by file or folder.",
        )
    return int(state.slicer.of_days(np.append(days, times.MISSING))[0])


FORMAT = Format("text", recognizes, read)

"""Opening a part as members: through archives, compression and encodings, to UTF-8 bytes."""

import codecs
import posixpath
import zipfile
from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import IO

from langvar.errors import LangvarError
from langvar.filesystem import locate
from langvar.read.files import compression, naming
from langvar.read.files.chunks import peek
from langvar.read.files.decoding import Decoder
from langvar.read.files.groups import FileRange
from langvar.read.files.member import HEAD, MAX_RECORD, Member
from langvar.read.state import ReadState

_STEP = 1 << 20
#: Under a limit, small steps show how much of a compressed file has been used.
_SMALL_STEP = 4 << 10
_DAMAGE = (*compression.DAMAGE, zipfile.BadZipFile)


def open_file(location: str, context: ReadState) -> IO[bytes]:
    if "://" not in location:
        return open(location, "rb")
    filesystem, path = locate(location, context.source.options.anonymous)
    size = 16 << 20 if context.limit is None else max(context.limit, 2 * HEAD)
    return filesystem.open(path, "rb", block_size=size)


def members(
    part: FileRange, file: IO[bytes], context: ReadState, only: str | None = None
) -> Iterator[Member]:
    """The file itself, or the files in an archive. `only` picks one of those by its path."""
    start = file.read(64)
    file.seek(0)
    kind = compression.container(start)
    member = _member(part, part.location, part.name, part.unit, context)
    member.window = compression.window(start)
    if kind == "zip":
        yield from _archive(member, file, context, only)
    elif kind == "parquet":
        member.file = file
        yield member
    else:
        member.plain = kind is None
        _attach(member, _raw(file, context), context)
        if part.stop is not None:
            context.produced, context.consumed = 0, 0.0
            member.cut = False
            chunks = member.decoder.blocks(_range(file, part, context))
            member.chunks = _metered(member, chunks, context)
        yield member


def _member(part: FileRange, path: str, name: str, unit: str, context: ReadState) -> Member:
    return Member(part, path, name, unit, Decoder(path, context.source.options.encoding))


def _raw(file: IO[bytes], context: ReadState, cost: float = 1) -> Iterator[bytes]:
    for chunk in iter(partial(file.read, _STEP if context.limit is None else _SMALL_STEP), b""):
        context.consumed += len(chunk) * cost
        yield chunk


def _range(file: IO[bytes], part: FileRange, context: ReadState) -> Iterator[bytes]:
    """The lines that start at or after `part.start` and before `part.stop`."""
    assert part.stop is not None
    file.seek(max(part.start - 1, 0))
    if not part.start and file.read(3) != codecs.BOM_UTF8:
        file.seek(0)
    at, inside = file.tell(), not part.start
    for chunk in _raw(file, context):
        end = chunk.find(b"\n", max(part.stop - 1 - at, 0)) + 1
        begin = 0 if inside else chunk.find(b"\n") + 1
        inside = inside or begin > 0
        if inside:
            yield chunk[begin : end or None]
        at += len(chunk)
        if end or (not inside and at >= part.stop):
            return


def _archive(
    whole: Member, file: IO[bytes], context: ReadState, only: str | None
) -> Iterator[Member]:
    part = whole.part
    try:
        archive = zipfile.ZipFile(file)
    except (*_DAMAGE, ValueError, NotImplementedError) as error:
        context.damaged(whole, error)
        return
    entries = [entry for entry in archive.infolist() if entry.file_size]
    entries = [entry for entry in entries if not naming.hidden(entry.filename)]
    paths = [entry.filename for entry in entries]
    names = _inner_names(part.location, part.name, paths, context.source.by)
    units = _inner_names(part.location, part.unit, paths, context.source.unit)
    scale = part.size / max(sum(entry.compress_size for entry in entries), 1)
    for entry in entries:
        if context.enough():
            return
        path = entry.filename
        member = _member(part, f"{part.location}/{path}", names[path], units[path], context)
        if only not in (None, member.path):
            continue
        if reason := naming.unwanted(entry.filename):
            context.note(member, f"Passed over ({reason}): {{}}.")
            context.consumed += scale * entry.compress_size
            continue
        cost = scale * entry.compress_size / entry.file_size
        _attach(member, _entry(archive, entry, member, context, cost), context)
        yield member


def _entry(
    archive: zipfile.ZipFile,
    entry: zipfile.ZipInfo,
    member: Member,
    context: ReadState,
    cost: float,
) -> Iterator[bytes]:
    try:
        with archive.open(entry) as file:
            yield from _raw(file, context, cost)
    except RuntimeError as error:  # A password, or a method that Python lacks.
        raise LangvarError(f"Cannot read {member.path}: {error}. Unpack the archive.") from error
    except ValueError as error:  # A name or an offset in the archive's index is broken.
        raise zipfile.BadZipFile(str(error)) from error


def _inner_names(location: str, outer: str, paths: list[str], by: str | None) -> dict[str, str]:
    """Slices or units within an archive. One that holds a single file stands for that file."""
    if len(paths) == 1 or by not in ("file", "folder"):
        return dict.fromkeys(paths, outer)
    names = naming.slice_names(paths, by)
    if by == "file":
        return {path: posixpath.join(outer, name) for path, name in names.items()}
    return {path: name or naming.stem(location) for path, name in names.items()}


def _attach(member: Member, raw: Iterator[bytes], context: ReadState) -> None:
    """Give a member its head and its content."""
    chunks = _content(member, raw, context)
    head = peek(chunks, HEAD)
    member.plain &= not member.decoder.from_start
    if b"\r" in head[:HEAD] and b"\n" not in head[:HEAD]:  # Lines that end as on old Macs.
        member.plain = False
        head, chunks = head.replace(b"\r", b"\n"), (c.replace(b"\r", b"\n") for c in chunks)
    end = HEAD
    if head.lstrip().startswith(b"{"):  # Fields can be told only from a whole JSON record.
        more = [head]
        while b"\n" not in more[-1] and end <= MAX_RECORD and (chunk := peek(chunks, 1)):
            more.append(chunk)
            end += len(chunk)
        head = b"".join(more)
        end = max(HEAD, head.find(b"\n") + 1 or len(head))
    member.head = head[:end]
    member.chunks = _metered(member, chain([head], chunks), context)


def _content(member: Member, raw: Iterator[bytes], context: ReadState) -> Iterator[bytes]:
    least = compression.CHUNK if context.limit is None else 1
    try:
        yield from member.decoder.chunks(compression.content(raw, least))
    except _DAMAGE as error:
        context.damaged(member, error)


def _metered(member: Member, chunks: Iterator[bytes], context: ReadState) -> Iterator[bytes]:
    """Count the content, and end it at the limit."""
    for chunk in chunks:
        context.produced += len(chunk)
        yield chunk
        if context.enough():
            consumed = context.consumed
            context.stopped = any(chunks)
            member.cut = member.cut or context.stopped
            context.consumed = consumed
            return


def unreadable(location: str, error: OSError) -> LangvarError:
    return LangvarError(
        f"Cannot read {location}: {error.strerror or error}. "
        "Check that it exists and that every worker may read it, then run again."
    )

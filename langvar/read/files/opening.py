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
from langvar.read.files import charset, compression, naming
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


def members(part: FileRange, file: IO[bytes], context: ReadState) -> Iterator[Member]:
    start = file.read(64)
    file.seek(0)
    kind = compression.container(start)
    member = Member(part, part.location, part.name, part.unit, window=compression.window(start))
    if kind == "zip":
        yield from _archive(part, file, context)
    elif kind == "parquet":
        member.file = file
        yield member
    else:
        member.plain = kind is None
        _attach(member, _raw(file, context), context)
        if part.stop is not None:
            context.produced, context.consumed = 0, 0.0
            member.cut = False
            member.chunks = _metered(member, _range(file, part, context), context)
        yield member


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


def _archive(part: FileRange, file: IO[bytes], context: ReadState) -> Iterator[Member]:
    try:
        archive = zipfile.ZipFile(file)
    except (*_DAMAGE, ValueError, NotImplementedError) as error:
        context.damaged(Member(part, part.location, part.name), error)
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
        member = Member(part, f"{part.location}/{path}", names[path], units[path])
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
    head, chunks = _peek(_guarded(member, raw, context), HEAD)
    encoding = charset.encoding_of(head, context.source.options.encoding)
    if encoding != "utf-8":
        member.plain = False
        chunks = charset.transcode(chain([head], chunks), encoding, member.path)
        head, chunks = _peek(chunks, 1)
    head = head.removeprefix(codecs.BOM_UTF8)
    if b"\r" in head[:HEAD] and b"\n" not in head[:HEAD]:  # Lines that end as on old Macs.
        member.plain = False
        head, chunks = head.replace(b"\r", b"\n"), (c.replace(b"\r", b"\n") for c in chunks)
    end = HEAD
    if head.lstrip().startswith(b"{"):  # Fields can be told only from a whole JSON record.
        more = [head]
        while b"\n" not in more[-1] and end <= MAX_RECORD and (chunk := next(chunks, b"")):
            more.append(chunk)
            end += len(chunk)
        head = b"".join(more)
        end = max(HEAD, head.find(b"\n") + 1 or len(head))
    member.head = head[:end]
    member.chunks = _metered(member, chain([head], chunks), context)


def _peek(chunks: Iterator[bytes], size: int) -> tuple[bytes, Iterator[bytes]]:
    """At least `size` bytes if there are that many, and the chunks after them."""
    head = b""
    while len(head) < size and (chunk := next(chunks, None)) is not None:
        head += chunk
    return head, chunks


def _guarded(member: Member, raw: Iterator[bytes], context: ReadState) -> Iterator[bytes]:
    try:
        start, raw = _peek(raw, 16)
        kind = compression.container(start)
        raw = chain([start], raw)
        yield from compression.decompress(raw, kind) if kind in compression.DECOMPRESSORS else raw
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

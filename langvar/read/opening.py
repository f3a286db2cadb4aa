"""Opening a file range as members: through archives, compression and encodings, to UTF-8 bytes."""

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


def open_file(location: str, state: ReadState) -> IO[bytes]:
    if "://" not in location:
        return open(location, "rb")
    filesystem, path = locate(location, state.source.options.anonymous)
    size = 16 << 20 if state.limit is None else max(state.limit, 2 * HEAD)
    return filesystem.open(path, "rb", block_size=size)


def members(
    file_range: FileRange, file: IO[bytes], state: ReadState, only: str | None = None
) -> Iterator[Member]:
    """The file itself, or the files in an archive. `only` picks one of those by its path."""
    start = file.read(64)
    file.seek(0)
    kind = compression.container(start)
    member = _new_member(file_range, file_range.location, file_range.name, file_range.unit, state)
    member.window = compression.window(start)
    if kind == "zip":
        yield from _zip_members(member, file, state, only)
    elif kind == "parquet":
        member.file = file
        yield member
    else:
        member.plain = kind is None
        _load_head(member, _file_chunks(file, state), state)
        if file_range.stop is not None:
            state.produced, state.consumed = 0, 0.0
            member.cut = False
            chunks = member.decoder.blocks(_lines_in_range(file, file_range, state))
            member.chunks = _up_to_limit(member, chunks, state)
        yield member


def _new_member(file_range: FileRange, path: str, name: str, unit: str, state: ReadState) -> Member:
    return Member(file_range, path, name, unit, Decoder(path, state.source.options.encoding))


def _file_chunks(
    file: IO[bytes], state: ReadState, disk_bytes_per_byte: float = 1
) -> Iterator[bytes]:
    for chunk in iter(partial(file.read, _STEP if state.limit is None else _SMALL_STEP), b""):
        state.consumed += len(chunk) * disk_bytes_per_byte
        yield chunk


def _lines_in_range(file: IO[bytes], file_range: FileRange, state: ReadState) -> Iterator[bytes]:
    """The lines that start at or after `file_range.start` and before `file_range.stop`."""
    assert file_range.stop is not None
    file.seek(max(file_range.start - 1, 0))
    if not file_range.start and file.read(3) != codecs.BOM_UTF8:
        file.seek(0)
    at, inside = file.tell(), not file_range.start
    for chunk in _file_chunks(file, state):
        end = chunk.find(b"\n", max(file_range.stop - 1 - at, 0)) + 1
        begin = 0 if inside else chunk.find(b"\n") + 1
        inside = inside or begin > 0
        if inside:
            yield chunk[begin : end or None]
        at += len(chunk)
        if end or (not inside and at >= file_range.stop):
            return


def _zip_members(
    whole: Member, file: IO[bytes], state: ReadState, only: str | None
) -> Iterator[Member]:
    file_range = whole.file_range
    try:
        archive = zipfile.ZipFile(file)
    except (*_DAMAGE, ValueError, NotImplementedError) as error:
        state.damaged(whole, error)
        return
    entries = [entry for entry in archive.infolist() if entry.file_size]
    entries = [entry for entry in entries if not naming.hidden(entry.filename)]
    paths = [entry.filename for entry in entries]
    names = _inner_names(file_range.location, file_range.name, paths, state.source.by)
    units = _inner_names(file_range.location, file_range.unit, paths, state.source.unit)
    scale = file_range.size / max(sum(entry.compress_size for entry in entries), 1)
    for entry in entries:
        if state.enough():
            return
        path = entry.filename
        member = _new_member(file_range, f"{whole.path}/{path}", names[path], units[path], state)
        if only not in (None, member.path):
            continue
        if reason := naming.unwanted(entry.filename):
            state.note(member, f"Passed over ({reason}): {{}}.")
            state.consumed += scale * entry.compress_size
            continue
        disk_bytes_per_byte = scale * entry.compress_size / entry.file_size
        _load_head(member, _entry_chunks(archive, entry, member, state, disk_bytes_per_byte), state)
        yield member


def _entry_chunks(
    archive: zipfile.ZipFile,
    entry: zipfile.ZipInfo,
    member: Member,
    state: ReadState,
    disk_bytes_per_byte: float,
) -> Iterator[bytes]:
    try:
        with archive.open(entry) as file:
            yield from _file_chunks(file, state, disk_bytes_per_byte)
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


def _load_head(member: Member, raw: Iterator[bytes], state: ReadState) -> None:
    """Give a member its head and its content."""
    chunks = member.decoder.chunks(_decompressed(member, raw, state))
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
    member.chunks = _up_to_limit(member, chain([head], chunks), state)


def _decompressed(member: Member, raw: Iterator[bytes], state: ReadState) -> Iterator[bytes]:
    try:
        yield from compression.content(raw, compression.CHUNK if state.limit is None else 1)
    except _DAMAGE as error:
        state.damaged(member, error)
        member.decoder.cut = True


def _up_to_limit(member: Member, chunks: Iterator[bytes], state: ReadState) -> Iterator[bytes]:
    """Count the content, and end it at the limit."""
    for chunk in chunks:
        state.produced += len(chunk)
        yield chunk
        if state.enough():
            consumed = state.consumed
            state.stopped = any(chunks)
            member.cut = member.cut or state.stopped
            state.consumed = consumed
            return


def unreadable(location: str, error: OSError) -> LangvarError:
    return LangvarError(
        f"Cannot read {location}: {error.strerror or error}. "
        "Check that it exists and that every worker may read it, then run again."
    )

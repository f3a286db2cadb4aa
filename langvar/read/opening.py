"""Opening a file range as members: through archives, compression and encodings, to UTF-8 bytes."""

import codecs
import io
import posixpath
import sys
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import filterfalse
from typing import Any

from langvar.errors import LangvarError
from langvar.filesystem import locate
from langvar.read.files import binary, compression, naming, tar
from langvar.read.files.decoding import Decoder
from langvar.read.files.groups import FileRange
from langvar.read.files.member import HEAD, MAX_RECORD, Member
from langvar.read.state import ReadState

#: The bytes of content that are read at a time, unless only a sample is wanted.
_BLOCK = 4 << 20


def members(file_range: FileRange, state: ReadState) -> Iterator[Member]:
    """The file itself, or the files in an archive."""
    names = {"file": file_range.name, "folder": file_range.folder}
    member = _new_member(file_range, file_range.location, names, state)
    with _open(file_range.location, state) as file:
        kind = compression.container(file)
        member.window = compression.window(file) if kind == "zstd" else 0
        if kind == "zip":
            yield from _zip_members(member, file, state)
        elif naming.is_tar(member.path):
            yield from _tar_members(member, file, state)
        elif not kind and (format := binary.format_of(file.peek(16), member.path)):
            yield from _as_binary(member, file, format, state)
        else:
            _start(member, file, state)
            member.plain = kind is None and not isinstance(member.stream, io.TextIOWrapper)
            if file_range.stop is not None:  # Keep the head, and read the range's lines instead.
                stop = _seek_line(file, file_range.stop)
                _seek_line(file, file_range.start)
                state.produced, state.consumed, member.cut, member.unread = 0, 0.0, False, b""
                member.stream = io.BufferedReader(_Metered(file, file, member, state, stop=stop))
            yield member


def _as_binary(member: Member, file: Any, format: str, state: ReadState) -> Iterator[Member]:
    file.seek(0)
    yield replace(member, file=file, binary=format, head=file.peek(16)[:16])
    if format not in ("parquet", "arrow"):  # Their readers count as they go.
        state.produced += member.file_range.size
        state.consumed += member.file_range.size


def _open(location: str, state: ReadState) -> io.BufferedReader:
    if "://" not in location:
        return open(location, "rb")
    filesystem, path = locate(location, state.source.options.anonymous)
    size = 16 << 20 if state.limit is None else max(state.limit, 2 * HEAD)
    return io.BufferedReader(filesystem.open(path, "rb", block_size=size))


def _new_member(
    file_range: FileRange, path: str, names: dict[str, str], state: ReadState
) -> Member:
    return Member(file_range, path, names, Decoder(state.source.options.encoding))


def _start(
    member: Member, file: Any, state: ReadState, scale: float = 1, outer: Any = None
) -> None:
    """Give a member its stream and its head. Its progress is that of `file`, or of any `outer`."""
    content = _Metered(compression.decompressed(file), outer or file, member, state, scale)
    buffered: io.BufferedReader = io.BufferedReader(content, HEAD)
    if (format := binary.format_of(buffered.peek(16), member.path)) not in (None, "parquet"):
        # Its library needs to move about in it.
        if len(data := buffered.read(MAX_RECORD + 1)) > MAX_RECORD:
            raise LangvarError(
                f"{member.path} is packed, and larger than the limit of {MAX_RECORD >> 20} MiB "
                "for packed files of its format. Unpack it."
            )
        if not member.cut:
            member.file, member.binary, member.head = io.BytesIO(data), format, data[:16]
        return
    member.stream = member.decoder.open(buffered)
    member.head = member.unread = member.read(HEAD)
    if member.head.lstrip().startswith(b"{") and b"\n" not in member.head:
        # Fields can be told only from a whole JSON record.
        member.head = member.unread = member.read(rest_of_line=MAX_RECORD)
    member.block_size = _BLOCK if state.limit is None else min(max(state.limit // 8, HEAD), _BLOCK)


def _seek_line(file: io.BufferedReader, at: int) -> int:
    """Go to the first line that starts at or after a byte, and give its position."""
    file.seek(max(at - 1, 0))
    if not at:
        return file.seek(3 if file.read(3) == codecs.BOM_UTF8 else 0)
    while file.readline(HEAD)[-1:] not in (b"", b"\n"):
        pass
    return file.tell()


@dataclass
class _Metered(io.RawIOBase):
    """Counts a file's content, and ends it early at damage, at `stop` or at a sample's limit."""

    content: Any
    file: Any
    member: Member
    state: ReadState
    #: The bytes on disk that a byte of `file` stands for.
    scale: float = 1
    stop: int = sys.maxsize

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        filled, at = 0, self.file.tell()
        while not self.member.cut and (room := min(len(buffer) - filled, self.stop - at)) > 0:
            try:
                size = self.content.readinto(buffer[filled : filled + room])
            except compression.DAMAGE as error:
                self.state.damaged(self.member, error)
                break
            used = self.file.tell() - at
            # Stopping only where the library takes more of the file makes the share exact.
            if not size or (used and self.state.enough()):
                self.member.cut = size > 0
                break
            self.state.produced += size
            self.state.consumed += used * self.scale
            filled, at = filled + size, at + used
        return filled


def _zip_members(whole: Member, file: io.BufferedReader, state: ReadState) -> Iterator[Member]:
    file_range = whole.file_range
    try:
        archive = zipfile.ZipFile(file)
        format = binary.format_of_zip(archive)
    except (*compression.DAMAGE, ValueError, RuntimeError) as error:
        state.damaged(whole, error)
        return
    if format:
        yield from _as_binary(whole, file, format, state)
        return
    unpacked = sum(entry.file_size for entry in archive.infolist())
    compression.refuse_bomb(whole.path, unpacked, file_range.size)
    # PowerShell writes backslashes.
    found = [(e, e.filename.replace("\\", "/")) for e in archive.infolist() if e.file_size]
    entries = {entry: path for entry, path in found if not naming.hidden(path)}
    paths = list(entries.values())
    inner = {by: _inner_names(whole, paths, by) for by in state.source.paths}
    scale = file_range.size / max(sum(entry.compress_size for entry in entries), 1)
    for entry, path in entries.items():
        if state.enough():
            return
        names = {by: inner[by][path] for by in inner}
        member = _new_member(file_range, f"{whole.path}/{path}", names, state)
        if reason := naming.unwanted(path, state.source.format):
            state.note(member, f"Passed over ({reason}): {{}}.")
            state.consumed += scale * entry.compress_size
            continue
        try:
            _start(
                member, archive.open(entry), state, scale * entry.compress_size / entry.file_size
            )
        except RuntimeError as error:  # A password, or a method that Python lacks.
            raise LangvarError(f"Cannot read {member.path}: {error}. Unpack it first.") from error
        except (*compression.DAMAGE, ValueError) as error:
            state.damaged(member, error)
        yield member


def _tar_members(whole: Member, file: io.BufferedReader, state: ReadState) -> Iterator[Member]:
    # Telling namesakes apart takes a pass of its own, which is too much for a sample.
    paths = _tar_paths(whole, file) if state.source.paths and state.limit is None else []
    inner = {by: _inner_names(whole, paths, by) for by in state.source.paths}
    before, entries = state.consumed, tar.files(file, whole.path, whole.file_range.size)
    while True:
        try:
            path, stream = next(entries)
            if naming.hidden(path):
                continue
            if state.enough():
                return
            names = {by: inner[by].get(path) or _sampled_name(whole, path, by) for by in inner}
            member = _new_member(whole.file_range, f"{whole.path}/{path}", names, state)
            if reason := naming.unwanted(path, state.source.format):
                state.note(member, f"Passed over ({reason}): {{}}.")
                continue
            _start(member, stream, state, outer=file)
        except StopIteration:
            return
        except compression.DAMAGE as error:
            state.damaged(whole, error)
            return
        yield member
        if state.stopped:
            return
        state.consumed = before + file.tell()


def _tar_paths(whole: Member, file: io.BufferedReader) -> list[str]:
    paths = []
    with suppress(*compression.DAMAGE):  # Reading reports it.
        for path, _ in tar.files(file, whole.path, whole.file_range.size):
            paths.append(path)
    file.seek(0)
    return list(filterfalse(naming.hidden, paths))


def _sampled_name(whole: Member, path: str, by: str) -> str:
    """What a file or a folder in an archive is called if it has no namesake."""
    name = naming.slice_names([path], by)[path]
    return posixpath.join(whole.names[by], name) if by == "file" else name or whole.names[by]


def _inner_names(whole: Member, paths: list[str], by: str) -> dict[str, str]:
    """Slices or units within an archive. One that holds a single file stands for that file."""
    outer = whole.names[by]
    if len(paths) == 1:
        return dict.fromkeys(paths, outer)
    names = naming.slice_names(paths, by)
    if by == "file":
        return {path: posixpath.join(outer, name) for path, name in names.items()}
    return {path: name or naming.stem(whole.path) for path, name in names.items()}


def unreadable(location: str, error: OSError) -> LangvarError:
    return LangvarError(
        f"Cannot read {location}: {error.strerror or error}. "
        "Check that it exists and that every worker may read it, then run again."
    )

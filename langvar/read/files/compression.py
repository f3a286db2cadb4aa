"""Recognizing compressed data by its first bytes, and streaming it out in bounded chunks."""

import bz2
import gzip
import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from typing import Any

from backports import zstd

from langvar.read.files.chunks import ChunkFile, peek

#: The most bytes that one step reads or decompresses.
CHUNK = 4 << 20

_OPEN: dict[str | None, Callable[..., Any]] = {
    "gzip": gzip.open,
    "bzip2": bz2.open,
    "xz": partial(lzma.open, format=lzma.FORMAT_XZ),
    # Reddit's dumps declare a window of 2 GiB, far above the library's default limit.
    "zstd": partial(zstd.open, options={zstd.DecompressionParameter.window_log_max: 31}),
}
#: What a truncated or corrupt stream raises.
DAMAGE = (EOFError, zlib.error, lzma.LZMAError, zstd.ZstdError)

_MAGIC = {
    "gzip": re.compile(rb"\x1f\x8b"),
    "bzip2": re.compile(rb"BZh[1-9](1AY&SY|\x17rE8P\x90)"),
    "xz": re.compile(rb"\xfd7zXZ\x00"),
    "zstd": re.compile(rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18"),
    "zip": re.compile(rb"PK(\x03\x04|\x05\x06)"),
    "parquet": re.compile(rb"PAR1[\x00-\x1f]"),
}


def container(start: bytes) -> str | None:
    """The compression or binary format of a file that starts so. None for a plain file."""
    return next((name for name, magic in _MAGIC.items() if magic.match(start)), None)


def content(chunks: Iterator[bytes], least: int = CHUNK) -> Iterator[bytes]:
    """The chunks, decompressed if need be, `least` bytes at a time. Damage raises EOFError."""
    start = peek(chunks, 16)
    if (opener := _OPEN.get(container(start))) is None:
        yield from chain([start], chunks)
        return
    source, waiting, size, problem = ChunkFile(chain([start], chunks)), [], 0, ""
    try:
        with opener(source) as file:
            while chunk := file.read1(1 << 18):  # `read` would lose what precedes damage.
                waiting.append(chunk)
                if (size := size + len(chunk)) >= least:
                    yield b"".join(waiting)
                    waiting, size = [], 0
    except (*DAMAGE, OSError) as error:
        if source.failed:
            raise
        problem = str(error)
    yield b"".join(waiting)
    # bz2 and lzma stop without a word at a later stream that starts badly.
    if (problem or not source.ended) and not _is_padding(source, problem):
        raise EOFError(problem or "what follows a complete stream cannot be decompressed")


def _is_padding(source: ChunkFile, problem: str) -> bool:
    """Whether reading stopped after a complete stream, and only NUL bytes follow."""
    if any(chunk.strip(b"\0") for chunk in iter(partial(source.read, CHUNK), b"")):
        return False
    complete = not problem or "Unknown frame" in problem or re.search(rb"YZ\0+$", source.tail)
    return bool(complete) and source.tail.endswith(bytes(4))


def window(start: bytes) -> int:
    """The bytes of history that a zstd file's first frame declares (RFC 8878), else 0."""
    while container(start) == "zstd" and start[1] == 0x2A:  # A skippable frame.
        start = start[8 + int.from_bytes(start[4:8], "little") :]
    if container(start) != "zstd" or len(start) < 6:
        return 0
    flags = start[4]
    if flags & 0x20:  # A single segment: the window is the whole content.
        at, width = 5 + (0, 1, 2, 4)[flags & 3], 1 << (flags >> 6)
        return int.from_bytes(start[at : at + width], "little") + (256 if width == 2 else 0)
    base = 1 << (10 + (start[5] >> 3))
    return base + base // 8 * (start[5] & 7)

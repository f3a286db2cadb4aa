"""Recognizing compressed data by its first bytes, and streaming it out in bounded chunks."""

import bz2
import lzma
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from backports import zstd

#: The most bytes that one step reads or decompresses.
CHUNK = 4 << 20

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


class _Gzip:
    """zlib behind the interface of the other decompressors."""

    def __init__(self) -> None:
        self._inner = zlib.decompressobj(wbits=31)
        self.eof = False
        self.unused_data = b""

    def decompress(self, data: bytes, most: int) -> bytes:
        chunk = self._inner.decompress(self._inner.unconsumed_tail + data, most)
        self.eof, self.unused_data = self._inner.eof, self._inner.unused_data
        return chunk


def _zstd() -> Any:
    # Reddit's dumps declare a window of 2 GiB, far above the library's default limit.
    return zstd.ZstdDecompressor(options={zstd.DecompressionParameter.window_log_max: 31})


DECOMPRESSORS: dict[str, Callable[[], Any]] = {
    "gzip": _Gzip,
    "bzip2": bz2.BZ2Decompressor,
    "xz": lzma.LZMADecompressor,
    "zstd": _zstd,
}


def container(start: bytes) -> str | None:
    """The compression or binary format of a file that starts so. None for a plain file."""
    return next((name for name, magic in _MAGIC.items() if magic.match(start)), None)


def decompress(chunks: Iterable[bytes], kind: str) -> Iterator[bytes]:
    """The content of every stream in `chunks`. Raises one of DAMAGE unless the last one ends."""
    stream = None
    for data in chunks:
        while data:
            if stream is None:
                data = data.lstrip(b"\0")  # Streams may be padded.
                if not data:
                    break
                stream = DECOMPRESSORS[kind]()
            yield from _drain(stream, data)
            data = b""
            if stream.eof:
                data, stream = stream.unused_data, None
    if stream is not None:
        raise EOFError("it ends in the middle of the compressed data")


def _drain(stream: Any, data: bytes) -> Iterator[bytes]:
    try:
        while not stream.eof and (chunk := stream.decompress(data, CHUNK)):
            data = b""
            yield chunk
    except OSError as error:  # How bz2 reports bad data. A failing disk is another matter.
        raise EOFError(str(error)) from error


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

"""Recognizing compressed data by its first bytes, and opening it with the library for its kind."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable
from functools import partial
from types import SimpleNamespace
from typing import Any

from backports import zstd

#: What truncated or corrupt data raises. An OSError with an errno is the disk's or the network's.
DAMAGE = (EOFError, OSError, zlib.error, lzma.LZMAError, zstd.ZstdError, zipfile.BadZipFile)

_MAGIC = {
    "gzip": re.compile(rb"\x1f\x8b"),
    "bzip2": re.compile(rb"BZh[1-9](1AY&SY|\x17rE8P\x90)"),
    "xz": re.compile(rb"\xfd7zXZ\x00"),
    "zstd": re.compile(rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18"),
    "zip": re.compile(rb"PK(\x03\x04|\x05\x06)"),
    "parquet": re.compile(rb"PAR1[\x00-\x1f]"),
}
_OPEN: dict[str | None, Callable[..., Any]] = {
    "gzip": gzip.open,
    "bzip2": bz2.open,
    "xz": partial(lzma.open, format=lzma.FORMAT_XZ),
    # Reddit's dumps declare a window of 2 GiB, far above the library's default limit.
    "zstd": partial(zstd.open, options={zstd.DecompressionParameter.window_log_max: 31}),
}


def container(file: Any) -> str | None:
    """The compression or binary format of a buffered file. None for a plain file."""
    start = file.peek(16)
    return next((name for name, magic in _MAGIC.items() if magic.match(start)), None)


def window(file: Any) -> int:
    """The memory to allow for a zstd window that is over the library's default limit, else 0."""
    try:
        zstd.open(io.BytesIO(file.peek(64)[:64])).read(1)
    except (EOFError, zstd.ZstdError) as error:
        return 2 << 30 if "memory" in str(error) else 0
    return 0


def decompressed(file: Any) -> Any:
    """The content of a buffered file, which may be plain."""
    opener = _OPEN.get(container(file))
    return file if opener is None else _Decompressed(file, opener)


class _Decompressed(io.RawIOBase):
    """The library's stream. Padding of NUL bytes may follow it, and nothing else may."""

    def __init__(self, file: Any, opener: Callable[..., Any]) -> None:
        self._file, self._tail, self._at_end = file, b"", False
        self._stream = opener(SimpleNamespace(read=self._read_file))

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            size = self._stream.readinto1(buffer)
        except (EOFError, zstd.ZstdError) as error:  # xz and zstd refuse padding.
            complete = "Unknown frame" in str(error) or re.search(rb"YZ\0+$", self._tail)
            if not (complete and self._is_padded()):
                raise
            size, self._stream = 0, io.BytesIO()
        if not (size or self._at_end or self._is_padded()):  # xz and bzip2 pass over anything.
            raise EOFError("what follows a complete stream cannot be decompressed")
        return size

    def _read_file(self, size: int) -> bytes:
        data = self._file.read(size)
        self._tail, self._at_end = (self._tail + data[-16:])[-16:], not data
        return data

    def _is_padded(self) -> bool:
        rest = iter(partial(self._read_file, 1 << 20), b"")
        return not any(data.strip(b"\0") for data in rest) and self._tail.endswith(bytes(4))

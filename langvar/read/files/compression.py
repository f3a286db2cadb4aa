"""Recognizing compressed data by its first bytes, and opening it with the library for its kind."""

import bz2
import io
import lzma
import re
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Callable
from functools import partial
from itertools import chain
from typing import Any, cast

from isal import igzip_lib

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

from langvar.errors import LangvarError

#: What truncated or corrupt data raises. An OSError with an errno is the disk's or the network's.
DAMAGE = (
    EOFError,
    OSError,
    zlib.error,
    cast(type[Exception], igzip_lib.IsalError),
    lzma.LZMAError,
    zstd.ZstdError,
    zipfile.BadZipFile,
    tarfile.TarError,
)
#: Past so many bytes, an archive may unpack to only so many times its size.
ANY_EXPANSION_UP_TO, MAX_EXPANSION = 256 << 20, 200
#: The compressed bytes that are taken at a time.
_STEP = 64 << 10
#: For more at a time the allocator maps fresh pages, which costs as much as inflating.
_MOST_CONTENT = 120 << 10

_MAGIC = {
    "gzip": re.compile(rb"\x1f\x8b"),
    "bzip2": re.compile(rb"BZh[1-9](1AY&SY|\x17rE8P\x90)"),
    "xz": re.compile(rb"\xfd7zXZ\x00"),
    "zstd": re.compile(rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18"),
    "zip": re.compile(rb"PK(\x03\x04|\x05\x06)"),
}
_DECOMPRESSORS: dict[str | None, Callable[[], Any]] = {
    "gzip": partial(igzip_lib.IgzipDecompressor, flag=igzip_lib.DECOMP_GZIP),
    "bzip2": bz2.BZ2Decompressor,
    "xz": partial(lzma.LZMADecompressor, lzma.FORMAT_XZ),
    # Reddit's dumps declare a window of 2 GiB, far above the library's default limit.
    "zstd": partial(
        zstd.ZstdDecompressor, options={zstd.DecompressionParameter.window_log_max: 31}
    ),
}


def container(file: Any) -> str | None:
    """The compression of a buffered file. None for a plain file."""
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
    kind = container(file)
    return _Streams(file, _DECOMPRESSORS[kind]) if kind in _DECOMPRESSORS else file


class _Streams(io.RawIOBase):
    """Compressed streams with any NUL bytes between and after them.

    The libraries' own readers refuse such padding, or else stop there in silence.
    """

    def __init__(self, file: Any, new_decompressor: Callable[[], Any]) -> None:
        self._file, self._new_decompressor = file, new_decompressor
        self._decompressor = new_decompressor()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        content = b""
        while not content:
            data = b""
            if self._decompressor.eof:
                rest = chain(
                    [self._decompressor.unused_data], iter(partial(self._file.read, _STEP), b"")
                )
                if not (data := next(filter(None, (part.lstrip(b"\0") for part in rest)), b"")):
                    return 0
                self._decompressor = self._new_decompressor()
            elif self._decompressor.needs_input and not (data := self._file.read(_STEP)):
                raise EOFError("the file ends inside a compressed stream")
            content = self._decompressor.decompress(data, min(len(buffer), _MOST_CONTENT))
        buffer[: len(content)] = content
        return len(content)


def refuse_bomb(path: str, unpacked: int, packed: int) -> None:
    """For an archive, by the sizes that it declares for its files."""
    if unpacked > max(ANY_EXPANSION_UP_TO, MAX_EXPANSION * packed):
        raise LangvarError(
            f"{path} unpacks to {unpacked >> 20:,} MiB or more, which is over the limit of "
            f"{MAX_EXPANSION} times its size. If you trust it, unpack it and give its files."
        )

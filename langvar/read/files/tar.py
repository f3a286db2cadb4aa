"""The files of a tar archive, in one pass over its content."""

import tarfile
from collections.abc import Iterator
from functools import partial
from typing import Any

from langvar.read.files import compression


def files(file: Any, location: str, size: int) -> Iterator[tuple[str, Any]]:
    """The path and the stream of each file that has content. A stream ends at the next file."""
    unpacked = 0
    with tarfile.open(fileobj=compression.decompressed(file), mode="r|") as archive:
        for entry in archive:
            if entry.isfile() and entry.size:
                unpacked += entry.size
                compression.refuse_bomb(location, unpacked, size)
                yield entry.name.removeprefix("./").lstrip("/"), archive.extractfile(entry)
        # The library takes a damaged header for the end, after which only NUL bytes may come.
        rest = iter(partial(archive.fileobj.read, 1 << 16), b"")
        if {bool(data.strip(b"\0")) for data in rest} != {False}:
            raise EOFError("the archive ends early or has a damaged header")

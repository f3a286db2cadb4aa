"""One stream of content: a file, a range of one, or a member of an archive."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import IO

import numpy as np

from langvar.errors import LangvarError
from langvar.read.files.decoding import Decoder
from langvar.read.files.groups import FileRange

#: The most bytes that a line or a record may have.
MAX_RECORD = 64 << 20
#: The bytes of content that formats, fields and separators are recognized from.
HEAD = 128 << 10


@dataclass
class Member:
    file_range: FileRange
    #: The location, followed in an archive by the path within it.
    path: str
    #: The slice that it stands for, when slicing by file or folder.
    name: str
    #: The unit that it stands for, when the unit is the file or the folder.
    unit: str
    decoder: Decoder
    #: The start of the file's content, also when the member is a later range.
    head: bytes = b""
    #: The content from the member's own start, decompressed, as valid UTF-8.
    chunks: Iterator[bytes] = field(default_factory=lambda: iter(()))
    #: A Parquet file, which is read from its end and has no `chunks`.
    file: IO[bytes] | None = None
    #: Whether a range of its bytes can be read without those before it.
    plain: bool = False
    #: The bytes of window that decompression needs.
    window: int = 0
    #: Set when `chunks` has ended early, so that the last record may be incomplete.
    cut: bool = False
    #: The orders of day and month that its dates have shown so far.
    date_orders: set[str] = field(default_factory=set)
    #: Reads the file from its start, up to the first date that shows an order.
    first_date_order: Callable[[], set[str]] = set

    @property
    def empty(self) -> bool:
        return self.file is None and len(self.head) < HEAD and not self.head.strip()

    def place(self, number: int, unit: str = "line") -> str:
        start = "row group" if self.file else "byte"
        after = f" counted from {start} {self.file_range.start:,}" if self.file_range.start else ""
        return f"{self.path}, {unit} {number:,}{after}"

    def too_large(self, number: int, unit: str = "line") -> LangvarError:
        return LangvarError(
            f"{self.place(number, unit)}: a record is larger than the limit of "
            f"{MAX_RECORD >> 20} MiB. Split it, or check --format."
        )

    def blocks(self) -> Iterator[tuple[int, bytes]]:
        """Runs of whole lines that each end in a newline, with the number of the first."""
        waiting: list[bytes] = []
        number, size = 1, 0
        for chunk in self.chunks:
            end = chunk.rfind(b"\n") + 1
            if size + (chunk.find(b"\n") if end else len(chunk)) > MAX_RECORD:
                raise self.too_large(number)
            if end:
                block = b"".join([*waiting, memoryview(chunk)[:end]])
                yield number, block
                # Faster than bytes.count, and it releases the GIL.
                number += int(np.count_nonzero(np.frombuffer(block, np.uint8) == 10))
                waiting, size = [], 0
            waiting.append(chunk[end:])
            size += len(chunk) - end
        if size and not self.cut:
            yield number, b"".join([*waiting, b"\n"])

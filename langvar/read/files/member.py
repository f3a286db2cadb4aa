"""One stream of content: a file, a range of one, or a member of an archive."""

import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import IO, Any

import numpy as np

from langvar.errors import LangvarError
from langvar.read.files.decoding import Decoder
from langvar.read.files.groups import FileRange

#: The most bytes that a line or a record may have.
MAX_RECORD = 64 << 20
#: The bytes of content that formats, fields and separators are recognized from.
HEAD = 128 << 10

_LAST_CHARACTER = re.compile(rb"[\xc0-\xff][\x80-\xbf]*\Z")


@dataclass
class Member:
    file_range: FileRange
    #: The location, followed in an archive by the path within it.
    path: str
    #: What its "file" and its "folder" are called, if the job takes them as slices or units.
    names: dict[str, str]
    decoder: Decoder
    #: The content, decompressed. A file in a `binary` format is read from `file` instead.
    stream: IO[Any] = field(default_factory=io.BytesIO)
    file: IO[bytes] | None = None
    binary: str | None = None
    #: The sheet that is being read, in a workbook that has several.
    sheet: str = ""
    #: The start of the file's content, also when the member is a later range.
    head: bytes = b""
    #: What was taken from the stream to be the head, until it is read.
    unread: bytes = b""
    #: Whether a range of its bytes can be read without those before it.
    plain: bool = False
    #: The bytes of window that decompression needs.
    window: int = 0
    #: The bytes to read at a time.
    block_size: int = HEAD
    #: Set when the stream has ended early, so that the last record may be incomplete.
    cut: bool = False
    #: The lines that `blocks` has given.
    lines: int = 0
    #: Whether fields were sought beyond the head, which is all that a later range would know.
    has_late_fields: bool = False
    #: The orders of day and month that its dates have shown so far.
    date_orders: set[str] = field(default_factory=set)
    #: Reads the file from its start, up to the first date that shows an order.
    first_date_order: Callable[[], set[str]] = set

    @property
    def empty(self) -> bool:
        return self.file is None and len(self.head) < HEAD and not self.head.strip()

    @property
    def is_in_memory(self) -> bool:
        """Whether `file` was unpacked, and so is already counted as read."""
        return isinstance(self.file, io.BytesIO)

    @property
    def folders(self) -> list[str]:
        """The names of its folders within the input, or at least its own. The nearest is last."""
        inner = self.path.count("/") - self.file_range.location.count("/")
        return self.path.split("/")[:-1][-max(self.file_range.depth + inner, 1) :]

    @property
    def short_path(self) -> str:
        """Its path within the input."""
        inner = self.path.count("/") - self.file_range.location.count("/")
        return "/".join(self.path.split("/")[-1 - self.file_range.depth - inner :])

    def place(self, number: int, unit: str = "line") -> str:
        start = "row group" if self.file else "byte"
        after = f" counted from {start} {self.file_range.start:,}" if self.file_range.start else ""
        return f"{self.path}{self.sheet and f', sheet {self.sheet}'}, {unit} {number:,}{after}"

    def too_large(self, number: int, unit: str = "line") -> LangvarError:
        return LangvarError(
            f"{self.place(number, unit)}: a record is larger than the limit of "
            f"{MAX_RECORD >> 20} MiB. Save the file with one record a line, or check --format."
        )

    def wrong_encoding(self, error: Any) -> LangvarError:
        near = getattr(error, "object", b"")[max(getattr(error, "start", 0) - 20, 0) :][:40]
        return LangvarError(
            f"{self.path} is not {self.decoder.encoding} at {near!r}. Give its encoding with "
            "--set read.encoding=NAME."
        )

    def read(self, size: int = 0, rest_of_line: int = HEAD) -> bytes:
        """A block, or `size` bytes, and up to `rest_of_line` more to end a line. Valid UTF-8."""
        if self.unread:
            block, self.unread = self.unread, b""
            return block if block.endswith(b"\n") else block + self._read(0, rest_of_line)
        return self._read(size or self.block_size, rest_of_line)

    def _read(self, size: int, rest_of_line: int) -> bytes:
        try:
            block = self.stream.read(size) + self.stream.readline(rest_of_line)
            while isinstance(self.stream, io.BufferedReader) and _splits(block, self.stream):
                block += self.stream.read(1)
            if self.cut:  # Only a buffer is left. With it, this block is known to be the last.
                block += self.stream.read()
            if isinstance(block, str):
                block = block.encode(errors="surrogateescape")
            return self.decoder.utf8(_LAST_CHARACTER.sub(b"", block) if self.cut else block)
        except UnicodeError as error:
            raise self.wrong_encoding(error) from error

    def whole(self) -> str:
        """All the text of a file that is one record."""
        content = bytearray()
        while block := self.read():
            content += block
            if len(content) > MAX_RECORD:
                raise LangvarError(
                    f"{self.path} is one document, and larger than the limit of "
                    f"{MAX_RECORD >> 20} MiB. Split it, or check --format."
                )
        return content.decode()

    def blocks(self) -> Iterator[tuple[int, bytes]]:
        """Runs of whole lines that each end in a newline, with the number of the first."""
        from langvar.tokens.gather import count  # Numba is slow to import.

        while block := self.read(rest_of_line=MAX_RECORD):
            lines = count(np.frombuffer(block, np.uint8), "\n")
            if len(block) - (end := block.rfind(b"\n") + 1) >= MAX_RECORD:
                raise self.too_large(self.lines + 1 + lines)
            if end < len(block):
                block = block[:end] if self.cut else block + b"\n"
            self.lines += lines
            yield self.lines + 1 - lines, block


def _splits(block: bytes, stream: io.BufferedReader) -> bool:
    """Whether the last character of a block of UTF-8 goes on in the stream."""
    return block[-1:] >= b"\x80" and b"\x80" <= stream.peek(1)[:1] < b"\xc0"

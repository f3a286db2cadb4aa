"""Chunks of bytes as a file, which is what the libraries' decoders take."""

import io
from collections.abc import Iterator
from typing import Any


class ChunkFile(io.RawIOBase):
    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = filter(None, chunks)
        #: The last bytes taken from the chunks, and whether a read has found no more.
        self.tail, self.ended = b"", False
        #: Whether the source of the chunks raised an error.
        self.failed = False
        self._unread = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not self._unread:
            self.failed = True
            chunk = next(self._chunks, b"")
            self.tail, self.ended, self.failed = (self.tail + chunk[-16:])[-16:], not chunk, False
            self._unread = memoryview(chunk)
        size = min(len(buffer), len(self._unread))
        buffer[:size], self._unread = self._unread[:size], self._unread[size:]
        return size


def peek(chunks: Iterator[bytes], size: int) -> bytes:
    """Take chunks until they hold `size` bytes, or end."""
    head = b""
    while len(head) < size and (chunk := next(chunks, None)) is not None:
        head += chunk
    return head

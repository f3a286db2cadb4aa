"""Turning bytes into valid UTF-8. Where the job names no encoding, chardet is asked."""

import codecs
import io
from collections.abc import Iterator
from itertools import chain
from typing import Any

from langvar.errors import LangvarError
from langvar.read.files.chunks import ChunkFile, peek

_WIDE_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
#: Bytes after which a character may go on, in UTF-8 or in an East Asian encoding.
_UNFINISHED = b"0123456789" + bytes(range(0x80, 0x100))
_ASCII = bytes(range(0x80))
_STEP = 1 << 16
_NAME_IT = "give the encoding with --set read.encoding=NAME"

codecs.register_error(
    "langvar-stray",
    lambda e: (e.object[e.start : e.end].decode("cp1252", "replace"), e.end),  # type: ignore
)


class Decoder:
    """Decodes one file."""

    def __init__(self, path: str, given: str | None, remedy: str = _NAME_IT) -> None:
        self._path, self._remedy = path, remedy
        self._given = given and codecs.lookup(given).name.removesuffix("-sig")
        self._detected: str | None = None
        #: Whether the encoding was settled at the file's start, so that it must be read from there.
        self.from_start = False
        #: Set when the chunks end early, perhaps inside a character.
        self.cut = False
        #: What to tell the user, with `{}` for the file.
        self.warning: str | None = None

    def chunks(self, chunks: Iterator[bytes]) -> Iterator[bytes]:
        """A whole file, without a byte-order mark. Such a mark wins over the job's encoding."""
        start = peek(chunks, 4096)
        encoding = "utf-8" if start.startswith(codecs.BOM_UTF8) else self._given
        if start.startswith(_WIDE_MARKS) or (not encoding and b"\0" in start[:4096]):
            found = _detect(start[:4096])
            if found.lower().startswith(("utf-16", "utf-32")):
                encoding, self.warning = found, None if self._given else self._read_as(found)
        chunks = chain([start.removeprefix(codecs.BOM_UTF8)], chunks)
        self._given = self._given and encoding
        if encoding in (None, "utf-8"):
            yield from self.blocks(chunks)
            return
        self.from_start = True
        with io.TextIOWrapper(io.BufferedReader(ChunkFile(chunks)), encoding, newline="") as file:
            try:
                while text := file.read(_STEP):
                    yield text.encode(errors="replace")
            except UnicodeError as error:
                raise self._wrong(encoding, error) from error

    def blocks(self, chunks: Iterator[bytes]) -> Iterator[bytes]:
        """Any stretch of a file whose encoding agrees with ASCII."""
        held = b""
        for chunk in chunks:
            held += chunk
            end = len(held.rstrip(_UNFINISHED))
            if len(held) - end > 1 << 20:  # No ASCII in sight: stop before a character of UTF-8.
                end = max(len(held.rstrip(bytes(range(0x80, 0xC0)))) - 1, len(held) - 4)
            block, held = held[:end], held[end:]
            yield block if block.isascii() else self.block(block)
        if not self.cut:
            yield self.block(held)

    def block(self, block: bytes) -> bytes:
        """UTF-8 is kept as it is, also where a few bytes in it are not."""
        try:
            text = block.decode(self._given or "utf-8")
            return block if self._given in (None, "utf-8") else text.encode(errors="replace")
        except UnicodeError as error:
            if self._given:
                raise self._wrong(self._given, error) from error
        # chardet rules out UTF-8 for a single bad byte, and would garble all the rest.
        valid = block.decode(errors="ignore")
        if len(valid) - len(valid.encode("ascii", "ignore")) < len(block) - len(valid.encode()):
            self._detected = self._detected or _detect(_beyond_ascii(block))
            if self._detected != "utf-8":
                self.warning = self._read_as(self._detected)
                return block.decode(self._detected, "replace").encode()
        self.warning = self.warning or "Stray bytes in UTF-8 were read as Windows-1252: {}."
        return block.decode(errors="langvar-stray").encode()

    def _read_as(self, encoding: str) -> str:
        return f"Not UTF-8, so read as {encoding}: {{}}. If that is wrong, {self._remedy}."

    def _wrong(self, encoding: str | None, error: Any) -> LangvarError:
        near = getattr(error, "object", b"")[max(getattr(error, "start", 0) - 20, 0) :][:40]
        return LangvarError(
            f"{self._path} is not {encoding} at {near!r}. To read it, {self._remedy}."
        )


def _detect(sample: bytes) -> str:
    import chardet

    # The encodings of DOS and old Macs, and Latin-9, would claim some texts in Windows-1252.
    era = chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_ISO
    found = chardet.detect(
        sample, encoding_era=era, prefer_superset=True, exclude_encodings=["iso8859-15"]
    )
    return found["encoding"] or "Windows-1252"


def _beyond_ascii(block: bytes) -> bytes:
    """The lines that tell encodings apart. chardet looks only at the start of its input."""
    lines = (line for line in block.replace(b"\0", b"").splitlines() if not line.isascii())
    return b"\n".join(line[-len(line.lstrip(_ASCII)) - 40 :] for line in lines)

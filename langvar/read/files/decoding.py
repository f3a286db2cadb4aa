"""Turning bytes into valid UTF-8. Where the job names no encoding, chardet is asked."""

import codecs
import io
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import IO, Any

import pyarrow as pa

from langvar import columns

_WIDE_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
_ASCII = bytes(range(0x80))
#: Where XML and HTML name their own encoding.
_DECLARATION = re.compile(
    rb"""\s*(?:<\?xml[^>]*encoding|<(?s:.*?)<meta[^<>]*charset) *= *["']?([\w-]+)""", re.IGNORECASE
)
_STRAY = "UTF-8, with \N{REPLACEMENT CHARACTER} for its invalid bytes"


def _as_invalid_utf8(error: Any) -> tuple[str, int]:
    """Leaves it to `Decoder.utf8` to raise, as a file that is cut may end inside a character."""
    return "\udcff", error.end


codecs.register_error("langvar-later", _as_invalid_utf8)


@dataclass
class Decoder:
    """Decodes one file."""

    #: The encoding that the whole file is held to.
    encoding: str | None = None
    #: What it was read as instead of UTF-8, if nobody said so.
    guess: str | None = None
    #: The encoding that the file declares. Files are often saved again as UTF-8, so that wins.
    declared: str | None = None

    def open(self, content: io.BufferedReader) -> IO[Any]:
        """A stream of text, or of bytes where lines can be found without decoding, which is faster.

        A byte-order mark is left out, and wins over the job's encoding.
        """
        start = content.peek()
        if start.startswith(codecs.BOM_UTF8):
            self.encoding = self.encoding and "utf-8"
            content.read(3)
        elif start.startswith(_WIDE_MARKS) or (b"\0" in start[:4096] and not self.encoding):
            found = _detect(start[:4096])
            if found.lower().startswith(("utf-16", "utf-32")):
                self.encoding, self.guess = found, None if self.encoding else found
        elif declaration := _DECLARATION.match(start[:2048]):
            self.declared = _legacy_encoding(declaration[1].decode())
        encoding = codecs.lookup(self.encoding or "utf-8").name.removesuffix("-sig")
        text = start.decode(encoding, "ignore")
        old_mac = "\r" in text and "\n" not in text
        if encoding == "utf-8" and not old_mac:
            return content
        errors = "langvar-later" if self.encoding else "surrogateescape"
        return io.TextIOWrapper(content, encoding, errors, newline=None if old_mac else "\n")

    def utf8(self, block: bytes) -> bytes:
        """Whole characters, made valid. A file may leave ASCII anywhere, so each block is tried."""
        with suppress(pa.ArrowInvalid):  # Arrow checks several times as fast as Python decodes.
            if not block.isascii():
                columns.of_bytes(block).validate(full=True)
            return block
        if self.encoding:
            block.decode()  # Raises an error that says where.
        # chardet rules out UTF-8 for a single bad byte, and would garble all the rest.
        valid = block.decode(errors="ignore")
        if len(valid) - len(valid.encode("ascii", "ignore")) >= len(block) - len(valid.encode()):
            self.guess = self.guess or _STRAY
            return block.decode(errors="replace").encode()
        if self.guess is None or self.guess == _STRAY:
            # chardet looks only at the start of its input.
            lines = (line for line in block.replace(b"\0", b"").splitlines() if not line.isascii())
            sample = (line[-len(line.lstrip(_ASCII)) - 40 :] for line in lines)
            self.guess = self.declared or _detect(b"\n".join(sample))
        return block.decode(self.guess, "replace").encode()


def _legacy_encoding(name: str) -> str | None:
    """Browsers read Latin-1 as Windows-1252, which is what such files hold."""
    with suppress(LookupError, UnicodeError):
        if b"<a>".decode(name) == "<a>" and not (own := codecs.lookup(name).name).startswith("utf"):
            return {"iso8859-1": "Windows-1252", "ascii": None}.get(own, name)
    return None


def _detect(sample: bytes) -> str:
    import chardet

    # The encodings of DOS and old Macs, and Latin-9, would claim some texts in Windows-1252.
    era = chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_ISO
    found = chardet.detect(
        sample, encoding_era=era, prefer_superset=True, exclude_encodings=["iso8859-15"]
    )
    return found["encoding"] or "Windows-1252"

"""Turning a stream in any encoding into UTF-8."""

import codecs
from collections.abc import Iterable, Iterator

from langvar.errors import LangvarError

# UTF-32 comes first, because its little-endian mark starts with UTF-16's.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8",
}


def encoding_of(start: bytes, given: str | None) -> str:
    """The encoding that a byte-order mark names, else the job's, else UTF-8 or unmarked UTF-16."""
    for mark, encoding in _MARKS.items():
        if start.startswith(mark):
            return encoding
    if given:
        return codecs.lookup(given).name.removesuffix("-sig")
    even, odd = start[0:512:2], start[1:512:2]
    for zeros, letters, encoding in (odd, even, "utf-16-le"), (even, odd, "utf-16-be"):
        if zeros.count(0) > len(zeros) / 2 and 0 not in letters:
            return encoding
    return "utf-8"


def transcode(chunks: Iterable[bytes], encoding: str, label: str) -> Iterator[bytes]:
    decoder = codecs.getincrementaldecoder(encoding)()
    done = 0
    try:
        for chunk in chunks:
            yield decoder.decode(chunk).encode(errors="replace")
            done += len(chunk)
        yield decoder.decode(b"", final=True).encode(errors="replace")
    except UnicodeError as error:
        raise LangvarError(
            f"{label} is not {encoding} near byte {done + getattr(error, 'start', 0):,}. "
            "Give its encoding with --set read.encoding=NAME."
        ) from error


def guess(block: bytes) -> str:
    """Text that is not valid UTF-8, read as Windows-1252.

    A block that is mostly UTF-8 stays so, and only its stray bytes are read the other way.
    """
    text = block.decode(errors="surrogateescape")
    valid = text.encode(errors="ignore").decode()
    beyond_ascii = len(valid) - len(valid.encode("ascii", errors="ignore"))
    if beyond_ascii < len(text) - len(valid):
        return block.decode("cp1252", errors="replace")
    high = bytes(range(0x80, 0x100)).decode("cp1252", errors="replace")
    return text.translate(dict(enumerate(high, start=0xDC80)))

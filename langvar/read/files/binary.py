"""Telling the files that a library reads as a whole, and not as a stream of text."""

import re
import zipfile
from typing import IO

from langvar.errors import LangvarError
from langvar.read.files import naming
from langvar.read.files.member import MAX_RECORD

FORMATS = ("parquet", "arrow", "spreadsheet", "word", "pdf")
#: Stands for a zip file that is one document of another kind, such as slides or an e-book.
OTHER = "other"
#: How the Office files of before 2007 start, and later ones that have a password.
OLD_OFFICE = b"\xd0\xcf\x11\xe0"
#: The bytes that a Word file or a spreadsheet may unpack to. Its library holds them in memory.
MAX_UNPACKED = 512 << 20

_MAGIC = {
    "parquet": re.compile(rb"PAR1[\x00-\x1f]"),
    "arrow": re.compile(rb"ARROW1\0|FEA1\0|\xff{4}...\0", re.DOTALL),
    "pdf": re.compile(rb"\s*%PDF-"),
}
_PARTS = {
    "word": re.compile(r"word/document\d*\.xml"),
    "spreadsheet": re.compile(r"xl/workbook\.(xml|bin)"),
    OTHER: re.compile(r"\[Content_Types]\.xml|META-INF/(manifest|container)\.xml"),
}


def format_of(start: bytes, path: str) -> str | None:
    """By a file's first bytes. Office files start alike, so their names tell them apart."""
    claimed = naming.claimed(path)
    if claimed in ("word", "spreadsheet") and start.startswith((OLD_OFFICE, b"PK\x03\x04")):
        return claimed
    return next((name for name, magic in _MAGIC.items() if magic.match(start)), None)


def format_of_zip(archive: zipfile.ZipFile) -> str | None:
    """None for an archive of files, as opposed to the parts of one document."""
    names = archive.namelist()
    found = next((name for name, part in _PARTS.items() if any(map(part.fullmatch, names))), None)
    if found == OTHER and "mimetype" in names:
        with archive.open("mimetype") as declared:
            return "spreadsheet" if b"opendocument.spreadsheet" in declared.read(100) else OTHER
    return found


def refuse_if_too_large(file: IO[bytes], path: str) -> None:
    """Goes by the sizes in the index of an Office file, so nothing is unpacked to find out."""
    if zipfile.is_zipfile(file):
        entries = (archive := zipfile.ZipFile(file)).infolist()
        text = sum(one.file_size for one in entries if re.fullmatch(r"word/.*\.xml", one.filename))
        if text > MAX_RECORD or sum(one.file_size for one in entries) > MAX_UNPACKED:
            raise LangvarError(
                f"{path} unpacks to more than the limit of {MAX_UNPACKED >> 20} MiB, or of "
                f"{MAX_RECORD >> 20} MiB for Word's text. Save it as CSV or as plain text."
            )
        # Python stops at the declared sizes, so this also proves them true for other libraries.
        if damaged := archive.testzip():
            raise zipfile.BadZipFile(f"{damaged} fails its checksum")
    file.seek(0)

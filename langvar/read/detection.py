"""Telling a file's format."""

from langvar.errors import LangvarError
from langvar.read.files import binary, naming
from langvar.read.files.member import Member
from langvar.read.format import Format
from langvar.read.formats import (
    arrow,
    arxiv,
    captions,
    coha_ngrams,
    coha_text,
    conllu,
    csv,
    google_ngrams,
    html,
    id_text,
    jsonl,
    parquet,
    pdf,
    reddit,
    spreadsheet,
    tagged,
    text,
    vertical,
    whatsapp,
    word,
    xml,
)
from langvar.read.parsing import json_input
from langvar.read.source import Source

UNKNOWN = "format not recognized; give --format"
_BINARY_TABLES = [arrow.FORMAT, spreadsheet.FORMAT, parquet.FORMAT]


def _container(member: Member) -> Format:
    """A Reddit dump is JSON Lines. With `--format reddit` it may also be a table."""
    formats = (*_BINARY_TABLES, jsonl.FORMAT, csv.FORMAT)
    return next((format for format in formats if format.recognizes(member)), jsonl.FORMAT)


_REDDIT = Format(
    "reddit",
    lambda member: reddit.is_reddit(list(json_input.first_record(member))),
    lambda member, state: _container(member).read(member, state),
    split=lambda member, size: _container(member).split(member, size),
)
# The particular comes before the general.
_ALL = [
    *_BINARY_TABLES,
    word.FORMAT,
    pdf.FORMAT,
    _REDDIT,
    arxiv.FORMAT,
    jsonl.FORMAT,
    google_ngrams.FORMAT,
    coha_ngrams.FORMAT,
    coha_text.FORMAT,
    conllu.FORMAT,
    csv.FORMAT,
    captions.FORMAT,
    whatsapp.FORMAT,
    html.FORMAT,
    vertical.FORMAT,
    xml.FORMAT,
    id_text.FORMAT,
    tagged.FORMAT,
    text.FORMAT,
]
_CONTROLS = bytes([*range(0x09), *range(0x0E, 0x1A)])


def detect(member: Member, source: Source) -> Format | None:
    """The member's format. None for a file that does not claim to be in any."""
    if member.binary:
        return _of_binary(member, source)
    claimed = naming.claimed(member.path)
    if (source.format or claimed) in set(binary.FORMATS) - {"parquet"}:
        return None
    if _binary(member.head) and "parquet" not in (claimed, source.format):
        if claimed is None:
            return None
        raise LangvarError(
            f"{member.path} holds binary data, not text. Unpack it or save it as UTF-8, or give "
            "its encoding with --set read.encoding=NAME."
        )
    choices = [format for format in _ALL if source.format in (None, format.name)]
    found = next((format for format in choices if format.recognizes(member)), None)
    if source.format is None and found in (None, text.FORMAT) and csv.is_table(member, source):
        return csv.FORMAT
    return found or (choices[-1] if source.format else None)


def _of_binary(member: Member, source: Source) -> Format | None:
    found = next((format for format in _ALL if format.name == member.binary), None)
    if found and source.format not in (None, found.name):
        if source.format == "reddit" and found in _BINARY_TABLES:
            return _REDDIT
        raise LangvarError(
            f"{member.path} is in the format {found.name}. Leave out --format {source.format}."
        )
    return found


def _binary(head: bytes) -> bool:
    start = head.strip(b"\0")[:2048]
    archive = head[257:262] == b"ustar" or head.startswith((b"%PDF-", b"PK\x03\x04"))
    return archive or len(start) - len(start.translate(None, _CONTROLS)) > max(len(start) / 25, 2)


def unknown(path: str) -> LangvarError:
    if reason := naming.unwanted(path):
        return LangvarError(
            f"Cannot read {path}: {reason}. Give text, JSON Lines, CSV, Parquet, Excel, XML, "
            "HTML, .docx or PDF, plain or as gzip, bzip2, xz, zstd, zip or tar."
        )
    if naming.claimed(path) in binary.FORMATS:
        return LangvarError(
            f"{path} is not what its suffix says. Save it as CSV or as plain text, or name the "
            "format that it has with --format."
        )
    return LangvarError(
        f"Cannot tell the format of {path}. If it is an archive, unpack it. If it holds text, "
        "name the format with --format."
    )


def mixture(one: str, other: str) -> LangvarError:
    return LangvarError(
        f"N-grams and running text cannot be compared in one run, and {one} is not of the same "
        f"kind as {other}. Give inputs of one kind."
    )

"""COHA's full text: files named <genre>_<year>_<id>.txt, plain or with a tagged word a line."""

import re
from collections.abc import Iterator

import pyarrow as pa

from langvar import columns
from langvar.errors import LangvarError
from langvar.read import fields
from langvar.read.batch import Batch
from langvar.read.files import naming
from langvar.read.files.member import Member
from langvar.read.format import Format, first_lines
from langvar.read.formats import text
from langvar.read.records import Records
from langvar.read.state import ReadState
from langvar.tokens import BREAK

NAME = re.compile(r"(?P<genre>[A-Za-z]+)_(?P<year>[12][0-9]{3})_(?P<id>[0-9]+)")
_NUMBER_OF_TEXT = re.compile(rb'[\s"]*([0-9]+[\t,;"]+){0,2}(@@|##)[0-9]')


def recognizes(member: Member) -> bool:
    named = NAME.fullmatch(naming.stem(member.path))
    return bool(named and any(map(_NUMBER_OF_TEXT.match, member.head.split(b"\n", 10))))


def read(member: Member, state: ReadState) -> Iterator[Batch]:
    named = NAME.fullmatch(naming.stem(member.path))
    if not named:
        raise LangvarError(
            f"{member.path} is neither COHA's n-grams nor a text named as in fic_1985_123.txt. "
            "Leave it out, or check --format."
        )
    chosen = fields.choose(["text", *named.groupdict()], state.source, member.path)
    records = Records(member, chosen, state)
    table = {name: [value] for name, value in named.groupdict().items()}
    layout = _tagged_layout(member)
    documents = _untagged(member, *layout) if layout else text.documents(member, state)
    for document in documents:
        yield records.batch({**table, "text": _with_breaks(document)})


def _tagged_layout(member: Member) -> tuple[bytes, int] | None:
    """The separator and the word's column, or None for plain text.

    A tagged line is a word, its lemma and its tag, perhaps after two numbers. A spreadsheet may
    have saved it with commas or semicolons, which running text has only along with spaces.
    """
    lines = first_lines(member, 200)[1:]
    for separator in b"\t", b",", b";":
        counts = [line.count(separator) for line in lines if separator == b"\t" or b" " not in line]
        if sum(count >= 2 for count in counts) > len(lines) / 2:
            return separator, 2 if sum(count >= 4 for count in counts) > len(lines) / 2 else 0
    return None


def _untagged(member: Member, separator: bytes, column: int) -> Iterator[str]:
    """The words, in documents about as long as those of plain text."""
    words: list[bytes] = []
    size = 0
    for _, block in member.blocks():
        for line in block.splitlines():
            cells = line.split(separator, column + 1)
            word = cells[column] if len(cells) > column else cells[0]
            words.append(word.strip(b'"') or word)
            size += len(words[-1]) + 1
            if size >= text.DOCUMENT:
                yield b" ".join(words).decode()
                words, size = [], 0
    if words:
        yield b" ".join(words).decode()


def _with_breaks(document: str) -> pa.Array:
    """Drop the text's number, and break the context at removed words and between paragraphs."""
    import pyarrow.compute as pc

    body = pc.replace_substring_regex(columns.strings([document]), r"(^\s*[@#]{2}|@@)\d+\s*", "")
    return pc.replace_substring_regex(body, r"\s*(?:@(?:\s*@)+|</?[pP]>)\s*", BREAK)


FORMAT = Format("coha", recognizes, read)

"""Counting a text once, though corpora are often published in several editions side by side."""

import re
from collections.abc import Iterable, Iterator

from langvar.errors import LangvarError
from langvar.read import opening
from langvar.read.batch import Tally
from langvar.read.files import naming
from langvar.read.files.groups import FileRange
from langvar.read.files.listing import File
from langvar.read.files.member import Member
from langvar.read.formats import coha_text
from langvar.read.source import Source
from langvar.read.state import ReadState

REPEATED = "another edition of the same texts is read"
#: Formats that a text or a table is also published in, the best to read first. Others come before.
_FURTHER = (
    *(".conllu", ".vrt", ".vert", ".xml", ".tei", ".html", ".htm", ".vtt", ".srt", ".sbv"),
    *(".arrow", ".feather", ".xlsx", ".ods", ".xls", ".docx", ".pdf"),
)
#: What names an edition in a path, as in ParlaMint-GB.TEI.ana/ and pdf/.
_EDITION = re.compile(
    r"[./_-](txt|text|tei|ana|xml|conllu|vert|vrt|html|pdf|docx|srt|vtt)(?=[./]|$)", re.IGNORECASE
)


def rank(path: str, source: Source) -> int:
    """Lower is better. If the job names the text, as with lemmas, plain text is the last choice."""
    order = (*_FURTHER, ".txt") if source.text else _FURTHER
    return order.index(suffix) if (suffix := naming.suffix(path)) in order else -1


class Editions:
    """The files that are read. Two are editions of one text if only their formats differ."""

    def __init__(self) -> None:
        self._read: dict[str, str] = {}

    def add(self, path: str) -> None:
        self._read.setdefault(*_text_and_edition(path))

    def has_other(self, path: str) -> bool:
        text, own = _text_and_edition(path)
        other = self._read.get(text, own)
        return other != own and (other.endswith(_FURTHER) or own.endswith(_FURTHER))


def _text_and_edition(path: str) -> tuple[str, str]:
    """
    >>> _text_and_edition("/GB.TEI.ana/2020/day.ana.xml"), _text_and_edition("/GB.txt/2020/day.txt")
    (('/GB/2020/day', '.ana.xml'), ('/GB/2020/day', '.txt'))
    """
    bare = naming.bare(path)
    return _EDITION.sub("", bare), ".ana" * bare.endswith(".ana") + naming.suffix(path)


def repeated_files(files: list[File], source: Source) -> list[File]:
    """Those of COHA's files and archives whose texts are all in the others."""
    if len(files) < 2:
        return []
    texts = {file: _texts(file, source) for file in files}
    holders: dict[str, File] = {}
    repeated = []
    # The plain edition is the smaller.
    for file in sorted(files, key=lambda file: (-len(texts[file]), file.size, file.location)):
        shared = sorted(texts[file] & holders.keys())
        if not shared:
            holders |= dict.fromkeys(texts[file], file)
        elif len(shared) == len(texts[file]):
            repeated.append(file)
        else:
            raise LangvarError(
                f"Both {holders[shared[0]].location} and {file.location} hold {shared[0]}, and "
                "each holds texts that the other lacks. Give only one edition of COHA."
            )
    return repeated


def _texts(file: File, source: Source) -> set[str]:
    stem = naming.stem(file.location)
    if coha_text.NAME.fullmatch(stem):
        return {stem}
    whole = FileRange(file.location, file.size, file.stamp, file.location)
    try:
        members = opening.members(whole, ReadState(source, Tally()))
        return {naming.stem(member.path) for member in members if coha_text.recognizes(member)}
    except OSError as error:
        raise opening.unreadable(file.location, error) from error


def without_repeats(members: Iterable[Member], state: ReadState) -> Iterator[Member]:
    """The members of one archive, with only the first edition of each text."""
    of_coha: set[str] = set()
    others = Editions()
    for member in members:
        stem = naming.stem(member.path) if coha_text.recognizes(member) else None
        if stem in of_coha or others.has_other(member.path):
            state.note(member, f"Passed over ({REPEATED}): {{}}.")
            continue
        of_coha.update(filter(None, [stem]))
        before = state.tally.read
        yield member
        if state.tally.read > before:
            others.add(member.path)

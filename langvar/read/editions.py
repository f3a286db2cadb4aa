"""Counting a text of COHA once, though users often hold both its plain and its tagged edition."""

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
    seen = set()
    for member in members:
        if coha_text.recognizes(member):
            if (stem := naming.stem(member.path)) in seen:
                state.note(member, f"Passed over ({REPEATED}): {{}}.")
                continue
            seen.add(stem)
        yield member

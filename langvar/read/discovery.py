"""Turning a job's inputs into pieces, one for each task, and refusing what cannot be read."""

import hashlib
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from langvar.errors import LangvarError, listing
from langvar.read import formats
from langvar.read.batch import Tally
from langvar.read.files import naming, opening
from langvar.read.files.groups import FileRange, InputGroup
from langvar.read.files.listing import File, expand
from langvar.read.formats import Format
from langvar.read.reading import read_member
from langvar.read.source import Source
from langvar.read.state import ReadState

#: Files up to this size share a piece, which holds at most so many bytes and files.
SMALL, GROUP_BYTES, GROUP_FILES = 1 << 20, 32 << 20, 1000
#: The bytes on disk that a piece of a large file has.
RANGE = 128 << 20

_MONTH = re.compile(r"(R[CS])_(?:v2_)?(\d{4}-\d\d)")
_NUMBERED_NGRAMS = re.compile(r"googlebooks-.*-\dgram-|\d-\d{5}-of-")


@dataclass(frozen=True)
class _Look:
    """What the start of a file shows."""

    format: Format
    window: int
    #: Where a large file can be cut: (start, stop, bytes on disk).
    ranges: list[tuple[int, int, int]]


def discover(
    inputs: Sequence[str], source: Source, skip: str
) -> tuple[list[InputGroup], list[str]]:
    """The pieces of `inputs` in a stable order, and warnings about files that were passed over."""
    passed: dict[str, list[str]] = defaultdict(list)
    looks = _survey(expand(inputs, skip, source.options.anonymous), source, passed)
    warnings = [f"Passed over ({why}): {listing(paths, 3)}." for why, paths in passed.items()]
    if not looks:
        raise LangvarError(f"No input found in {listing(inputs, 3)}. {' '.join(warnings)}")
    _refuse_repeated_months(list(looks))
    kinds = {look.format.weighted: file.location for file, look in looks.items()}
    if len(kinds) > 1:
        raise formats.mixture(kinds[True], kinds[False])
    return _pieces(looks, source), warnings


def _survey(files: list[File], source: Source, passed: dict[str, list[str]]) -> dict[File, _Look]:
    """Look into each large file, and into one small file of each kind."""
    seen: dict[str, _Look] = {}
    looks: dict[File, _Look] = {}
    fieldless: dict[File, _Look] = {}
    for file in files:
        why = "empty" if not file.size else None if file.named else naming.unwanted(file.location)
        kind = _kind(file)
        look = why or seen.get(kind) or _look(file, source)
        if isinstance(look, str):
            if file.named and look == formats.UNKNOWN:
                raise formats.unknown(file.location)
            passed[look].append(file.location)
            continue
        seen[kind] = look
        stray = look.format is formats.TEXT and not file.named and formats.needs_fields(source)
        (fieldless if stray else looks)[file] = look
    if fieldless and not looks:
        raise formats.no_fields(next(iter(fieldless)).location, source)
    if fieldless:
        passed["plain text has no fields"] += [file.location for file in fieldless]
    return looks


def _kind(file: File) -> str:
    """Files of one kind are taken to be alike here. Each is recognized again when it is read."""
    name = os.path.basename(file.location)
    stem = naming.stem(name)
    if (found := _NUMBERED_NGRAMS.match(name)) and name.endswith((".gz", ".zip")):
        return found[0]
    if file.size > SMALL:
        return file.location
    return name[len(stem) :] if naming.suffix(name) in naming.SUFFIXES else re.sub(r"\d", "", name)


def _look(file: File, source: Source) -> _Look | str:
    """Read a file's first records, so that a wrong setting fails before any work.

    A string is the reason to pass the file over.
    """
    part = FileRange(file.location, file.size, file.stamp, name=file.location)
    context = ReadState(source, Tally(), limit=1)
    why = "holds nothing that can be read"
    try:
        with opening.open_file(file.location, context) as stream:
            for member in opening.members(part, stream, context):
                if member.empty:
                    continue
                why = formats.UNKNOWN
                if format := formats.detect(member, source):
                    if format is not formats.TEXT or file.named:
                        list(islice(read_member(member, format, context), 1))
                    large = file.size > RANGE * 3 // 2
                    ranges = format.split(member, RANGE) if large else []
                    return _Look(format, member.window, ranges)
    except OSError as error:
        raise opening.unreadable(file.location, error) from error
    return why


def _refuse_repeated_months(files: list[File]) -> None:
    months: dict[tuple[str, ...], str] = {}
    for file in files:
        if found := _MONTH.fullmatch(naming.stem(file.location)):
            other = months.setdefault(found.groups(), file.location)
            if other != file.location:
                raise LangvarError(
                    f"The month {found[2]} is given twice, as {other} and {file.location}. "
                    "Leave one of them out."
                )


def _pieces(looks: dict[File, _Look], source: Source) -> list[InputGroup]:
    locations = [file.location for file in looks]
    names, units = (
        naming.slice_names(locations, by) if by in ("file", "folder") else {}
        for by in (source.by, source.unit)
    )
    pieces = []
    small: dict[tuple[str, bool], list[FileRange]] = defaultdict(list)
    for file, look in looks.items():
        name, kind = names.get(file.location, ""), (look.format.name, look.format.weighted)
        unit = units.get(file.location, "")
        parts = [
            FileRange(file.location, size, f"{file.stamp}/{file.size}", name, start, stop, unit)
            for start, stop, size in look.ranges
        ] or [FileRange(file.location, file.size, file.stamp, name, unit=unit)]
        if file.size <= SMALL and not look.ranges:
            small[kind] += parts
        else:
            pieces += [InputGroup((part,), *kind, look.window) for part in parts]
    # Ordinary windows are left out: they vary from file to file, and only one was looked into.
    windows = {file.location: look.window for file, look in looks.items() if look.window > 1 << 27}
    for kind, parts in small.items():
        for group in _groups(sorted(parts, key=_hash), 63):
            window = max(windows.get(part.location, 0) for part in group)
            pieces.append(InputGroup(tuple(group), *kind, window))
    return sorted(pieces, key=lambda piece: (min(piece.locations), piece.parts[0].start))


def _hash(part: FileRange) -> int:
    return int.from_bytes(hashlib.blake2b(os.fsencode(part.location), digest_size=8).digest())


def _groups(parts: list[FileRange], bit: int) -> Iterator[list[FileRange]]:
    """Halve by the bits of a hash until groups fit, so that a new file touches only its own."""
    if len(parts) > GROUP_FILES or sum(part.size for part in parts) > GROUP_BYTES:
        for side in 0, 1:
            yield from _groups([part for part in parts if _hash(part) >> bit & 1 == side], bit - 1)
    elif parts:
        yield parts

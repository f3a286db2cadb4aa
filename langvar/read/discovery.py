"""Turning a job's inputs into input groups, one for each task, and refusing what cannot be read."""

import hashlib
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from msgspec import structs

from langvar.errors import LangvarError, listing
from langvar.read import detection, editions, join_key, join_table, opening
from langvar.read.batch import Tally
from langvar.read.files import naming
from langvar.read.files.groups import FileRange, InputGroup, JoinKey
from langvar.read.files.listing import File, expand
from langvar.read.format import Format
from langvar.read.formats import coha_text
from langvar.read.reading import read_member
from langvar.read.source import PATHS, Source
from langvar.read.state import ReadState
from langvar.read.unusable import Unusable

#: Files up to this size share an input group, which holds at most so many bytes and files.
SMALL, GROUP_BYTES, GROUP_FILES = 1 << 20, 32 << 20, 1000
#: The bytes on disk that a range of a large file has.
RANGE = 128 << 20

_MONTH = re.compile(r"(R[CS])_(?:v2_)?(\d{4}-\d\d)")
_NUMBERED_NGRAMS = re.compile(r"googlebooks-.*-\dgram-|\d-\d{5}-of-")


@dataclass(frozen=True)
class _Inspection:
    """What the start of a file shows."""

    format: Format
    window: int
    #: Where a large file can be cut: (start, stop, bytes on disk).
    ranges: list[tuple[int, int, int]]


def discover(
    inputs: Sequence[str], source: Source, skip: str
) -> tuple[list[InputGroup], list[str]]:
    """The input groups in a stable order, and warnings about files that were passed over."""
    passed: dict[str, list[str]] = defaultdict(list)
    tables = {file.location for file in join_table.files(source)}
    files = [f for f in expand(inputs, skip, source.options.anonymous) if f.location not in tables]
    key: JoinKey | None = None
    warnings: list[str] = []
    if source.join:
        table, warnings = join_table.read(source)
        key, said = join_key.choose(table, files, source)
        source, warnings = (
            structs.replace(source, joined=table.joined(source, key)),
            warnings + said,
        )
    inspections = _inspect_all(files, source, passed)
    warnings += [f"Passed over ({why}): {listing(paths, 3)}." for why, paths in passed.items()]
    if not inspections:
        raise LangvarError(f"No input found in {listing(inputs, 3)}. {' '.join(warnings)}")
    _refuse_repeated_months(list(inspections))
    coha = [file for file, found in inspections.items() if found.format is coha_text.FORMAT]
    if repeated := editions.repeated_files(coha, source):
        names = listing([file.location for file in repeated], 3)
        warnings.append(f"Passed over ({editions.REPEATED}): {names}.")
        for file in repeated:
            del inspections[file]
    kinds = {inspection.format.weighted: file.location for file, inspection in inspections.items()}
    if len(kinds) > 1:
        raise detection.mixture(kinds[True], kinds[False])
    groups = _input_groups(inspections, source)
    return [structs.replace(group, join_key=key) for group in groups], warnings


def _inspect_all(
    files: list[File], source: Source, passed: dict[str, list[str]]
) -> dict[File, _Inspection]:
    """Inspect each large file, and one small file of each kind."""
    seen: dict[str, _Inspection] = {}
    inspections: dict[File, _Inspection] = {}
    lacking: tuple[int, Unusable | None] = 0, None
    runs = _run_folders(files)
    chosen = editions.Editions()
    for file in sorted(files, key=lambda file: editions.rank(file.location, source)):
        why = naming.unwanted(file.location, source.format)
        why = why or (editions.REPEATED if chosen.has_other(file.location) else None)
        why = "empty" if not file.size else None if file.named else why
        if file.location.startswith(runs):
            why = "the folder of another run"
        kind = _file_kind(file)
        try:
            inspection = why or seen.get(kind) or _inspect(file, source)
        except Unusable as error:
            if error.passed is None:
                raise
            inspection = error.passed
            # Of all the files that lack a field, the largest is the likeliest to be the corpus.
            lacking = max(lacking, (file.size, error), key=lambda pair: pair[0])
        if isinstance(inspection, str):
            if file.named and inspection == detection.UNKNOWN:
                raise detection.unknown(file.location)
            passed[inspection].append(file.location)
            continue
        seen[kind] = inspections[file] = inspection
        chosen.add(file.location)
    if lacking[1] and not inspections:
        raise lacking[1]
    return {file: inspections[file] for file in files if file in inspections}


def _run_folders(files: list[File]) -> tuple[str, ...]:
    """The subfolders that langvar has written, which hold examples and word lists."""
    locations = {file.location for file in files if file.depth}
    jobs = (path.removesuffix("job.toml") for path in locations if path.endswith("/job.toml"))
    return tuple(folder for folder in jobs if f"{folder}summary.json" in locations)


def _file_kind(file: File) -> str:
    """Files of one kind are taken to be alike here. Each is recognized again when it is read."""
    name = os.path.basename(file.location)
    stem = naming.stem(name)
    if (found := _NUMBERED_NGRAMS.match(name)) and name.endswith((".gz", ".zip")):
        return found[0]
    if file.size > SMALL:
        return file.location
    return name[len(stem) :] if naming.suffix(name) in naming.SUFFIXES else re.sub(r"\d", "", name)


def _inspect(file: File, source: Source) -> _Inspection | str:
    """Read a file's first records, so that a wrong setting fails before any work.

    A string is the reason to pass the file over.
    """
    file_range = FileRange(
        file.location, file.size, file.stamp, file.location, folder=file.location
    )
    state = ReadState(source, Tally(), limit=1)
    why, lacking = "holds nothing that can be read", None
    try:
        for member in opening.members(file_range, state):
            if member.empty:
                continue
            why = detection.UNKNOWN
            if format := detection.detect(member, source):
                try:
                    list(islice(read_member(member, format, state), 1))
                except Unusable as error:
                    if error.passed is None:
                        raise
                    lacking = error  # An archive's next file may have the field.
                    continue
                ranges = format.split(member, RANGE) if file.size > RANGE * 3 // 2 else []
                return _Inspection(format, member.window, ranges)
    except OSError as error:
        raise opening.unreadable(file.location, error) from error
    if lacking:
        raise lacking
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


def _input_groups(inspections: dict[File, _Inspection], source: Source) -> list[InputGroup]:
    locations = [file.location for file in inspections]
    names, folders = (
        naming.slice_names(locations, by) if by in source.paths else {} for by in PATHS
    )
    groups = []
    small: dict[tuple[str, bool], list[FileRange]] = defaultdict(list)
    for file, found in inspections.items():
        name, folder = names.get(file.location, ""), folders.get(file.location, "")
        whole = FileRange(
            file.location, file.size, file.stamp, name, folder=folder, depth=file.depth
        )
        kind = found.format.name, found.format.weighted
        ranges = [
            structs.replace(
                whole, size=size, stamp=f"{file.stamp}/{file.size}", start=start, stop=stop
            )
            for start, stop, size in found.ranges
        ] or [whole]
        if file.size <= SMALL and not found.ranges:
            small[kind] += ranges
        else:
            groups += [InputGroup((file_range,), *kind, found.window) for file_range in ranges]
    windows = {file.location: found.window for file, found in inspections.items()}
    for kind, ranges in small.items():
        for files in _grouped(sorted(ranges, key=_location_hash), 63):
            window = max(windows[file.location] for file in files)
            groups.append(InputGroup(tuple(files), *kind, window))
    return sorted(groups, key=lambda group: (min(group.locations), group.file_ranges[0].start))


def _location_hash(file_range: FileRange) -> int:
    return int.from_bytes(hashlib.blake2b(os.fsencode(file_range.location), digest_size=8).digest())


def _grouped(files: list[FileRange], bit: int) -> Iterator[list[FileRange]]:
    """Halve by the bits of a hash until groups fit, so that a new file touches only its own."""
    if len(files) > GROUP_FILES or sum(file.size for file in files) > GROUP_BYTES:
        for side in 0, 1:
            yield from _grouped([f for f in files if _location_hash(f) >> bit & 1 == side], bit - 1)
    elif files:
        yield files

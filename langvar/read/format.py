"""What a format has to provide."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import pyarrow as pa

from langvar.read.batch import Batch
from langvar.read.files.member import Member
from langvar.read.state import ReadState

#: (start, stop, bytes on disk) for each range of a file. Empty when it cannot be cut.
Ranges = list[tuple[int, int, int]]


def line_ranges(member: Member, size: int) -> Ranges:
    if not member.plain or b"\n" not in member.head:
        return []
    total = member.file_range.size
    return [(at, min(at + size, total), min(size, total - at)) for at in range(0, total, size)]


def uncut(member: Member, size: int) -> Ranges:
    """For a format that cannot be entered midway."""
    return []


def first_lines(member: Member, most: int) -> list[bytes]:
    """Whole lines from the start of the file, without blank ones."""
    lines = member.head.split(b"\n", most)
    return [line.rstrip() for line in lines[:-1] or lines if line.strip()]


@dataclass(frozen=True)
class Format:
    #: What `--format` calls it.
    name: str
    #: Whether a member's name and head are this format's.
    recognizes: Callable[[Member], bool]
    #: Batches of any size, sliced and filtered, whose names are those of the state's slicer.
    read: Callable[[Member, ReadState], Iterator[Batch]]
    #: Removes markup from the documents that are kept.
    clean: Callable[[pa.Array], pa.Array] | None = None
    #: Cuts a large file into ranges of about the given bytes.
    split: Callable[[Member, int], Ranges] = line_ranges
    weighted: bool = False

"""Descriptions of input that are small enough to send to a worker."""

from msgspec import Struct


class FileRange(Struct, frozen=True, omit_defaults=True):
    """A file, or a range of it."""

    location: str
    #: Bytes on disk, of the range if it is one.
    size: int
    #: The file's time of modification or ETag, and for a range the whole file's size.
    stamp: str
    #: What the file is called as a slice or a unit, if the job takes files as either.
    name: str = ""
    #: Row groups of a Parquet file. Of a plain file, the lines that start at these bytes.
    start: int = 0
    stop: int | None = None
    #: The same as `name`, for its folder.
    folder: str = ""
    #: How many folders lie between the file and the input that it was found in.
    depth: int = 0


class JoinKey(Struct, frozen=True):
    """The column of a joined table that is its key, and the records' field that it matches."""

    column: str
    field: str


class InputGroup(Struct, frozen=True):
    """One task's input. Its JSON changes when its files do."""

    file_ranges: tuple[FileRange, ...]
    format: str
    #: Whether it holds n-grams with counts, rather than running text.
    weighted: bool = False
    #: Bytes of memory that decompression needs for its window.
    window: int = 0
    #: It is found from a sample of all the inputs, and is the same in every group.
    join_key: JoinKey | None = None

    @property
    def size(self) -> int:
        return sum(file_range.size for file_range in self.file_ranges)

    @property
    def locations(self) -> list[str]:
        return [file_range.location for file_range in self.file_ranges]

    @property
    def label(self) -> str:
        first, others = self.file_ranges[0], len(self.file_ranges) - 1
        if others:
            return f"{first.location} and {others:,} more"
        if first.stop is None:
            return first.location
        unit = "row groups" if self.format == "parquet" else "bytes"
        return f"{first.location} ({unit} {first.start:,} to {first.stop:,})"

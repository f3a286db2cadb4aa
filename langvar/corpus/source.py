"""The settings that decide how inputs are read and sliced. Imports nothing heavy."""

from typing import Annotated, Literal

from msgspec import Meta, Struct


class ReadOptions(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The job's `[read]` table."""

    encoding: str | None = None
    separator: str | None = None
    anonymous: bool = False
    max_bad: Annotated[float, Meta(ge=0, le=1)] = 0.01
    truncated: Literal["fail", "keep"] = "fail"


class Source(Struct, frozen=True, kw_only=True):
    """All that a reader needs from a job."""

    by: str
    text: str | None = None
    title: str | None = None
    time: str | None = None
    format: str | None = None
    options: ReadOptions = ReadOptions()
    #: Years (an integer) or months ("6m") a slice, when slicing by time.
    span: int | str | None = None
    #: Years or ISO dates. A slice runs from one edge up to, but not including, the next.
    edges: tuple[int | str, ...] = ()
    #: Slice names or glob patterns.
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    #: Exact names picked by `slices.top`; None keeps all.
    chosen: frozenset[str] | None = None

"""The settings that decide how inputs are read and sliced. Imports nothing heavy."""

import datetime
import io
import re
from itertools import pairwise
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, structs

from langvar.errors import LangvarError, suggest

FORMATS = (
    "text",
    "id-text",
    "jsonl",
    "csv",
    "parquet",
    "arrow",
    "spreadsheet",
    "conllu",
    "vertical",
    "tagged",
    "xml",
    "html",
    "word",
    "pdf",
    "whatsapp",
    "captions",
    "reddit",
    "google-ngrams",
    "coha",
    "arxiv",
)
#: Variables that are cut from a record's time, and those that its file's path gives.
PERIODS, PATHS = ("year", "decade", "month"), ("file", "folder")
#: The usual names of the field that holds the time.
TIME = (
    "date",
    "created_utc",
    "created_at",
    "timestamp",
    "datetime",
    "created",
    "year",
    "time",
    "timestamp_ms",
    "createdat",
    "creationdate",
    "pubdate",
)
TIME_FORMATS = ("day-first", "month-first", "seconds", "milliseconds")
BOTS = (
    "AutoModerator",
    "autotldr",
    "autowikibot",
    "RemindMeBot",
    "sneakpeekbot",
    "TotesMessenger",
    "TweetPoster",
    "WikiSummarizerBot",
    "WikiTextBot",
)


class ReadOptions(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The job's `[read]` table."""

    encoding: str | None = None
    separator: str | None = None
    #: How a table writes a quote inside a quoted cell. With "none", every quote is text.
    quoting: Literal["double", "backslash", "none"] | None = None
    #: One of TIME_FORMATS, or a `strptime` pattern.
    time_format: str | None = None
    #: The last year that two digits can stand for. None is the present one.
    latest_year: Annotated[int, Meta(ge=100, le=9999)] | None = None
    #: Reddit authors to leave out, in any letter case.
    bots: tuple[str, ...] = BOTS
    #: Whether to keep the texts that start with "RT @".
    retweets: bool = False
    #: Regular expressions for the layout in a text: what to take out, and what starts a document.
    remove: str | None = None
    split: str | None = None
    #: The joined table's key: a column, or COLUMN=FIELD if the records call it otherwise.
    join_key: str | None = None
    anonymous: bool = False
    max_bad: Annotated[float, Meta(ge=0, le=1)] = 0.01
    truncated: Literal["fail", "keep"] = "fail"

    @property
    def delimiter(self) -> str | None:
        """The separator as a character. A tab is hard to type, so it may be spelled out."""
        return "\t" if self.separator in ("tab", r"\t") else self.separator


class Joined(Struct, frozen=True):
    """A table whose columns are added to each record."""

    #: The name that the records have for its key, and the names of its other columns.
    key: str
    columns: tuple[str, ...]
    #: An Arrow table, or the location of its copy in Parquet. See `joining`.
    rows: Any


class Source(Struct, frozen=True, kw_only=True):
    """All that a reader needs from a job."""

    #: A variable, or two with a comma between them.
    by: str
    text: str | None = None
    title: str | None = None
    time: str | None = None
    #: A field, or document, file or folder. None is the format's default.
    unit: str | None = None
    #: What a citation calls a document, and the fields to store with it. "*" is all of them.
    id: str | None = None
    keep: tuple[str, ...] = ()
    #: Where the table to join is, and what `join_table.attach` found there.
    join: str | None = None
    joined: Joined | None = None
    clean: bool = True
    #: For new text that is compared with a run of that format. See `web.clean`.
    cleans_as_format_3: bool = False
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

    @property
    def periodic(self) -> bool:
        """Whether the slices are periods set by `span` or `edges`."""
        return self.span is not None or bool(self.edges)

    @property
    def timed(self) -> bool:
        """Whether the slices come from a time, unless the record has a field named `by`."""
        return self.periodic or self.by in PERIODS

    @property
    def variables(self) -> tuple[str, ...]:
        """The one or two names in `by`. A field named `by`, comma and all, wins where there is one.

        >>> Source(by="party, year").variables, Source(by="party").variables
        (('party', 'year'), ('party',))
        """
        names = tuple(name.strip() for name in self.by.split(","))
        is_pair = len(names) == 2 and all(names) and names[0].casefold() != names[1].casefold()
        return names if is_pair else (self.by,)

    @property
    def paths(self) -> list[str]:
        """Which of "file" and "folder" are a variable or the unit."""
        return [name for name in PATHS if name in (*self.variables, self.unit)]

    @property
    def named(self) -> list[str]:
        """The names that the job gives for fields other than the text."""
        given = (self.by, *self.variables, self.unit, self.time, self.title, self.id, *self.keep)
        return [name for name in given if name]

    def alone(self, variable: str) -> "Source":
        """The settings whose slices are all the levels of one variable."""
        single = structs.replace(self, by=variable, include=(), exclude=(), chosen=None)
        if variable == self._time_variable():
            return single
        return structs.replace(single, span=None, edges=())

    def _time_variable(self) -> str | None:
        """The variable that `span` or `edges` cut."""
        if len(self.variables) == 1:
            return self.by
        named = {variable.casefold(): variable for variable in self.variables}
        usual = ("time", *PERIODS, (self.time or "").casefold(), *TIME)
        return next((named[name] for name in usual if name in named), None)


def span_months(span: int | str) -> int:
    """A span's length in months.

    >>> span_months(25), span_months("6m")
    (300, 6)
    """
    found = re.fullmatch(r"([1-9][0-9]{0,3})([ym]?)", str(span))
    if not found:
        raise LangvarError(f"slices.span is {span!r}. Give years, such as 25, or months, as '6m'.")
    return int(found[1]) * (1 if found[2] == "m" else 12)


def edge_date(edge: int | str) -> datetime.date:
    """The first day of a year, a month or a date."""
    found = re.fullmatch(r"([0-9]{1,4})(?:-([0-9]{2})(?:-([0-9]{2}))?)?", str(edge))
    try:
        if found:
            return datetime.date(int(found[1]), int(found[2] or 1), int(found[3] or 1))
    except ValueError:
        pass
    raise LangvarError(f"slices.edges holds {edge!r}. Give years, or dates such as '2016-11-08'.")


def check(source: Source) -> None:
    """Refuse settings that no input could satisfy."""
    if not source.by.strip():
        raise LangvarError("Say what to slice by: --by FIELD, year, decade, month, file or folder.")
    if source.format is not None and source.format not in FORMATS:
        raise LangvarError(
            f"There is no format {source.format!r}.{suggest(source.format, FORMATS)} "
            f"--format takes {', '.join(FORMATS)}."
        )
    _check_unit(source)
    _check_periods(source)
    _check_options(source.options)


def _check_unit(source: Source) -> None:
    if source.unit is not None and not source.unit.strip():
        raise LangvarError("--unit is empty. Give a field, or document, file or folder.")
    unit = source.unit
    if unit != "document" and unit in source.variables and not source.alone(unit).periodic:
        raise unit_fills_slice(source)


def unit_fills_slice(source: Source) -> LangvarError:
    return LangvarError(
        f"With --by {source.by} and --unit {source.unit}, each slice is a single unit, which "
        "leaves nothing to estimate noise from. Give a unit that a slice has many of, or "
        "--unit document."
    )


def _check_periods(source: Source) -> None:
    if source.span is not None and source.edges:
        raise LangvarError("Give slices.span or slices.edges, not both.")
    if source.periodic and source.by in PATHS:
        raise LangvarError(
            f"slices.span and slices.edges cut time, but --by is {source.by}. Give --by time."
        )
    if source.span is not None:
        span_months(source.span)
    dates = [edge_date(edge) for edge in source.edges]
    if len(dates) == 1 or any(a >= b for a, b in pairwise(dates)):
        raise LangvarError(
            "slices.edges needs two or more edges in rising order, such as [1950, 1990, 2020]."
        )


def _check_options(options: ReadOptions) -> None:
    try:
        io.TextIOWrapper(io.BytesIO(), "utf-8" if options.encoding is None else options.encoding)
    except (LookupError, ValueError):
        raise LangvarError(
            f"read.encoding is {options.encoding!r}, which is not a text encoding. "
            "Give one such as utf-8, utf-16, cp1252 or shift_jis."
        ) from None
    if options.delimiter is not None and (
        len(options.delimiter) != 1 or options.delimiter in '"\r\n'
    ):
        raise LangvarError(
            f"read.separator is {options.separator!r}. Give one character, such as ';', or 'tab'."
        )
    for key, expression in ("remove", options.remove), ("split", options.split):
        try:
            re.compile(expression or "")
        except re.error as error:
            raise LangvarError(f"read.{key} is not a regular expression: {error}.") from None
    pattern = options.time_format
    if pattern is not None and pattern not in TIME_FORMATS and not _reads_years(pattern):
        raise LangvarError(
            f"read.time_format is {pattern!r}.{suggest(pattern, TIME_FORMATS)} Give "
            f"{', '.join(TIME_FORMATS)}, or a pattern with a year, such as '%d/%m/%y'."
        )


def _reads_years(pattern: str) -> bool:
    moment = datetime.datetime(2001, 2, 3, tzinfo=datetime.UTC)
    try:
        return datetime.datetime.strptime(moment.strftime(pattern), pattern).year == moment.year
    except (ValueError, re.error):
        return False

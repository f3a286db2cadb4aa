"""The files that make a folder a run: `summary.json` and `job.toml`.

`summary.json` is the run's marker. It says "finished" only while every published file belongs to
one finished run.
"""

import tomllib
from typing import Any, Literal

import msgspec
from msgspec import Struct, field

from langvar.errors import LangvarError, listing
from langvar.store.folder import TEMPORARY, Folder
from langvar.store.lock import CLAIM, QUERY

FORMAT_VERSION = 4
REPORT = "report.html"
CATALOG = "catalog.json"
JOB = "job.toml"
SUMMARY = "summary.json"
_HARMLESS = (".DS_Store", "lost+found", TEMPORARY, CLAIM, QUERY)


class RecordCounts(Struct):
    read: int = 0
    kept: int = 0
    dropped: dict[str, int] = field(default_factory=dict)


class Template(Struct):
    """The largest family of near-duplicates in a slice. One of its documents was kept."""

    slice: str
    documents: int
    #: Its first words. None in a run that stores no examples.
    example: str | None


class Summary(Struct, kw_only=True):
    tool: str = "langvar"
    format_version: int = FORMAT_VERSION
    status: Literal["unfinished", "finished"] = "unfinished"
    until: str | None = None
    versions: dict[str, str] = field(default_factory=dict)
    records: RecordCounts = field(default_factory=RecordCounts)
    #: By reason and then by slice, for the dropped records whose slice is known.
    dropped_by_slice: dict[str, dict[str, int]] = field(default_factory=dict)
    #: By kind and then by slice, the documents that had links, markup or other residue.
    residue: dict[str, dict[str, int]] = field(default_factory=dict)
    #: The largest families among the records dropped as near-duplicates.
    templates: list[Template] = field(default_factory=list)
    #: What was taken to be independent: "document", or a field. None for n-grams and vectors.
    unit: str | None = None
    #: By slice.
    units: dict[str, int] = field(default_factory=dict)
    #: Slices that one unit wrote alone, so that their documents stand in as units.
    counted_by_document: list[str] = field(default_factory=list)
    #: Slices that were too small to compare, and their tokens.
    set_aside: dict[str, int] = field(default_factory=dict)
    #: With controls: the tokens sampled from every slice, and the slice that allows no more.
    budget: int | None = None
    budget_set_by: str | None = None
    epochs: int | None = None
    #: The words that `anchor` and `procrustes` rest on, and those that `divergence` does.
    anchors: int | None = None
    divergence_anchors: int | None = None
    #: The slice without which there would be the most anchors.
    anchors_limited_by: str | None = None
    seconds: dict[str, float] = field(default_factory=dict)
    #: By stage: tasks run now, and tasks whose output was already stored.
    tasks: dict[str, dict[str, int]] = field(default_factory=dict)
    #: What needs the user to act, and what only has to be known.
    warnings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def write_summary(folder: Folder, summary: Summary) -> None:
    folder.write(SUMMARY, msgspec.json.format(msgspec.json.encode(summary)) + b"\n")


def read_summary(folder: Folder) -> Summary | None:
    """The folder's summary, or None if it is not a run."""
    stored = folder.read(SUMMARY) or b""
    try:
        raw: Any = msgspec.json.decode(stored)
        if not isinstance(raw, dict) or raw.get("tool") != "langvar":
            return None
        version = msgspec.convert(raw.get("format_version"), int)
        if version > FORMAT_VERSION:
            raise LangvarError(
                f"{folder.location} has format version {version}, and this langvar reads up to "
                f"version {FORMAT_VERSION}. Upgrade langvar to open it."
            )
        if version == 2:
            raise LangvarError(
                f"{folder.location} has format version 2, which was never released, and this "
                "langvar does not read it. With its inputs in place, make it again in another "
                f"folder: langvar run {folder.url(JOB)} --out NEW_FOLDER"
            )
        return msgspec.convert(raw, Summary)
    except msgspec.DecodeError:
        return Summary() if b'"langvar"' in stored or is_damaged_run(folder) else None


def is_damaged_run(folder: Folder) -> bool:
    names = set(folder.children())
    return {JOB, "tokens"} <= names and not names.isdisjoint({SUMMARY, CATALOG})


def check_usable(folder: Folder) -> Summary | None:
    """Refuse a folder that holds someone else's files. Gives the summary of a run there."""
    summary = read_summary(folder)
    if summary is None:
        others = [name for name in folder.children() if not name.endswith(_HARMLESS)]
        if others:
            raise LangvarError(
                f"{folder.location} is not a langvar run, and it is not empty "
                f"({listing(others, 3)}). Give --out a new or empty folder."
            )
    return summary


def read_job(folder: Folder) -> dict[str, Any]:
    """The settings of the run in the folder, as written. Empty if they cannot be read."""
    try:
        return tomllib.loads((folder.read(JOB) or b"").decode())
    except (tomllib.TOMLDecodeError, UnicodeDecodeError):
        return {}


def remedy(folder: Folder) -> str:
    """What to do about a damaged file of the run."""
    return f"Rebuild it with: langvar run {folder.url(JOB)}"


def remove_partial_files(folder: Folder) -> None:
    """Delete what a killed run was writing beside the published files."""
    if folder.is_local:
        for place in (".", "tables", "jobs"):
            for name in folder.children(place):
                if name.endswith(TEMPORARY) and CLAIM not in name:
                    folder.remove(f"{place}/{name}")


def finished_summary(folder: Folder) -> Summary:
    summary = read_summary(folder)
    if summary is None:
        raise LangvarError(
            f"{folder.location} is not a langvar run: it has no summary.json of one. "
            "Give the folder that was --out of `langvar run`."
        )
    if summary.status != "finished":
        raise LangvarError(
            f"The run in {folder.location} is unfinished. Continue it with the same command, "
            f"or with: langvar run {folder.url(JOB)}"
        )
    return summary

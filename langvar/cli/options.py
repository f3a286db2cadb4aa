"""The arguments that several commands share."""

from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Context, Option
from typer.core import TyperCommand

from langvar.embed import DEFAULT_MODEL
from langvar.errors import LangvarError

if TYPE_CHECKING:
    from langvar.job import Job
    from langvar.result.questions import Questions
    from langvar.store.stored_run import StoredRun

_VIEW_FLAGS = ("by", "where", "mentions", "join")


class WithModel(TyperCommand):
    """A command whose --model needs no value, which Typer cannot declare."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        bare = [
            f"--model={DEFAULT_MODEL}" if given == "--model" and following[:1] == "-" else given
            for given, following in zip(args, [*args[1:], "-"], strict=False)
        ]
        return super().parse_args(ctx, bare)


def text(metavar: str, help: str) -> Any:
    return Option(metavar=metavar, help=help, show_default=False)


Run = Annotated[str, Argument(metavar="DIR", help="The folder of a finished run.")]
Inputs = Annotated[
    list[str] | None,
    Argument(metavar="INPUT...", help="Files, folders, globs or s3:// URLs, and/or a JOB.toml."),
]
By = Annotated[
    list[str] | None,
    text(
        "FIELD",
        "Slice by a field, or by year, decade, month, file or folder. Two variables: party,year.",
    ),
]
Out = Annotated[str | None, text("DIR", "Where to store the run: a path or an s3:// URL.")]
Text = Annotated[str | None, text("FIELD", "The field that holds the text.")]
Title = Annotated[str | None, text("FIELD", "The field that holds the title.")]
Time = Annotated[str | None, text("FIELD", "The field that holds the year or date.")]
Unit = Annotated[
    str | None,
    text(
        "FIELD",
        "Documents that share this value, such as an author, are not independent. Also file, "
        "folder or document. By default author for Reddit, and otherwise found in the data.",
    ),
]
Id = Annotated[
    str | None, text("FIELD", "What a citation calls a document. By default id, or file and line.")
]
Keep = Annotated[
    list[str] | None,
    text("FIELDS", "Fields to store with each document, for later questions. '*' keeps all."),
]
Join = Annotated[
    str | None,
    text("TABLE", "Add this table's columns to each record. One matches a field, or the file."),
]
Language = Annotated[
    str | None, text("CODE", "The text's language, such as fr: casing, elision and stop words.")
]
Format = Annotated[
    str | None,
    text(
        "NAME",
        "text, id-text, jsonl, csv, parquet, arrow, spreadsheet, conllu, vertical, tagged, xml, "
        "html, word, pdf, whatsapp, captions, reddit, google-ngrams, coha or arxiv. Detected.",
    ),
]
Preset = Annotated[
    str | None, text("NAME", "A paper's settings: arxiv, reddit, google-books, coha or fields.")
]
Scheduler = Annotated[
    str | None, text("WHERE", "threads (the default), processes, or a scheduler's address.")
]
Cores = Annotated[int | None, text("N", "Cores to use on this machine. All by default.")]
Until = Annotated[str | None, text("STAGE", "Stop after tokens, vectors or distances.")]
First = Annotated[str | None, Argument(metavar="[A", help="A slice, a list such as a,b, or rest.")]
Second = Annotated[str | None, Argument(metavar="B]", help="The slice to compare.")]
Within = Annotated[
    list[str] | None, text("PATTERN", "A group of slices, such as 'math.*'. Repeatable.")
]
ControlFor = Annotated[
    str | None, text("FIELD", "One of two variables: compare by the other, within its levels.")
]
ViewBy = Annotated[
    list[str] | None,
    text("FIELD", "Other groups: a kept field, or year, decade or month. Two: gender,year."),
]
Where = Annotated[
    list[str] | None,
    text("CONDITION", "Only such documents: 'party=PP,Vox', 'year>=2015'. Repeatable."),
]
Mentions = Annotated[
    list[str] | None, text("TARGET", "Only documents that use a word, 'a phrase' or a 'pattern*'.")
]
ViewJoin = Annotated[
    str | None,
    text("TABLE", "Add this table's columns. One is named for a kept field, the id or the unit."),
]
Targets = Annotated[
    list[str],
    Argument(
        metavar="TARGET...",
        help="A word, a 'quoted phrase' or a 'pattern*'. Several are pooled as one.",
    ),
]
Model = Annotated[
    str | None,
    text(
        "[NAME]",
        f"A contextual model on the Hugging Face hub, or its folder. By default {DEFAULT_MODEL}.",
    ),
]
Plot = Annotated[str | None, text("FILE", "Save a figure, as .svg, .pdf or .png.")]
Phrases = Annotated[bool, Option("--phrases", help="The phrases that the run found, not words.")]
Top = Annotated[int, Option(metavar="N", min=1, help="Rows to show.")]
Csv = Annotated[bool, Option("--csv", help="Print every row, as CSV.")]
Settings = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Any job key, such as slices.top=50. Repeatable."),
]


def stored(location: str) -> "StoredRun":
    from langvar.store.stored_run import StoredRun

    return StoredRun.at(location)


def asked(context: Context) -> "Questions":
    """The run that a command names, or the view of it that its flags select."""
    from langvar import api

    given = context.params
    result, flags = api.open(given["run"]), [given[name] or None for name in _VIEW_FLAGS]
    return result.view(*flags, client=given.get("scheduler")) if any(flags) else result


def load_job(inputs: list[str] | None, settings: list[str] | None, **flags: Any) -> "Job":
    from langvar import job
    from langvar.store import jobs

    files = [given for given in inputs or () if given.lower().endswith(".toml")]
    if len(files) > 1:
        raise LangvarError(f"Give one job file, not {len(files)}: {', '.join(files)}.")
    flags["inputs"] = [given for given in inputs or () if given not in files] or None
    flags["keep"] = flags.get("keep") or None
    if not isinstance(by := flags.get("by"), str):  # The flag may be given once for each variable.
        flags["by"] = ",".join(by or ()) or None
    overrides = {key: value for key, value in flags.items() if value is not None}
    overrides |= dict(map(job.parse_setting, settings or ()))
    return jobs.load_job(files[0] if files else None, overrides)

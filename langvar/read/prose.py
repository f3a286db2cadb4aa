"""Batches of the files that have no header to name their fields: text, Word, PDF and the like."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain

from msgspec import structs

from langvar.read import fields
from langvar.read.added import MET
from langvar.read.batch import Batch
from langvar.read.cleaning import residue
from langvar.read.files.member import HEAD, Member
from langvar.read.parsing import layout
from langvar.read.records import Records
from langvar.read.state import ReadState

_NO_FIELDS = "plain text has no fields"
#: Where `read.split` finds no start, a document ends after about so many characters.
_LONGEST = 4 << 20


def choose(
    member: Member,
    state: ReadState,
    known: Sequence[str] = ("text",),
    default_unit: str | None = None,
    text_name: str = "text",
) -> fields.Fields:
    """Among the `known` fields and those that are added to them.

    The text is in the field `text`, which the job may call `text_name`.
    """
    source, path = state.source, member.path
    title = source.title if source.title and fields.find([source.title], known) else None
    try:
        own = structs.replace(source, text=None, title=title)
        chosen = fields.choose(known, own, path, ["text"], default_unit, dated_by_name=True)
    except fields.MissingField as error:
        if not set(known) <= {"id", "text"}:
            raise error.or_passed_over() from None
        remedy = "Give --unit file or folder"
        if error.flag == "--by":
            remedy = "Give --by file or folder, or year, decade or month if the names hold dates"
        message = (
            f"{path} is plain text, which has no field {error.name!r}. {remedy}, or add fields "
            "with --join. If it is a table, give --format csv."
        )
        raise error.reworded(str(error) if source.joined else message, _NO_FIELDS) from None
    if source.text and not fields.find([source.text], ["text", text_name]):
        state.note(member, "Read as plain text, which has no field for --text to name: {}.")
    return chosen


def batches(
    records: Records,
    member: Member,
    state: ReadState,
    format: str,
    texts: Iterable[str],
    met: int = 0,
    known: Mapping[str, str] | None = None,
) -> Iterator[Batch]:
    """The `texts` of one file, which has the `known` fields and whose reader `met` that residue.

    Their layout is taken out or refused, unless the job names the format.
    """
    source, options, texts = state.source, state.source.options, iter(texts)
    removed = [re.compile(options.remove, re.MULTILINE)] if options.remove else []
    first = next(texts, "")
    start = removed[0].sub("", first[:HEAD]) if removed else first[:HEAD]
    if source.format is None:
        removed += layout.check(start, member.path, format)
    texts = chain([first], texts)
    for text in _split(texts, options.split) if options.split else texts:
        left = text
        for pattern in removed:
            left = pattern.sub("", left)
        row = {**(known or {}), "text": left if source.clean else text}
        table = {name: [value] for name, value in row.items()}
        yield records.batch({**table, MET: [met | residue.LAYOUT * (left != text)]})


def _split(texts: Iterable[str], pattern: str) -> Iterator[str]:
    """Texts that are parts of one, divided anew before each match."""
    rest = ""
    for text in texts:
        rest, done = rest + text, 0
        for found in re.finditer(pattern, rest, re.MULTILINE):
            if rest[done : found.start()].strip():
                yield rest[done : found.start()]
                done = found.start()
        rest = rest[done:]
        if len(rest) > _LONGEST:
            yield rest
            rest = ""
    if rest:
        yield rest

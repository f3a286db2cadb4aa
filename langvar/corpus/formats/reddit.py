"""Reddit dumps of comments and submissions, from Pushshift and Arctic Shift."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from langvar.corpus import columns, fields
from langvar.corpus.batch import BREAK, Batch
from langvar.corpus.context import Context
from langvar.corpus.formats import json_input
from langvar.corpus.formats.base import Format
from langvar.corpus.member import Member
from langvar.corpus.records import Records, Table, drop, select

_TEXTS = ("body", "selftext", "title")
_DELETED = ("[deleted]", "[removed]", "[deleted by user]", "[ Removed by Reddit ]")


def recognizes(member: Member) -> bool:
    keys = json_input.first_record(member).keys()
    return {"subreddit", "created_utc"} <= keys and not keys.isdisjoint(_TEXTS)


def read(member: Member, context: Context) -> Iterator[Batch]:
    source, data = context.source, json_input.JsonInput(member, context)
    if not data.paths:
        data.skip_all()
        return
    chosen = fields.choose(list(data.paths), source, member.path, _TEXTS)
    records = Records(member, chosen, context)
    bots = {name.lower() for name in source.options.bots}
    for table in data.tables([*chosen.names, "author", *_TEXTS]):
        codes = records.codes(table, len(table["author"]))
        heading = chosen.title or "title"
        if source.text:
            text = records.strings(table, chosen.text)
            title = records.strings(table, heading) if chosen.title else None
        elif any(table[heading]) or any(table["selftext"]):
            text, title = _with_submissions(records, table, heading)
        else:
            text, title = records.strings(table, "body"), None
        drop(context, codes, _deleted(text), "deleted")
        drop(context, codes, _among(table["author"], bots), "bot")
        yield select(context, codes, text, title)


def _with_submissions(records: Records, table: Table, name: str) -> tuple[pa.Array, pa.Array]:
    """Texts and titles. A submission's title counts even when the text below it is deleted."""
    titles, bodies, selftexts = (
        records.strings(table, field).to_pylist() for field in (name, "body", "selftext")
    )
    texts = []
    for title, body, selftext in zip(titles, bodies, selftexts, strict=True):
        parts = [part for part in (title, body or selftext) if part]
        texts.append(BREAK.join([part for part in parts if part not in _DELETED] or parts[:1]))
    titles = ["" if title in _DELETED else title for title in titles]
    return columns.strings(texts), columns.strings(titles)


def _deleted(text: pa.Array) -> np.ndarray:
    import pyarrow.compute as pc

    return columns.integers(pc.is_in(text, value_set=columns.strings(_DELETED))) > 0


def _among(authors: Sequence[Any], bots: set[str]) -> np.ndarray:
    found = [type(name) is str and name.lower() in bots for name in authors]
    return np.frombuffer(bytes(found), bool)


def clean(text: pa.Array) -> pa.Array:
    from langvar.corpus.formats import markdown  # Numba is slow to import.

    return markdown.clean(text)


FORMAT = Format("reddit", recognizes, read, clean, json_input.split)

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

_DELETED = ("[deleted]", "[removed]", "[deleted by user]", "[ Removed by Reddit ]")


def recognizes(member: Member) -> bool:
    keys = json_input.first_record(member).keys()
    return {"subreddit", "created_utc"} <= keys and not keys.isdisjoint(["body", "selftext"])


def read(member: Member, context: Context) -> Iterator[Batch]:
    source, data = context.source, json_input.JsonInput(member, context)
    if not data.paths:
        data.skip_all()
        return
    chosen = fields.choose(list(data.paths), source, member.path, texts=("body", "selftext"))
    records = Records(member, chosen, context)
    bots = {name.lower() for name in source.options.bots}
    for table in data.tables([*chosen.names, "author", "title", "selftext", "body"]):
        codes = records.codes(table, len(table["author"]))
        text, title = records.strings(table, chosen.text), None
        if any(table[chosen.title or "title"]) and not source.text:
            text, title = _with_submissions(records, table, chosen.title or "title")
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
    names = map(str.lower, map(str, authors))
    return np.fromiter(map(bots.__contains__, names), bool, len(authors))


def clean(text: pa.Array) -> pa.Array:
    from langvar.corpus.formats import markdown  # Numba is slow to import.

    return markdown.clean(text)


FORMAT = Format("reddit", recognizes, read, clean, json_input.split)

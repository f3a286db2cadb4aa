"""Reddit dumps of comments and submissions, from Pushshift and Arctic Shift."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from langvar import columns
from langvar.read import fields
from langvar.read.batch import Batch
from langvar.read.files.member import Member
from langvar.read.format import Format
from langvar.read.parsing import json_input
from langvar.read.records import Records, drop, select
from langvar.read.state import ReadState
from langvar.tokens import BREAK

_TEXTS = ("body", "selftext", "title")
_DELETED = ("[deleted]", "[removed]", "[deleted by user]", "[ Removed by Reddit ]")


def recognizes(member: Member) -> bool:
    keys = json_input.first_record(member).keys()
    return {"subreddit", "created_utc"} <= keys and not keys.isdisjoint(_TEXTS)


def read(member: Member, state: ReadState) -> Iterator[Batch]:
    import pyarrow.compute as pc

    source, data = state.source, json_input.JsonInput(member, state)
    if not data.paths:
        return
    chosen = fields.choose(list(data.paths), source, member.path, _TEXTS, default_unit="author")
    if source.unit is None and fields.find(["author"], chosen.keys):
        state.tally.warn(
            "The slices are authors, so the unit is the document and not, as is usual for Reddit, "
            "the author. Give --unit link_id to make it the thread, or --unit document."
        )
    records = Records(member, chosen, state)
    bots = [name.lower() for name in source.options.bots]
    heading = chosen.title or "title"
    for table in data.tables(lambda: [*chosen.names, "author", *_TEXTS]):
        codes = records.codes(table, len(table["author"]))
        if source.text:
            text = records.strings(table, chosen.text)
            title = records.strings(table, heading) if chosen.title else None
        else:
            text, title = _posts(
                *(records.strings(table, n) for n in (heading, "body", "selftext"))
            )
        drop(state, codes, _is_in(text, _DELETED), "deleted")
        drop(state, codes, _is_in(pc.ascii_lower(records.strings(table, "author")), bots), "bot")
        batch = select(state, codes, text, title, unit=records.units(table))
        yield replace(batch, has_quotes=True)


def _posts(
    titles: pa.Array, bodies: pa.Array, selftexts: pa.Array
) -> tuple[pa.Array, pa.Array | None]:
    """Texts and titles. A submission's title counts even when the text below it is deleted."""
    if not columns.sizes(titles).any() and not columns.sizes(selftexts).any():
        return bodies, None
    texts, kept = [], []
    rows = zip(titles.to_pylist(), bodies.to_pylist(), selftexts.to_pylist(), strict=True)
    for title, body, selftext in rows:
        present = [text for text in (title, body or selftext) if text]
        texts.append(BREAK.join([text for text in present if text not in _DELETED] or present[:1]))
        kept.append("" if title in _DELETED else title)
    return columns.strings(texts), columns.strings(kept)


def _is_in(column: pa.Array, values: Sequence[str]) -> np.ndarray:
    import pyarrow.compute as pc

    return columns.integers(pc.is_in(column, value_set=columns.strings(values))) > 0


FORMAT = Format("reddit", recognizes, read, split=json_input.split)

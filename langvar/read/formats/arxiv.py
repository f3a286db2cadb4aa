"""The arXiv metadata snapshot: titles and abstracts, by category, group or date."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from langvar import columns
from langvar.read import fields
from langvar.read.batch import Batch
from langvar.read.cleaning import latex
from langvar.read.files.member import Member
from langvar.read.format import Format
from langvar.read.parsing import json_input
from langvar.read.records import Records, select
from langvar.read.state import ReadState
from langvar.tokens import BREAK


def recognizes(member: Member) -> bool:
    return {"versions", "categories", "abstract"} <= json_input.first_record(member).keys()


def read(member: Member, state: ReadState) -> Iterator[Batch]:
    data = json_input.JsonInput(member, state)
    if not data.paths:
        return
    derived = {name: rule for name, rule in _DERIVED.items() if name not in data.paths}
    chosen = fields.choose([*data.paths, *derived], state.source, member.path)
    records = Records(member, chosen, state)

    def origins() -> list[str]:
        return [derived[name][0] if name in derived else name for name in records.wanted]

    for table in data.tables(origins):
        for name in derived.keys() & records.wanted:
            origin, derive = derived[name]
            table[name] = list(map(derive, columns.as_list(table[origin])))
        text, title = records.strings(table, chosen.text), None
        if chosen.title is not None:
            title = records.strings(table, chosen.title)
            if chosen.title != chosen.text:
                pairs = zip(title.to_pylist(), text.to_pylist(), strict=True)
                text = columns.strings([BREAK.join(filter(None, pair)) for pair in pairs])
        codes = records.codes(table, len(text))
        yield select(state, codes, text, title, metadata=records.metadata(table))


def _category(categories: Any) -> str:
    """The primary category comes first."""
    if isinstance(categories, list):
        categories = categories[0] if categories else None
    return str(categories or "").strip().partition(" ")[0]


def _group(categories: Any) -> str:
    return _category(categories).partition(".")[0]


def _submitted(versions: Any) -> Any:
    first = versions[0] if isinstance(versions, list) and versions else None
    return first.get("created") if isinstance(first, dict) else None


#: Fields that the snapshot lacks, with the field that each is made from.
_DERIVED = {
    "category": ("categories", _category),
    "group": ("categories", _group),
    "date": ("versions", _submitted),
}


def clean(text: pa.Array) -> pa.Array:
    documents = (BREAK.join(map(latex.strip, item.split(BREAK))) for item in text.to_pylist())
    return columns.strings(list(documents))


FORMAT = Format("arxiv", recognizes, read, clean, json_input.split)

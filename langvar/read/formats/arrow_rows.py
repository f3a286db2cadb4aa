"""The records of a file that Arrow reads, be it Parquet, Feather or an Arrow stream."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa

from langvar.read import fields
from langvar.read.added import LINES
from langvar.read.batch import Batch
from langvar.read.files.member import Member
from langvar.read.formats import sites
from langvar.read.parsing import replies
from langvar.read.parsing.arrow_columns import ArrowColumns, flat, names_in
from langvar.read.state import ReadState

#: What Arrow raises at a damaged file.
DAMAGE = (pa.ArrowException, UnicodeDecodeError, OSError)
_BLOCK = 4 << 20
_MOST_ROWS = 16_384
_SAMPLE = 1000


class ArrowRows:
    """`first_rows` reads from the top of the file, and gives at least the columns named."""

    def __init__(
        self,
        schema: pa.Schema,
        first_rows: Callable[[list[str]], Iterator[pa.RecordBatch]],
        member: Member,
        state: ReadState,
    ) -> None:
        def first_values(name: str) -> list[Any]:
            first = islice(first_rows([name]), int(name in schema.names))
            return [value for rows in first for value in rows[name][:_SAMPLE].to_pylist()]

        self._member, self._state = member, state
        self._columns, known = ArrowColumns(schema, member, state), names_in(schema)
        self._threads = replies.Threads(state.source.text, state.source.title, known)
        self._nested = [one for one in schema if one.name != state.source.text and _nested(one)]
        example = dict.fromkeys(known, "") | {one.name: _example(one) for one in self._nested}
        names = dict.fromkeys(name for post in self._threads.flatten(example) for name in post)
        self._records = sites.records([*names], member, state, first_values)
        fields.refuse_repeats(self._records.wanted, known, member.path)

    @property
    def wanted(self) -> list[str] | None:
        """The columns to read. None is all of them."""
        return None if self._nested else self._records.wanted

    def at_a_time(self, rows: int, size: int) -> int:
        """How many rows make a batch, if so many `rows` have `size` bytes."""
        block = _BLOCK if self._state.limit is None else min(_BLOCK, self._state.limit // 4)
        return min(max(block * rows // max(size, 1), 1), _MOST_ROWS)

    def batch(self, rows: pa.RecordBatch) -> Batch:
        table, wanted = flat(pa.Table.from_batches([rows])), self._records.wanted
        numbers = np.arange(len(table)) + self._member.lines + 1
        self._member.lines += len(table)
        cells = {
            name: self._columns.values(table, name) for name in self.wanted or names_in(rows.schema)
        }
        if not self._nested:
            return self._records.batch({**cells, LINES: numbers})
        posts = [
            post | {LINES: number}
            for number, *row in zip(numbers.tolist(), *cells.values(), strict=True)
            for post in self._threads.flatten(dict(zip(cells, row, strict=True)))
        ]
        return self._records.batch({n: [post.get(n) for post in posts] for n in [*wanted, LINES]})


def _nested(field: pa.Field) -> bool:
    """Whether a column holds replies: a list of objects, or a map from ids to them."""
    return replies.holds_replies(field.name) and pa.types.is_struct(_item(field))


def _item(field: pa.Field) -> pa.DataType:
    return getattr(field.type, "item_type", getattr(field.type, "value_type", pa.null()))


def _example(field: pa.Field) -> list[dict[str, Any]]:
    """A reply with every field that the column's replies can have."""
    inner = pa.schema(list(_item(field)))
    names = ["id"] * pa.types.is_map(field.type) + names_in(inner)
    return [
        dict.fromkeys(names, "a b") | {one.name: _example(one) for one in inner if _nested(one)}
    ]

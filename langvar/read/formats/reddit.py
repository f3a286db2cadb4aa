"""Reddit's comments and submissions: dumps from Pushshift and Arctic Shift, or tables of them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from langvar import columns
from langvar.read import fields
from langvar.read.added import Table
from langvar.read.batch import Batch
from langvar.read.fields import present
from langvar.read.files.member import Member
from langvar.read.records import Records, drop, first_filled, select
from langvar.read.state import ReadState
from langvar.tokens import BREAK

_BODIES = ("body", "selftext")


def is_reddit(known: Sequence[str]) -> bool:
    def has(*names: str) -> bool:
        return fields.find(names, known) is not None

    return (has("subreddit") and has(*fields.TEXT, "title")) or (
        has("created_utc") and has(*_BODIES)
    )


class Posts(Records):
    """Comments and submissions. Bots and deleted posts are dropped, and the unit is the author."""

    def __init__(
        self, known: Sequence[str], member: Member, state: ReadState, sampled: bool
    ) -> None:
        source, usual = state.source, (*_BODIES, *fields.TEXT, "title")
        chosen = fields.choose(known, source, member.path, usual, default_unit="author")
        if chosen.unit:  # A dump has dozens of fields, and trying each would slow the reading.
            chosen = replace(chosen, candidates=())
        super().__init__(member, chosen, state)
        self._authors = present(["author"], known, sampled)
        self._titles = [chosen.title] if chosen.title else present(["title"], known, sampled)
        self._bodies = [] if source.text else present(_BODIES, known, sampled)
        if chosen.text not in self._bodies and (source.text or chosen.text not in self._titles):
            self._bodies.append(chosen.text)

    @property
    def wanted(self) -> list[str]:
        titles = [] if self._fields.title else self._titles
        return list(dict.fromkeys([*super().wanted, *self._authors, *titles, *self._bodies]))

    def batch(self, table: Table) -> Batch:
        import pyarrow.compute as pc

        from langvar.read.cleaning.notices import is_notice

        state, count = self._state, len(table[self._fields.text])
        codes = self.codes(table, count)
        text, title = (
            first_filled([self.strings(table, name) for name in names] or [columns.blanks(count)])
            for names in (self._bodies, self._titles)
        )
        titled = columns.sizes(title).any()
        if titled and not state.source.text:
            text, title = _with_titles(text, title)
        drop(state, codes, is_notice(text), "deleted")
        bots = columns.strings([name.lower() for name in state.source.options.bots])
        for name in self._authors:
            is_bot = pc.is_in(pc.ascii_lower(self.strings(table, name)), value_set=bots)
            drop(state, codes, columns.integers(is_bot) > 0, "bot")
        titles = title if titled else None
        batch = select(state, codes, text, titles, metadata=self.metadata(table))
        return replace(batch, has_quotes=True)


def _with_titles(bodies: pa.Array, titles: pa.Array) -> tuple[pa.Array, pa.Array]:
    """Texts and titles. A submission's title counts even when the text below it is deleted."""
    from langvar.read.cleaning.notices import is_notice

    def standing(texts: pa.Array) -> list[str]:
        return np.where(is_notice(texts), "", np.array(texts.to_pylist(), object)).tolist()

    kept = standing(titles)
    texts = [BREAK.join(filter(None, pair)) for pair in zip(kept, standing(bodies), strict=True)]
    # Where nothing stands, the notice remains, to be counted as one.
    return first_filled([columns.strings(texts), titles, bodies]), columns.strings(kept)

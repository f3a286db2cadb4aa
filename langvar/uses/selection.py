"""A selection maps each document to a group, or to none."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from langvar.store.slices import StoredSlice
from langvar.tokens import passages
from langvar.uses.conditions import Condition, matches
from langvar.uses.fields import DocumentField, Values

if TYPE_CHECKING:
    from langvar.uses.target import Target

#: A group's level of each variable.
Label = tuple[str, ...]
#: The values of a field that are remembered, to suggest in place of a mistyped one.
_MOST_SEEN = 2000


@dataclass
class Account:
    """What a selection met on its way."""

    #: By field: the documents that were left out for want of a value.
    lacking: Counter[str] = field(default_factory=Counter)
    #: By condition: those of its items that some document has, and some of its field's values.
    matched: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    seen: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))

    def note(self, condition: Condition, values: list[str]) -> None:
        matched, seen = self.matched[condition.given], self.seen[condition.given]
        for item in set(condition.items) - matched:
            matched.update([item] * any(matches(value, item) for value in values))
        seen.update(values[: max(_MOST_SEEN - len(seen), 0)])

    def add(self, other: "Account") -> None:
        self.lacking.update(other.lacking)
        for given in other.seen:
            self.matched[given] |= other.matched[given]
            self.seen[given] |= other.seen[given]


@dataclass(frozen=True)
class Selection:
    by: tuple[DocumentField, ...]
    where: tuple[Condition, ...] = ()
    #: A document must use each of these.
    mentions: tuple["Target", ...] = ()

    @property
    def columns(self) -> list[str]:
        fields = [*self.by, *(condition.field for condition in self.where)]
        return [name for one in fields for name in one.columns]

    def groups(
        self, table: pa.Table, stored: StoredSlice, kept: np.ndarray, account: Account | None = None
    ) -> tuple[np.ndarray, list[Label]]:
        """Each passage's place among some labels, or -1. Only the `kept` ones can have one."""
        lacks: dict[str, np.ndarray] = {}
        for condition in self.where:
            codes, distinct = condition.field.values(table, stored)
            verdicts = np.array(list(map(condition.holds, distinct)), float)[codes]
            lacks[condition.field.name] = np.isnan(verdicts) | lacks.get(
                condition.field.name, False
            )
            kept = kept & (verdicts != 0)
            if account:
                account.note(condition, distinct)
        levels = [one.values(table, stored) for one in self.by]
        for one, (codes, distinct) in zip(self.by, levels, strict=True):
            lacks[one.name] = np.array([not value for value in distinct])[codes] | lacks.get(
                one.name, False
            )
        for name, is_lacking in lacks.items():
            if account:
                is_first = passages.column(table, "passage") == 0
                account.lacking[name] += int(np.count_nonzero(kept & is_lacking & is_first))
            kept = kept & ~is_lacking
        return combined(levels, kept)


def combined(columns: list[Values], kept: np.ndarray) -> tuple[np.ndarray, list[Label]]:
    """The distinct combinations of values in the `kept` rows, and each row's number or else -1."""
    (rows,) = np.nonzero(kept)
    numbers, firsts = np.zeros(len(rows), np.int64), rows[:0]
    for codes, distinct in columns:
        pairs = numbers * len(distinct) + codes[rows]
        _, firsts, numbers = np.unique(pairs, return_index=True, return_inverse=True)
    found = np.full(len(kept), -1)
    found[rows] = numbers
    cells = ([distinct[at] for at in codes[rows[firsts]].tolist()] for codes, distinct in columns)
    return found, list(zip(*cells, strict=True))

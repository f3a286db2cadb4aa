"""Measures and tables are each declared once, with their meaning."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import pandas as pd

from langvar.store.stored_run import StoredRun

#: The columns that name a pair of slices.
PAIR = {"a": "The earlier slice in the run's order.", "b": "The later one."}


@dataclass(frozen=True)
class Table:
    """A file in `tables/`."""

    name: str
    #: Each column's meaning, in their order.
    columns: Mapping[str, str]


@dataclass(frozen=True, kw_only=True)
class PairMeasure:
    """A distance between slices: a column of a table that has a row for each pair."""

    name: str
    table: str
    #: Its button in the report, its name in a sentence, and what it says.
    button: str
    title: str
    meaning: str
    #: Of the measures that a run has, the one with the lowest place is shown first.
    place: int
    #: For a measure that is zero when nothing differs: the columns that say how far to trust it.
    judged_by: tuple[str, ...] = ()

    @property
    def is_corrected(self) -> bool:
        return bool(self.judged_by)


@dataclass(frozen=True, kw_only=True)
class WordMeasure:
    """A number for each word or term, which is higher the more its use differs."""

    name: str
    title: str
    meaning: str
    digits: int = 2
    #: Its values by word; empty or NaN in a run that cannot have it.
    scores: Callable[[StoredRun], pd.Series]
    #: False for one that is computed only when asked for.
    is_stored: bool = True


def meanings(*measures: PairMeasure | WordMeasure) -> dict[str, str]:
    """Measures as columns of a Table."""
    return {measure.name: measure.meaning for measure in measures}

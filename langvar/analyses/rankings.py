"""What ranked lists of words and of terms have in common."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from langvar.analyses.declarations import WordMeasure

#: A q up to this is called "more than chance".
Q_LEVEL = 0.1


@dataclass(frozen=True, kw_only=True)
class Ranking:
    """A list for the report. Its tables have words or terms in `word`, and slices by name."""

    #: "word" or "term".
    noun: str
    heading: str
    #: The first gives the order.
    measures: tuple[WordMeasure, ...]
    #: Most different first: `word`, the measures, `q, a, b, pairs`, and perhaps `changed_at`.
    table: pd.DataFrame
    #: Least different first.
    stable: list[str]
    #: What to say above each of those two orders.
    note: str
    stable_note: str
    #: Each pair's top words: `a, b, word, value, q`.
    pairs: pd.DataFrame
    #: Those of some words that have a course: rows against the slice before, and the first.
    courses: Callable[[Sequence[str]], dict[str, np.ndarray]] | None = None
    #: Where each slice has each word, if they share a plane: `word, slice, x, y`.
    points: pd.DataFrame | None = None


def widely_used(ranking: pd.DataFrame) -> pd.Series:
    """Whether each word or term was scored in a third as many pairs as any was."""
    return ranking["pairs"] >= ranking["pairs"].max() / 3


def standing(ranking: pd.DataFrame, noun: str, word: str, measures: Sequence[str]) -> list[str]:
    """Sentences on a word's place in a ranking; none if it has no place."""
    found = []
    for rank, row in ranking[ranking[noun] == word].iterrows():
        figures = ", ".join(f"{name} {row[name]:.3g}" for name in measures if pd.notna(row[name]))
        found.append(
            f"{word}: number {rank + 1:,} of {len(ranking):,} {noun}s ({figures}). "
            f"It differs most between {row['a']} and {row['b']}."
        )
    return found

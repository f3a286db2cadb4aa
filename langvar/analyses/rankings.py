"""What ranked lists of words and of terms have in common."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from langvar.analyses.declarations import WordMeasure
from langvar.analyses.wording import measured, q_value
from langvar.measure.sign_flips import P_LEVEL
from langvar.uses.vocabulary import is_ordinary

#: A q up to this is called "more than chance".
Q_LEVEL = 0.1
#: A finding names so many words.
NAMED_WORDS = 12
_STABLE_WORDS = 500


@dataclass(frozen=True, kw_only=True)
class Ranking:
    """A list for the report. Its tables have words or terms in `word`, and slices by name."""

    #: Its name in the page's menu.
    label: str
    #: "word", "phrase" or "term".
    noun: str
    heading: str
    #: The main one first.
    measures: tuple[WordMeasure, ...]
    #: Most different first: `word`, the measures, `q, a, b, pairs`, and perhaps `changed_at`,
    #: `changed_from` and `changed_to`.
    table: pd.DataFrame
    #: Least different first. None of them has a date.
    stable: list[str]
    #: What to say above each of those two orders.
    note: str
    stable_note: str
    #: What it takes to be ranked, as a phrase: "20 uses in each of two slices".
    needs: str
    #: The variable whose levels `a` and `b` are, if they are not slices.
    variable: str | None = None
    #: Each pair's top words in their order: `a, b, word, value`, and perhaps `low, high, q`.
    pairs: pd.DataFrame | None = None
    #: For some words, a row for each slice on their courses: `word, slice, from_previous,
    #: from_first`, and perhaps that one's `low` and `high`. A course's first slice has no values.
    courses: Callable[[Sequence[str]], pd.DataFrame] | None = None
    #: Where each slice has each word, if they share a plane: `word, slice, x, y`.
    points: pd.DataFrame | None = None


def widely_used(ranking: pd.DataFrame) -> pd.Series:
    """Whether each word or term was scored in a third as many pairs as any was.

    A ranking by the low end of an interval needs no such filter, since thin evidence cannot lead.
    """
    if "low" in ranking:
        return pd.Series(True, ranking.index)
    return ranking["pairs"] >= ranking["pairs"].max() / 3


def shown_first(ranking: pd.DataFrame) -> pd.Series:
    """Whether each word has broad evidence, and is no numeral or lone letter."""
    return widely_used(ranking) & is_ordinary(ranking["word"])


def passes(rows: pd.DataFrame) -> pd.Series:
    """Whether each differs by more than chance.

    Where many do, q alone would also pass some whose intervals hold zero.
    """
    excludes_zero = (rows["low"] > 0) | (rows["high"] < 0) if "low" in rows else True
    return (rows["q"] <= Q_LEVEL) & excludes_zero


def rule_of(rows: pd.DataFrame) -> str:
    """What `passes` asks of them. An interval excludes zero just when p is under its level."""
    return f"q <= {Q_LEVEL}" + f" and p < {P_LEVEL}" * ("low" in rows)


def none_passes(rows: pd.DataFrame) -> bool:
    """Whether there were controls, and they leave every one of these to chance."""
    return bool(rows["q"].notna().any() and not passes(rows).any())


class Leading(NamedTuple):
    """The words that a finding names, and the filters that put them first in their table."""

    words: list[str]
    are_widely_used: bool
    pass_q: bool


def leading(ranking: pd.DataFrame, count: int = NAMED_WORDS) -> Leading:
    """The first that differ by more than chance: widely used ones, if any of those do."""
    is_kept = ranking["q"].isna() | passes(ranking)
    for is_wide, rows in (True, shown_first(ranking)), (False, is_ordinary(ranking["word"])):
        if named := ranking["word"][is_kept & rows][:count].tolist():
            return Leading(named, is_wide, True)
    return Leading([], True, False)


def word_findings(
    words: pd.DataFrame, counted: str, how: str = "differ", noun: str = "words"
) -> list[str]:
    """How many words pass, and the first of them. `how` says what they do.

    `counted` names the unit, as `wording.counted` does.
    """
    found, first = [], leading(words)
    if words["q"].notna().any():
        passed = f"{passes(words).sum():,}" if not none_passes(words) else "None"
        found.append(
            f"{passed} of {len(words):,} {noun} {how} by more than chance "
            f"(q <= {Q_LEVEL}, {counted})."
        )
    which = noun if widely_used(words).all() else f"widely used {noun}"
    if first.words:
        which = which if first.are_widely_used else f"{noun}, each in few pairs,"
        found.append(f"The {which} that {how} most: {', '.join(first.words)}.")
    return found


def function_words(ranking: pd.DataFrame) -> int:
    """How many of the most frequent words stand in for stop words: they are stable anywhere."""
    return min(100, len(ranking) // 5)


def most_stable(ranking: pd.DataFrame, by: str, frequent: Iterable[str]) -> list[str]:
    """The lowest among the words of the most pairs, less the `frequent` and any with a date."""
    rows = ranking[(ranking["pairs"] == ranking["pairs"].max()) & ~ranking["word"].isin(frequent)]
    rows = rows[rows["changed_at"].isna()] if "changed_at" in rows else rows
    return rows.sort_values(by, kind="stable")["word"][:_STABLE_WORDS].tolist()


def date_range(row: pd.Series) -> str:
    """A word's date, with the range of slices that fit if there are several. Empty for none."""
    if pd.isna(row.get("changed_at")):
        return ""
    if row.get("changed_from") == row.get("changed_to"):
        return str(row["changed_at"])
    return f"{row['changed_at']} (any of {row['changed_from']} to {row['changed_to']})"


def standing(
    ranking: pd.DataFrame, noun: str, word: str, measures: Sequence[WordMeasure]
) -> list[str]:
    """Sentences on a word's place in a ranking; none if it has no place."""
    found = []
    for rank, row in ranking[ranking[noun] == word].iterrows():
        values = [measured(one, row[one.name]) for one in measures if pd.notna(row[one.name])]
        figures = ", ".join(values + [f"q {q_value(row['q'])}"] * pd.notna(row["q"]))
        found.append(
            f"{word}: number {rank + 1:,} of {len(ranking):,} {noun}s ({figures}). "
            f"It differs most between {row['a']} and {row['b']}."
        )
        if date := date_range(row):
            found.append(f"It changed most at {date}.")
        elif "changed_at" in row and row["pairs"] > 1 and not row["q"] > Q_LEVEL:
            found.append("No one step in time fits its scores, so it has no date.")
    return found

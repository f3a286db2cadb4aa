"""What ranked lists of words and of terms have in common."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import pandas as pd

from langvar.analyses.declarations import WordMeasure

#: A q up to this is called "more than chance".
Q_LEVEL = 0.1
#: The same for the p of one comparison.
P_LEVEL = 0.05
_NUMERAL = re.compile(r"\d+'?(s|st|nd|rd|th|º|ª)")


@dataclass(frozen=True, kw_only=True)
class Ranking:
    """A list for the report. Its tables have words or terms in `word`, and slices by name."""

    #: "word" or "term".
    noun: str
    heading: str
    #: The main one first.
    measures: tuple[WordMeasure, ...]
    #: Most different first: `word`, the measures, `q, a, b, pairs`, and perhaps `changed_at`,
    #: `changed_from` and `changed_to`.
    table: pd.DataFrame
    #: Least different first.
    stable: list[str]
    #: What to say above each of those two orders.
    note: str
    stable_note: str
    #: Each pair's top words in their order: `a, b, word, value, q`.
    pairs: pd.DataFrame
    #: For those of some words that have a course, by slice: `from_previous`, `from_first`, and
    #: perhaps that one's `low` and `high`.
    courses: Callable[[Sequence[str]], dict[str, pd.DataFrame]] | None = None
    #: Where each slice has each word, if they share a plane: `word, slice, x, y`.
    points: pd.DataFrame | None = None


def widely_used(ranking: pd.DataFrame) -> pd.Series:
    """Whether each word or term was scored in a third as many pairs as any was."""
    pairs = ranking["pairs"] if "pairs" in ranking else ranking.eval("slices * (slices - 1) / 2")
    return pairs >= pairs.max() / 3


def is_ordinary(words: pd.Series) -> pd.Series:
    """False for numerals and lone letters, whose company changes for no reason of meaning.

    >>> is_ordinary(pd.Series(["1990", "1990s", "21st", "x", "λ", "5g", "水"])).tolist()
    [False, False, False, False, False, True, True]
    """

    def ordinary(word: str) -> bool:
        is_letter = len(word) == 1 and word.upper() != word.lower()
        return any(map(str.isalpha, word)) and not is_letter and not _NUMERAL.fullmatch(word)

    return words.map(ordinary).astype(bool)


def shown_first(ranking: pd.DataFrame) -> pd.Series:
    """Whether each word has broad evidence, and is no numeral or lone letter."""
    return widely_used(ranking) & is_ordinary(ranking["word"])


def none_passes(rows: pd.DataFrame) -> bool:
    """Whether there were controls, and they leave every one of these to chance."""
    return bool(rows["q"].notna().any() and not (rows["q"] <= Q_LEVEL).any())


def word_findings(words: pd.DataFrame, how: str = "differ") -> list[str]:
    """How many words pass, and the first of them. `how` says what they do."""
    found, passes = [], words["q"].isna() | (words["q"] <= Q_LEVEL)
    if words["q"].notna().any():
        passed = f"{passes.sum():,}" if passes.any() else "None"
        found.append(
            f"{passed} of {len(words):,} words {how} by more than chance (q <= {Q_LEVEL})."
        )
    choices = {
        "words" if widely_used(words).all() else "widely used words": shown_first(words),
        "words, each in few pairs,": is_ordinary(words["word"]),
    }
    for which, rows in choices.items():
        if named := words["word"][passes & rows][:12].tolist():
            return [*found, f"The {which} that {how} most: {', '.join(named)}."]
    return found


def date_range(row: pd.Series) -> str:
    """A word's date, with the range of slices that fit if there are several. Empty for none."""
    if pd.isna(row.get("changed_at")):
        return ""
    if row.get("changed_from") == row.get("changed_to"):
        return str(row["changed_at"])
    return f"{row['changed_at']} (any of {row['changed_from']} to {row['changed_to']})"


def standing(ranking: pd.DataFrame, noun: str, word: str, measures: Sequence[str]) -> list[str]:
    """Sentences on a word's place in a ranking; none if it has no place."""
    found = []
    for rank, row in ranking[ranking[noun] == word].iterrows():
        figures = ", ".join(f"{name} {row[name]:.3g}" for name in measures if pd.notna(row[name]))
        found.append(
            f"{word}: number {rank + 1:,} of {len(ranking):,} {noun}s ({figures}). "
            f"It differs most between {row['a']} and {row['b']}."
        )
        if date := date_range(row):
            found.append(f"It changed most at {date}.")
        elif "changed_at" in row and row["pairs"] > 1 and not row["q"] > Q_LEVEL:
            found.append("No one step in time fits its scores, so it has no date.")
    return found

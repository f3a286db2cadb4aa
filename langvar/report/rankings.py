"""The page's tables of words and terms, overall and for each pair."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from langvar.analyses.rankings import leading, shown_first, widely_used
from langvar.analyses.wording import in_sentence
from langvar.report.encoding import columns
from langvar.report.subject import Subject
from langvar.uses.vocabulary import is_ordinary, positions

_MOST_POINTS = 40_000
_PAIR_ROWS, _PAIR_ROWS_IN_ALL = 20, 60_000
#: Each word of a pair takes a sentence in both slices. So the lists are cut, though not below so
#: many rows, until they name so many words in slices: the first ranking's, and any other's.
_FEWEST_PAIR_ROWS, _PAIR_CELLS, _LATER_PAIR_CELLS = 10, 25_000, 10_000
#: Packed bytes of a row of a ranking, and of a pair's list.
_ROW_BYTES, _PAIR_ROW_BYTES = 50, 10
#: Words of the lists beside the main one count as this many times further down.
_SIDE_LIST_PENALTY = 3


class Listing:
    """As much of a ranking as the page holds, for the slices of its charts."""

    def __init__(self, key: str, subject: Subject, names: list[str], pair_cells: int) -> None:
        self.key, self.ranking, self._names = key, subject.rankings[key], pd.Index(names)
        self.is_anchor, table = subject.is_in_anchor_block(key), self.ranking.table
        self.table = table.assign(rank=np.arange(len(table)) + 1, common=shown_first(table))
        self.leading, self.are_all_widely_used = leading(table), widely_used(table).all()
        pairs = self.ranking.pairs
        self.pairs = None if pairs is None else self._top_of_pairs(pairs, pair_cells)

    def _top_of_pairs(self, pairs: pd.DataFrame, most_cells: int) -> pd.DataFrame:
        """With the number of each `pair`, and each pair's highest first."""
        count = len(self._names)
        a, b = (self._names.get_indexer(pairs[side]) for side in "ab")
        pairs = pairs.assign(pair=b * (b - 1) // 2 + a)[(a >= 0) & (b >= 0)]
        pairs = _ordinary(pairs).sort_values("pair", kind="stable")
        places, words = pairs.groupby("pair").cumcount().to_numpy(), pd.factorize(pairs["word"])[0]
        cells = np.stack([words * count + self._names.get_indexer(pairs[side]) for side in "ab"])
        rows = min(_PAIR_ROWS, _PAIR_ROWS_IN_ALL // max(pairs["pair"].nunique(), 1))
        while (
            rows > _FEWEST_PAIR_ROWS
            and len(pd.unique(cells[:, places < rows].ravel())) > most_cells
        ):
            rows -= 1
        return pairs[places < rows]

    def of_pair(self, a: str, b: str) -> dict[str, list[Any]] | None:
        """The top words of any two slices in the run's order, even if the charts lack them."""
        if (pairs := self.ranking.pairs) is None:
            return None
        own = _ordinary(pairs[(pairs["a"] == a) & (pairs["b"] == b)])
        return columns(own.drop(columns=["a", "b"]).head(_PAIR_ROWS))

    def depths(self) -> pd.Series:
        """Each word's earliest row number in any list. Words near the top get the most room."""
        table, pairs = self.table, self.pairs
        main = self.leading.words, table["word"][table["common"]]
        depths = [pd.Series(np.arange(len(words)), words) for words in main]
        for words in (table["word"], self.ranking.stable):
            depths.append(pd.Series(np.arange(len(words)) * _SIDE_LIST_PENALTY, words))
        if pairs is not None:
            step = pairs["pair"].nunique() / _SIDE_LIST_PENALTY
            depths.append(((pairs.groupby("pair").cumcount() + 1) * step).set_axis(pairs["word"]))
        return pd.concat(own.astype(float) for own in depths).groupby(level=0).min()

    def uses_in_pairs(self) -> pd.DataFrame:
        """`word, slice` for both slices of each pair that lists a word."""
        return _by_slice(self.table[:0] if self.pairs is None else self.pairs)

    def furthest_uses(self) -> pd.DataFrame:
        """`word, slice` for the two slices in which each word differs most."""
        return _by_slice(self.table)

    def estimated_bytes(self, room: int) -> int:
        """Of `data`. Rows are left out with their words' sheets, so they never take much `room`."""
        pair_rows = 0 if self.pairs is None else len(self.pairs)
        return min(_ROW_BYTES * len(self.table) + _PAIR_ROW_BYTES * pair_rows, room // 8)

    def data(self, words: Collection[str]) -> dict[str, Any]:
        """For those of its words that have a sheet. Other lists give them by their rows."""
        ranking, table = self.ranking, self.table[is_among(self.table["word"], words)]
        rows = pd.Index(table["word"])

        def by_row(frame: pd.DataFrame) -> pd.DataFrame:
            return frame.assign(word=rows.get_indexer(frame["word"])).query("word >= 0")

        pairs = None if self.pairs is None else by_row(self.pairs.drop(columns=["a", "b"]))
        return {
            "key": self.key,
            "label": ranking.label,
            "noun": ranking.noun,
            "needs": ranking.needs,
            "isAnchor": self.is_anchor,
            "variable": ranking.variable,
            "total": len(ranking.table),
            "named": self.leading.words,
            "measures": [
                {
                    "key": one.name,
                    "title": one.title,
                    "name": in_sentence(one.title),
                    "digits": one.digits,
                }
                for one in ranking.measures
                if table.empty or table[one.name].notna().any()
            ],
            "table": columns(table),
            "stable": [row for row in rows.get_indexer(ranking.stable).tolist() if row >= 0],
            "pairs": None if pairs is None else columns(pairs),
            "points": None if ranking.points is None else self._points(by_row(ranking.points)),
        }

    def _points(self, points: pd.DataFrame) -> dict[str, list[Any]]:
        """Those of the most varied terms, if there are too many."""
        points = points.assign(slice=self._names.get_indexer(points["slice"])).query("slice >= 0")
        points = points.sort_values("word", kind="stable").head(_MOST_POINTS)
        return columns(points[["word", "slice", "x", "y"]])


def listings(subject: Subject, names: list[str]) -> list[Listing]:
    first = next((key for key, one in subject.rankings.items() if one.pairs is not None), None)
    return [
        Listing(key, subject, names, _PAIR_CELLS if key == first else _LATER_PAIR_CELLS)
        for key in subject.rankings
    ]


def is_among(words: pd.Series | pd.Index, others: Collection[str]) -> np.ndarray:
    """`words.isin(others)`, which is slow for many strings."""
    return positions(*(pa.array(own, pa.large_string()) for own in (words, list(others)))) >= 0


def _by_slice(rows: pd.DataFrame) -> pd.DataFrame:
    sides = (rows[["word", side]].rename(columns={side: "slice"}) for side in "ab")
    return pd.concat(sides).astype(str)


def _ordinary(rows: pd.DataFrame) -> pd.DataFrame:
    words = pd.Series(rows["word"].unique())
    return rows[is_among(rows["word"], words[is_ordinary(words)])]

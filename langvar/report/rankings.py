"""The page's tables of words and terms, overall and for each pair."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from langvar.analyses import registry
from langvar.analyses.rankings import Ranking, leading, shown_first
from langvar.analyses.wording import in_sentence
from langvar.report.encoding import columns
from langvar.store.stored_run import StoredRun
from langvar.uses.vocabulary import is_ordinary

_MOST_POINTS = 40_000
_PAIR_ROWS, _PAIR_ROWS_IN_ALL = 20, 60_000
#: Words of the lists beside the main one count as this many times further down.
_SIDE_LIST_PENALTY = 3


class Listing:
    """As much of a ranking as the page holds, for the slices of its charts."""

    def __init__(self, key: str, ranking: Ranking, names: list[str]) -> None:
        self.key, self.ranking, self._names = key, ranking, pd.Index(names)
        table = ranking.table
        self.table = table.assign(rank=np.arange(len(table)) + 1, common=shown_first(table))
        self.leading = leading(table)
        #: The rows that the page may have. A server answers for the others too.
        self.shown = self.table
        if ranking.described is not None:
            self.shown = self.table[table["word"].isin(ranking.described)]
        self.pairs = None if ranking.pairs is None else self._top_of_pairs(ranking.pairs)

    def _top_of_pairs(self, pairs: pd.DataFrame) -> pd.DataFrame:
        """With the number of each `pair`, and each pair's highest first."""
        count = len(self._names)
        a, b = (self._names.get_indexer(pairs[side]) for side in "ab")
        pairs = pairs.assign(pair=b * (b - 1) // 2 + a)[(a >= 0) & (b >= 0)]
        pairs = _ordinary(pairs).sort_values("pair", kind="stable")
        most = min(_PAIR_ROWS, _PAIR_ROWS_IN_ALL // (count * (count - 1) // 2))
        return pairs.groupby("pair").head(most)

    def of_pair(self, a: str, b: str) -> dict[str, list[Any]] | None:
        """The top words of any two slices in the run's order, even if the charts lack them."""
        if (pairs := self.ranking.pairs) is None:
            return None
        own = _ordinary(pairs[(pairs["a"] == a) & (pairs["b"] == b)])
        return columns(own.drop(columns=["a", "b"]).head(_PAIR_ROWS))

    def depths(self) -> pd.Series:
        """Each word's earliest row number in any list. Words near the top get the most room."""
        table, pairs = self.shown, self.pairs
        main = self.leading.words, table["word"][table["common"]]
        depths = [pd.Series(np.arange(len(words)), words) for words in main]
        for words in (table["word"], self.ranking.stable):
            depths.append(pd.Series(np.arange(len(words)) * _SIDE_LIST_PENALTY, words))
        if pairs is not None:
            step = pairs["pair"].nunique() / _SIDE_LIST_PENALTY
            depths.append(((pairs.groupby("pair").cumcount() + 1) * step).set_axis(pairs["word"]))
        return pd.concat(own.astype(float) for own in depths).groupby(level=0).min()

    def uses_named(self) -> pd.DataFrame:
        """`word, slice` for each slice that a list names beside a word."""
        lists = [self.shown] if self.pairs is None else [self.shown, self.pairs]
        rows = pd.concat(one[["word", "a", "b"]].astype(object) for one in lists)
        return rows.melt("word", value_name="slice")

    def data(self, words: Collection[str]) -> dict[str, Any]:
        """For those of its words that have a sheet. Other lists give them by their rows."""
        ranking, table = self.ranking, self.shown[self.shown["word"].isin(words)]
        rows = pd.Index(table["word"])

        def by_row(frame: pd.DataFrame) -> pd.DataFrame:
            return frame.assign(word=rows.get_indexer(frame["word"])).query("word >= 0")

        pairs = None if self.pairs is None else by_row(self.pairs.drop(columns=["a", "b"]))
        return {
            "key": self.key,
            "label": ranking.label,
            "noun": ranking.noun,
            "needs": ranking.needs,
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


def listings(run: StoredRun, names: list[str]) -> list[Listing]:
    """An analysis's list over all slices has its name as a key, and any others a number too."""
    return [
        Listing(f"{analysis.name}-{number}" if ranking.variable else analysis.name, ranking, names)
        for analysis in registry.of_run(run)
        if analysis.rankings
        for number, ranking in enumerate(analysis.rankings(run), 1)
    ]


def _ordinary(rows: pd.DataFrame) -> pd.DataFrame:
    words = pd.Series(rows["word"].unique())
    return rows[rows["word"].isin(words[is_ordinary(words)])]

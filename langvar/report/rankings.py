"""The page's tables of words and terms, overall and for each pair."""

from typing import Any

import numpy as np
import pandas as pd

from langvar.analyses.rankings import Q_LEVEL, Ranking, is_ordinary, shown_first
from langvar.report.encoding import columns

_MOST_ROWS, _MOST_POINTS = 10_000, 40_000
_PAIR_ROWS, _PAIR_ROWS_IN_ALL = 20, 60_000
#: Words of the lists beside the main one count as this many times further down.
_SIDE_LIST_PENALTY = 3


class Listing:
    """As much of a ranking as the page holds, for the slices that it shows."""

    def __init__(self, key: str, ranking: Ranking, names: list[str]) -> None:
        self.key, self.ranking, self._names = key, ranking, pd.Index(names)
        self.pairs = self._top_of_pairs()
        table = ranking.table
        table = table.assign(rank=np.arange(len(table)) + 1, common=shown_first(table))
        listed = table["word"].isin([*ranking.stable, *self.pairs["word"].unique()])
        self.table = table[listed | (table["rank"] <= _MOST_ROWS)]

    def _top_of_pairs(self) -> pd.DataFrame:
        """`pair, word, value, q`, each pair's highest first."""
        pairs, count = self.ranking.pairs, len(self._names)
        a, b = (self._names.get_indexer(pairs[side]) for side in "ab")
        pairs = pairs.assign(pair=b * (b - 1) // 2 + a)[
            (a >= 0) & (b >= 0) & is_ordinary(pairs["word"])
        ]
        pairs = pairs.sort_values("pair", kind="stable")
        most = min(_PAIR_ROWS, _PAIR_ROWS_IN_ALL // (count * (count - 1) // 2))
        return pairs.groupby("pair").head(most)[["pair", "word", "value", "q"]]

    def depths(self) -> pd.Series:
        """Each word's earliest row number in any list. Words near the top are explained first."""
        table, pairs = self.table, self.pairs
        first = table[table["common"]]
        main = [first["word"], first["word"][first["q"] <= Q_LEVEL]]  # The findings name these.
        depths = [pd.Series(np.arange(len(words)), words) for words in main]
        for words in (table["word"], self.ranking.stable):
            depths.append(pd.Series(np.arange(len(words)) * _SIDE_LIST_PENALTY, words))
        step = pairs["pair"].nunique() / _SIDE_LIST_PENALTY
        depths.append(((pairs.groupby("pair").cumcount() + 1) * step).set_axis(pairs["word"]))
        return pd.concat(depths).groupby(level=0).min()

    def data(self, labels: pd.Index) -> dict[str, Any]:
        """Slices go by their numbers in `labels`, and words by their rows in the table."""
        ranking, table = self.ranking, self.table.copy()
        for column in table.columns.intersection(
            ["a", "b", "changed_at", "changed_from", "changed_to"]
        ):
            table[column] = labels.get_indexer(table[column])
        rows = pd.Index(table["word"])
        pairs = self.pairs.assign(word=rows.get_indexer(self.pairs["word"])).round({"value": 3})
        return {
            "key": self.key,
            "noun": ranking.noun,
            "heading": ranking.heading,
            "total": len(ranking.table),
            "measures": [
                {"key": measure.name, "title": measure.title, "digits": measure.digits}
                for measure in ranking.measures
                if table.empty or table[measure.name].notna().any()
            ],
            "table": columns(table),
            "stable": rows.get_indexer(ranking.stable).tolist(),
            "pairs": columns(pairs),
            "points": None if ranking.points is None else self._points(ranking.points, rows),
        }

    def _points(self, points: pd.DataFrame, rows: pd.Index) -> dict[str, list[Any]]:
        """Those of the most varied terms, if there are too many."""
        term, number = rows.get_indexer(points["word"]), self._names.get_indexer(points["slice"])
        points = points.assign(term=term, slice=number)[(term >= 0) & (number >= 0)]
        points = points.sort_values("term", kind="stable").head(_MOST_POINTS)
        return columns(points[["term", "slice", "x", "y"]])

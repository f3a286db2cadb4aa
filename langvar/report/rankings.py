"""The page's tables of words and terms, overall and for each pair."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from langvar.report.encoding import columns
from langvar.result import Result
from langvar.result.layout import widely_used
from langvar.store.highlights import read_pair_words
from langvar.store.models import ModelReader

_MOST_ROWS, _STABLE_ROWS = 10_000, 500
#: The most frequent words are stable in any corpus. This many stand in for a list of stop words.
_FUNCTION_WORDS = 100
_PAIR_ROWS, _PAIR_ROWS_IN_ALL = 20, 60_000
#: In a ranking of words to explain, the lists beside the main one advance this much more slowly.
_SLOWER = 3


@dataclass(frozen=True)
class Ranking:
    """Words or terms. Every table has them in the column `word`."""

    kind: str
    #: Most different first, with each one's `rank` and whether it is `common`.
    table: pd.DataFrame
    total: int
    #: Least different first, and how many of the most frequent words are left out of that.
    stable: list[str]
    skipped: int
    #: `pair, word, value, q`, each pair's highest first.
    pairs: pd.DataFrame

    def wanted(self) -> pd.Series:
        """By word, how far a reader must go to meet it."""
        table, pairs = self.table, self.pairs
        sure = table[table["q"] <= 0.1]  # The findings name these.
        lists = [own["word"][widely_used(own)] for own in (table, sure)]
        lists += [table["word"], self.stable]
        depths = [
            pd.Series(np.arange(len(words)) * pace, words)
            for words, pace in zip(lists, (1, 1, _SLOWER, _SLOWER), strict=True)
        ]
        step = pairs["pair"].nunique() / _SLOWER
        depths.append(((pairs.groupby("pair").cumcount() + 1) * step).set_axis(pairs["word"]))
        return pd.concat(depths).groupby(level=0).min()

    def data(self, names: list[str]) -> dict[str, Any]:
        """Slices are given by number, and a pair's words by their rows in the table."""
        table, slices = self.table.copy(), pd.Index(names)
        for column in table.columns.intersection(["a", "b", "changed_at"]):
            table[column] = slices.get_indexer(table[column])
        rows = pd.Index(table["word"])
        pairs = self.pairs.assign(word=rows.get_indexer(self.pairs["word"])).round({"value": 3})
        return {
            "kind": self.kind,
            "total": self.total,
            "table": columns(table),
            "stable": rows.get_indexer(self.stable).tolist(),
            "skipped": self.skipped,
            "pairs": columns(pairs),
        }


def rankings(result: Result, shown: list[int]) -> list[Ranking]:
    training = result._catalog.training
    found = [_terms(result, shown)] if training.has_terms else []
    if not training.is_joint and not result.summary["until"]:
        found.insert(0, _words(result, shown))
    return found


def _words(result: Result, shown: list[int]) -> Ranking:
    catalog, words = result._catalog, _ranked(result.words())
    skipped = min(_FUNCTION_WORDS, len(words) // 5)
    frequent = ModelReader(result._folder, catalog.mains[0]).words()[:skipped].to_pylist()
    everywhere = words[(words["pairs"] == words["pairs"].max()) & ~words["word"].isin(frequent)]
    stable = everywhere.sort_values("distance", kind="stable")["word"][:_STABLE_ROWS].tolist()

    pairs = pd.DataFrame({"a": 0, "b": 0, "word": "", "score": 0.0, "q": 0.0}, index=[])
    if catalog.highlights:
        pairs = read_pair_words(result._folder, catalog.highlights).to_pandas()
    pairs = _top_of_pairs(pairs.rename(columns={"score": "value"}), shown)
    listed = words["word"].isin([*stable, *pairs["word"].unique()]) | (words["rank"] <= _MOST_ROWS)
    table = words[listed].drop(columns=["count_a", "count_b", "change"], errors="ignore")
    return Ranking("word", table, len(words), stable, skipped, pairs)


def _terms(result: Result, shown: list[int]) -> Ranking:
    measure = "jaccard_distance"
    if result._catalog.training.model == "geodist":
        measure = "cosine_distance"
    terms = _ranked(result.terms.rename(columns={"term": "word"}))
    kept = ["word", "rank", "common", "jaccard_distance", "cosine_distance", "q", "a", "b", "pairs"]
    names, pairs = pd.Index(result._catalog.names), result.term_pairs
    numbered = {side: names.get_indexer(pairs[side]) for side in "ab"}
    pairs = pd.DataFrame({**numbered, "word": pairs["term"], "value": pairs[measure], "q": np.nan})
    stable = terms["word"][::-1].tolist()
    return Ranking("term", terms[kept], len(terms), stable, 0, _top_of_pairs(pairs, shown))


def _ranked(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(rank=np.arange(len(table)) + 1, common=widely_used(table))


def _top_of_pairs(pairs: pd.DataFrame, shown: list[int]) -> pd.DataFrame:
    a, b = (pd.Index(shown).get_indexer(pairs[side]) for side in "ab")
    pairs = pairs.assign(pair=b * (b - 1) // 2 + a)[(a >= 0) & (b >= 0)]
    pairs = pairs.sort_values(["pair", "value"], ascending=[True, False], kind="stable")
    most = min(_PAIR_ROWS, _PAIR_ROWS_IN_ALL // (len(shown) * (len(shown) - 1) // 2))
    return pairs.groupby("pair").head(most)[["pair", "word", "value", "q"]]

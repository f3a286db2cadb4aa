"""Keyness against shift. It takes a scan of the tokens for each pair, so a file has only one."""

from collections.abc import Callable, Sequence
from itertools import product
from typing import Any

import pandas as pd

from langvar.analyses.rankings import passes
from langvar.report.distances import furthest_pair
from langvar.report.encoding import columns
from langvar.report.slices import PageSlices
from langvar.store.stored_run import StoredRun
from langvar.uses import TooFewUses
from langvar.uses.corpus import Corpus

#: The pair of the file has no more tokens than this.
_MOST_TOKENS = 8_000_000
_LISTED = 30
_COLUMNS = ["word", "value", "low", "high", "q", "log_ratio", "keyness_q", "least_log_ratio"]


class _ThisThread(Corpus):
    """Starts no cluster, since a run writes its report while it holds one."""

    def map(self, name: str, function: Callable, items: Sequence, *_: Any, **__: Any) -> list:
        return [function(self.run.folder, item) for item in items]


def can_compare(run: StoredRun) -> bool:
    return "shifts" in run.catalog.outputs and bool(
        run.catalog.outputs["shifts"].state["space_dir"]
    )


def of_pair(corpus: Corpus, a: str, b: str) -> dict[str, list[Any]] | None:
    """Every word of two slices with its shift as `value`, in that order; None if there are none."""
    from langvar.questions.keyness import beside_shifts  # Numba is slow to import.

    if not can_compare(corpus.run) or not {a, b} <= set(corpus.compared):
        return None
    try:
        words = beside_shifts(corpus, a, b, None).rename(columns={"shift": "value"})
    except TooFewUses:
        return None
    return columns(words[_COLUMNS]) if len(words) else None


def of_first_pair(run: StoredRun, slices: PageSlices) -> list[dict[str, Any]]:
    """For the most distant, with which the page starts. Empty if that has none."""
    a, b = furthest_pair(slices)
    if not can_compare(run) or slices.tokens[a] + slices.tokens[b] > _MOST_TOKENS:
        return []
    words, pair = of_pair(_ThisThread(run), a, b), slices.numbered.get_indexer([a, b]).tolist()
    return [{"pair": pair, "words": words}] if words else []


def uses_named(pairs: list[dict[str, Any]], slices: PageSlices) -> pd.DataFrame:
    """`word, slice` for the words that lead the lists of these pairs, in both their slices."""
    rows: list[tuple[str, str]] = []
    for one in pairs:
        words = pd.DataFrame(one["words"])
        ends = words.sort_values("least_log_ratio")["word"]
        shifted = words["word"][words["q"].isna() | passes(words)]
        leading = [*words["word"][:_LISTED], *shifted[:_LISTED], *ends[:_LISTED], *ends[-_LISTED:]]
        rows += product(leading, slices.numbered[one["pair"]])
    return pd.DataFrame(rows, columns=["word", "slice"], dtype=object)

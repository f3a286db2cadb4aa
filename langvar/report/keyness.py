"""Keyness against shift. It takes a scan of the tokens for each pair, so a file has only a few."""

from collections.abc import Callable, Sequence
from itertools import product
from typing import Any

import pandas as pd

from langvar.report.distances import furthest_pairs
from langvar.report.encoding import columns
from langvar.report.slices import PageSlices
from langvar.store.stored_run import StoredRun
from langvar.uses import TooFewUses
from langvar.uses.corpus import Corpus

#: The pairs have no more tokens than the run does, nor than this.
_MOST_TOKENS, _MOST_PAIRS = 8_000_000, 5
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


def of_pair(run: StoredRun, a: str, b: str) -> dict[str, list[Any]] | None:
    """Every word of two slices with its shift as `value`, in that order; None if there are none."""
    from langvar.questions.keyness import beside_shifts  # Numba is slow to import.

    if not can_compare(run) or not {a, b} <= set(run.catalog.outputs["shifts"].state["names"]):
        return None
    try:
        words = beside_shifts(_ThisThread(run), a, b, None).rename(columns={"shift": "value"})
    except TooFewUses:
        return None
    return columns(words[_COLUMNS]) if len(words) else None


def of_some_pairs(run: StoredRun, slices: PageSlices) -> list[dict[str, Any]]:
    """The most distant, from the pair that the page starts with."""
    found, room = [], min(sum(slices.tokens.values()), _MOST_TOKENS)
    for a, b in furthest_pairs(run, slices)[: _MOST_PAIRS * can_compare(run)]:
        if (size := slices.tokens[a] + slices.tokens[b]) <= room:
            room -= size
            if words := of_pair(run, a, b):
                found.append({"pair": slices.numbered.get_indexer([a, b]).tolist(), "words": words})
    return found


def uses_named(pairs: list[dict[str, Any]], slices: PageSlices) -> pd.DataFrame:
    """`word, slice` for the words that lead the lists of these pairs, in both their slices."""
    rows: list[tuple[str, str]] = []
    for one in pairs:
        words = pd.DataFrame(one["words"])
        ends = words.sort_values("least_log_ratio")["word"]
        leading = [*words["word"][:_LISTED], *ends[:_LISTED], *ends[-_LISTED:]]
        rows += product(leading, slices.numbered[one["pair"]])
    return pd.DataFrame(rows, columns=["word", "slice"], dtype=object)

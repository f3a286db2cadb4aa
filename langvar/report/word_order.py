"""The order in which words get room on the page: the likeliest to be opened come first."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from langvar.analyses.phrases.columns import PHRASES_TABLE
from langvar.measure.shift_means import FEWEST_FOLDS
from langvar.report.packs import WORD_BYTES
from langvar.report.rankings import Listing, is_among
from langvar.result.explain import described
from langvar.store.slices import read_counts
from langvar.store.stored_run import StoredRun
from langvar.tokens.dictionary import Dictionary

#: Sheets for more than this would slow a run.
MOST_WORDS = 30_000
#: For imported vectors: the multiplications that nearest words may take, and the fewest words.
_IMPORTED_PRODUCTS, _FEWEST_WORDS = 50_000_000_000, 1000
#: The first ranking leads, so the words of the others count as this many times further down.
_LATER_RANKING_PENALTY = 3


def word_order(run: StoredRun, listings: list[Listing], named: Sequence[str]) -> pd.Series:
    """The uses of each word and phrase that may get a sheet, in that order.

    The `named` come first, and then the other ranked words. Each goes by its highest place in any
    ranking or by frequency, since readers look up frequent words wherever they rank.
    """
    uses = _frequent(run)
    lists = [pd.Series(np.arange(len(uses), dtype=float), uses.index)]
    lists += [
        one.depths() * (_LATER_RANKING_PENALTY if at else 1) for at, one in enumerate(listings)
    ]
    depths = pd.concat(lists).groupby(level=0, sort=False).min()
    ranked = [
        word
        for one in listings
        if one.ranking.noun != "phrase"
        for word in one.table["word"].tolist()
    ]
    order = np.lexsort((depths, ~is_among(depths.index, ranked), ~is_among(depths.index, named)))
    return uses.reindex(depths.index[order], fill_value=0)


def most_words(run: StoredRun) -> int:
    """Imported vectors are wide and many, and finding their nearest words would outlast the run."""
    if not run.catalog.imported:
        return MOST_WORDS
    products = sum(model.words * model.width for model in run.catalog.mains)
    return min(max(_IMPORTED_PRODUCTS // products, _FEWEST_WORDS), MOST_WORDS)


def _frequent(run: StoredRun) -> pd.Series:
    """The uses of those with enough to count in a slice, the most used first."""
    words, totals = Dictionary(), np.zeros(0)
    for table in read_counts(run.folder, described(run.catalog)):
        ids = words.ids_of(table["word"].combine_chunks().cast(pa.large_string()))
        totals = np.pad(totals, (0, len(words) - len(totals)))
        totals += np.bincount(ids, table["count"].to_numpy(), len(words))
    # Long strings without spaces are no words.
    kept = (totals >= FEWEST_FOLDS) & (pc.binary_length(words.words).to_numpy() <= WORD_BYTES)
    uses = pd.Series(totals[kept], words.words.filter(kept).to_pylist())
    if "phrases" in run.catalog.outputs:
        uses = pd.concat([uses, run.table(PHRASES_TABLE.name).set_index("phrase")["count"]])
    return uses[~uses.index.duplicated()].sort_values(ascending=False, kind="stable")

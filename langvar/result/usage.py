"""How some slices use some words: frequency, nearest words and typical sentences.

A *cell* is one word in one slice. Cells are numbered row by row in a matrix of words by slices.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial
from itertools import chain

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from langvar.analyses import registry
from langvar.analyses.phrases import queries as phrase_queries
from langvar.measure.anchor import centred_rows
from langvar.store.models import ModelReader
from langvar.store.slices import read_counts
from langvar.store.stored_run import StoredRun
from langvar.uses.neighbours import nearest_lists
from langvar.uses.texts import Text
from langvar.uses.vocabulary import positions

# Rarer words have vectors that are mostly noise, and would crowd out the true neighbours.
_NEIGHBOUR_COUNT, _FEWEST_CANDIDATES, _MOST_CANDIDATES = 10, 200, 50_000
_NEAREST = pa.schema(
    {"cell": pa.int64(), "seen": pa.int64(), "neighbours": pa.list_(pa.large_string())}
)


class Usages:
    """Results are in the order of their cells."""

    def __init__(
        self, run: StoredRun, slices: Sequence[str], words: Sequence[str], threads: int = 1
    ) -> None:
        self._run, self._slices, self._threads = run, list(slices), threads
        self._words, self._names = (pa.array(own, pa.large_string()) for own in (words, slices))
        self._texts = {text.name: text for text in run.catalog.slices}
        self._models = {trained.name: trained.main for trained in run.catalog.trained}

    def counts(self) -> np.ndarray | None:
        """Of the shape (words, slices). None for imported vectors."""
        if self._run.catalog.imported:
            return None
        counts = np.zeros((len(self._words), len(self._slices)), np.int64)
        texts = (self._texts[name] for name in self._slices)
        phrases = [phrase_queries.stored(self._run, "by_slice")] if self._phrases else []
        for table in chain(read_counts(self._run.folder, texts), phrases):
            cells = self.cells(table["word"], table["slice"])
            counts.flat[cells[cells >= 0]] = table["count"].to_numpy()[cells >= 0]
        return counts

    def cells(self, words: pa.Array, slices: pa.Array) -> np.ndarray:
        """The cell of each word in its slice, or -1."""
        rows = positions(words.cast(pa.large_string()), self._words).astype(np.int64)
        columns = positions(slices.cast(pa.large_string()), self._names)
        return np.where((rows >= 0) & (columns >= 0), rows * len(self._slices) + columns, -1)

    def nearest(
        self,
        wanted: np.ndarray,
        count: int,
        may_scan: bool = False,
        from_models: np.ndarray | bool = True,
    ) -> pa.Table:
        """`cell, neighbours`, and the uses that those were `seen` in, for the `wanted` cells.

        They come from an analysis that has them from all the uses, and else from the slice's model.
        That takes far longer, so `from_models` may leave it to some of the cells.
        """
        found, left = [_NEAREST.empty_table()], wanted.copy()
        for analysis in registry.of_run(self._run):
            if analysis.nearest:
                rows = analysis.nearest(self._run, self._words.to_pylist(), count, may_scan)
                cells = self.cells(rows["word"], rows["slice"])
                kept = (cells >= 0) & left.flat[cells]
                columns = [cells, rows["count"], rows["neighbours"]]
                found.append(pa.table(columns, schema=_NEAREST).filter(kept))
                left.flat[cells[kept]] = False
        left &= from_models
        with ThreadPoolExecutor(self._threads) as pool:
            found += pool.map(partial(self._from_model, left, count), range(len(self._slices)))
        return pa.concat_tables(found).sort_by("cell")

    def _from_model(self, wanted: np.ndarray, count: int, column: int) -> pa.Table:
        (rows,), name = np.nonzero(wanted[:, column]), self._slices[column]
        if name not in self._models or not len(rows):
            return _NEAREST.empty_table()
        reader = ModelReader(self._run.folder, self._models[name])
        vocabulary, counts = reader.words(), reader.counts()
        own = positions(self._words.take(rows), vocabulary)
        rows, own = rows[own >= 0], own[own >= 0]
        if not len(rows):
            return _NEAREST.empty_table()
        frequent = int((counts >= _NEIGHBOUR_COUNT).sum())
        frequent = min(max(frequent, _FEWEST_CANDIDATES), _MOST_CANDIDATES, len(vocabulary))
        vectors = reader.vectors(max(frequent, int(own.max()) + 1))
        vectors = np.vstack([vectors[:frequent], vectors[own]])
        vectors = centred_rows(vectors, slice(frequent), np.float32)
        near = nearest_lists(vectors[frequent:], vectors[:frequent], vocabulary, own, count)
        # Imported vectors have no counts.
        seen = counts[own] if reader.model.tokens else pa.nulls(len(near))
        return pa.table([rows * len(self._slices) + column, seen, near], schema=_NEAREST)

    def quotes(self, counts: np.ndarray | None, wanted: np.ndarray) -> pd.DataFrame:
        """Typical sentences, as `quotes.of_words` gives them."""
        from langvar.result import quotes  # Numba is slow to import.

        if counts is None or not self._run.has_sentences:
            return quotes.none()
        texts = [Text.of(self._texts[name]) for name in self._slices]
        tokens = [self._phrases.get(word) or [word] for word in self._words.to_pylist()]
        return quotes.of_words(self._run, texts, tokens, counts, wanted, self._threads)

    @cached_property
    def _phrases(self) -> dict[str, list[str]]:
        """The tokens of those of the words that are phrases."""
        if "phrases" not in self._run.catalog.outputs:
            return {}
        found = phrase_queries.stored(self._run, "found")
        found = found.filter(pc.is_in(found["word"], self._words))
        return dict(zip(found["word"].to_pylist(), found["parts"].to_pylist(), strict=True))

"""How some slices use some words: frequency, nearest words and typical sentences.

A *cell* is one word in one slice. Cells are numbered row by row in a matrix of words by slices.
"""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from langvar.analyses import registry
from langvar.analyses.phrases import queries as phrase_queries
from langvar.measure.anchor import centred_rows
from langvar.result.sentences import SentenceFinder
from langvar.store.models import ModelReader
from langvar.store.slices import read_examples, read_vocabularies
from langvar.store.stored_run import StoredRun
from langvar.uses.neighbours import nearest_lists
from langvar.uses.vocabulary import positions

# Rarer words have vectors that are mostly noise, and would crowd out the true neighbours.
_NEIGHBOUR_COUNT, _FEWEST_CANDIDATES, _MOST_CANDIDATES = 10, 200, 50_000
#: Examples are chosen by the company of this many frequent words, against that in so many slices.
_COMPANY, _REFERENCE_SLICES = 4000, 6
_WORDS_AT_ONCE = 500
_NEAREST = pa.schema(
    {"cell": pa.int64(), "seen": pa.int64(), "neighbours": pa.list_(pa.large_string())}
)
#: For each batch of words: their company, and its weights as a matrix of words by company.
_Company = Iterator[tuple[pa.Array, np.ndarray]]


class _SliceVectors:
    """One slice's centred vectors: of its frequent words, and of the words that were asked for."""

    def __init__(self, reader: ModelReader, words: pa.Array, most: int) -> None:
        vocabulary, counts = reader.words(), reader.counts()
        #: Each word's row in the model, or -1; its vector is then zero.
        self.rows = positions(words, vocabulary)
        #: Imported vectors have no counts.
        self.uses = counts[self.rows] if reader.model.tokens else None
        frequent = int((counts >= _NEIGHBOUR_COUNT).sum())
        frequent = min(max(frequent, _FEWEST_CANDIDATES), _MOST_CANDIDATES, len(vocabulary))
        vectors = reader.vectors(max(frequent, int(self.rows.max()) + 1))
        vectors = np.vstack([vectors[:frequent], vectors[self.rows]])
        vectors = centred_rows(vectors, slice(frequent), np.float32)
        kept = slice(min(frequent, most))
        self.frequent_words, self.frequent = vocabulary[kept], vectors[kept].copy()
        self.vectors = vectors[frequent:] * (self.rows >= 0)[:, None]

    def frequent_as(self, words: pa.Array) -> np.ndarray:
        """The vectors of another slice's frequent words; zero for those that are rare here."""
        rows = positions(words, self.frequent_words)
        return self.frequent[rows] * (rows >= 0)[:, None]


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
        for column, vocabulary in enumerate(read_vocabularies(self._run.folder, texts)):
            rows = positions(vocabulary["word"].combine_chunks(), self._words)
            counts[rows[rows >= 0], column] = vocabulary["count"].to_numpy()[rows >= 0]
        if "phrases" in self._run.catalog.outputs:
            phrases = phrase_queries.stored(self._run, "by_slice")
            cells = self.cells(phrases["word"], phrases["slice"])
            counts.flat[cells[cells >= 0]] = phrases["count"].to_numpy()[cells >= 0]
        return counts

    def cells(self, words: pa.Array, slices: pa.Array) -> np.ndarray:
        """The cell of each word in its slice, or -1."""
        rows = positions(words.cast(pa.large_string()), self._words).astype(np.int64)
        columns = positions(slices.cast(pa.large_string()), self._names)
        return np.where((rows >= 0) & (columns >= 0), rows * len(self._slices) + columns, -1)

    def nearest(self, wanted: np.ndarray, count: int, may_scan: bool = False) -> pa.Table:
        """`cell, neighbours`, and the uses that those were `seen` in, for the `wanted` cells.

        They come from an analysis that has them from all the uses, and else from the slice's model.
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
        with ThreadPoolExecutor(self._threads) as pool:
            found += pool.map(partial(self._from_model, left, count), range(len(self._slices)))
        return pa.concat_tables(found).sort_by("cell")

    def _from_model(self, wanted: np.ndarray, count: int, column: int) -> pa.Table:
        (rows,), name = np.nonzero(wanted[:, column]), self._slices[column]
        if name not in self._models or not len(rows):
            return _NEAREST.empty_table()
        own = self._vectors(name, self._words.take(rows), _MOST_CANDIDATES)
        known = own.rows >= 0
        near = nearest_lists(
            own.vectors[known], own.frequent, own.frequent_words, own.rows[known], count
        )
        seen = pa.nulls(len(near)) if own.uses is None else own.uses[known]
        return pa.table([rows[known] * len(self._slices) + column, seen, near], schema=_NEAREST)

    def _vectors(self, name: str, words: pa.Array, most: int) -> _SliceVectors:
        return _SliceVectors(ModelReader(self._run.folder, self._models[name]), words, most)

    def examples(
        self, counts: np.ndarray, nearest: pa.Table, searched_bytes: float = np.inf
    ) -> dict[int, list[str]]:
        """By cell: the sentences whose company is closer to the word here than in other slices.

        `counts` says how many each cell should get. A slice's sample of text is read once, up to
        about `searched_bytes`.
        """

        def of_slice(column: int) -> dict[int, list[str]]:
            (rows,), text = np.nonzero(counts[:, column]), self._texts.get(self._slices[column])
            if not text or text.examples is None or not len(rows):
                return {}
            documents = read_examples(self._run.folder, text)
            ends = np.cumsum(pc.binary_length(documents).to_numpy())
            documents = documents[: int(np.searchsorted(ends, searched_bytes)) + 1]
            sentences = SentenceFinder(documents, self._run.catalog.tokenizer, self._phrases)
            cells = rows * len(self._slices) + column
            if text.name in self._models:
                batches = self._company_in_model(text.name, rows)
            else:
                batches = self._company_of_neighbours(nearest, cells)
            found: list[list[str]] = []
            for company, weights in batches:
                own = rows[len(found) : len(found) + len(weights)]
                wanted = counts[own, column].tolist()
                found += sentences.typical(self._words.take(own), company, weights, wanted)
            return dict(zip(cells.tolist(), found, strict=True))

        with ThreadPoolExecutor(self._threads) as pool:
            parts = list(pool.map(of_slice, range(len(self._slices))))
        return dict(sorted(item for part in parts for item in part.items() if item[1]))

    @cached_property
    def _phrases(self) -> dict[str, list[str]]:
        """The tokens of those of the words that are phrases."""
        if "phrases" not in self._run.catalog.outputs:
            return {}
        found = phrase_queries.stored(self._run, "found")
        found = found.filter(pc.is_in(found["word"], self._words))
        return dict(zip(found["word"].to_pylist(), found["parts"].to_pylist(), strict=True))

    @cached_property
    def _references(self) -> dict[str, _SliceVectors]:
        names = [name for name in self._slices if name in self._models]
        chosen = np.unique(np.linspace(0, len(names) - 1, _REFERENCE_SLICES).round().astype(int))
        return {names[at]: self._vectors(names[at], self._words, _COMPANY) for at in chosen}

    def _company_in_model(self, name: str, rows: np.ndarray) -> _Company:
        """A word's cosine to each frequent word, less its mean cosine to it in other slices."""
        own = self._vectors(name, self._words.take(rows), _COMPANY)
        others = [other for key, other in self._references.items() if key != name]
        known = sum((other.rows[rows] >= 0 for other in others), np.zeros(len(rows)))
        share = ((own.rows >= 0) / np.maximum(known, 1)).astype(np.float32)[:, None]
        left = np.hstack([own.vectors, *(-share * other.vectors[rows] for other in others)])
        right = np.hstack([own.frequent, *(one.frequent_as(own.frequent_words) for one in others)])
        for start in range(0, len(rows), _WORDS_AT_ONCE):
            yield own.frequent_words, left[start : start + _WORDS_AT_ONCE] @ right.T

    def _company_of_neighbours(self, nearest: pa.Table, cells: np.ndarray) -> _Company:
        """Without a model, a word's company is its nearest words in the slice."""
        lists = nearest["neighbours"].take(pc.index_in(cells, nearest["cell"])).combine_chunks()
        for start in range(0, len(cells), _WORDS_AT_ONCE):
            own = lists[start : start + _WORDS_AT_ONCE].fill_null([])
            company = own.flatten().dictionary_encode()
            weights = np.zeros((len(own), len(company.dictionary)), np.float32)
            weights[pc.list_parent_indices(own).to_numpy(), company.indices.to_numpy()] = 1
            yield company.dictionary, weights

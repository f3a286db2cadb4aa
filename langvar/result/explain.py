"""How each slice uses some words: frequency, nearest words and typical sentences."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from langvar.analyses import registry
from langvar.analyses.record import Nearest
from langvar.errors import LangvarError, suggest
from langvar.measure.anchor import centred_rows
from langvar.read.wordlists import read_words
from langvar.result.sentences import typical
from langvar.store.catalog import Catalog
from langvar.store.folder import Folder
from langvar.store.models import ModelReader
from langvar.store.slices import StoredSlice, read_examples, read_vocabularies, read_vocabulary
from langvar.store.stored_run import StoredRun
from langvar.tokens.passages import unify

# Rarer words have vectors that are mostly noise, and would crowd out the true neighbours.
_NEIGHBOUR_COUNT, _FEWEST_CANDIDATES, _MOST_CANDIDATES = 10, 200, 50_000
#: Examples are chosen by the company of this many frequent words.
_COMPANY = 4000
_SUGGESTED_FROM = 20_000


@dataclass(frozen=True)
class Usage:
    """One slice's use of some words. Imported vectors have NaN for counts."""

    counts: list[float]
    per_million: list[float]
    neighbours: list[list[str]]
    examples: list[list[str]]
    #: The uses that the neighbours come from; NaN if there are no neighbours.
    seen: list[float]


@dataclass(frozen=True)
class _Nearness:
    neighbours: list[list[str]]
    #: Whether the model has each word; its frequent words; and their cosines, 0 where it has not.
    known: np.ndarray
    company: pa.Array
    cosines: np.ndarray
    seen: list[float]


def known_word(folder: Folder, catalog: Catalog, given: str) -> str:
    """The word as the run spells it. One that no slice has gets suggestions."""
    (word,) = read_words([given], catalog.tokenizer)
    common: Counter[str] = Counter()
    for vocabulary in _vocabularies(folder, catalog):
        if pc.index(vocabulary["word"], word).as_py() >= 0:
            return word
        common.update(vocabulary["word"][:_SUGGESTED_FROM].to_pylist())
    hint = suggest(word, [known for known, _ in common.most_common(_SUGGESTED_FROM)], most=4)
    raise LangvarError(
        f"No slice has the word {given!r}.{hint or ' tables/counts.parquet lists the words.'}"
    )


def _vocabularies(folder: Folder, catalog: Catalog) -> Iterator[pa.Table]:
    if catalog.imported:
        return (pa.table({"word": ModelReader(folder, model).words()}) for model in catalog.mains)
    return read_vocabularies(folder, _described(catalog))


def _described(catalog: Catalog) -> list[StoredSlice]:
    """The slices that any analysis has."""
    names = {*catalog.names, *(catalog.covered or ())}
    return [text for text in catalog.slices if text.name in names]


def _finder(run: StoredRun) -> Callable[[StoredRun, Sequence[str], int, bool], Nearest]:
    """That of the first analysis that finds nearest words from all of a word's uses."""
    return next((one.nearest for one in registry.of_run(run) if one.nearest), lambda *_: {})


def explain(run: StoredRun, word: str, neighbours: int, examples: int) -> pd.DataFrame:
    """A row for each slice of the run's table, and any smaller one that uses the word enough."""
    catalog, finder = run.catalog, _finder(run)
    from_all, names = finder(run, [word], neighbours, True), catalog.names
    wanted = {*names, *(name for name, found in from_all.items() if found)}
    names = [text.name for text in catalog.slices if text.name in wanted] or names
    used = usages(run, names, [word], neighbours, examples, from_all=from_all)
    rows = [
        (name, own.counts[0], own.per_million[0], own.neighbours[0], own.examples[0], own.seen[0])
        for name, own in zip(names, used, strict=True)
    ]
    columns = ["slice", "count", "per_million", "neighbours", "examples", "neighbours_from"]
    return pd.DataFrame(rows, columns=columns)


def usages(
    run: StoredRun,
    slices: Sequence[str],
    words: Sequence[str],
    neighbours: int,
    examples: int,
    *,
    from_all: Nearest | None = None,
    searched_bytes: float = np.inf,
    threads: int = 1,
) -> list[Usage]:
    """Reads each slice's model once, and its sample of text once, up to about `searched_bytes`.

    Nearest words come from an analysis that has them from all the uses, and else from the model.
    """
    folder, catalog, wanted = run.folder, run.catalog, pa.array(words, pa.large_string())
    texts = {text.name: text for text in catalog.slices}
    models = {trained.name: trained.main for trained in catalog.trained}
    known = _finder(run)(run, words, neighbours, False) if from_all is None else from_all

    def nearness(name: str) -> _Nearness:
        found = [known.get(name, {}).get(word) for word in words]
        if name in models:
            own = _nearness(ModelReader(folder, models[name]), wanted, neighbours)
        else:
            own = _without_model([near[0] if near else [] for near in found])
        for row, near in enumerate(found):
            if near:
                own.neighbours[row], own.seen[row] = near
        return own

    def usage(name: str, own: _Nearness, ids: np.ndarray) -> Usage:
        text, sentences = texts.get(name), [list[str]() for _ in words]
        if text and text.examples is not None and examples:
            documents = _first_documents(read_examples(folder, text), searched_bytes)
            weights = distinctive(own, ids)
            sentences = typical(
                documents, wanted, own.company, weights, catalog.tokenizer, examples
            )
        return Usage(*_frequencies(folder, text, wanted), own.neighbours, sentences, own.seen)

    with ThreadPoolExecutor(threads) as pool:
        near = list(pool.map(nearness, slices))
        company, columns = unify([own.company for own in near])
        distinctive = _Distinctiveness(near, columns, len(company))
        return list(pool.map(usage, slices, near, columns))


def _without_model(neighbours: list[list[str]]) -> _Nearness:
    """A word's company is then its nearest words, each at a cosine of 1."""
    company = {word: at for at, word in enumerate(dict.fromkeys(chain(*neighbours)))}
    cosines = np.zeros((len(neighbours), len(company)), np.float32)
    for row, own in zip(cosines, neighbours, strict=True):
        row[[company[word] for word in own]] = 1
    words = pa.array(list(company), pa.large_string())
    return _Nearness(
        neighbours,
        np.array(list(map(bool, neighbours))),
        words,
        cosines,
        [np.nan] * len(neighbours),
    )


def _nearness(reader: ModelReader, words: pa.Array, count: int) -> _Nearness:
    vocabulary = reader.words()
    rows = pc.index_in(words, vocabulary).fill_null(-1).to_numpy()
    counts = reader.counts()
    seen = [int(counts[row]) if row >= 0 and reader.model.tokens else np.nan for row in rows]
    frequent = int((counts >= _NEIGHBOUR_COUNT).sum())
    frequent = min(max(frequent, _FEWEST_CANDIDATES), _MOST_CANDIDATES, len(vocabulary))
    vectors = reader.vectors(max(frequent, int(rows.max()) + 1))
    vectors = centred_rows(
        np.vstack([vectors[:frequent], vectors[rows]]), slice(frequent), np.float32
    )
    cosines = vectors[frequent:] @ vectors[:frequent].T
    cosines[rows < 0] = 0
    candidates = vocabulary[:frequent].to_numpy(zero_copy_only=False)
    neighbours: list[list[str]] = [
        candidates[_highest(own, row, count)].tolist() if row >= 0 else []
        for row, own in zip(rows, cosines, strict=True)
    ]
    company = slice(min(frequent, _COMPANY))
    return _Nearness(neighbours, rows >= 0, vocabulary[company], cosines[:, company].copy(), seen)


def _highest(cosines: np.ndarray, itself: int, count: int) -> np.ndarray:
    top = np.argpartition(-cosines, min(count, len(cosines) - 1))[: count + 1]
    top = top[top != itself]
    return top[np.argsort(-cosines[top], kind="stable")][:count]


class _Distinctiveness:
    """How much closer each word is to each of its company in one slice than in the others."""

    def __init__(self, near: list[_Nearness], columns: list[np.ndarray], company: int) -> None:
        self._total = np.zeros((company, len(near[0].known)), np.float32)
        for own, ids in zip(near, columns, strict=True):
            self._total[ids] += own.cosines.T
        others = np.sum([own.known for own in near], axis=0) - 1
        self._others = np.maximum(others, 1).astype("f4")[:, None]

    def __call__(self, own: _Nearness, ids: np.ndarray) -> np.ndarray:
        elsewhere = (self._total[ids].T - own.cosines) / self._others
        return (own.cosines - elsewhere) * own.known[:, None]


def _first_documents(documents: pa.Array, size: float) -> pa.Array:
    ends = np.cumsum(pc.binary_length(documents).to_numpy())
    return documents[: int(np.searchsorted(ends, size)) + 1]


def _frequencies(
    folder: Folder, text: StoredSlice | None, words: pa.Array
) -> tuple[list[float], list[float]]:
    if text is None:
        return [np.nan] * len(words), [np.nan] * len(words)
    vocabulary = read_vocabulary(folder, text)
    rows = pc.index_in(words, vocabulary["word"].combine_chunks())
    counts = vocabulary["count"].take(rows).fill_null(0).to_numpy()
    return counts.tolist(), (1e6 * counts / text.tokens).tolist()

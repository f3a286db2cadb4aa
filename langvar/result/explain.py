"""How each slice uses some words: frequency, nearest words and typical sentences."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from langvar.corpus.passages import unify
from langvar.corpus.tokenizer import Style
from langvar.corpus.wordlists import read_words
from langvar.errors import LangvarError, suggest
from langvar.measure.anchor import centred_rows
from langvar.result.sentences import typical
from langvar.store.catalog import Catalog, Trained
from langvar.store.folder import Folder
from langvar.store.models import ModelReader
from langvar.store.slices import StoredSlice, read_examples, read_vocabularies, read_vocabulary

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


@dataclass(frozen=True)
class _Nearness:
    neighbours: list[list[str]]
    #: Whether the model has each word; its frequent words; and their cosines, 0 where it has not.
    known: np.ndarray
    company: pa.Array
    cosines: np.ndarray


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
        f"No slice has the word {given!r}.{hint or ' `langvar words` lists the scored words.'}"
    )


def _vocabularies(folder: Folder, catalog: Catalog) -> Iterator[pa.Table]:
    if catalog.imported:
        return (pa.table({"word": ModelReader(folder, model).words()}) for model in catalog.mains)
    return read_vocabularies(folder, catalog.texts)


def explain(
    folder: Folder, catalog: Catalog, word: str, neighbours: int, examples: int
) -> pd.DataFrame:
    used = usages(folder, catalog.trained, catalog.tokenizer, [word], neighbours, examples)
    rows = [
        (name, own.counts[0], own.per_million[0], own.neighbours[0], own.examples[0])
        for name, own in zip(catalog.names, used, strict=True)
    ]
    return pd.DataFrame(rows, columns=["slice", "count", "per_million", "neighbours", "examples"])


def usages(
    folder: Folder,
    slices: Sequence[Trained],
    style: Style,
    words: Sequence[str],
    neighbours: int,
    examples: int,
    searched_bytes: float = np.inf,
) -> list[Usage]:
    """Reads each slice's model once, and its sample of text once, up to about `searched_bytes`."""
    wanted = pa.array(words, pa.large_string())
    near = [_nearness(ModelReader(folder, trained.main), wanted, neighbours) for trained in slices]
    found = []
    for trained, own, special in zip(slices, near, _special(near), strict=True):
        text, sentences = trained.text, [list[str]() for _ in words]
        if text and text.examples is not None and examples:
            documents = _first_documents(read_examples(folder, text), searched_bytes)
            sentences = typical(documents, wanted, own.company, special, style, examples)
        found.append(Usage(*_frequencies(folder, text, wanted), own.neighbours, sentences))
    return found


def _nearness(reader: ModelReader, words: pa.Array, count: int) -> _Nearness:
    vocabulary = reader.words()
    rows = pc.index_in(words, vocabulary).fill_null(-1).to_numpy()
    frequent = int((reader.counts() >= _NEIGHBOUR_COUNT).sum())
    frequent = min(max(frequent, _FEWEST_CANDIDATES), _MOST_CANDIDATES, len(vocabulary))
    vectors = reader.vectors(max(frequent, int(rows.max()) + 1))
    vectors = centred_rows(np.vstack([vectors[:frequent], vectors[rows]]), slice(frequent))
    cosines = vectors[frequent:] @ vectors[:frequent].T
    cosines[rows < 0] = 0
    candidates = vocabulary[:frequent].to_numpy(zero_copy_only=False)
    neighbours: list[list[str]] = [
        candidates[_highest(own, row, count)].tolist() if row >= 0 else []
        for row, own in zip(rows, cosines, strict=True)
    ]
    company = slice(min(frequent, _COMPANY))
    return _Nearness(neighbours, rows >= 0, vocabulary[company], cosines[:, company].astype("f4"))


def _highest(cosines: np.ndarray, itself: int, count: int) -> np.ndarray:
    top = np.argpartition(-cosines, min(count, len(cosines) - 1))[: count + 1]
    top = top[top != itself]
    return top[np.argsort(-cosines[top], kind="stable")][:count]


def _special(near: list[_Nearness]) -> Iterator[np.ndarray]:
    """For each slice, how much closer each word is to each of its company there than elsewhere."""
    company, columns = unify([own.company for own in near])
    total = np.zeros((len(near[0].known), len(company)), np.float32)
    for own, ids in zip(near, columns, strict=True):
        total[:, ids] += own.cosines
    others = np.maximum(np.sum([own.known for own in near], axis=0) - 1, 1).astype("f4")[:, None]
    for own, ids in zip(near, columns, strict=True):
        yield (own.cosines - (total[:, ids] - own.cosines) / others) * own.known[:, None]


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

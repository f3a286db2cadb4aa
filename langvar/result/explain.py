"""How each slice uses one word: frequency, nearest words and typical sentences."""

import re
from collections import Counter
from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from langvar.corpus.tokenizer import Style, tokenize
from langvar.corpus.wordlists import read_words
from langvar.errors import LangvarError, suggest
from langvar.measure.anchor import centred_rows
from langvar.store.catalog import Catalog
from langvar.store.folder import Folder
from langvar.store.models import ModelReader
from langvar.store.slices import read_examples, read_vocabularies

# Rarer words have vectors that are mostly noise, and would crowd out the true neighbours.
_NEIGHBOUR_COUNT, _FEWEST_CANDIDATES = 10, 200
_SUGGESTED_FROM = 20_000
_REACH = 6
_SENTENCE_END = re.compile(r"(?<=[^\W\d_]{2}[.!?])[\"'”’)]?\s+|(?<=[。！？।])|\n\s*\n|\x1e")
_SHORTEST_TOKENS, _LONGEST_CHARACTERS = 6, 320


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
    cosines = [_cosines(ModelReader(folder, model), word) for model in catalog.mains]
    total = pd.concat(cosines).groupby(level=0).sum()
    having = sum(len(own) > 0 for own in cosines)
    vocabularies, rows = _vocabularies(folder, catalog), []
    for trained, vocabulary, own in zip(catalog.trained, vocabularies, cosines, strict=True):
        text, nearest = trained.text, own.nlargest(neighbours).index.tolist()
        if text is None:
            rows.append((trained.name, np.nan, np.nan, nearest, list[str]()))
            continue
        count = pc.sum(vocabulary["count"].filter(pc.equal(vocabulary["word"], word))).as_py() or 0
        # How much closer each word is to this one here than elsewhere.
        special = own - (total[own.index] - own) / max(having - 1, 1)
        sentences = []
        if count and examples:
            documents = read_examples(folder, text)
            sentences = _typical(documents, word, special, catalog.tokenizer)[:examples]
        rows.append((trained.name, count, 1e6 * count / text.tokens, nearest, sentences))
    return pd.DataFrame(rows, columns=["slice", "count", "per_million", "neighbours", "examples"])


def _cosines(reader: ModelReader, word: str) -> pd.Series:
    """The word's cosine with the model's other frequent words; empty if it has no vector."""
    words = reader.words()
    row = words.index(word).as_py()
    if row < 0:
        return pd.Series([], pd.Index([], str), float)
    frequent = max(int((reader.counts() >= _NEIGHBOUR_COUNT).sum()), _FEWEST_CANDIDATES)
    rows = centred_rows(reader.vectors(max(frequent, row + 1)), slice(frequent))
    cosines = pd.Series(rows[:frequent] @ rows[row], words[:frequent].to_pylist())
    return cosines.drop(word, errors="ignore")


def _uses(texts: pa.Array, word: str, style: Style) -> tuple[list[int], list[list[str]]]:
    """The texts that have the word, and the tokens around its first use in each."""
    tokens = tokenize(texts, style)
    places = np.flatnonzero(tokens.ids == tokens.words.index(word).as_py())
    passages = np.searchsorted(tokens.offsets, places, "right") - 1
    numbers, first = np.unique(tokens.documents[passages], return_index=True)
    places, passages = places[first], passages[first]
    starts = np.maximum(places - _REACH, tokens.offsets[passages])
    stops = np.minimum(places + _REACH + 1, tokens.offsets[passages + 1])
    spelled = tokens.words.to_numpy(zero_copy_only=False)
    around = [spelled[tokens.ids[a:b]].tolist() for a, b in zip(starts, stops, strict=True)]
    return numbers.tolist(), around


def _typical(documents: pa.Array, word: str, special: pd.Series, style: Style) -> list[str]:
    """Sentences with the word, those whose company is most special to the slice first."""
    numbers, _ = _uses(documents, word, style)
    split = (_SENTENCE_END.split(documents[number].as_py()) for number in numbers)
    sentences = list(dict.fromkeys(" ".join(part.split()) for parts in split for part in parts))
    numbers, companies = _uses(pa.array(sentences, pa.large_string()), word, style)
    weights = special.to_dict()
    merits = [
        (len(company) >= _SHORTEST_TOKENS, sum(weights.get(w, 0) for w in dict.fromkeys(company)))
        for company in companies
    ]
    order = sorted(range(len(numbers)), key=merits.__getitem__, reverse=True)
    return [_trimmed(sentences[numbers[index]], word) for index in order]


def _trimmed(sentence: str, word: str) -> str:
    if len(sentence) <= _LONGEST_CHARACTERS:
        return sentence
    found = re.search(rf"(?<!\w){re.escape(word)}(?!\w)", sentence.replace("’", "'"), re.IGNORECASE)
    if not found:  # Folding changed its spelling.
        return sentence
    start = sentence.rfind(" ", 0, max(found.start() - _LONGEST_CHARACTERS // 2, 0)) + 1
    stop = sentence.find(" ", max(start + _LONGEST_CHARACTERS, found.end()))
    return "…" * (start > 0) + (sentence[start:stop] + "…" if stop > 0 else sentence[start:])

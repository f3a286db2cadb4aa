"""How each slice uses one word, and finding that word in a run."""

import contextlib
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from langvar.errors import LangvarError, suggest
from langvar.read.wordlists import read_words
from langvar.result.usage import Usages
from langvar.store.catalog import Catalog
from langvar.store.folder import Folder
from langvar.store.models import ModelReader
from langvar.store.slices import StoredSlice, read_vocabularies
from langvar.store.stored_run import StoredRun
from langvar.uses import TooFewUses
from langvar.uses.corpus import Corpus

if TYPE_CHECKING:
    from langvar.questions.study import Study

_SUGGESTED_FROM = 20_000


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
    return read_vocabularies(folder, described(catalog))


def described(catalog: Catalog) -> list[StoredSlice]:
    """The slices that any analysis has."""
    names = {*catalog.names, *(catalog.covered or ())}
    return [text for text in catalog.slices if text.name in names]


def explain(run: StoredRun, word: str, neighbours: int, examples: int) -> pd.DataFrame:
    """A row for each slice of the run's table, and any smaller one that uses the word enough."""
    catalog, texts = run.catalog, described(run.catalog)
    names = [text.name for text in texts] or catalog.names
    usages = Usages(run, names, [word])
    nearest = usages.nearest(np.ones((1, len(names)), bool), neighbours, may_scan=True)
    near = nearest.to_pandas().set_index("cell").reindex(range(len(names)))
    wanted = np.isin(names, catalog.names) | near["seen"].notna().to_numpy()
    found = usages.counts()
    counts = np.nan if found is None else found[0]
    rows = {
        "slice": names,
        "count": counts,
        "per_million": 1e6 * counts / np.array([text.tokens for text in texts] or 1),
        "neighbours": [list(own) if np.ndim(own) else [] for own in near["neighbours"]],
        "neighbours_from": near["seen"].to_numpy(),
    }
    quoted = usages.quotes(found, wanted[None] * examples)
    return _with_quotes(pd.DataFrame(rows), quoted)[wanted].reset_index(drop=True)


def of_target(
    corpus: Corpus, study: "Study", given: str, neighbours: int, examples: int
) -> pd.DataFrame:
    """The same columns for a phrase, a pattern, or any target in a view."""
    from langvar.result import quotes  # Numba is slow to import.
    from langvar.uses.target import parse

    run, rows = corpus.run, study.slices[["slice", "count", "per_million"]].reset_index(drop=True)
    nearest: dict[str, list[str]] = {}
    if "shifts" in run.catalog.outputs:
        with contextlib.suppress(TooFewUses):
            nearest = dict(study.neighbours(neighbours).to_numpy())
    rows["neighbours"] = [nearest.get(name, []) for name in rows["slice"]]
    rows["neighbours_from"] = np.where(rows["neighbours"].map(bool), rows["count"], np.nan)
    if not run.shows_text:
        return _with_quotes(rows, quotes.none())
    if run.catalog.documents:
        texts, counts = [corpus.texts[name] for name in rows["slice"]], rows["count"].to_numpy()
        return _with_quotes(rows, quotes.of_target(run, texts, parse(run, given), counts, examples))
    # N-grams, and a run of format 3, have only the lines of a concordance.
    lines = study.concordance(limit=examples)
    fragments = [
        f"… {' '.join(parts).strip()} …" + " (tokens)" * (source == "tokens")
        for *parts, source in lines[["left", "match", "right", "source"]].to_numpy()
    ]
    cells = pd.Index(rows["slice"]).get_indexer(lines["slice"])
    return _with_quotes(rows, pd.DataFrame({"cell": cells, "sentence": fragments}))


def _with_quotes(rows: pd.DataFrame, quoted: pd.DataFrame) -> pd.DataFrame:
    """A quote's `cell` is the number of its row."""
    examples, sources = ([list[str]() for _ in range(len(rows))] for _ in range(2))
    quoted = quoted.reindex(columns=["cell", "sentence", "document", "date"])
    for cell, sentence, *cited in quoted.itertuples(index=False):
        examples[cell].append(sentence)
        sources[cell].append(", ".join(part for part in cited if isinstance(part, str)))
    rows.insert(rows.columns.get_loc("neighbours_from"), "examples", examples)
    return rows.assign(sources=sources)

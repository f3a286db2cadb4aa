"""How each slice uses one word, and finding that word in a run."""

from collections import Counter
from collections.abc import Iterator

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
    sentences = usages.examples(wanted[None] * examples, nearest)
    counts = np.nan if (found := usages.counts()) is None else found[0]
    rows = {
        "slice": names,
        "count": counts,
        "per_million": 1e6 * counts / np.array([text.tokens for text in texts] or 1),
        "neighbours": [list(own) if np.ndim(own) else [] for own in near["neighbours"]],
        "examples": [sentences.get(cell, []) for cell in range(len(names))],
        "neighbours_from": near["seen"].to_numpy(),
    }
    return pd.DataFrame(rows)[wanted].reset_index(drop=True)

"""`explain` for a phrase or a pattern, which is a study of it."""

import contextlib
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from langvar.analyses.phrases.queries import stored
from langvar.read.wordlists import read_words
from langvar.store.slices import read_vocabularies
from langvar.store.stored_run import StoredRun
from langvar.uses import TooFewUses

if TYPE_CHECKING:
    from langvar.questions.study import Study


def is_phrase(run: StoredRun, given: str) -> bool:
    """Whether the run's tokenizer makes anything but one plain word of it."""
    if (given.isascii() and given.isalnum()) or run.catalog.imported:
        return False
    (word,) = read_words([given], run.catalog.tokenizer)
    vocabularies = read_vocabularies(run.folder, run.catalog.slices)
    if any(vocabulary["word"].index(word).as_py() >= 0 for vocabulary in vocabularies):
        return False
    from langvar.uses.target import parse  # The tokenizer is slow to import.

    return parse(run, given).word is None


def spelled(run: StoredRun, given: str) -> str:
    """A word, or a phrase that the run found, as its tables have it. Other text stays as it is."""
    if not is_phrase(run, given):
        return read_words([given], run.catalog.tokenizer)[0]
    from langvar.uses.target import parse  # The tokenizer is slow to import.

    phrases = parse(run, given).phrases
    if "phrases" not in run.catalog.outputs or len(phrases) > 1:
        return given
    found = stored(run, "found").to_pylist()
    return next((one["word"] for one in found if tuple(one["parts"]) == phrases[0]), given)


def explain(study: "Study", neighbours: int, examples: int, run: StoredRun) -> pd.DataFrame:
    """The columns that a word has. The examples are uses taken at random."""
    rows = study.slices.set_index("slice")[["count", "per_million"]]
    nearest: dict[str, list[str]] = {}
    if "shifts" in run.catalog.outputs:
        with contextlib.suppress(TooFewUses):
            nearest = dict(study.neighbours(neighbours).to_numpy())
    lines: dict[str, list[str]] = {name: [] for name in rows.index}
    quoted = study.concordance(limit=examples).to_numpy()[:, :5] if run.shows_text else []
    for name, *parts, source in quoted:
        lines[name].append(f"… {' '.join(parts).strip()} …" + " (tokens)" * (source == "tokens"))
    rows["neighbours"] = [nearest.get(name, []) for name in rows.index]
    rows["examples"] = list(lines.values())
    rows["neighbours_from"] = np.where(rows["neighbours"].map(bool), rows["count"], np.nan)
    return rows.reset_index()

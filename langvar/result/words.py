"""Rankings and courses. Those of a pair or a group are computed from the models when asked for."""

import os
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from langvar.errors import LangvarError, listing
from langvar.measure.significance import benjamini_hochberg
from langvar.read.wordlists import read_words
from langvar.stages.scoring import OTHER_MEASURES, Rules, Scorer, Usage
from langvar.store.catalog import Catalog, Trained
from langvar.store.folder import Folder
from langvar.store.tables import read_table

_MEASURES = ("score", "distance", *OTHER_MEASURES)


def _rules(catalog: Catalog, other: str | None = None) -> Rules:
    return Rules(catalog.anchors or "", catalog.min_count, catalog.null, other)


def table(
    folder: Folder, catalog: Catalog, slices: list[Trained] | None, measure: str
) -> pd.DataFrame:
    if measure not in _MEASURES:
        raise LangvarError(f"There is no measure {measure!r}. Choose from {listing(_MEASURES)}.")
    other = measure if measure in OTHER_MEASURES else None
    if slices is None and other is None:
        return read_table(folder, "words").to_pandas()
    from langvar.stages.words import rank

    timed = slices is None and catalog.times is not None
    return rank(folder, slices or catalog.trained, _rules(catalog, other), timed).to_pandas()


def ordered(
    words: pd.DataFrame,
    measure: str,
    stable: bool,
    stop_words: str | os.PathLike[str] | Sequence[str] | None,
    tokenizer: str,
) -> pd.DataFrame:
    if stable:
        # A mean over fewer pairs may be low only because those pairs are close.
        words = words[words["pairs"] == words["pairs"].max()]
        if stop_words is None:
            from gensim.parsing.preprocessing import STOPWORDS

            stop_words = list(STOPWORDS)
    if stop_words is not None:
        given = os.fspath(stop_words) if isinstance(stop_words, os.PathLike) else stop_words
        words = words[~words["word"].isin(read_words(given, tokenizer))]
    return words.sort_values(measure, ascending=stable, kind="stable", ignore_index=True)


def course(folder: Folder, catalog: Catalog, word: str) -> pd.DataFrame:
    """Holds three slices at a time: the first that has the word, the latest, and the next."""
    rules = _rules(catalog)
    rows: list[dict[str, Any]] = []
    held: dict[int, Usage] = {}
    for number, trained in enumerate(catalog.trained):
        usage = Usage(folder, trained, rules)
        rows.append({"slice": trained.name})
        if usage.words.index(word).as_py() < 0:
            continue
        if held:
            first, previous = min(held), max(held)
            scorer = Scorer({**held, number: usage}, rules)
            rows[-1]["from_first"], _ = _standing(scorer, first, number, word)
            rows[-1]["from_previous"], rows[-1]["q"] = _standing(scorer, previous, number, word)
            held = {first: held[first]}
        held[number] = usage
    frame = pd.DataFrame(rows, columns=["slice", "from_previous", "q", "from_first"])
    return frame.astype(dict.fromkeys(frame.columns[1:], float))


def _standing(scorer: Scorer, a: int, b: int, word: str) -> tuple[float, float]:
    """The word's score and q in one pair."""
    pair = scorer.pair(a, b)
    (row,) = np.flatnonzero(pair.ids == scorer.words.index(word).as_py())
    q = np.nan if pair.p is None else benjamini_hochberg(pair.p)[row]
    return pair.measures["score"][row], q

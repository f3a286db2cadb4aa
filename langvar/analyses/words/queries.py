"""Rankings and courses. Those of a pair or a group are computed from the models when asked for."""

import os
from collections.abc import Sequence
from typing import Any

import msgspec
import numpy as np
import pandas as pd

from langvar.analyses.words import summing
from langvar.analyses.words.scoring import OTHER_MEASURES, Rules, ScoredSlice, Scorer
from langvar.errors import LangvarError, listing
from langvar.measure.significance import Null, benjamini_hochberg
from langvar.read.wordlists import read_words
from langvar.store.stored_run import StoredRun
from langvar.tokens import languages
from langvar.tokens.settings import Tokenizer

_MEASURES = ("score", "distance", *OTHER_MEASURES)


def _rules(run: StoredRun, other: str | None = None) -> Rules:
    catalog = run.catalog
    assert catalog.anchors is not None
    null = msgspec.convert(catalog.outputs["words"].state["null"], Null | None)
    return Rules(catalog.anchors.attempt_dir, catalog.min_count, null, other)


def table(run: StoredRun, measure: str, names: list[str] | None = None) -> pd.DataFrame:
    """The words of some slices, or of all, with a column for `measure`."""
    if measure not in _MEASURES:
        raise LangvarError(f"There is no measure {measure!r}. Choose from {listing(_MEASURES)}.")
    other = measure if measure in OTHER_MEASURES else None
    if names is None and other is None:
        return run.table("words")
    slices = run.catalog.trained if names is None else list(map(run.trained, names))
    timed = names is None and run.catalog.times is not None
    return summing.rank(run.folder, slices, _rules(run, other), timed).to_pandas()


def with_date_ranges(run: StoredRun, words: pd.DataFrame) -> pd.DataFrame:
    """With `changed_from` and `changed_to`, if the words have dates and the run has those."""
    has_ranges = "word_dates" in run.catalog.outputs["words"].tables
    if words.empty or "changed_at" not in words or not has_ranges:
        return words
    ranges = run.table("word_dates").set_index("word").drop(columns="changed_at")
    return words.join(ranges, on="word")


def ordered(
    words: pd.DataFrame,
    measure: str,
    stable: bool,
    stop_words: str | os.PathLike[str] | Sequence[str] | None,
    tokenizer: Tokenizer,
) -> pd.DataFrame:
    if stable:
        # A mean over fewer pairs may be low only because those pairs are close.
        words = words[words["pairs"] == words["pairs"].max()]
        if stop_words is None:
            stop_words = list(languages.stop_words(tokenizer.language))
    if stop_words is not None:
        given = os.fspath(stop_words) if isinstance(stop_words, os.PathLike) else stop_words
        words = words[~words["word"].isin(read_words(given, tokenizer))]
    return words.sort_values(measure, ascending=stable, kind="stable", ignore_index=True)


def course(run: StoredRun, word: str) -> pd.DataFrame:
    """Holds three slices at a time: the first that has the word, the latest, and the next."""
    rules = _rules(run)
    rows: list[dict[str, Any]] = []
    held: dict[int, ScoredSlice] = {}
    for number, trained in enumerate(run.catalog.trained):
        scored = ScoredSlice(run.folder, trained, rules)
        rows.append({"slice": trained.name})
        if scored.words.index(word).as_py() < 0:
            continue
        if held:
            first, previous = min(held), max(held)
            scorer = Scorer({**held, number: scored}, rules)
            rows[-1]["from_first"], _ = _score_and_q(scorer, first, number, word)
            rows[-1]["from_previous"], rows[-1]["q"] = _score_and_q(scorer, previous, number, word)
            held = {first: held[first]}
        held[number] = scored
    frame = pd.DataFrame(rows, columns=["slice", "from_previous", "q", "from_first"])
    return frame.astype(dict.fromkeys(frame.columns[1:], float))


def _score_and_q(scorer: Scorer, a: int, b: int, word: str) -> tuple[float, float]:
    """The word's score and q in one pair."""
    pair = scorer.pair(a, b)
    (row,) = np.flatnonzero(pair.ids == scorer.words.index(word).as_py())
    q = np.nan if pair.p is None else benjamini_hochberg(pair.p)[row]
    return pair.measures["score"][row], q

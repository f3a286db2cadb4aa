"""The ranked words in plain sentences, and as the report lists them."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from langvar.analyses.distances.findings import has_verdict
from langvar.analyses.rankings import Ranking, function_words, most_stable, standing, word_findings
from langvar.analyses.record import WordAccount
from langvar.analyses.wording import counted
from langvar.analyses.words import highlights, queries
from langvar.analyses.words.columns import DISTANCE, SCORE
from langvar.store.models import ModelReader
from langvar.store.stored_run import StoredRun


def findings(run: StoredRun) -> list[str]:
    words = run.table("words")
    if words.empty:
        return ["No word is frequent enough in two slices to be scored (see words.min_count)."]
    return word_findings(words if has_verdict(run) else words.assign(q=np.nan), counted(run))


def explain(run: StoredRun, word: str) -> WordAccount:
    words = queries.with_date_ranges(run, run.table("words"))
    sentences = standing(words, "word", word, [SCORE])
    if run.catalog.times is None:
        return WordAccount(sentences)
    heading = "Course (score against the slice before, and against the first)"
    return WordAccount(sentences, {heading: queries.course(run, word)})


def _courses(run: StoredRun, words: Sequence[str]) -> pd.DataFrame:
    found = highlights.read_courses(run.folder, run.catalog.outputs["words"].attempt_dir, words)
    names = run.catalog.names
    scores = np.reshape(list(found.values()), (len(found), 2, len(names)))
    word, number = np.nonzero(~np.isnan(scores).all(axis=1))
    places = {"word": pd.Index(found.keys())[word], "slice": pd.Index(names)[number]}
    return pd.DataFrame(scores[word, :, number], columns=["from_previous", "from_first"]).assign(
        **places
    )


def rankings(run: StoredRun) -> list[Ranking]:
    catalog, words = run.catalog, queries.with_date_ranges(run, run.table("words"))
    stored = run.folder, catalog.outputs["words"].attempt_dir
    skipped = function_words(words)
    frequent = ModelReader(run.folder, catalog.mains[0]).words()[:skipped].to_pylist()
    pairs = highlights.read_pair_words(*stored).to_pandas().rename(columns={"score": "value"})
    names = pd.Index(catalog.names)
    ranking = Ranking(
        label="Words",
        noun="word",
        heading="Which words differ by the Global Anchor method?",
        measures=(SCORE, DISTANCE),
        table=words.drop(columns=["count_a", "count_b", "change"], errors="ignore"),
        stable=most_stable(words, "distance", frequent),
        note=SCORE.meaning,
        stable_note="The words with the smallest distance among those compared in the most pairs, "
        f"without the {skipped} most frequent words of {names[0]} or any that has a date of "
        "change. Frequent words have smaller distances.",
        needs="a vector in two of the files, other than among their rarest words"
        if catalog.imported
        else f"{catalog.min_count} uses in each of two slices' samples",
        pairs=pairs.assign(a=names[pairs["a"]], b=names[pairs["b"]]),
        courses=partial(_courses, run) if catalog.times else None,
    )
    return [ranking]

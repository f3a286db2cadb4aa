"""The ranked words in plain sentences, and as the report lists them."""

from collections.abc import Sequence
from functools import partial

import pandas as pd

from langvar.analyses.rankings import Ranking, standing, word_findings
from langvar.analyses.record import WordAccount
from langvar.analyses.words import highlights, queries
from langvar.analyses.words.columns import DISTANCE, SCORE
from langvar.store.models import ModelReader
from langvar.store.stored_run import StoredRun

_STABLE_ROWS = 500
#: The most frequent words are stable in any corpus. This many stand in for a list of stop words.
_FUNCTION_WORDS = 100


def findings(run: StoredRun) -> list[str]:
    words = run.table("words")
    if words.empty:
        return ["No word is frequent enough in two slices to be scored (see words.min_count)."]
    return word_findings(words)


def explain(run: StoredRun, word: str) -> WordAccount:
    words = queries.with_date_ranges(run, run.table("words"))
    sentences = standing(words, "word", word, ["score", "q"])
    if run.catalog.times is None:
        return WordAccount(sentences)
    heading = "Course (score against the slice before, and against the first)"
    return WordAccount(sentences, {heading: queries.course(run, word)})


def _courses(run: StoredRun, words: Sequence[str]) -> dict[str, pd.DataFrame]:
    found = highlights.read_courses(run.folder, run.catalog.outputs["words"].attempt_dir, words)
    columns = ["from_previous", "from_first"]
    return {word: pd.DataFrame(rows.T, run.catalog.names, columns) for word, rows in found.items()}


def ranking(run: StoredRun) -> Ranking:
    catalog, words = run.catalog, queries.with_date_ranges(run, run.table("words"))
    stored = run.folder, catalog.outputs["words"].attempt_dir
    skipped = min(_FUNCTION_WORDS, len(words) // 5)
    frequent = ModelReader(run.folder, catalog.mains[0]).words()[:skipped].to_pylist()
    everywhere = words[(words["pairs"] == words["pairs"].max()) & ~words["word"].isin(frequent)]
    pairs = highlights.read_pair_words(*stored).to_pandas().rename(columns={"score": "value"})
    names = pd.Index(catalog.names)
    return Ranking(
        noun="word",
        heading="Which words differ by the Global Anchor method?",
        measures=(SCORE, DISTANCE),
        table=words.drop(columns=["count_a", "count_b", "change"], errors="ignore"),
        stable=everywhere.sort_values("distance", kind="stable")["word"][:_STABLE_ROWS].tolist(),
        note=SCORE.meaning,
        stable_note="The words with the smallest distance among those compared in the most pairs, "
        f"without the {skipped} most frequent words of {names[0]}. Frequent words have smaller "
        "distances.",
        pairs=pairs.assign(a=names[pairs["a"]], b=names[pairs["b"]]),
        courses=partial(_courses, run) if catalog.times else None,
    )

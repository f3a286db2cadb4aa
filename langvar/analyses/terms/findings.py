"""The ranked terms in plain sentences, and as the report lists them."""

import pandas as pd

from langvar.analyses.rankings import (
    NAMED_WORDS,
    Ranking,
    leading,
    shown_first,
    standing,
    word_findings,
)
from langvar.analyses.record import WordAccount
from langvar.analyses.terms.columns import COSINE, JACCARD
from langvar.analyses.terms.tables import main_measure
from langvar.analyses.wording import counted
from langvar.store.stored_run import StoredRun


def findings(run: StoredRun) -> list[str]:
    terms = run.table("terms").rename(columns={"term": "word"})
    most = leading(terms).words
    least = [term for term in terms["word"][shown_first(terms)][::-1] if term not in most]
    found = word_findings(terms, counted(run), "vary", "terms")
    if least:
        found.append(f"The terms that vary least: {', '.join(least[:NAMED_WORDS])}.")
    return found


def explain(run: StoredRun, word: str) -> WordAccount:
    pairs = run.table("term_pairs")
    own = pairs[pairs["term"] == word].drop(columns="term")
    return WordAccount(
        standing(run.table("terms"), "term", word, [JACCARD, COSINE]),
        {"As a term, by pair of slices": own.sort_values(JACCARD.name, ascending=False)},
    )


def points(run: StoredRun) -> pd.DataFrame | None:
    """Where terms lie in the slices that use them often. Separate models share no plane."""
    found = run.table("term_slices")
    return found[found["count"] >= run.catalog.min_count] if found["x"].notna().any() else None


def rankings(run: StoredRun) -> list[Ranking]:
    main = main_measure(run.catalog.training.kind)
    terms, pairs = (run.table(n).rename(columns={"term": "word"}) for n in ("terms", "term_pairs"))
    plane = points(run)
    ranking = Ranking(
        label="Terms",
        noun="term",
        heading="Which terms differ?",
        measures=(JACCARD, COSINE) if main == JACCARD.name else (COSINE, JACCARD),
        table=terms[["word", JACCARD.name, COSINE.name, "q", "a", "b", "pairs"]],
        stable=terms["word"][::-1].tolist(),
        note=f"{JACCARD.meaning} {COSINE.meaning}",
        stable_note="The terms that are used most alike in the slices.",
        needs="a place among the job's terms (see terms.count)",
        pairs=pairs[["a", "b", "word"]]
        .assign(value=pairs[main])
        .sort_values("value", ascending=False, kind="stable"),
        points=None if plane is None else plane.rename(columns={"term": "word"}),
    )
    return [ranking]

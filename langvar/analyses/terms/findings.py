"""The ranked terms in plain sentences, and as the report lists them."""

import numpy as np
import pandas as pd

from langvar.analyses.rankings import Q_LEVEL, Ranking, standing, widely_used
from langvar.analyses.record import WordAccount
from langvar.analyses.terms.columns import COSINE, JACCARD
from langvar.analyses.terms.tables import main_measure
from langvar.store.stored_run import StoredRun


def findings(run: StoredRun) -> list[str]:
    terms = run.table("terms")
    common = terms["term"][widely_used(terms)]
    shown = min(10, max(len(common) // 2, 1))
    found = [
        f"The widely used terms that vary most: {', '.join(common[:shown])}.",
        f"Those that vary least: {', '.join(common[::-1][:shown])}.",
    ]
    if terms["q"].notna().any():
        passed = int((terms["q"] <= Q_LEVEL).sum())
        found.append(
            f"{passed:,} of {len(terms):,} terms vary by more than chance (q <= {Q_LEVEL})."
        )
    return found


def explain(run: StoredRun, word: str) -> WordAccount:
    pairs = run.table("term_pairs")
    own = pairs[pairs["term"] == word].drop(columns="term")
    return WordAccount(
        standing(run.table("terms"), "term", word, [JACCARD.name, COSINE.name, "q"]),
        {"As a term, by pair of slices": own.sort_values(JACCARD.name, ascending=False)},
    )


def points(run: StoredRun) -> pd.DataFrame | None:
    """Where terms lie in the slices that use them often. Separate models share no plane."""
    found = run.table("term_slices")
    return found[found["count"] >= run.catalog.min_count] if found["x"].notna().any() else None


def ranking(run: StoredRun) -> Ranking:
    main = main_measure(run.catalog.training.kind)
    terms, pairs = (run.table(n).rename(columns={"term": "word"}) for n in ("terms", "term_pairs"))
    plane = points(run)
    return Ranking(
        noun="term",
        heading="Which terms differ?",
        measures=(JACCARD, COSINE) if main == JACCARD.name else (COSINE, JACCARD),
        table=terms[["word", JACCARD.name, COSINE.name, "q", "a", "b", "pairs"]],
        stable=terms["word"][::-1].tolist(),
        note=f"{JACCARD.meaning} {COSINE.meaning}",
        stable_note="The terms that are used most alike in the slices.",
        pairs=pairs[["a", "b", "word"]]
        .assign(value=pairs[main], q=np.nan)
        .sort_values("value", ascending=False, kind="stable"),
        points=None if plane is None else plane.rename(columns={"term": "word"}),
    )

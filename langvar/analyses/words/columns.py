"""The measures and tables of this analysis."""

from functools import partial

import pandas as pd

from langvar.analyses.declarations import Table, WordMeasure, meanings
from langvar.analyses.words import queries
from langvar.store.stored_run import StoredRun


def _scores(measure: str, run: StoredRun) -> pd.Series:
    return queries.table(run, measure).set_index("word")[measure]


def _measure(name: str, meaning: str, is_stored: bool = True) -> WordMeasure:
    scores = partial(_scores, name)
    return WordMeasure(
        name=name, title=name.capitalize(), meaning=meaning, scores=scores, is_stored=is_stored
    )


SCORE = _measure(
    "score",
    "The score says how much a word's company changes, in standard deviations above words of "
    "like frequency.",
)
DISTANCE = _measure("distance", "The paper's loss. Frequent words have smaller distances.")
ON_REQUEST = (
    _measure("procrustes", "1 − cosine, once one slice is rotated onto the other.", False),
    _measure("neighbours", "The share of its nearest anchors that the two do not share.", False),
)

WORDS_TABLE = Table(
    "words",
    {
        "word": "As the tokenizer spells it.",
        **meanings(SCORE, DISTANCE),
        "q": "The false discovery rate at which it differs by more than chance.",
        "a": "The earlier slice of the pair with its highest score.",
        "b": "The later one.",
        "count_a": "Its uses in the sample of a.",
        "count_b": "Its uses in the sample of b.",
        "pairs": "The pairs of slices that it was scored in.",
        "changed_at": "For slices in time order, the first with its new use.",
        "change": "The step in its score there.",
    },
)
DATES_TABLE = Table(
    "word_dates",
    {
        "word": "One that has a date.",
        "changed_at": "As in the table of words.",
        "changed_from": "The earliest slice that fits as well, at 95%.",
        "changed_to": "The latest.",
    },
)

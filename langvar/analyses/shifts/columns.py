"""The measures and tables of this analysis."""

import pandas as pd

from langvar.analyses.declarations import PAIR, PairMeasure, Table, WordMeasure, meanings
from langvar.store.stored_run import StoredRun


def _scores(run: StoredRun) -> pd.Series:
    return run.table("shifts").set_index("word")["shift"]


SHIFT = WordMeasure(
    name="shift",
    title="Shift",
    meaning="Shift says how far apart a word's contexts are: near 0 for the same use, and 1 or "
    "more for unrelated uses.",
    scores=_scores,
)
SLICE_SHIFT = PairMeasure(
    name="shift",
    table="slice_shifts",
    button="Shift",
    title="Shift",
    meaning="Shift: how far apart the contexts of common words are, from all the text. Zero means "
    "no difference. Unrelated topics give about 1, and the limit is 2.",
    place=0,
    judged_by=("low", "high", "p"),
)

_INTERVAL = {"low": "The low end of its 95% interval.", "high": "The high end."}
_WORD = {"word": "As the tokenizer spells it."}

SHIFTS_TABLE = Table(
    "shifts",
    {
        **_WORD,
        **meanings(SHIFT),
        **_INTERVAL,
        "p": "The chance of so clear a difference if every slice used it alike.",
        "q": "The false discovery rate at which it differs.",
        "slices": "The slices that it counts in.",
        "count": "Its uses in those slices.",
        "a": "The earlier slice of the pair in which it differs most surely.",
        "b": "The later one.",
    },
)
VARIABLES_TABLE = Table(
    "variable_shifts",
    {
        "variable": "One of a run's two. Its levels stand for the slices in the other columns, "
        "and are compared within the levels of the other variable.",
        **SHIFTS_TABLE.columns,
    },
)
SLICE_SHIFTS_TABLE = Table(
    "slice_shifts",
    {
        **PAIR,
        **meanings(SLICE_SHIFT),
        **_INTERVAL,
        "p": "The chance of so large a shift if the two did not differ.",
    },
)
DATES_TABLE = Table(
    "shift_dates",
    {
        **_WORD,
        "changed_at": "For slices in time order, the first with its new use.",
        "changed_from": "The earliest slice that fits about as well.",
        "changed_to": "The latest.",
    },
)

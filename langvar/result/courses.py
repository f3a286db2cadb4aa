"""A word's course through time, with the columns of each analysis that has one."""

import pandas as pd

from langvar.analyses.shifts import queries as shifts
from langvar.analyses.words import queries as words
from langvar.store.stored_run import StoredRun


def course(run: StoredRun, word: str) -> pd.DataFrame:
    if "words" in run.catalog.outputs:
        path = words.course(run, word)
    else:
        path = pd.DataFrame({"slice": run.catalog.names})
        path[["from_previous", "q", "from_first"]] = float("nan")
    if "shifts" not in run.catalog.outputs or shifts.state_of(run).times is None:
        return path
    shifted = shifts.course(run, word).rename(columns={"from_previous": "shift_from_previous"})
    return path.merge(shifted[["slice", "shift", "low", "high", "shift_from_previous"]], how="left")

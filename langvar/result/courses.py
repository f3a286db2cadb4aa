"""A word's course through time, with the columns of each analysis that has one."""

import pandas as pd

from langvar.analyses.shifts import queries as shifts
from langvar.analyses.words import queries as words
from langvar.store.stored_run import StoredRun


def course(run: StoredRun, word: str) -> pd.DataFrame:
    if "words" in run.catalog.outputs and not run.variables:
        path = words.course(run, word)
    else:
        path = pd.DataFrame({"slice": run.catalog.names})
        path[["from_previous", "q", "from_first"]] = float("nan")
    if run.variables:
        run.require_analysis("shifts", "courses for each group")
    if "shifts" not in run.catalog.outputs or (shifted := shifts.course(run, word)) is None:
        return path
    shifted = shifted.rename(columns={"from_previous": "shift_from_previous"})
    # A slice that is too small for a model has a row too, if the word counts there.
    counted = shifts.usage_rows(run, [word], 0, may_scan=True)
    wanted = {*path["slice"], *counted["slice"].to_pylist()}
    rows = pd.DataFrame(
        {"slice": [text.name for text in run.catalog.slices if text.name in wanted]}
    )
    columns = ["slice", "shift", "low", "high", "shift_from_previous"]
    return rows.merge(path, how="left").merge(shifted[columns], how="left")

"""The distances between slices that a run has, whichever analysis gave them."""

import numpy as np
import pandas as pd

from langvar.analyses import registry
from langvar.analyses.declarations import PairMeasure
from langvar.errors import LangvarError, listing
from langvar.store.stored_run import StoredRun


def measures(run: StoredRun) -> list[PairMeasure]:
    """The one to read first comes first."""
    declared = [measure for analysis in registry.of_run(run) for measure in analysis.pair_measures]
    computed = [one for one in declared if run.table(one.table)[one.name].notna().any()]
    return sorted(computed, key=lambda measure: measure.place)


def measure_named(run: StoredRun, name: str | None) -> PairMeasure:
    run.require("distances", "distances")
    found = {measure.name: measure for measure in measures(run)}
    if name is not None and name not in found:
        raise LangvarError(f"This run has no {name!r}. Choose from {listing([*found])}.")
    return found[name or next(iter(found))]


def square(run: StoredRun, table: str, column: str) -> np.ndarray:
    """A column of a table of pairs, as a matrix over the slices. Its diagonal is NaN."""
    names, pairs = pd.Index(run.table("slices")["slice"]), run.table(table)
    a, b = names.get_indexer(pairs["a"]), names.get_indexer(pairs["b"])
    matrix = np.full((len(names), len(names)), np.nan)
    known = (a >= 0) & (b >= 0)  # The table may also have slices that are too small for a model.
    a, b, values = a[known], b[known], pairs[column].to_numpy(float, na_value=np.nan)[known]
    matrix[a, b] = matrix[b, a] = values
    return matrix


def matrix(run: StoredRun, measure: PairMeasure) -> np.ndarray:
    return square(run, measure.table, measure.name)

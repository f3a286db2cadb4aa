"""The page's data about the distances between the slices of its charts."""

from typing import Any

import numpy as np

from langvar.analyses.declarations import PairMeasure
from langvar.plots import layout
from langvar.report.encoding import rounded
from langvar.report.slices import PageSlices
from langvar.result import pairs
from langvar.store.stored_run import StoredRun


def data(run: StoredRun, slices: PageSlices) -> dict[str, Any]:
    """Values of pairs are listed as (1, 0), (2, 0), (2, 1), (3, 0) and so on."""
    places, square = run.table("slices").iloc[slices.rows], np.ix_(slices.rows, slices.rows)
    lower = np.tril_indices(len(slices.rows), -1)

    def view(measure: PairMeasure) -> dict[str, Any]:
        matrix = pairs.matrix(run, measure)[square]
        beside = {
            column: rounded(pairs.square(run, measure.table, column)[square][lower])
            for column in measure.judged_by
        }
        return {
            "key": measure.name,
            "label": measure.button,
            "title": measure.title,
            "meaning": measure.meaning,
            "range": rounded(layout.colour_range(matrix, measure.is_corrected)),
            "values": rounded(matrix[lower]),
            **beside,
        }

    return {
        "x": rounded(places["x"]),
        "y": rounded(places["y"]),
        "views": list(map(view, pairs.measures(run))),
        "firstPair": [slices.charted.index(name) for name in furthest_pairs(run, slices)[0]],
        "ramp": layout.RAMP,
        "colours": layout.COLOURS,
    }


def furthest_pairs(run: StoredRun, slices: PageSlices) -> list[tuple[str, str]]:
    """The pairs of the charts, the most distant first."""
    matrix = pairs.matrix(run, pairs.measures(run)[0])[np.ix_(slices.rows, slices.rows)]
    a, b = np.triu_indices(len(matrix), 1)
    order = np.argsort(-matrix[a, b], kind="stable")
    return [(slices.charted[a[at]], slices.charted[b[at]]) for at in order]


def of_pair(run: StoredRun, a: str, b: str) -> dict[str, dict[str, float]]:
    """By measure: its `values` and what judges that, for any two slices in the run's order."""
    found = {}
    for measure in pairs.measures(run):
        table = run.table(measure.table).rename(columns={measure.name: "values"})
        kept = ["values", *measure.judged_by]
        for row in table.loc[(table["a"] == a) & (table["b"] == b), kept].to_numpy(float):
            found[measure.name] = dict(zip(kept, rounded(row), strict=True))
    return found

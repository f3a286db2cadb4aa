"""The page's data about the distances between the slices of its charts."""

from typing import Any

import numpy as np

from langvar.analyses.declarations import PairMeasure
from langvar.measure.layout import laplacian_map
from langvar.plots import layout
from langvar.report.encoding import rounded
from langvar.report.slices import PageSlices
from langvar.report.subject import Subject


def data(subject: Subject, slices: PageSlices) -> dict[str, Any]:
    """Values of pairs are listed as (1, 0), (2, 0), (2, 1), (3, 0) and so on."""
    names, lower = slices.charted, np.tril_indices(len(slices.charted), -1)

    def view(measure: PairMeasure) -> dict[str, Any]:
        matrix = subject.square(measure, measure.name, names)
        beside = {
            column: rounded(subject.square(measure, column, names)[lower])
            for column in measure.judged_by
        }
        return {
            "key": measure.name,
            "label": measure.button,
            "title": measure.title,
            "meaning": measure.meaning,
            "isAnchor": subject.is_in_anchor_block(measure),
            "givesNoVerdict": subject.gives_no_verdict(measure),
            "range": rounded(layout.colour_range(matrix, measure.is_corrected)),
            "values": rounded(matrix[lower]),
            **beside,
        }

    x, y = _map(slices.matrix).T
    return {
        "x": rounded(x),
        "y": rounded(y),
        "views": list(map(view, subject.measures)),
        "firstPair": [names.index(name) for name in furthest_pair(slices)],
        "ramp": layout.RAMP,
    }


def _map(matrix: np.ndarray) -> np.ndarray:
    """A pair without a distance is taken to be as far apart as any, and such a slice is NaN."""
    known, places = np.isfinite(matrix).any(axis=1), np.full((len(matrix), 2), np.nan)
    if known.any():
        filled = np.nan_to_num(matrix[np.ix_(known, known)], nan=np.nanmax(matrix))
        np.fill_diagonal(filled, 0)
        places[known] = laplacian_map(filled)
    return places


def furthest_pair(slices: PageSlices) -> tuple[str, str]:
    a, b = np.triu_indices(len(slices.charted), 1)
    at = np.nan_to_num(slices.matrix[a, b], nan=-np.inf).argmax()
    return slices.charted[a[at]], slices.charted[b[at]]


def of_pair(subject: Subject, a: str, b: str) -> dict[str, dict[str, float]]:
    """By measure: its `values` and what judges that, for any two slices in the run's order."""
    found = {}
    for measure in subject.measures:
        table = subject.tables[measure.table].rename(columns={measure.name: "values"})
        kept = ["values", *measure.judged_by]
        for row in table.loc[(table["a"] == a) & (table["b"] == b), kept].to_numpy(float):
            found[measure.name] = dict(zip(kept, rounded(row), strict=True))
    return found

"""The page's data about slices and the distances between them."""

from dataclasses import asdict
from typing import Any

import numpy as np

from langvar.analyses.declarations import PairMeasure
from langvar.plots import layout
from langvar.report.encoding import rounded
from langvar.result import pairs
from langvar.store.stored_run import StoredRun

#: More slices than this cannot be told apart in a heatmap, and their pairs would fill the page.
MOST_SLICES = 200


def shown_slices(count: int) -> list[int]:
    """All the slices by number or, of too many, an even selection."""
    return np.linspace(0, count - 1, min(count, MOST_SLICES)).round().astype(int).tolist()


def data(run: StoredRun, shown: list[int]) -> dict[str, Any]:
    """Values of pairs are listed as (1, 0), (2, 0), (2, 1), (3, 0) and so on."""
    times, slices = run.catalog.times, run.table("slices").iloc[shown]
    names, square = slices["slice"].tolist(), np.ix_(shown, shown)
    lower, measures = np.tril_indices(len(shown), -1), pairs.measures(run)

    def view(measure: PairMeasure) -> dict[str, Any]:
        matrix = pairs.matrix(run, measure)[square]
        beside = {
            column: rounded(pairs.square(run, measure.table, column)[square][lower])
            for column in measure.judged_by
        }
        return {
            "label": measure.button,
            "title": measure.title,
            "meaning": measure.meaning,
            "range": layout.colour_range(matrix, measure.is_corrected),
            "values": rounded(matrix[lower]),
            **beside,
        }

    return {
        "names": names,
        "times": [times[number] for number in shown] if times else None,
        "x": rounded(slices["x"]),
        "y": rounded(slices["y"]),
        "views": list(map(view, measures)),
        "ramp": layout.RAMP,
        "colours": layout.COLOURS,
        **asdict(layout.arrange(names, pairs.matrix(run, measures[0])[square], bool(times))),
    }

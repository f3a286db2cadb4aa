"""Charts of whole slices through time: how fast language changes, and the gap between groups."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from langvar.analyses.declarations import PairMeasure
from langvar.analyses.wording import in_sentence
from langvar.read.slicing.variables import Timeline, group_and_time
from langvar.report.encoding import columns, rounded
from langvar.report.slices import PageSlices
from langvar.result import pairs
from langvar.store.stored_run import StoredRun

#: More bands than this hide each other, so a chart has the largest groups.
MOST_GROUPS = 4


def charts(run: StoredRun, slices: PageSlices) -> list[dict[str, Any]]:
    """A series has a row for each slice on its line, with the `other` that it is compared to."""
    measures, lines = pairs.measures(run), dict([*slices.timelines.items()][:MOST_GROUPS])
    found = _partisanship(run, slices)
    for draw in _gaps, _rates:
        for measure in [one for one in measures if one.is_corrected] or measures[:1]:
            chart = draw(_MeasuredPairs(run, measure, slices), lines)
            chart["series"] = [one for one in chart["series"] if np.isfinite(one["values"]).any()]
            if any(np.isfinite(one["values"]).sum() > 1 for one in chart["series"]):
                band = "chance" if "chance" in measure.judged_by else "interval"
                found.append(chart | {"band": band if measure.is_corrected else None})
    return found


def _partisanship(run: StoredRun, slices: PageSlices) -> list[dict[str, Any]]:
    if "partisanship" not in run.catalog.outputs:
        return []
    rows = run.table("partisanship").dropna(subset="partisanship")
    if len(rows) < 2 or not (both := group_and_time(run.variables)):
        return []
    a, b = rows.iloc[0][["a", "b"]]
    names = slices.timelines[b].names
    rows = rows.set_index("level").reindex([both[1].level_of[name] for name in names])
    line = {"slices": slices.numbered.get_indexer(names).tolist()}
    measured = columns(
        rows[["partisanship", "low", "high"]].rename(columns={"partisanship": "values"})
    )
    placebo = {
        "label": "Groups dealt at random",
        "dashed": True,
        "values": rounded(rows["placebo"]),
    }
    return [
        {
            "title": "The gap between groups, by partisanship",
            "axis": f"Chance of guessing {a} or {b} from two words",
            "series": [{"label": b, **line, **measured}, placebo | line],
            "band": "interval",
            "origin": 0.5,
        }
    ]


class _MeasuredPairs:
    def __init__(self, run: StoredRun, measure: PairMeasure, slices: PageSlices) -> None:
        table = run.table(measure.table).dropna(subset=measure.name)
        self.measure, self.names, self._numbered = (
            measure,
            {*table["a"], *table["b"]},
            slices.numbered,
        )
        self._order = pd.Index(slices.names)
        table = table.set_index(["a", "b"]).rename(columns={measure.name: "values"})
        if "chance" in measure.judged_by:
            table = table.assign(low=0.0, high=table["chance"])
        self._table = table[["values", "low", "high"] if measure.is_corrected else ["values"]]

    def series(
        self, label: str, names: Sequence[str], others: Sequence[str | None], years: Any = 1
    ) -> dict[str, Any]:
        """Each slice's distance to its other, if it has one, divided by the `years`."""
        keys = [
            tuple(sorted((name, other or name), key=self._order.get_loc))
            for name, other in zip(names, others, strict=True)
        ]
        rows = self._table.reindex(keys).astype(float).div(years, axis=0)
        numbers = {"slices": names, "other": others}
        numbers = {key: self._numbered.get_indexer(own).tolist() for key, own in numbers.items()}
        return {"label": label, **numbers, **columns(rows)}


def _rates(measured: _MeasuredPairs, lines: dict[str, Timeline]) -> dict[str, Any]:
    """Only a corrected distance starts from zero, so only it has a rate."""
    measure, series = measured.measure, []
    for label, line in lines.items():
        own = pd.DataFrame({"name": line.names, "time": line.times})
        before = own[own["name"].isin(measured.names)].shift().reindex(own.index)
        years = (own["time"] - before["time"]).to_numpy() if measure.is_corrected else 1
        others = [name if isinstance(name, str) else None for name in before["name"]]
        series.append(measured.series(label, line.names, others, years))
    if measure.is_corrected:
        title, axis = f"Rate of change, by {in_sentence(measure.title)}", f"{measure.title} a year"
    else:
        title, axis = "Change from slice to slice", measure.title
    return {"title": title, "axis": f"{axis}, from the slice before", "series": series}


def _gaps(measured: _MeasuredPairs, lines: dict[str, Timeline]) -> dict[str, Any]:
    """Between the largest group and each of the others."""
    groups, series = list(lines), []
    for group in groups[1:]:
        largest, line = lines[groups[0]], lines[group]
        at = dict(zip(largest.times, largest.names, strict=True))
        series.append(measured.series(group, line.names, [at.get(time) for time in line.times]))
    title = f"The gap between groups, by {in_sentence(measured.measure.title)}"
    return {
        "title": title,
        "axis": f"{measured.measure.title} from {''.join(groups[:1])}",
        "series": series,
    }

"""The slices that the page knows: which the charts have, their groups, and their times."""

from dataclasses import asdict
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from langvar.plots import layout
from langvar.read.slicing.variables import Timeline, Variable, group_and_time
from langvar.report.encoding import columns
from langvar.result import pairs
from langvar.result.explain import described
from langvar.store.stored_run import StoredRun

#: More slices than this cannot be told apart in a heatmap, and their pairs would fill the page.
MOST_CHARTED = 200
#: A word's sheet also has slices that are too small for a model, up to so many in all.
_MOST_IN_SHEETS = 300
#: A line goes on over a period without text, unless its step is this many of the shortest.
_LONG_STEP = 1.5


class PageSlices:
    def __init__(self, run: StoredRun) -> None:
        self._run, compared = run, run.table("slices")["slice"].tolist()
        self.tokens = {text.name: text.tokens for text in described(run.catalog)}
        #: Every slice that some analysis has, in the run's order.
        self.names = list(self.tokens) or compared
        #: The rows of the table of slices that the heatmap and the map have, and their names.
        evenly = np.linspace(0, len(compared) - 1, min(len(compared), MOST_CHARTED))
        self.rows = evenly.round().astype(int)
        self.charted = [compared[row] for row in self.rows]
        others = pd.Index(self.names).difference(self.charted, sort=False)
        others = sorted(others, key=lambda name: -self.tokens.get(name, 0))
        #: The page's numbers for the slices.
        self.numbered = pd.Index([*self.charted, *others])
        self.in_sheets = [name for name in self.names if name in self.numbered[:_MOST_IN_SHEETS]]
        #: By group, the largest first. A run whose one variable is a time has one, named "".
        self.timelines = dict(
            sorted(self._timelines().items(), key=lambda item: -self._size(item[1].names))
        )

    def _size(self, names: list[str]) -> int:
        return sum(self.tokens.get(name, 0) for name in names)

    def _timelines(self) -> dict[str, Timeline]:
        """A slice that is too small for a model need not be a time."""
        return self._run.timelines(self.names) or self._run.timelines(self._run.catalog.names)

    def data(self, marks_each: bool) -> dict[str, Any]:
        """`marks_each` gives each slice a mark of its own, unless it has a time or a level."""
        run, names = self._run, self.numbered
        variables = group_and_time(run.variables) or run.variables
        levels = [variables[0].level_of[name] for name in names] if variables else []
        matrix = pairs.matrix(run, pairs.measures(run)[0])[np.ix_(self.rows, self.rows)]
        shape = layout.arrange(
            self.charted, matrix, bool(self.timelines), levels[: len(self.charted)]
        )
        arranged = asdict(shape)
        if levels or (marks_each and not self.timelines):
            groups, labels = pd.factorize(pd.Series(levels or self.charted))
            arranged |= {"groups": groups.tolist(), "labels": labels.tolist()}
        lines = list(self.timelines.values())
        table = {
            "name": names,
            "place": pd.Index(self.names).get_indexer(names),
            "tokens": names.map(self.tokens.get),
            "period": names.map(variables[1].level_of) if variables else names,
            "afterGap": names.isin(_after_gaps(lines, run.catalog.variables)),
        }
        when = {name: time for line in lines for name, time in zip(*line, strict=True)}
        return {
            "slices": columns(pd.DataFrame(table)) | {"time": [when.get(name) for name in names]},
            "charted": len(self.charted),
            "inSheets": names.get_indexer(self.in_sheets).tolist(),
            "timelines": [
                {"label": label, "slices": names.get_indexer(line.names).tolist()}
                for label, line in self.timelines.items()
            ],
            "variables": [variable.name for variable in variables],
            **arranged,
        }


def _after_gaps(lines: list[Timeline], variables: list[Variable]) -> list[str]:
    """The slices that follow a period without text. Text from every fourth year has no gaps.

    >>> from langvar.read.slicing.variables import Source, timelines, variables_of
    >>> for names in ["1990", "1991", "1993"], ["1990", "1991", "1992-1999"]:
    ...     years = variables_of(Source(by="year"), names)
    ...     print(_after_gaps([timelines(years, names)[""]], years))
    ['1993']
    []
    """

    def years(name: str) -> float:
        return max(np.ptp(one.periods.get(one.level_of[name], (0, 0))) for one in variables)

    times = np.unique([time for line in lines for time in line.times])
    longest = _LONG_STEP * np.diff(times).min(initial=np.inf)
    return [
        name
        for line in lines
        for (before, name), step in zip(pairwise(line.names), np.diff(line.times), strict=True)
        if step > max(longest, (years(before) + years(name)) / 2 + 0.01)
    ]

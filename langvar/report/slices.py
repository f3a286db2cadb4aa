"""The slices that the page knows: which the charts have, their groups, and their times."""

from dataclasses import asdict
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from langvar.plots import layout
from langvar.read.slicing.variables import Timeline, Variable, group_and_time, timelines
from langvar.report.encoding import columns
from langvar.report.subject import Subject

#: More slices than this cannot be told apart in a heatmap, and their pairs would fill the page.
MOST_CHARTED = 200
#: A word's sheet also has the largest of the other slices, up to so many in all.
_MOST_IN_SHEETS = 300
#: A line goes on over a period without text, unless its step is this many of the shortest.
_LONG_STEP = 1.5


class PageSlices:
    def __init__(self, subject: Subject) -> None:
        self._corpus, self.names, self.tokens = subject.corpus, subject.names, subject.tokens
        #: The slices that the heatmap and the map have, and their distances by the first measure.
        self.charted = _charted(self.names, self._corpus.run.catalog.names)
        self.matrix = subject.square(subject.measures[0], subject.measures[0].name, self.charted)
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
        by, modelled = self._corpus.by, self._corpus.run.catalog.names
        found = timelines(by, self.names)
        return found if found or self._corpus.is_regrouped else timelines(by, modelled)

    def data(self, marks_each: bool) -> dict[str, Any]:
        """`marks_each` gives each slice a mark of its own, unless it has a time or a level."""
        corpus, names = self._corpus, self.numbered
        variables = group_and_time(corpus.variables) or corpus.variables
        levels = [variables[0].level_of[name] for name in names] if variables else []
        shape = layout.arrange(
            self.charted, self.matrix, bool(self.timelines), levels[: len(self.charted)]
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
            "afterGap": names.isin(_after_gaps(lines, corpus.by)),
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
            "colours": list(map(layout.colour, range(len(arranged["labels"])))),
        }


def _charted(names: list[str], modelled: list[str]) -> list[str]:
    """Evenly chosen: those that have a model, and then others while there is room."""
    chosen, has_model = set[str](), set(modelled)
    for is_modelled in True, False:
        own = [name for name in names if (name in has_model) == is_modelled]
        evenly = np.linspace(0, len(own) - 1, min(len(own), MOST_CHARTED - len(chosen)))
        chosen.update(own[at] for at in evenly.round().astype(int))
    return [name for name in names if name in chosen]


def _after_gaps(lines: list[Timeline], variables: list[Variable]) -> list[str]:
    """The slices that follow a period without text. Text from every fourth year has no gaps.

    >>> from langvar.read.slicing.variables import Source, variables_of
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

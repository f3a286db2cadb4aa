"""Cutting time into named periods, and reading such names back."""

import datetime
import re
from bisect import bisect_right
from itertools import pairwise

from langvar.read.source import Source, edge_date, span_months

_POINT = r"\d{3,4}(?:-\d\d(?:-\d\d)?)?"
_RANGE = re.compile(rf"(\d{{3,4}})[-–_](\d{{3,4}})|({_POINT})\.\.({_POINT})", re.ASCII)


class Periods:
    """The period that each day (see `times`) belongs to."""

    def __init__(self, source: Source) -> None:
        edges = [edge_date(edge) for edge in source.edges]
        self._edges = [edge.year * 10_000 + edge.month * 100 + edge.day for edge in edges]
        self._decades = source.by == "decade" and not source.periodic
        if source.span is not None:
            self._months = span_months(source.span)
        else:
            self._months = {"month": 1, "decade": 120}.get(source.by, 12)
        #: What a time must give for its period to be known.
        self.needs = "month" if self._months % 12 else "year"
        if edges:
            self.needs = "month" if any(edge.month > 1 for edge in edges) else "year"
            self.needs = "day" if any(edge.day > 1 for edge in edges) else self.needs
        self._names = [self._between(a, b - datetime.timedelta(1)) for a, b in pairwise(edges)]

    def name(self, day: int) -> str | None:
        """None outside the edges."""
        year, month = day // 10_000, max(day // 100 % 100, 1)
        if self._edges:
            index = bisect_right(self._edges, year * 10_000 + month * 100 + max(day % 100, 1))
            return self._names[index - 1] if 0 < index < len(self._edges) else None
        if self._decades:
            return f"{year // 10 * 10}s"
        first = (year * 12 + month - 1) // self._months * self._months
        last = first + self._months - 1
        return self._join((first // 12, first % 12 + 1, 1), (last // 12, last % 12 + 1, 1))

    def whole_decades(self) -> bool:
        if self._edges:
            return all(edge % 100_000 == 101 for edge in self._edges)
        return self._months % 120 == 0

    def _between(self, first: datetime.date, last: datetime.date) -> str:
        return self._join((first.year, first.month, first.day), (last.year, last.month, last.day))

    def _join(self, first: tuple[int, int, int], last: tuple[int, int, int]) -> str:
        pattern = {"year": "{}", "month": "{}-{:02}", "day": "{}-{:02}-{:02}"}[self.needs]
        start, end = pattern.format(*first), pattern.format(*last)
        return start if start == end else start + ("-" if self.needs == "year" else "..") + end


def extent(name: str) -> tuple[float, float] | None:
    """The start and end, in fractional years, of the period that a name spells, if it does.

    >>> extent("1950s"), extent("1950-1974"), extent("2015-01..2015-06"), extent("007")
    ((1950.0, 1960.0), (1950.0, 1975.0), (2015.0, 2015.5), None)
    """
    if re.fullmatch(r"[12]?[0-9]{2}0'?s", name):
        year = float(name.rstrip("'s"))
        return year, year + 10
    if found := _RANGE.fullmatch(name):
        first, last = (extent(point) for point in found.groups() if point)
        return (first[0], last[1]) if first and last and first[0] < last[1] else None
    if not re.fullmatch(_POINT, name, re.ASCII) or name.startswith("0"):
        return None
    year, *rest = map(int, name.split("-"))
    try:
        date = datetime.date(int(year), *[*rest, 1, 1][:2])
    except ValueError:
        return None
    start = year + (date.month - 1) / 12 + (date.day - 1) / 372
    return (start, start + (1, 1 / 12, 1 / 372)[len(rest)]) if year < 3000 else None

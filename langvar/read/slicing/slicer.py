"""Which slice a record belongs to, whether it is wanted, and the order of slices."""

import fnmatch
import re
import unicodedata
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Any

import numpy as np

from langvar.errors import LangvarError
from langvar.read.slicing.periods import Periods, extent
from langvar.read.source import PATHS, Source

#: Codes of records that are in no slice, and the reasons that they are counted under.
UNCHOSEN, NO_SLICE, NO_TIME, OUTSIDE, UNJOINED, SEVERAL, COUNTED = range(-1, -8, -1)
REASONS = {
    UNCHOSEN: "slice not chosen",
    NO_SLICE: "no slice",
    NO_TIME: "no time",
    OUTSIDE: "outside the edges",
    UNJOINED: "no row to join",
    SEVERAL: "several values",
}
#: A name is repeated in every table, message and chart.
_LONGEST_NAME = 500
#: Stands for a slash inside a level, so that the only slash in a name is between its levels.
_INNER_SLASH = "\N{DIVISION SLASH}"


class Slicer(dict[Any, int]):
    """Maps a field's value to its slice's index in `names`, or to a negative code."""

    def __init__(self, source: Source) -> None:
        self.names: list[str] = []
        self.periods = Periods(source)
        self._source = source
        self._include = _matcher(source.include)
        self._exclude = _matcher(source.exclude)
        self._levels: dict[str, Slicer] = {}

    def __missing__(self, value: Any) -> int:
        name = self._name(value)
        if not name:
            return NO_SLICE
        if name != value:  # Only strings are remembered: to a dict, 1 and True are one key.
            return self[name]
        if len(name) > _LONGEST_NAME and self._wanted(name):
            raise LangvarError(
                f"A slice would be named {name[:40]!r}..., which has {len(name):,} characters; the "
                f"limit is {_LONGEST_NAME}. Check that --by names a label and not the text, or "
                "leave that slice out with a pattern in slices.exclude."
            )
        self[name] = len(self.names) if self._wanted(name) else UNCHOSEN
        if self[name] >= 0:
            self.names.append(name)
        return self[name]

    def of_values(self, values: Sequence[Any]) -> np.ndarray:
        """A list of one value is that value. Raises TypeError for objects."""
        try:
            return np.fromiter(map(self.__getitem__, values), np.int32, len(values))
        except TypeError:
            return np.fromiter(map(self._of_any, values), np.int32, len(values))

    def _of_any(self, value: Any) -> int:
        if not isinstance(value, list):
            return self[value]
        names = set(map(self._name, set(value))) - {""}
        return SEVERAL if len(names) > 1 else self[min(names, default="")]

    def of_days(self, days: np.ndarray) -> np.ndarray:
        distinct, inverse = np.unique(days, return_inverse=True)
        return np.array([self._of_day(day) for day in distinct.tolist()], np.int32)[inverse]

    def levels(self, variable: str) -> "Slicer":
        """The slicer of one variable. If it is the only one, its levels are the slices."""
        if variable == self._source.by:
            return self
        if variable not in self._levels:
            self._levels[variable] = Slicer(self._source.alone(variable))
        return self._levels[variable]

    def of_levels(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """The slices of two variables, from the codes that their own slicers gave."""
        codes = np.minimum(first, second)  # COUNTED is the lowest code, so it is kept.
        rows = codes >= 0
        one, other = (self.levels(variable).names for variable in self._source.variables)
        pairs = first[rows].astype(np.int64) * len(other) + second[rows]
        distinct, inverse = np.unique(pairs, return_inverse=True)
        levels = ((one[pair // len(other)], other[pair % len(other)]) for pair in distinct.tolist())
        codes[rows] = self.of_values(list(map(name_of, levels)))[inverse]
        return codes

    def _of_day(self, day: int) -> int:
        if day < 0:
            return NO_TIME
        name = self.periods.name(day)
        return OUTSIDE if name is None else self[name]

    def _name(self, value: Any) -> str:
        if isinstance(value, str):
            name = as_level(value.encode(errors="replace").decode())
            if self._source.timed and re.fullmatch(r"\d+\.0+", name):  # A year saved as a float.
                return name.partition(".")[0]
            return name
        return spelled(value)

    def _wanted(self, name: str) -> bool:
        if self._source.chosen is not None and name not in self._source.chosen:
            return False
        if self._include and not self._include.match(name):
            return False
        return not (self._exclude and self._exclude.match(name))


def as_level(value: str) -> str:
    return unicodedata.normalize("NFC", value).strip()


def name_of(levels: Sequence[str]) -> str:
    """The name of the slice that has these one or two levels."""
    inner = _INNER_SLASH if len(levels) > 1 else "/"
    return "/".join(level.replace("/", inner) for level in levels)


def spelled(value: Any) -> str:
    """A value that is not text, as the name of a slice. Empty for no value."""
    if value is None or value != value:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, list):
        return "+".join(dict.fromkeys(filter(None, map(spelled, value))))
    if isinstance(value, Decimal):  # Its column's scale pads it: 0E-9 is 0.
        whole, _, fraction = f"{value:f}".partition(".")
        return f"{whole}.{fraction.rstrip('0')}".removesuffix(".")
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _matcher(patterns: Sequence[str]) -> re.Pattern[str] | None:
    """Matches each pattern as a glob, and as a name that happens to hold brackets."""
    texts = [unicodedata.normalize("NFC", pattern) for pattern in patterns]
    choices = [*map(fnmatch.translate, texts), *(re.escape(text) + r"\Z" for text in texts)]
    return re.compile("|".join(choices)) if choices else None


def arrange(names: Iterable[str], source: Source) -> tuple[list[str], list[float] | None]:
    """Slices in display order and, if they are all times, their midpoints in fractional years.

    >>> arrange(["1960s", "1950s"], Source(by="decade"))
    (['1950s', '1960s'], [1955.0, 1965.0])
    >>> arrange(["part10", "Part2"], Source(by="file"))
    (['Part2', 'part10'], None)
    >>> arrange(["b/999", "a/1950", "a/999"], Source(by="party,year"))
    (['a/999', 'a/1950', 'b/999'], None)
    """
    ordered = sorted(names, key=_natural)
    if len(source.variables) == 2 and all(name.count("/") == 1 for name in ordered):
        for side in 1, 0:
            level = {name: name.split("/")[side].replace(_INNER_SLASH, "/") for name in ordered}
            levels = arrange(set(level.values()), source.alone(source.variables[side]))[0]
            rank = {name: number for number, name in enumerate(levels)}
            ordered.sort(key={name: rank[level[name]] for name in ordered}.__getitem__)
        return ordered, None
    midpoints = {}
    for name in ordered:
        period = period_of(name, source)
        if period is None:
            return ordered, None
        midpoints[name] = sum(period) / 2
    ordered.sort(key=midpoints.__getitem__)
    return ordered, [midpoints[name] for name in ordered] or None


def period_of(name: str, source: Source) -> tuple[float, float] | None:
    """Its start and end in years, if a slice's name is a time."""
    if source.by in PATHS:
        name = re.sub(r"^R[CS]_", "", name.rpartition("/")[2])
    period = extent(name)
    if period is None or (not source.timed and not 1000 <= period[0] < 2200):
        return None  # A room number is not a year.
    if source.by.lower() == "decade" and not source.periodic and re.fullmatch(r"\d+0", name):
        return period[0], period[0] + 10
    return period


def _natural(name: str) -> tuple[list[Any], str]:
    runs = re.split(r"([0-9]{1,18})", name.casefold())
    return [int(run) if index % 2 else run for index, run in enumerate(runs)], name

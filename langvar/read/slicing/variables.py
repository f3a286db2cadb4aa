"""The one or two variables that slices are made from. `West/1960s` is only a slice's label."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct

from langvar.read.slicing.slicer import arrange, period_of
from langvar.read.source import Source


class Variable(Struct, frozen=True):
    name: str
    #: In display order.
    levels: list[str]
    #: The start and the end, in years, of each level that is a time.
    periods: dict[str, tuple[float, float]]
    #: By the name of each slice.
    level_of: dict[str, str]

    @property
    def times(self) -> list[float] | None:
        """The levels' midpoints in years, if they are all times."""
        if not self.levels or len(self.periods) < len(self.levels):
            return None
        return [sum(self.periods[level]) / 2 for level in self.levels]

    def among(self, names: Sequence[str]) -> "Variable":
        """For just these slices."""
        level_of = {name: self.level_of[name] for name in names}
        used = set(level_of.values())
        levels = [level for level in self.levels if level in used]
        periods = {level: self.periods[level] for level in levels if level in self.periods}
        if len(periods) == len(levels):
            levels.sort(key=lambda level: sum(periods[level]))
        return Variable(self.name, levels, periods, level_of)


class Timeline(NamedTuple):
    """Slices in time order, and their midpoints in years."""

    names: list[str]
    times: list[float]


def variable_of(source: Source, level_of: dict[str, str]) -> Variable:
    """For a source of one variable."""
    levels = arrange(set(level_of.values()), source)[0]
    periods = {level: period for level in levels if (period := period_of(level, source))}
    return Variable(source.by, levels, periods, level_of)


def variables_of(source: Source, names: Sequence[str]) -> list[Variable]:
    """From the names that the slicer gave.

    >>> bloc, decade = variables_of(Source(by="bloc,decade"), ["East/1960s", "West/1950s"])
    >>> bloc.levels, bloc.times, decade.levels, decade.times
    (['East', 'West'], None, ['1950s', '1960s'], [1955.0, 1965.0])
    """
    # One field may have a comma in its name.
    if len(source.variables) == 1 or any(name.count("/") != 1 for name in names):
        return [variable_of(source, {name: name for name in names})]
    return [
        variable_of(Source(by=field), {name: name.split("/")[side] for name in names})
        for side, field in enumerate(source.variables)
    ]


def both(variables: Sequence[Variable]) -> list[Variable]:
    """The variables if there are two, and otherwise none."""
    return list(variables) if len(variables) == 2 else []


def group_and_time(variables: Sequence[Variable]) -> tuple[Variable, Variable] | None:
    """Two variables in that order, if one is a time. Of two times, the first makes the groups."""
    if not any(one.times for one in both(variables)):
        return None
    first, second = variables
    return (first, second) if second.times else (second, first)


def timelines(variables: Sequence[Variable], names: Sequence[str]) -> dict[str, Timeline]:
    """These slices through time: by group, or under "" if the time is the only variable."""
    variables = [one.among(names) for one in variables]
    if not (found := group_and_time(variables)):
        times = variables[0].times if variables else None
        return {"": Timeline(variables[0].levels, times)} if times else {}
    group, time = found
    when = dict(zip(time.levels, time.times or (), strict=True))
    lines = {level: Timeline([], []) for level in group.levels}
    for name in sorted(names, key=lambda name: when[time.level_of[name]]):
        lines[group.level_of[name]].names.append(name)
        lines[group.level_of[name]].times.append(when[time.level_of[name]])
    return lines

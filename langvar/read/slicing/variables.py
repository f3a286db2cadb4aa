"""The two variables behind slices that are named like `West/1960s`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from langvar.read.slicing.slicer import arrange
from langvar.read.source import Source


@dataclass(frozen=True)
class Variable:
    name: str
    #: In display order.
    levels: list[str]
    #: The levels' midpoints in years, if they are times.
    times: list[float] | None
    #: By the name of each slice.
    level_of: dict[str, str]


class Timeline(NamedTuple):
    """Slices in time order, and their midpoints in years."""

    names: list[str]
    times: list[float]


def variables_of(by: str | None, names: Sequence[str]) -> list[Variable]:
    """Both variables of these slices, or none if they were sliced by one.

    >>> bloc, decade = variables_of("bloc,decade", ["East/1960s", "West/1950s", "West/1960s"])
    >>> bloc.levels, bloc.times, decade.levels, decade.times
    (['East', 'West'], None, ['1950s', '1960s'], [1955.0, 1965.0])
    """
    fields = [field.strip() for field in (by or "").split(",")]
    # One field may have a comma in its name.
    if len(fields) != 2 or any(name.count("/") != 1 for name in names):
        return []
    found = []
    for side, field in enumerate(fields):
        level_of = {name: name.split("/")[side] for name in names}
        found.append(Variable(field, *arrange(set(level_of.values()), Source(by=field)), level_of))
    return found


def group_and_time(variables: Sequence[Variable]) -> tuple[Variable, Variable] | None:
    """The two in that order, if one is a time. Of two times, the first makes the groups."""
    if not any(one.times for one in variables):
        return None
    first, second = variables
    return (first, second) if second.times else (second, first)


def timelines(variables: Sequence[Variable]) -> dict[str, Timeline]:
    """Each group's slices through time; none unless one of two variables is a time."""
    if not (both := group_and_time(variables)):
        return {}
    group, time = both
    when = dict(zip(time.levels, time.times or (), strict=True))
    found = {level: Timeline([], []) for level in group.levels}
    for name in sorted(group.level_of, key=lambda name: when[time.level_of[name]]):
        found[group.level_of[name]].names.append(name)
        found[group.level_of[name]].times.append(when[time.level_of[name]])
    return found

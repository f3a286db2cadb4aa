"""The day (see `times`) that the names of a file and of its folders give."""

import datetime
import re
from collections.abc import Sequence

import numpy as np

from langvar.read.files import naming
from langvar.read.files.member import Member
from langvar.read.slicing import times
from langvar.read.slicing.periods import extent

#: An earlier year in a name is more likely to be a catalogue number.
_FIRST_LIKELY_YEAR = 1450
#: Folders that are a date and nothing else: 1995, 1990s, 1990-1994, 1995-03 or 1995/03/21.
_DATE_FOLDERS = re.compile(r"(?<![^/])(?:1\d{3}|20\d\d)(?:'?s|[-–_]\d{4}|(?:[-_./]\d\d){0,2})(?=/)")


def of_member(member: Member, only: str | None, needs: str) -> tuple[int, bool]:
    """As `of_path`. `only` may say to look at the "file" or the "folder" alone."""
    stem = "" if only == "folder" else naming.stem(member.path)
    return of_path(stem, [] if only == "file" else member.folders, needs)


def is_dated(member: Member) -> bool:
    day, is_doubtful = of_member(member, None, "year")
    return day > 0 and not is_doubtful


def of_path(stem: str, folders: Sequence[str], needs: str) -> tuple[int, bool]:
    """A file's day, and whether its names leave that in doubt. The nearest folder is the last.

    >>> of_path("cat1234_1995", ["speeches"], "year"), of_path("doc_1742", ["1995"], "year")
    ((19950000, False), (19950000, True))
    >>> of_path("1954_a", ["1950s"], "year"), of_path("a", ["1995", "03", "news"], "month")
    ((19540000, False), (19950300, False))
    """
    dated = _DATE_FOLDERS.findall("/".join([*folders, ""]))
    folder = dated[-1].replace("/", "-") if dated else "".join(folders[-1:])
    own, around = _likely(times.in_name(stem)), _likely(times.in_name(folder))[:1]
    conflict = False
    if own and around:
        first, end = _years(folder, around[0])
        agreeing = [day for day in own if first <= day // 10_000 < end]
        conflict = not agreeing
        # A number may be anything, but a whole date is meant as one.
        own = agreeing or [day for day in own if not dated or day % 100]
    days = np.array(own if conflict and own else own + around, np.int64)
    days = days[~times.coarse(days, needs)]
    if not len(days):
        return times.MISSING, False
    several = len({day // 10_000 for day in own}) > 1
    return int(days[0]), conflict or several or not _is_likely(days[0])


def _likely(days: list[int]) -> list[int]:
    """Whole dates if there are any, or else the years that are likely to be meant as such."""
    likely = list(filter(_is_likely, days)) or days
    return [day for day in likely if day % 100] or likely


def _is_likely(day: int) -> bool:
    return _FIRST_LIKELY_YEAR <= day // 10_000 <= datetime.date.today().year


def _years(folder: str, day: int) -> tuple[int, float]:
    """The first year that a folder may hold, and the end. One named 1950 may hold a decade."""
    year = day // 10_000
    period = extent(folder) or (year, year + 1)
    return year, max(period[1], year + (1 if year % 10 else 10))

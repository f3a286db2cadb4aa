"""Reading times as people and programs write them.

A *day* is the integer YYYYMMDD, with 00 for a month or a day that the value does not give.
"""

import datetime
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal
from functools import lru_cache
from itertools import takewhile
from typing import Any

import numpy as np
import pyarrow as pa

from langvar import columns
from langvar.read.files.member import Member
from langvar.read.slicing.slicer import spelled
from langvar.read.source import ReadOptions

#: In place of a day: there is no value, or it cannot be read, or day and month could be swapped.
MISSING, BAD, AMBIGUOUS = -1, -2, -3

_ORDERS = frozenset(["day-first", "month-first"])
ABSENT = {"", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "-", "\\n"}
_NUMBER = re.compile(r"-?\d{1,19}(\.\d*)?(e\+?\d{1,2})?", re.ASCII)
#: A date in digits and whatever follows it, or else a time of day.
_WITH_CLOCK = re.compile(
    r"^(\d+[-/.年] ?\d+[-/.月] ?\d+|\d{8}(?=[t ]\d\d))(?:$|[t ,_z+日].*)"
    r"|\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m)?(?: ?[a-z]{0,3}[-+]\d\d:?\d\d)?"
)
_DIGITS = re.compile(r"\d{4}([-/.年月] ?\d\d?){1,2}月?|\d\d?[-/.]\d{4}|\d{8}")
_YEAR_MONTH_DAY = re.compile(r"(?!00)(?:\d{4}/(?:[a-z]+|0?[1-9]|1[0-2])(/\d\d?)?|(\d{8}))")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4})")
_QUARTER = re.compile(r"(\d{4})[- ]?q[1-4]")
_IN_NAME = re.compile(r"(?<!\d)(1\d{3}|20\d\d)(?:([-_.]?)(\d\d)\2(\d\d)|-(\d\d))?(?!\d)")
#: Six digits are often an id, so they are a month only from 1900 on, and in want of another date.
_MONTH_IN_NAME = re.compile(r"(?<![^\W_])((?:19|20)\d\d)(0[1-9]|1[0-2])(?![^\W_])")


class MixedOrders(Exception):
    """A file has dates with the day first and dates with the month first."""


@dataclass
class Clock:
    """Reads the times of one file, all of whose dates have the day and the month in one order."""

    format: str | None
    #: Whether the slices depend on more than the year.
    precise: bool
    #: The orders that dates such as 25/03/2015 have shown.
    shown: set[str] = field(default_factory=set)
    #: Gives the order that the file shows first, wherever that is.
    first_shown: Callable[[], set[str]] = set
    #: Whether six digits were read as a year and a month, but could be a short date.
    doubtful: bool = False
    #: The last year that two digits can stand for, and whether any were read.
    latest_year: int = field(default_factory=lambda: datetime.date.today().year)
    short_years: bool = False

    def days(self, values: Sequence[Any] | pa.Array) -> np.ndarray:
        """Of an array of strings, only the distinct dates reach Python."""
        if not isinstance(values, pa.Array):
            return self._from_values(values)
        import pyarrow.compute as pc

        if "%" not in (self.format or "") and len(values):
            if pc.ascii_is_decimal(values).false_count == 0:
                return self._from_numbers(columns.floats(values))
            if pc.match_substring_regex(values, r"^\d{4}-\d\d-\d\d[T ]").false_count == 0:
                values = pc.utf8_slice_codeunits(values, 0, len("YYYY-MM-DD"))
        encoded = values.dictionary_encode()
        return self._from_values(encoded.dictionary.to_pylist())[columns.integers(encoded.indices)]

    def _from_values(self, values: Sequence[Any]) -> np.ndarray:
        if values and isinstance(values[0], str) and not values[0].isdigit():
            return self._from_texts(values)
        with suppress(TypeError, ValueError, OverflowError):
            numbers = np.fromiter(map(float, values), np.float64, len(values))
            dotted = (numbers < 10_000) & (numbers != np.floor(numbers))  # 2015.03 is a month.
            if "%" not in (self.format or "") and not dotted.any():
                return self._from_numbers(numbers)
        return self._from_texts(values)

    def _from_numbers(self, numbers: np.ndarray) -> np.ndarray:
        days = np.where(np.isnan(numbers), MISSING, BAD)
        size = np.abs(numbers)
        if self.format in ("seconds", "milliseconds"):
            unit = 1 if self.format == "seconds" else 1000
            rows = size < 6e10 * unit
            days[rows] = _from_seconds(numbers[rows] / unit)
            return days
        # From 1653 to 2286, less the years around 1970 in which the unit cannot be told.
        for scale in 1, 1e3, 1e6, 1e9:
            rows = (size >= 1e8 * scale) & (size < 1e10 * scale)
            days[rows] = _from_seconds(numbers[rows] / scale)
        rows = (numbers >= 100) & (numbers < 3000)
        days[rows] = numbers[rows].astype(np.int64) * 10_000
        # A date with its hour, or its hour and minute, would pass for seconds or milliseconds.
        for scale in 100, 10_000:
            rows = (numbers >= 19e6 * scale) & (numbers < 21e6 * scale)
            if rows.any():
                date, clock = np.divmod(numbers[rows], scale)
                valid = (_from_digits(date) > 0) & (clock < 0.24 * scale) & (clock % 100 < 60)
                days[rows] = np.where(valid & (numbers[rows] % 86_400 > 0), BAD, days[rows])
        rows = (numbers >= 100_001) & (numbers < 3e7)
        days[rows] = _from_digits(numbers[rows])
        # 150301 is 1 March 2015 rather than January 1503. From 1800 on, a month is more likely.
        short = rows & (numbers < 1e6) & (days > 0) & ((days // 10_000 - 1) % 100 < 12)
        days[short & (numbers < 180_000)] = BAD
        self.doubtful |= bool(np.any(short & (days > 0)))
        return days

    def _from_texts(self, values: Sequence[Any]) -> np.ndarray:
        texts = [_as_text(value).strip().lower() for value in values]
        distinct = set(texts)
        found = dict.fromkeys(distinct & ABSENT, MISSING)
        distinct -= ABSENT
        if self.format and "%" in self.format:
            self.short_years = bool(re.search("%[yx]", self.format))
            latest = self.latest_year if self.short_years else None
            found.update({text: _from_pattern(text, self.format, latest) for text in distinct})
        else:
            numbers = [t for t in distinct if _NUMBER.fullmatch(t) and not _dotted_month(t)]
            found.update(zip(numbers, self._from_numbers(np.array(numbers, float)), strict=True))
            distinct.difference_update(numbers)
            dates = {text: _without_clock(text) for text in distinct}
            days = self._pick_readings({date: _readings(date) for date in set(dates.values())})
            found.update({text: days[date] for text, date in dates.items()})
        return np.fromiter(map(found.__getitem__, texts), np.int64, len(texts))

    def _pick_readings(self, readings: dict[str, dict[str, int]]) -> dict[str, int]:
        year_last = [options for options in readings.values() if options.keys() & _ORDERS]
        self.shown.update(*(options for options in year_last if len(options) == 1))
        orders = _ORDERS & {self.format} or _ORDERS
        if year_last and self.precise and self.format not in _ORDERS:
            self.shown |= self.first_shown()
            if self.shown == _ORDERS:
                raise MixedOrders
            orders = _ORDERS & self.shown or _ORDERS
        days = {}
        for date, options in readings.items():
            valid = {day for order, day in options.items() if not order or order in orders}
            vague = AMBIGUOUS if self.precise else max(valid, default=0) // 10_000 * 10_000
            days[date] = vague if len(valid) == 2 else max(valid, default=BAD)
        return days


def clock_of(member: Member, options: ReadOptions, precise: bool) -> Clock:
    clock = Clock(options.time_format, precise, member.date_orders, member.first_date_order)
    clock.latest_year = options.latest_year or clock.latest_year
    return clock


def written(day: int) -> str:
    """
    >>> written(20150321), written(20150300), written(20150000), written(0)
    ('2015-03-21', '2015-03', '2015', '')
    """
    parts = (f"{day // 10_000}", f"{day // 100 % 100:02}", f"{day % 100:02}")
    return "-".join(takewhile(int, parts))


def _as_text(value: Any) -> str:
    """A list of several times stays a list, which is no time."""
    if value is None or (isinstance(value, list) and len(value) < 2):
        return _as_text(value[0]) if value else ""
    return spelled(value) if isinstance(value, bytes | Decimal) else str(value)


def _without_clock(text: str) -> str:
    return _WITH_CLOCK.sub(lambda found: found[1] or " ", text[:100])


@lru_cache(maxsize=1 << 16)
def _readings(date: str) -> dict[str, int]:
    """The days that a date can stand for, by the order of day and month if that matters."""
    if found := _YEAR_LAST.fullmatch(date):
        first, second, year = map(int, found.group(1, 3, 4))
        days = {"day-first": _day(year, second, first), "month-first": _day(year, first, second)}
    elif found := _QUARTER.fullmatch(date):
        days = {"": _day(int(found[1]))}
    else:
        days = {"": _parse(date)}
    return {order: day for order, day in days.items() if day != BAD}


def _parse(date: str) -> int:
    """dateutil makes a date of almost anything, so it is given only what has a year and a month."""
    from dateutil import parser

    months = list(filter(parser.parserinfo().month, re.findall("[a-z]+", date)))
    numbers = sorted(re.findall(r"\d+", date), key=lambda number: len(number) != 4)
    ordered = "/".join([*numbers[:1], *months, *numbers[1:]])
    if (months or _DIGITS.fullmatch(date)) and (found := _YEAR_MONTH_DAY.fullmatch(ordered)):
        with suppress(ValueError, OverflowError):
            moment = parser.parse(ordered, default=datetime.datetime(2000, 1, 1), yearfirst=True)
            return _day(moment.year, moment.month, moment.day if found[1] or found[2] else None)
    return BAD


def in_name(name: str) -> list[int]:
    """What could be dates in the name of a file or a folder.

    >>> in_name("1790_washington"), in_name("news-2016-11-08_1742"), in_name("speech17")
    ([17900000], [20161108, 17420000], [])
    >>> in_name("41320_200509")
    [20050900]
    """
    days = []
    for found in _IN_NAME.finditer(name):
        day = _day(*(int(number) for number in found.group(1, 3, 4, 5) if number))
        days.append(day if day != BAD else _day(int(found[1])))
    return days or [_day(int(year), int(month)) for year, month in _MONTH_IN_NAME.findall(name)]


def coarse(days: np.ndarray, needs: str) -> np.ndarray:
    """Which days lack the month or the day that their period depends on."""
    known = {"year": days, "month": days // 100 % 100, "day": days % 100}[needs]
    return (days > 0) & (known == 0)


def _day(year: int, month: int | None = None, day: int | None = None) -> int:
    try:
        datetime.date(year, 1 if month is None else month, 1 if day is None else day)
    except ValueError:
        return BAD
    return year * 10_000 + (month or 0) * 100 + (day or 0)


def _dotted_month(text: str) -> bool:
    return bool(re.fullmatch(r"\d{4}\.(0[1-9]|1[0-2])|\d\d?\.\d{4}", text))


def _from_digits(numbers: np.ndarray) -> np.ndarray:
    """YYYYMMDD or YYYYMM."""

    def day(number: int) -> int:
        if number > 1e7:
            return _day(number // 10_000, number // 100 % 100, number % 100)
        return _day(*divmod(number, 100)) if 130_000 < number < 210_000 else BAD

    distinct, inverse = np.unique(numbers, return_inverse=True)
    return np.array([day(int(number)) for number in distinct], np.int64)[inverse]


def _from_seconds(seconds: np.ndarray) -> np.ndarray:
    dates = np.floor(seconds / 86_400).astype(np.int64).astype("datetime64[D]")
    months = dates.astype("datetime64[M]")
    year, month = np.divmod(months.astype(np.int64) + 1970 * 12, 12)
    return year * 10_000 + (month + 1) * 100 + (dates - months).astype(np.int64) + 1


def _from_pattern(text: str, pattern: str, latest_year: int | None) -> int:
    """With a `latest_year`, the year is put in the century that ends with it."""
    try:
        moment = datetime.datetime.strptime(text.upper(), pattern)
    except ValueError:
        return BAD
    year = latest_year - (latest_year - moment.year) % 100 if latest_year else moment.year
    if not re.search("%[mbBjcxUWV]", pattern):
        return _day(year)
    return _day(year, moment.month, moment.day if re.search("%[djcxuw]", pattern) else None)

"""Reading times as people and programs write them.

A *day* is the integer YYYYMMDD, with 00 for a month or a day that the value does not give.
"""

import datetime
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

#: In place of a day: there is no value, or it cannot be read, or day and month could be swapped.
MISSING, BAD, AMBIGUOUS = -1, -2, -3

_MONTHS = "january february march april may june july august september october november december"
_MONTH = {name[:n]: i for i, name in enumerate(_MONTHS.split(), 1) for n in (3, 4, None)}
_ABSENT = {"", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "-", "\\n"}
_NUMBER = re.compile(r"-?\d{1,19}(\.\d*)?(e\+?\d{1,2})?", re.ASCII)
_YEAR_FIRST = re.compile(r"(\d{4})[-/.年] ?(\d\d?)(?:[-/.月] ?(\d\d?)(?:$|[t ,_z+日].*)|月?)")
_COMPACT = re.compile(r"(\d{4})(\d\d)(\d\d)[t ]\d\d.*")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4})(?:$|[t ,].*)")
_MONTH_YEAR = re.compile(r"(\d\d?)[-/.](\d{4})")
_CLOCK = re.compile(r"\d\d?:\d\d(:\d\d(\.\d+)?)?( ?[ap]m)?( ?[a-z]{0,3}[-+]\d\d:?\d\d)?")
_IN_NAME = re.compile(r"(?<!\d)(1\d{3}|20\d\d)(?:([-_.]?)(\d\d)\2(\d\d)|-(\d\d))?(?!\d)")


class Clock:
    """Reads the times of one file, and learns from them whether days or months come first."""

    def __init__(self, time_format: str | None, precise: bool) -> None:
        self._format = time_format
        #: Whether the slices depend on more than the year.
        self._precise = precise
        self._orders = {time_format} if time_format in ("day-first", "month-first") else set()
        self._told = bool(self._orders)

    def days(self, values: Sequence[Any]) -> np.ndarray:
        if self._format and "%" in self._format:
            return self._each(values)
        try:
            if values and isinstance(values[0], str) and not values[0].isdigit():
                return self._each(values)
            numbers = np.fromiter(map(float, values), np.float64, len(values))
        except (TypeError, ValueError, OverflowError):
            return self._each(values)
        return self._each(values) if self._fractions(numbers) else self._numbers(numbers)

    @staticmethod
    def _fractions(numbers: np.ndarray) -> bool:
        """Whether some are like 2015.03, which is a month and not a number."""
        return bool(np.any((numbers < 10_000) & (numbers != np.floor(numbers))))

    def _numbers(self, numbers: np.ndarray) -> np.ndarray:
        days = np.where(np.isnan(numbers), MISSING, BAD)
        size = np.abs(numbers)
        if self._format in ("seconds", "milliseconds"):
            unit = 1 if self._format == "seconds" else 1000
            rows = size < 6e10 * unit
            days[rows] = _from_seconds(numbers[rows] / unit)
            return days
        # From 1653 to 2286, less the years around 1970 in which the unit cannot be told.
        for scale in 1, 1e3, 1e6, 1e9:
            rows = (size >= 1e8 * scale) & (size < 1e10 * scale)
            days[rows] = _from_seconds(numbers[rows] / scale)
        rows = (numbers >= 100) & (numbers < 3000)
        days[rows] = numbers[rows].astype(np.int64) * 10_000
        rows = (numbers >= 100_001) & (numbers < 3e7)
        distinct, inverse = np.unique(numbers[rows], return_inverse=True)
        days[rows] = np.array([_from_digits(int(n)) for n in distinct], np.int64)[inverse]
        return days

    def _each(self, values: Sequence[Any]) -> np.ndarray:
        texts = ["" if value is None else str(value).strip().lower() for value in values]
        distinct = set(texts)
        found = dict.fromkeys(distinct & _ABSENT, MISSING)
        distinct -= _ABSENT
        if self._format and "%" in self._format:
            found.update({text: _from_pattern(text, self._format) for text in distinct})
        else:
            numbers = [t for t in distinct if _NUMBER.fullmatch(t) and not _dotted_month(t)]
            found.update(zip(numbers, self._numbers(np.array(numbers, float)), strict=True))
            distinct.difference_update(numbers)
            self._learn(distinct)
            found.update({text: self._parse(text) for text in distinct})
        return np.fromiter(map(found.__getitem__, texts), np.int64, len(texts))

    def _learn(self, texts: set[str]) -> None:
        for found in () if self._told else filter(None, map(_YEAR_LAST.fullmatch, texts)):
            first, second = int(found[1]), int(found[3])
            if min(first, second) <= 12 < max(first, second) <= 31:
                self._orders.add("day-first" if first > 12 else "month-first")

    def _parse(self, text: str) -> int:
        if found := _YEAR_FIRST.fullmatch(text) or _COMPACT.fullmatch(text):
            return _day(*(int(number) for number in found.groups() if number))
        if found := _YEAR_LAST.fullmatch(text):
            return self._year_last(int(found[1]), int(found[3]), int(found[4]))
        if found := _MONTH_YEAR.fullmatch(text):
            return _day(int(found[2]), int(found[1]))
        return _from_words(text) if len(text) < 100 else BAD

    def _year_last(self, first: int, second: int, year: int) -> int:
        readings = {
            "day-first": _day(year, second, first),
            "month-first": _day(year, first, second),
        }
        orders = self._orders or readings
        valid = {readings[order] for order in orders if order} - {BAD}
        if len(valid) == 2:
            return AMBIGUOUS if self._precise else year * 10_000
        return valid.pop() if valid else BAD


def in_name(name: str) -> int:
    """The first date in a file's name.

    >>> in_name("1790_washington"), in_name("news-2016-11-08"), in_name("speech17")
    (17900000, 20161108, -1)
    """
    found = _IN_NAME.search(name)
    if not found:
        return MISSING
    day = _day(*(int(number) for number in found.group(1, 3, 4, 5) if number))
    return day if day != BAD else _day(int(found[1]))


def _day(year: int, month: int | None = None, day: int | None = None) -> int:
    try:
        datetime.date(year, 1 if month is None else month, 1 if day is None else day)
    except ValueError:
        return BAD
    return year * 10_000 + (month or 0) * 100 + (day or 0)


def _dotted_month(text: str) -> bool:
    return bool(re.fullmatch(r"\d{4}\.(0[1-9]|1[0-2])|\d\d?\.\d{4}", text))


def _from_digits(number: int) -> int:
    if number < 300_000:
        return _day(*divmod(number, 100))
    return _day(number // 10_000, number // 100 % 100, number % 100) if number > 1e7 else BAD


def _from_seconds(seconds: np.ndarray) -> np.ndarray:
    dates = np.floor(seconds / 86_400).astype(np.int64).astype("datetime64[D]")
    months = dates.astype("datetime64[M]")
    year, month = np.divmod(months.astype(np.int64) + 1970 * 12, 12)
    return year * 10_000 + (month + 1) * 100 + (dates - months).astype(np.int64) + 1


def _from_pattern(text: str, pattern: str) -> int:
    try:
        moment = datetime.datetime.strptime(text.upper(), pattern)
    except ValueError:
        return BAD
    if not re.search("%[mbBjcxUWV]", pattern):
        return _day(moment.year)
    return _day(moment.year, moment.month, moment.day if re.search("%[djcxuw]", pattern) else None)


def _from_words(text: str) -> int:
    """A date with an English month and a year of four digits, in any order."""
    text = _CLOCK.sub(" ", text)
    months = [_MONTH[word] for word in re.findall("[a-z]+", text) if word in _MONTH]
    numbers = sorted(re.findall("[0-9]+", text), key=len, reverse=True)
    if len(months) != 1 or [len(number) for number in numbers] not in ([4], [4, 1], [4, 2]):
        return BAD
    return _day(int(numbers[0]), months[0], *map(int, numbers[1:]))

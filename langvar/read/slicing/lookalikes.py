"""Labels that may be one label typed in two ways. They are kept apart, and get a warning."""

import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any

from langvar import columns
from langvar.errors import listing
from langvar.read.source import Source

#: So many units are compared. More than that are identifiers, which nobody typed.
_MOST_UNITS = 5000


def _loosely(label: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", label).casefold().split()).rstrip(".")


def slice_warnings(names: Iterable[str], source: Source) -> list[str]:
    """About the names of slices, or the levels of two variables.

    >>> slice_warnings(["Left/1990", "left./1991", "Right/1990"], Source(by="party,year"))[0][:60]
    "These are kept apart, but look alike: 'Left' and 'left.'. If"
    """
    spellings: dict[tuple[int, str], set[str]] = {}
    for name in names:
        for side, level in enumerate(name.split("/", len(source.variables) - 1)):
            spellings.setdefault((side, _loosely(level)), set()).add(level)
    alike = [" and ".join(map(repr, sorted(own))) for own in spellings.values() if len(own) > 1]
    if not alike:
        return []
    return [
        f"These are kept apart, but look alike: {listing(sorted(alike), 5)}. If they are one "
        "slice, spell them alike, or give them one label with --join."
    ]


class UnitSpellings:
    """Watches the first units of an input group."""

    def __init__(self) -> None:
        self._first: dict[str, str] = {}

    def first_lookalike(self, values: Sequence[Any]) -> int | None:
        """The position of a value that looks like an earlier one, but is another unit."""
        if len(self._first) >= _MOST_UNITS:
            return None
        values = columns.as_list(values)
        for value in dict.fromkeys(value for value in values if type(value) is str):
            unit = unicodedata.normalize("NFC", value).strip()
            if self._first.setdefault(_loosely(unit), unit) != unit and _loosely(unit):
                return values.index(value)
            if len(self._first) >= _MOST_UNITS:
                break
        return None

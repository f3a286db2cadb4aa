"""Units, such as authors or countries, as hashes. Their names go no further than this."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from decimal import Decimal
from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa

from langvar import columns
from langvar.read.slicing.slicer import spelled
from langvar.tokens import BIN_SHIFT, BINS, FOLD_SHIFT, FOLDS

#: A field whose first values are longer than this on average holds text, not names.
_LONGEST_NAME, _VALUES_JUDGED = 200, 100
_MARK = "langvar-unit:"
_MARKED = re.compile(_MARK + "[0-9a-f]{16}")
_NO_UNIT = frozenset(["[deleted]", "[removed]", "NaN", "nan"])
_WHOLE_NUMBER = re.compile(r"(-?[0-9]+)\.0+")


def hashes(values: Sequence[Any] | pa.Array) -> np.ndarray:
    """A uint64 for each value, the same in every format and run. 0 stands for no unit.

    >>> len(set(hashes([7, 7.0, " 7"]))), hashes([None, "", "[deleted]"]).tolist()
    (1, [0, 0, 0])
    """
    if isinstance(values, pa.Array):
        found, is_plain = _hash(values)
        if is_plain:
            return found
        values = values.to_pylist()
    if set(map(type, values)) - {str}:
        values = [value if type(value) is str else _spelling(value) for value in values]
    distinct = {value: index for index, value in enumerate(dict.fromkeys(values))}
    spellings = list(map(_spelling, distinct))
    found, _ = _hash(columns.strings(spellings))
    for index, spelling in enumerate(spellings):
        if spelling.startswith(_MARK) and _MARKED.fullmatch(spelling):
            found[index] = int(spelling.removeprefix(_MARK), 16)
    return found[np.fromiter(map(distinct.__getitem__, values), np.int64, len(values))]


def are_names(values: Sequence[Any] | pa.Array) -> bool:
    """Whether a column could name units, to judge by its start."""
    first = columns.as_list(values[:_VALUES_JUDGED])
    return sum(len(str(value)) for value in first) <= _LONGEST_NAME * len(first)


def of_years(years: np.ndarray) -> np.ndarray:
    """The units of n-grams. They are no hashes, so that neighbouring years never share a fold."""
    years = years.astype(np.uint64)
    folds, laps = years % np.uint64(FOLDS), years // np.uint64(FOLDS) % np.uint64(BINS // FOLDS)
    return folds << FOLD_SHIFT | laps << BIN_SHIFT | years


def hashed(values: Iterable[Any]) -> list[str | None]:
    """Text to store in place of the values, which `hashes` reads as the same units."""
    return [f"{_MARK}{unit:016x}" if unit else None for unit in hashes(list(values)).tolist()]


def _spelling(value: Any) -> str:
    """One text for all the ways in which formats store a value. Empty for no value."""
    if isinstance(value, str):
        text = unicodedata.normalize("NFC", value).strip()
        number = _WHOLE_NUMBER.fullmatch(text) if text.endswith("0") else None
        return "" if text in _NO_UNIT else number[1] if number else text
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, dict):
        value = [value[key] for key in sorted(value)]
    if isinstance(value, list | tuple):
        return "\x1f".join(filter(None, map(_spelling, value)))
    if isinstance(value, bytes):
        return _spelling(value.decode(errors="backslashreplace"))
    if value is None or (value == value) is not True:  # NaN, and the NA and NaT of pandas.
        return ""
    return _spelling(spelled(value) if isinstance(value, float | Decimal) else str(value))


def _hash(text: pa.Array) -> tuple[np.ndarray, bool]:
    """Also tells whether `_spelling` would surely leave every one of these as it is."""
    from langvar.read.unit_bytes import hash_names  # Numba is slow to import.

    found, is_plain = hash_names(text)
    for no_unit in _hashes_of_no_unit():
        found[found == no_unit] = 0
    return found, is_plain


@cache
def _hashes_of_no_unit() -> np.ndarray:
    from langvar.read.unit_bytes import hash_names

    return hash_names(columns.strings(["", *_NO_UNIT]))[0]

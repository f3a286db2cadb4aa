"""Units, such as authors or countries, as hashes. Their names go no further than this."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa

from langvar import columns

#: How many records of a file are looked at to tell whether a field's values repeat.
SAMPLE = 1000
#: A field repeats if this share of its values have been seen before.
_REPEATING = 0.05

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
    return _spelling(str(int(value) if isinstance(value, float) and value.is_integer() else value))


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


class Repeats:
    """Watches fields that look like units, in a job that sets none."""

    def __init__(self) -> None:
        #: By the fields that a file has, and then by field: how often each unit has come.
        self._counts: dict[tuple[str, ...], dict[str, Counter[int]]] = defaultdict(dict)

    def add(self, candidates: tuple[str, ...], name: str, values: Sequence[Any]) -> None:
        counts = self._counts[candidates].setdefault(name, Counter())
        if counts.total() < SAMPLE:
            counts.update(filter(None, hashes(values).tolist()))

    def warnings(self) -> list[str]:
        """Each names all the candidates, so that files with the same fields give the same text."""
        return [
            "Documents are taken to be independent, but values repeat in the field "
            f"{' or '.join(map(repr, candidates))}. If documents that share a value resemble "
            "each other, differences will look more certain than they are. Give "
            f"{' or '.join(f'--unit {_quoted(name)}' for name in candidates)}, or "
            "--unit document to say that documents are independent."
            for candidates, fields in self._counts.items()
            if any(len(c) < (1 - _REPEATING) * c.total() for c in fields.values())
        ]


def _quoted(name: str) -> str:
    return f'"{name}"' if " " in name else name

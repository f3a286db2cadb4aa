"""What readers hand to the tokenizer, and their account of what they left out."""

import dataclasses
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from msgspec import Struct, field

#: Under this name, `Tally.by_slice` counts all the documents that were handed on.
DOCUMENTS = "documents"
_MOST_KEYS = 1000

#: Columns of numbers (NumPy) or of strings (Arrow). 0 or an empty string stands for no value.
Metadata = Mapping[str, Any]
#: The hash of a document's unit, and the id that its record has.
UNIT, ID = "unit", "id"
#: Where a record without an id is, and any record's date as `slicing.times` gives it.
FILE, LINE, DAY = "file", "line", "day"
#: The kinds of residue that a document's reader has met, until cleaning counts them.
RESIDUE = "residue"
#: Goes before the folded name of a field that the job keeps.
KEPT = "kept:"
#: Goes before a field's name, for the hashes of a field that may turn out to be the unit.
CANDIDATE = "unit:"


@dataclasses.dataclass(frozen=True)
class Batch:
    """A few megabytes of documents, as columns of equal length without nulls."""

    names: list[str]
    #: Each document's slice, as an index into `names`.
    slice: np.ndarray
    #: Valid UTF-8, of type `large_string`.
    text: pa.Array
    title: pa.Array | None = None
    #: How often an n-gram occurs (int64). None for running text.
    weight: np.ndarray | None = None
    #: What else is known of each document, by the names above.
    metadata: Metadata = dataclasses.field(default_factory=dict)
    #: Whether a line that starts with ">" quotes someone else, as on Reddit.
    has_quotes: bool = False
    #: From a reader of n-grams, `text` has each once for all its years. These are its rows there.
    grams: np.ndarray | None = None

    @property
    def unit(self) -> np.ndarray | None:
        return self.metadata.get(UNIT)


class Tally(Struct):
    """Every record read is either handed on or counted here under one reason."""

    read: int = 0
    dropped: dict[str, int] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    #: The unit in effect, such as "author" or "file". None for documents.
    unit: str | None = None
    #: The fields that may turn out to be the unit.
    candidates: set[str] = field(default_factory=set)
    #: The fields that are kept, by their folded names, and those that give `ID` and `DAY`.
    kept: dict[str, str] = field(default_factory=dict)
    named: dict[str, str] = field(default_factory=dict)
    is_dated: bool = False
    #: The lines of a range of a file, or its rows. Later ranges count on from there.
    lines: int = 0
    #: By kind of residue or reason for a drop: the records in each slice that has any.
    by_slice: dict[str, dict[str, int]] = field(default_factory=dict)
    #: A word that shows each kind of residue that was left in.
    examples: dict[str, str] = field(default_factory=dict)
    #: The bytes of sampled text that seem to be in each language. "" is English, or unclear.
    languages: dict[str, int] = field(default_factory=dict)
    #: The records that found no row to join, by key. Keys past the first few count under "".
    unmatched: dict[str, int] = field(default_factory=dict)

    def add_unmatched(self, counts: Mapping[str, int]) -> None:
        for key, count in counts.items():
            kept = key if key in self.unmatched or len(self.unmatched) < _MOST_KEYS else ""
            self.unmatched[kept] = self.unmatched.get(kept, 0) + count

    def count(self, what: str, names: Sequence[str], codes: np.ndarray) -> None:
        """Add one in `by_slice` for each of `codes`, which are indices into `names`."""
        if len(codes):
            used, counts = np.unique(codes, return_counts=True)
            pairs = zip(map(names.__getitem__, used.tolist()), counts.tolist(), strict=True)
            _add_counts(self.by_slice.setdefault(what, {}), pairs)

    def drop(self, reason: str, count: int = 1) -> None:
        if count:
            self.dropped[reason] = self.dropped.get(reason, 0) + int(count)

    def warn(self, message: str) -> None:
        if message not in self.warnings:
            self.warnings.append(message)

    def add(self, other: "Tally") -> None:
        self.read += other.read
        self.add_unmatched(other.unmatched)
        self.unit = min(filter(None, [self.unit, other.unit]), default=None)
        self.candidates |= other.candidates
        self.kept, self.named = self.kept | other.kept, self.named | other.named
        self.lines += other.lines
        self.is_dated |= other.is_dated
        for reason, count in other.dropped.items():
            self.drop(reason, count)
        for message in other.warnings:
            self.warn(message)
        for what, counts in other.by_slice.items():
            _add_counts(self.by_slice.setdefault(what, {}), counts.items())
        self.examples = other.examples | self.examples
        _add_counts(self.languages, other.languages.items())


def _add_counts(totals: dict[str, int], counts: Iterable[tuple[str, int]]) -> None:
    for name, count in counts:
        totals[name] = totals.get(name, 0) + count

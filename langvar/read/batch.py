"""What readers hand to the tokenizer, and their account of what they left out."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from msgspec import Struct, field


@dataclass(frozen=True)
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
    #: The hash of each document's unit (uint64), or 0 if it has none. None without units.
    unit: np.ndarray | None = None


class Tally(Struct):
    """Every record read is either handed on or counted here under one reason."""

    read: int = 0
    dropped: dict[str, int] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    #: The unit in effect, such as "author" or "file". None for documents.
    unit: str | None = None

    def drop(self, reason: str, count: int = 1) -> None:
        if count:
            self.dropped[reason] = self.dropped.get(reason, 0) + int(count)

    def warn(self, message: str) -> None:
        if message not in self.warnings:
            self.warnings.append(message)

    def add(self, other: "Tally") -> None:
        self.read += other.read
        self.unit = min(filter(None, [self.unit, other.unit]), default=None)
        for reason, count in other.dropped.items():
            self.drop(reason, count)
        for message in other.warnings:
            self.warn(message)

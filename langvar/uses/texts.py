"""Which stored text a group has, and how the reading of it is shared between tasks."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from msgspec import Struct, structs

from langvar.store.slices import ROW_GROUP_TOKENS, StoredSlice
from langvar.uses.selection import Label, Selection

#: A task reads about so many tokens. If it has sums for each text, it has at most so many words'.
_TASK_TOKENS, _TASK_ENTRIES = 8_000_000, 8000
TASK_BYTES = 400_000_000


class Piece(NamedTuple):
    """The start of a stored slice. Its rows are in a random order, so that is a sample of it."""

    stored: StoredSlice
    tokens: int


class Text(Struct, frozen=True):
    """One group's text."""

    name: str
    pieces: tuple[Piece, ...]
    tokens: int
    #: Whether its folds are independent.
    is_testable: bool
    #: If it is not all of its pieces: the selection, and the labels that this gives its documents.
    selection: Selection | None = None
    labels: tuple[Label, ...] = ()
    #: With a selection: its documents, and its units or enough of them to show that it has several.
    documents: int = 0
    some_units: frozenset[int] = frozenset()
    #: Whether documents stand in for its units. For slices of one year of n-grams: their units.
    by_document: bool = False
    unit_of: dict[str, int] = {}

    @classmethod
    def of(cls, stored: StoredSlice) -> "Text":
        return cls(stored.name, (Piece(stored, stored.usable),), stored.usable, stored.is_testable)

    @property
    def is_stored(self) -> bool:
        """Whether it is one of the run's slices."""
        return self.selection is None and len(self.pieces) == 1

    @property
    def stored(self) -> StoredSlice:
        """For a text that is one of the run's slices."""
        ((stored, _),) = self.pieces
        return stored

    @property
    def identity(self) -> tuple[str, int]:
        """What decides the text of one of the run's slices."""
        return self.stored.content, self.tokens

    def capped(self, cap: int) -> "Text":
        """An equal share of each piece. N-grams cost what their rows do, so those are capped."""
        whole = sum(piece.tokens for piece in self.pieces)
        size, pieces = self.tokens, []
        if self.pieces[0].stored.weighted:
            rows = sum(len(stored.row_groups) for stored, _ in self.pieces) * self.tokens / whole
            size, cap = max(round(rows), 1), -(-cap // ROW_GROUP_TOKENS)
        if size <= cap:
            return self
        for stored, tokens in self.pieces:
            kept = stored.row_groups[: -(-len(stored.row_groups) * cap // size)]
            own = sum(one.tokens for one in kept) if stored.weighted else -(-tokens * cap // size)
            pieces.append(Piece(stored, own))
        read = sum(piece.tokens for piece in pieces)
        return structs.replace(self, pieces=tuple(pieces), tokens=self.tokens * read // whole)


def extents(texts: Sequence[Text]) -> list[Piece]:
    """Each stored slice that these texts have some of, and as much of it as any has."""
    found: dict[str, Piece] = {}
    for piece in (piece for text in texts for piece in text.pieces):
        if piece.tokens >= found.get(piece.stored.name, piece).tokens:
            found[piece.stored.name] = piece
    return list(found.values())


def shares_by_slice(texts: Sequence[Text], most: int = 10_000) -> list[list[Text]]:
    """For at most so many tasks that read each stored slice once. Several may have one text."""
    pieces = extents(texts)
    sizes = np.array([piece.tokens for piece in pieces], np.int64)
    tasks = (np.cumsum(sizes) - sizes) // max(_TASK_TOKENS, -(-int(sizes.sum()) // most))
    task_of = {piece.stored.name: task for piece, task in zip(pieces, tasks.tolist(), strict=True)}
    shares: dict[int, list[Text]] = {}
    for text in texts:
        by_task: dict[int, list[Piece]] = {}
        for piece in text.pieces:
            by_task.setdefault(task_of[piece.stored.name], []).append(piece)
        for task, own in by_task.items():
            shares.setdefault(task, []).append(structs.replace(text, pieces=tuple(own)))
    return [shares[task] for task in sorted(shares)]


def shares_by_text(texts: Sequence[Text], words: int) -> list[list[Text]]:
    """Whole texts in their order, for tasks that sum the contexts of so many words in each."""
    loads = np.cumsum([max(text.tokens / _TASK_TOKENS, words / _TASK_ENTRIES) for text in texts])
    cuts = [*np.flatnonzero(np.diff(loads.astype(int), prepend=-1)).tolist(), len(texts)]
    return [list(texts[start:stop]) for start, stop in pairwise(cuts)]

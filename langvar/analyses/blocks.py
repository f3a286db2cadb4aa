"""Work on every pair of some items, as tasks that each hold two groups of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from langvar.analyses.record import Cost

T = TypeVar("T")

#: Bytes of items that one block holds, and the items in a group when they are small.
_BLOCK_BYTES = 500_000_000
_GROUP = 24
#: On one core, roughly: matrix products, and all else that is done for one pair.
_MULTIPLICATIONS_A_SECOND, _PAIR_SECONDS = 2e10, 1e-3


@dataclass(frozen=True)
class PairBlock(Generic[T]):
    rows: range
    columns: range
    left: Sequence[T]
    right: Sequence[T]
    memory: int

    @property
    def is_diagonal(self) -> bool:
        return self.rows == self.columns

    def pairs(self) -> list[tuple[int, int]]:
        """Positions in `left` and `right`, with each unordered pair once."""
        return [
            (i, j)
            for i, row in enumerate(self.rows)
            for j, column in enumerate(self.columns)
            if row < column
        ]


def blocks(items: Sequence[T], item_bytes: int) -> list[PairBlock[T]]:
    """The upper triangle of the pairs. Its shape depends on the items alone, not the cluster."""
    most = min(max(_BLOCK_BYTES // (2 * max(item_bytes, 1)), 1), _GROUP)
    count = -(-len(items) // most)
    groups = [range(len(items) * n // count, len(items) * (n + 1) // count) for n in range(count)]
    return [
        PairBlock(
            rows,
            columns,
            [items[row] for row in rows],
            [items[column] for column in columns],
            2 * (len(rows) + len(columns)) * item_bytes,
        )
        for position, rows in enumerate(groups)
        for columns in groups[position:]
    ]


def block_memory(block: PairBlock[T]) -> int:
    return block.memory


def pair_cost(slices: int, multiplications: int, slice_bytes: int) -> Cost:
    """For `plan`: of work on every pair of slices that takes so many multiplications a pair."""
    work = blocks(range(slices), slice_bytes)
    seconds = (
        slices * (slices - 1) / 2 * (multiplications / _MULTIPLICATIONS_A_SECOND + _PAIR_SECONDS)
    )
    return Cost(seconds, len(work), max(map(block_memory, work)))

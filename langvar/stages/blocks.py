"""Work on every pair of some items, as tasks that each hold two groups of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

T = TypeVar("T")

#: Bytes of items that one block holds, and the items in a group when they are small.
_BLOCK_BYTES = 500_000_000
_GROUP = 24


@dataclass(frozen=True)
class Block(Generic[T]):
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


def blocks(items: Sequence[T], item_bytes: int) -> list[Block[T]]:
    """The upper triangle of the pairs. Its shape depends on the items alone, not the cluster."""
    most = min(max(_BLOCK_BYTES // (2 * max(item_bytes, 1)), 1), _GROUP)
    count = -(-len(items) // most)
    groups = [range(len(items) * n // count, len(items) * (n + 1) // count) for n in range(count)]
    return [
        Block(
            rows,
            columns,
            [items[row] for row in rows],
            [items[column] for column in columns],
            2 * (len(rows) + len(columns)) * item_bytes,
        )
        for position, rows in enumerate(groups)
        for columns in groups[position:]
    ]


def block_memory(block: Block[T]) -> int:
    return block.memory

"""Putting passages in order of slice and key, in bounded memory."""

import contextlib
import os
import tempfile
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import TypeVar

import numpy as np
import pyarrow as pa

from langvar.tokens import passages

#: Bytes of passages that are sorted in memory at once.
BUCKET_BYTES = 40_000_000

Number = TypeVar("Number", int, np.ndarray)


def table_bytes(tokens: Number, rows: Number) -> Number:
    """What passages take, in memory or in the temporary folder."""
    return 4 * tokens + 36 * rows


def memory(size: int) -> int:
    """Bytes that it takes to sort and store passages of so many bytes."""
    return 60_000_000 + 10 * min(size, BUCKET_BYTES)


def scratch(size: int) -> int:
    """Bytes that they take in the worker's temporary folder meanwhile."""
    return size if size > BUCKET_BYTES else 0


class Sorter(contextlib.ExitStack):
    """Takes tables in any order, and then gives them back merged, by slice and key.

    `sizes` are the slices' `table_bytes`. Keys are uniform, so those tell how to cut the whole
    into equal buckets. With more than one, each waits in the worker's temporary folder.
    """

    def __init__(self, sizes: np.ndarray) -> None:
        super().__init__()
        total = max(int(sizes.sum()), 1)
        self._count = -(-total // BUCKET_BYTES)
        self._widths = sizes * (self._count / total)
        self._starts = np.append(0, np.cumsum(self._widths))
        self._held: list[pa.Table] = []
        self._held_bytes, self._is_merged = 0, False
        if self._count > 1:
            self._scratch = self.enter_context(tempfile.TemporaryDirectory(prefix="langvar-"))

    def add(self, table: pa.Table) -> None:
        self._held.append(table)
        self._held_bytes += table.nbytes
        if self._count > 1 and self._held_bytes > BUCKET_BYTES // 2:
            self._spill()

    def rewrite(self, change: Callable[[pa.Table], pa.Table]) -> None:
        """Replace each bucket, in order, by what `change` makes of it."""
        for number, table in self._buckets():
            self._put(number, change(table))
        self._is_merged = True

    def drain(self) -> Iterator[pa.Table]:
        """The buckets in order. Each frees its space as it is taken."""
        return (table for _, table in self._buckets())

    def _spill(self) -> None:
        table, self._held, self._held_bytes = passages.merge(pa.concat_tables(self._held)), [], 0
        codes, keys = passages.column(table, "slice"), passages.column(table, "key")
        places = self._starts[codes] + self._widths[codes] * (keys / 2.0**64)
        buckets = np.minimum(places.astype(np.int64), self._count - 1)
        for start, stop in pairwise([*passages.run_starts(buckets), len(table)]):
            self._put(buckets[start], table.slice(start, stop - start))

    def _put(self, number: int, table: pa.Table) -> None:
        if self._count == 1:
            self._held.append(table)
        elif len(table):
            with (
                pa.OSFile(os.path.join(self._scratch, str(number)), "ab") as file,
                pa.ipc.new_stream(file, table.schema) as stream,
            ):
                stream.write_table(table)

    def _buckets(self) -> Iterator[tuple[int, pa.Table]]:
        if self._count > 1 and self._held:
            self._spill()
        for number in range(self._count):
            if tables := [table for table in self._take(number) if len(table)]:
                table, tables = pa.concat_tables(tables), []
                if not self._is_merged:
                    table = passages.merge(table)
                yield number, table

    def _take(self, number: int) -> Iterator[pa.Table]:
        if self._count == 1:
            held, self._held = self._held, []
            yield from held
        elif os.path.exists(path := os.path.join(self._scratch, str(number))):
            with pa.OSFile(path) as file:  # Not mapped: mapped pages count as a worker's memory.
                while file.tell() < file.size():
                    yield pa.ipc.open_stream(file).read_all()
            os.remove(path)

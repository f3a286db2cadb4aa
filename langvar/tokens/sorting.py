"""Putting one slice's passages in key order, in bounded memory."""

import contextlib
import os
import tempfile
from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa

from langvar.tokens import passages

#: Tokens that are sorted in memory at once.
BUCKET_TOKENS = 8_000_000
_MOST_BYTES = 900_000_000


def memory(tokens: int) -> int:
    """Bytes that a task takes to sort so many tokens."""
    return min(_MOST_BYTES, 50_000_000 + 80 * tokens)


class Sorter(contextlib.ExitStack):
    """Takes tables in any order, and gives them back merged, in key order, as often as asked.

    Keys are uniform, so equal key ranges hold about equal text. With more than one range, the
    rows wait in the worker's temporary folder.
    """

    def __init__(self, tokens: int) -> None:
        super().__init__()
        #: At least as many as it gives back.
        self.tokens, self.rows = tokens, 0
        self._ranges = max(-(-tokens // BUCKET_TOKENS), 1)
        self._held: list[pa.Table] = []
        self._merged = False
        self._runs: list[str] = []

    def add(self, table: pa.Table) -> None:
        self._held.append(table)
        self.rows += len(table)
        self._merged = False
        if self._ranges > 1 and sum(held.nbytes for held in self._held) > 2 * BUCKET_TOKENS:
            self._spill()

    def _spill(self) -> None:
        """Write what is held as one file with a record batch for each key range."""
        if not self._runs:
            self._scratch = self.enter_context(tempfile.TemporaryDirectory(prefix="langvar-"))
        table, self._held = pa.concat_tables(self._held), []
        high = passages.column(table, "key") >> np.uint64(32)
        ranges = (high * np.uint64(self._ranges) >> np.uint64(32)).astype(np.int32)
        (batch,) = table.take(np.argsort(ranges)).combine_chunks().to_batches()
        sizes = np.bincount(ranges, minlength=self._ranges)
        self._runs.append(os.path.join(self._scratch, str(len(self._runs))))
        with pa.ipc.new_file(self._runs[-1], batch.schema) as file:
            for start, size in zip(np.cumsum(sizes) - sizes, sizes, strict=True):
                file.write_batch(batch.slice(start, size))

    def __iter__(self) -> Iterator[pa.Table]:
        if self._ranges == 1:
            if self._held and not self._merged:
                self._held, self._merged = [passages.merge(pa.concat_tables(self._held))], True
            yield from self._held
            return
        if self._held:
            self._spill()
        for number in range(self._ranges):
            table = pa.Table.from_batches([_read_range(run, number) for run in self._runs])
            if len(table):
                yield passages.merge(table)

    def filled(self, tables: Iterable[pa.Table]) -> "Sorter":
        for table in tables:
            self.add(table)
        return self


def _read_range(run: str, number: int) -> pa.RecordBatch:
    with pa.OSFile(run) as file:  # Not mapped: mapped pages count as a worker's memory.
        return pa.ipc.open_file(file).get_batch(number)

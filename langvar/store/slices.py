"""Slices as stored: a vocabulary, shards of passages in key order, and a sample of raw text."""

import contextlib
import hashlib
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec import Struct

from langvar.store import parquet
from langvar.store.folder import Folder
from langvar.tokens import passages
from langvar.tokens.units import UnitTally

ROW_GROUP_TOKENS = 1_000_000
_SHARD_TOKENS = 64_000_000


class RowGroup(Struct, frozen=True, array_like=True):
    """A row group of a shard: what training reads at a time."""

    shard: int
    group: int
    tokens: int


class StoredSlice(Struct, frozen=True):
    name: str
    attempt_dir: str
    #: A hash of the keys, units and weights. It is the same however the input was divided.
    content: str
    documents: int
    tokens: int
    distinct_words: int
    #: N-grams, whose rows are sampled by weight.
    weighted: bool
    row_groups: list[RowGroup]
    #: Row groups of `vocabulary.parquet` and `examples.parquet`.
    vocabulary: int
    examples: int | None
    #: Its units, the tokens of the largest, and its row group of `units.parquet`. N-grams, control
    #: slices and runs of format 1 have none.
    units: int | None = None
    largest_unit: int | None = None
    unit_profile: int | None = None

    @property
    def usable(self) -> int:
        """Tokens to sample from. Less than `tokens` only where n-grams' weights are damped."""
        return sum(row_group.tokens for row_group in self.row_groups)


class SliceWriter(contextlib.ExitStack):
    """Writes one large slice, or several small ones, into one set of files."""

    def __init__(self, folder: Folder, attempt_dir: str) -> None:
        super().__init__()
        self._folder, self._attempt_dir = folder, attempt_dir
        self._files: dict[str, Callable[[pa.Table], int]] = {}
        self._written = 0

    def _append(self, file: str, name: str, table: pa.Table) -> int:
        if file not in self._files:
            writing = parquet.writing(self._folder, f"{self._attempt_dir}/{file}.parquet")
            self._files[file] = self.enter_context(writing)
        return self._files[file](passages.replace(table, slice=pa.repeat(name, len(table))))

    def add(
        self,
        name: str,
        tables: Iterable[pa.Table],
        words: pa.Array,
        counts: np.ndarray,
        weighted: bool,
        examples: pa.Table | None = None,
        units: UnitTally | None = None,
    ) -> StoredSlice:
        """Store passages that come in key order. Their ids index `words` and `counts`."""
        used = np.flatnonzero(counts)
        vocabulary = pa.table({"slice": used, "word": words.take(used), "count": counts[used]})
        order = pc.sort_indices(vocabulary, [("count", "descending"), ("word", "ascending")])
        new_ids = np.zeros(len(counts), np.int32)
        new_ids[used[order.to_numpy()]] = np.arange(len(used))

        content = hashlib.blake2b(digest_size=10)
        row_groups, documents = [], 0
        for table in passages.regroup(tables, ROW_GROUP_TOKENS):
            sizes, weights = passages.lengths(table), passages.column(table, "weight")
            for values in (
                passages.column(table, "key"),
                passages.column(table, "unit"),
                sizes,
                weights,
            ):
                content.update(values.tobytes())
            documents += int(np.count_nonzero(passages.column(table, "passage") == 0))
            if units:
                units.add(table)
            shard = self._written // _SHARD_TOKENS
            self._written += int(sizes.sum())
            group = self._append(f"shard-{shard}", name, passages.renumber(table, new_ids))
            row_groups.append(RowGroup(shard, group, int(sizes @ weights)))
        content.update(counts[used][order.to_numpy()].tobytes())
        return StoredSlice(
            name=name,
            attempt_dir=self._attempt_dir,
            content=content.hexdigest(),
            documents=documents,
            tokens=int(counts.sum()),
            distinct_words=len(used),
            weighted=weighted,
            row_groups=row_groups,
            vocabulary=self._append("vocabulary", name, vocabulary.take(order)),
            examples=self._append("examples", name, examples) if examples else None,
            units=units.count if units else None,
            largest_unit=units.largest_unit if units else None,
            unit_profile=self._append("units", name, _as_row(units.profile())) if units else None,
        )


def _as_row(arrays: dict[str, np.ndarray]) -> pa.Table:
    lists = {key: pa.ListArray.from_arrays([0, len(own)], own) for key, own in arrays.items()}
    return pa.table({"slice": [0], **lists})


def read_unit_profiles(
    folder: Folder, slices: Iterable[StoredSlice]
) -> Iterator[dict[str, np.ndarray]]:
    """What `UnitTally.profile` gave for each."""
    for attempt_dir, together in groupby(slices, lambda stored: stored.attempt_dir):
        groups = [stored.unit_profile or 0 for stored in together]
        for row in parquet.read_groups(folder, attempt_dir, "units.parquet", groups):
            yield {key: row[key][0].values.to_numpy() for key in row.column_names[1:]}


def read_vocabulary(folder: Folder, stored: StoredSlice) -> pa.Table:
    """`slice, word, count`, most frequent first. A word's row is its token id."""
    (table,) = parquet.read_groups(
        folder, stored.attempt_dir, "vocabulary.parquet", [stored.vocabulary]
    )
    return table


def read_vocabularies(folder: Folder, slices: Iterable[StoredSlice]) -> Iterator[pa.Table]:
    for attempt_dir, together in groupby(slices, lambda stored: stored.attempt_dir):
        groups = [stored.vocabulary for stored in together]
        yield from parquet.read_groups(folder, attempt_dir, "vocabulary.parquet", groups)


def read_row_groups(
    folder: Folder, stored: StoredSlice, row_groups: Iterable[RowGroup]
) -> Iterator[pa.Table]:
    for shard, together in groupby(row_groups, lambda row_group: row_group.shard):
        groups = [row_group.group for row_group in together]
        yield from parquet.read_groups(folder, stored.attempt_dir, f"shard-{shard}.parquet", groups)


def read_examples(folder: Folder, stored: StoredSlice) -> pa.Array:
    """The slice's sample of raw documents; empty if examples were switched off."""
    if stored.examples is None:
        return pa.array([], pa.large_string())
    (table,) = parquet.read_groups(
        folder, stored.attempt_dir, "examples.parquet", [stored.examples]
    )
    return table["text"].combine_chunks()

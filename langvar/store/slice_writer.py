"""Writing one large slice, or many small ones, into one set of files."""

import contextlib
import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby, pairwise

import numpy as np
import pyarrow as pa

from langvar.store import parquet
from langvar.store.folder import Folder
from langvar.store.slices import ROW_GROUP_TOKENS, RowGroup, RowRange, StoredSlice
from langvar.tokens import passages, units
from langvar.tokens.vocabulary import Vocabulary

_SHARD_TOKENS = 64_000_000
#: A row group costs as much as some thousands of tokens, so slices under this size share one.
_SMALL_TOKENS, _SHARED_TOKENS = 10_000, 100_000


class SliceWriter(contextlib.ExitStack):
    """Slice codes index `names`, and token ids the `vocabulary`, which has all its counts."""

    def __init__(
        self,
        folder: Folder,
        attempt_dir: str,
        names: Sequence[str],
        vocabulary: Vocabulary,
        weighted: bool,
    ) -> None:
        super().__init__()
        self._folder, self._attempt_dir, self._weighted = folder, attempt_dir, weighted
        self._names, self._labels = names, pa.array(names, pa.string())
        self._files: dict[str, Callable[[pa.Table], int]] = {}
        self._written = 0

        self._vocabulary, self._ranked = vocabulary, vocabulary.ranked()
        codes = vocabulary.codes[self._ranked]
        #: Where each slice's words start in `_ranked`. A word's place from there is its stored id.
        self._bounds = np.searchsorted(codes, np.arange(len(names) + 1))
        self._new_ids = np.zeros(len(vocabulary.codes), np.int32)
        self._new_ids[self._ranked] = np.arange(len(codes)) - self._bounds[codes]

    def write(
        self, tables: Iterable[pa.Table], sizes: np.ndarray, has_units: bool = False
    ) -> list[StoredSlice]:
        """Store rows that come by slice and key. Their tokens are at most `sizes`, by slice."""
        is_large = sizes >= _SMALL_TOKENS
        firsts = passages.run_starts(
            np.cumsum(is_large), is_large, np.cumsum(sizes) // _SHARED_TOKENS
        )
        bounds = np.append(firsts, len(sizes)).tolist()
        stored: list[StoredSlice] = []
        for number, runs in groupby(_cut(tables, firsts), lambda run: run[0]):
            row_groups = passages.regroup((table for _, table in runs), ROW_GROUP_TOKENS)
            codes = range(bounds[number], bounds[number + 1])
            stored += self._write_together(codes, row_groups, has_units)
        return stored

    def _write_together(
        self, codes: range, tables: Iterable[pa.Table], has_units: bool
    ) -> Iterator[StoredSlice]:
        """One slice of any size, or several that fit in one row group."""
        hashes = [hashlib.blake2b(digest_size=10) for _ in codes]
        row_groups: list[list[RowGroup]] = [[] for _ in codes]
        documents = np.zeros(len(codes), np.int64)
        tally = units.UnitTally() if has_units and len(codes) == 1 else None
        unit_counts: Sequence[int | None] = [None] * len(codes)
        largest_units = unit_counts
        for table in tables:
            sizes, weights = passages.lengths(table), passages.column(table, "weight")
            hashed = passages.column(table, "key"), passages.column(table, "unit"), sizes, weights
            bounds = _bounds(table, codes)
            documents += np.add.reduceat(passages.column(table, "passage") == 0, bounds[:-1])
            shard = self._written // _SHARD_TOKENS
            self._written += int(sizes.sum())
            group = self._append(f"shard-{shard}", passages.renumber(_stored(table), self._new_ids))
            uses = np.add.reduceat(sizes * weights, bounds[:-1]).tolist()
            for at, (start, stop) in enumerate(pairwise(bounds.tolist())):
                for values in hashed:
                    hashes[at].update(values[start:stop].tobytes())
                row_groups[at].append(RowGroup(shard, group, uses[at], _rows(codes, start, stop)))
            if tally:
                tally.add(table)
            elif has_units:
                unit_counts, largest_units = units.count_by_slice(table)
        profile = None
        if tally:
            unit_counts, largest_units = [tally.count], [tally.largest_unit]
            profile = self._append("units", _as_row(codes.start, tally.profile()))

        vocabulary, counts, word_bounds = self._write_vocabulary(codes)
        totals = np.add.reduceat(counts, word_bounds[:-1]).tolist()
        for at, code in enumerate(codes):
            start, stop = word_bounds[at : at + 2]
            hashes[at].update(counts[start:stop].tobytes())
            yield StoredSlice(
                name=self._names[code],
                attempt_dir=self._attempt_dir,
                content=hashes[at].hexdigest(),
                documents=int(documents[at]),
                tokens=totals[at],
                distinct_words=stop - start,
                weighted=self._weighted,
                row_groups=row_groups[at],
                vocabulary=vocabulary,
                examples=None,
                units=unit_counts[at],
                largest_unit=largest_units[at],
                unit_profile=profile,
                vocabulary_rows=_rows(codes, start, stop),
            )

    def _write_vocabulary(self, codes: range) -> tuple[int, np.ndarray, list[int]]:
        """Gives its row group, its counts, and the bounds of each slice's rows."""
        bounds = self._bounds[codes.start : codes.stop + 1]
        ids, vocabulary = self._ranked[bounds[0] : bounds[-1]], self._vocabulary
        counts = vocabulary.counts[ids]
        table = {"slice": vocabulary.codes[ids], "word": vocabulary.text(ids), "count": counts}
        return self._append("vocabulary", pa.table(table)), counts, (bounds - bounds[0]).tolist()

    def _append(self, file: str, table: pa.Table) -> int:
        if file not in self._files:
            writing = parquet.writing(self._folder, f"{self._attempt_dir}/{file}.parquet")
            self._files[file] = self.enter_context(writing)
        named = self._labels.take(passages.column(table, "slice"))
        return self._files[file](passages.replace(table, slice=named))


def _stored(table: pa.Table) -> pa.Table:
    """Without the columns that served only to find copies. `length` spares reading the tokens."""
    table = table.append_column("length", [passages.lengths(table).astype(np.int32)])
    others = sorted(set(table.column_names) - {*passages.COLUMNS, "record", "is_short"})
    return table.select([*passages.COLUMNS, *others])


def _cut(tables: Iterable[pa.Table], firsts: np.ndarray) -> Iterator[tuple[int, pa.Table]]:
    """Runs of rows, each with the number of the last of `firsts` that its codes have reached."""
    for table in tables:
        bounds = np.append(np.searchsorted(passages.column(table, "slice"), firsts), len(table))
        for number in np.flatnonzero(np.diff(bounds)).tolist():
            yield number, table.slice(bounds[number], bounds[number + 1] - bounds[number])


def _bounds(table: pa.Table, codes: range) -> np.ndarray:
    wanted = np.arange(codes.start, codes.stop + 1, dtype=np.int32)
    return np.searchsorted(passages.column(table, "slice"), wanted)


def _rows(codes: range, start: int, stop: int) -> RowRange | None:
    return (start, stop) if len(codes) > 1 else None


def _as_row(code: int, arrays: dict[str, np.ndarray]) -> pa.Table:
    lists = {key: pa.ListArray.from_arrays([0, len(own)], own) for key, own in arrays.items()}
    return pa.table({"slice": [code], **lists})

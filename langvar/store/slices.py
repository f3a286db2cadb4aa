"""Slices as stored: a vocabulary, and shards of passages in key order."""

import functools
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

import numpy as np
import pyarrow as pa
from msgspec import Struct

from langvar.store import parquet
from langvar.store.folder import Folder
from langvar.tokens import passages
from langvar.tokens.units import UnitTally

ROW_GROUP_TOKENS = 1_000_000
#: Slices are read in another order than they are stored in, so some row groups are remembered.
_REMEMBERED_GROUPS = 16
_JOINED_ROWS = 50_000

#: Small slices share row groups. Each has the rows from the first of these numbers to the second.
RowRange = tuple[int, int]
#: An output's folder, a file in it, a row group, and the rows if they are not all of it.
_Place = tuple[str, str, int, RowRange | None]


class RowGroup(Struct, frozen=True, array_like=True):
    """A row group of a shard: what training reads at a time."""

    shard: int
    group: int
    tokens: int
    rows: RowRange | None = None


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
    #: Row groups of `vocabulary.parquet` and, up to format 3, of `examples.parquet`.
    vocabulary: int
    examples: int | None
    #: Its units, the tokens of the largest, and its row group of `units.parquet`. N-grams of few
    #: years and runs of format 1 have none. A slice that shares its row groups has no profile.
    units: int | None = None
    largest_unit: int | None = None
    unit_profile: int | None = None
    vocabulary_rows: RowRange | None = None
    example_rows: RowRange | None = None
    #: Whether its rows are only a random share of its n-grams' uses. Its counts are of them all.
    thinned: bool = False

    @property
    def is_testable(self) -> bool:
        """N-grams overlap, so without years to resample nothing says what chance would give."""
        return not self.weighted or self.units is not None

    @property
    def usable(self) -> int:
        """Tokens to sample from. Less than `tokens` only where n-grams are damped or thinned."""
        return sum(row_group.tokens for row_group in self.row_groups)


def _read(
    folder: Folder, places: Iterable[_Place], columns: Sequence[str] | None = None
) -> Iterator[pa.Table]:
    @functools.lru_cache(_REMEMBERED_GROUPS)
    def shared(attempt_dir: str, file: str, group: int) -> pa.Table:
        (table,) = parquet.read_groups(folder, attempt_dir, file, [group], columns)
        return table

    runs = groupby(places, lambda at: (at[0], at[1], at[3] is None))
    for (attempt_dir, file, is_whole), together in runs:
        if is_whole:
            yield from parquet.read_groups(
                folder, attempt_dir, file, [at[2] for at in together], columns
            )
        else:
            for _, _, group, rows in together:
                yield shared(attempt_dir, file, group)[slice(*rows or ())]


def _in_shard(stored: StoredSlice, row_group: RowGroup) -> _Place:
    return stored.attempt_dir, f"shard-{row_group.shard}.parquet", row_group.group, row_group.rows


def read_unit_profiles(
    folder: Folder, slices: Iterable[StoredSlice]
) -> Iterator[dict[str, np.ndarray]]:
    """What `UnitTally.profile` gives for each. A small slice's is made from its rows."""
    places = (
        _in_shard(one, one.row_groups[0])
        if one.unit_profile is None
        else (one.attempt_dir, "units.parquet", one.unit_profile, None)
        for one in slices
    )
    for table in _read(folder, places):
        if "tokens" in table.column_names:
            tally = UnitTally()
            tally.add(table)
            yield tally.profile()
        else:
            yield {key: table[key][0].values.to_numpy() for key in table.column_names[1:]}


def read_vocabulary(folder: Folder, stored: StoredSlice) -> pa.Table:
    """`slice, word, count`, most frequent first. A word's row is its token id."""
    (table,) = read_vocabularies(folder, [stored])
    return table


def read_vocabularies(folder: Folder, slices: Iterable[StoredSlice]) -> Iterator[pa.Table]:
    file = "vocabulary.parquet"
    return _read(folder, ((s.attempt_dir, file, s.vocabulary, s.vocabulary_rows) for s in slices))


def read_counts(folder: Folder, slices: Iterable[StoredSlice]) -> Iterator[pa.Table]:
    """The slices' vocabularies, with small ones joined."""
    held, rows = [], 0
    for table in read_vocabularies(folder, slices):
        held.append(table)
        rows += len(table)
        if rows >= _JOINED_ROWS:
            yield pa.concat_tables(held).combine_chunks()
            held, rows = [], 0
    if held:
        yield pa.concat_tables(held).combine_chunks()


def read_row_groups(
    folder: Folder,
    stored: StoredSlice,
    row_groups: Iterable[RowGroup],
    columns: Sequence[str] = passages.COLUMNS,
) -> Iterator[pa.Table]:
    """Columns that an older run lacks are left out."""
    return _read(folder, (_in_shard(stored, row_group) for row_group in row_groups), columns)


def read_examples(folder: Folder, stored: StoredSlice) -> pa.Array:
    """The sample of its raw documents that a slice had up to format 3, or else none."""
    if stored.examples is None:
        return pa.array([], pa.large_string())
    place = stored.attempt_dir, "examples.parquet", stored.examples, stored.example_rows
    (table,) = _read(folder, [place])
    return table["text"].combine_chunks()

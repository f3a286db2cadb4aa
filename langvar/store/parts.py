"""What a tokenizing task stores: parts, each with its own dictionary, ordered by slice and key."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec import Struct

from langvar.read.batch import Tally
from langvar.store import parquet
from langvar.store.folder import Folder
from langvar.store.outputs import PARTS, damaged, read_marker
from langvar.tokens import passages

EXAMPLES, TITLES = "examples.parquet", "titles.parquet"
_GROUP_TOKENS = 250_000
_GROUP_BYTES = 1_000_000
#: A slice that would fill this part of a row group gets its own.
_OWN_GROUP_SHARE = 8

#: The first and last slice name in each row group of a file.
Ranges = list[tuple[str, str]]


class Tokenized(Struct):
    """The marker of one input group."""

    tally: Tally
    #: Tokens stored for each slice; equal documents count once a part.
    slices: dict[str, int]
    parts: list[Ranges]
    examples: Ranges
    titles: Ranges


def _write(folder: Folder, name: str, groups: Iterator[pa.Table], names: list[str]) -> Ranges:
    labels = pa.array(names, pa.string())
    ranges = []
    with parquet.writing(folder, name) as append:
        for group in groups:
            named = labels.take(passages.column(group, "slice"))
            append(passages.replace(group, slice=named))
            ranges.append((named[0].as_py(), named[-1].as_py()))
    return ranges


def _groups(table: pa.Table, sizes: np.ndarray, most: int) -> Iterator[pa.Table]:
    """Row groups of up to about `most`. Only small slices share one: a reader reads all of it."""
    before = np.cumsum(sizes) - sizes
    firsts = passages.run_starts(passages.column(table, "slice"))
    is_large = np.diff(before[firsts], append=sizes.sum()) >= most // _OWN_GROUP_SHARE
    bands = passages.run_starts(before // most)
    ends = np.append(firsts[1:], len(table))
    cuts = np.unique(np.concatenate([bands, firsts[is_large], ends[is_large], [len(table)]]))
    return (table.slice(start, stop - start) for start, stop in pairwise(cuts))


def _in_name_order(table: pa.Table, names: list[str]) -> tuple[pa.Table, list[str]]:
    order = sorted(range(len(names)), key=names.__getitem__)
    ranks = np.argsort(order).astype(np.int32)
    table = passages.replace(table, slice=ranks[passages.column(table, "slice")])
    return table, [names[index] for index in order]


def write_part(
    folder: Folder,
    attempt_dir: str,
    number: int,
    table: pa.Table,
    words: pa.Array,
    names: list[str],
) -> tuple[Ranges, dict[str, int]]:
    """Store passages whose slice codes index `names`. Also gives the tokens stored by slice."""
    table, names = _in_name_order(table, names)
    table = passages.merge(table)
    parquet.write(folder, f"{attempt_dir}/words-{number}.parquet", pa.table({"word": words}))
    groups = _groups(table, passages.lengths(table), _GROUP_TOKENS)
    ranges = _write(folder, f"{attempt_dir}/part-{number}.parquet", groups, names)
    sizes = np.bincount(passages.column(table, "slice"), passages.lengths(table))
    return ranges, {names[code]: int(sizes[code]) for code in np.flatnonzero(sizes)}


def write_by_slice(
    folder: Folder, attempt_dir: str, file: str, table: pa.Table, names: list[str]
) -> Ranges:
    """Store examples or title counts. An empty table leaves no file."""
    table, names = _in_name_order(table, names)
    table = table.take(np.argsort(passages.column(table, "slice"), kind="stable"))
    groups = _groups(table, np.full(len(table), table.nbytes // max(len(table), 1)), _GROUP_BYTES)
    return _write(folder, f"{attempt_dir}/{file}", groups, names)


class Parts:
    """The stored output of one input group, read for a few slices. Codes index `names`, sorted."""

    def __init__(self, folder: Folder, digest: str, names: Sequence[str]) -> None:
        marker = read_marker(folder, f"{PARTS}/{digest}", Tokenized)
        if marker is None:
            raise damaged(folder, f"{PARTS}/{digest}", "it has no marker")
        self._folder, self._attempt_dir, self._stored = folder, marker.attempt_dir, marker.content
        self._names = names

    def passages(self) -> Iterator[tuple[pa.Table, pa.Array]]:
        """For each part, the slices' rows and just the words that they use."""
        for number, ranges in enumerate(self._stored.parts):
            tables = list(self._rows(f"part-{number}.parquet", ranges))
            if tables:
                table = pa.concat_tables(tables)
                words = parquet.read(self._folder, self._attempt_dir, f"words-{number}.parquet")[
                    "word"
                ]
                used = np.zeros(len(words), bool)
                used[passages.flat(table)[0]] = True
                new_ids = np.cumsum(used, dtype=np.int32) - 1
                yield passages.renumber(table, new_ids), words.filter(used).combine_chunks()

    def examples(self) -> Iterator[pa.Table]:
        return self._rows(EXAMPLES, self._stored.examples)

    def titles(self) -> Iterator[pa.Table]:
        return self._rows(TITLES, self._stored.titles)

    def _rows(self, name: str, ranges: Ranges) -> Iterator[pa.Table]:
        names = self._names
        groups = [
            group
            for group, (first, last) in enumerate(ranges)
            if (at := bisect_left(names, first)) < len(names) and names[at] <= last
        ]
        if not groups:
            return
        for table in parquet.read_groups(self._folder, self._attempt_dir, name, groups):
            codes = pc.index_in(table["slice"], pa.array(names, pa.string())).combine_chunks()
            table = passages.replace(table, slice=codes)
            if codes.null_count < len(codes):
                yield table.filter(codes.is_valid()) if codes.null_count else table

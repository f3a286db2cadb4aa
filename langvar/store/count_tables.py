"""Word counts of n-grams until their slices are stored: a row a word, and a column a slice."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from langvar.store import parquet
from langvar.store.folder import Folder

_WORD, _SLICE = "word", "slice:"


def _file(number: int) -> str:
    return f"counts-{number}.parquet"


def write(
    folder: Folder,
    attempt_dir: str,
    number: int,
    words: pa.Array,
    names: Sequence[str],
    counts: np.ndarray,
) -> None:
    """`counts` has the shape (words, slices)."""
    narrow = np.int32 if counts.max(initial=0) < 2**31 else np.int64
    by_slice = counts.astype(narrow, order="F").T
    columns = {_SLICE + name: own for name, own in zip(names, by_slice, strict=True)}
    parquet.write(folder, f"{attempt_dir}/{_file(number)}", pa.table({_WORD: words} | columns))


def read(
    folder: Folder, attempt_dir: str, number: int, names: Sequence[str]
) -> tuple[pa.Array, dict[str, np.ndarray]]:
    """The words, and their counts in those of the named slices that the table has."""
    wanted = [_WORD, *(_SLICE + name for name in names)]
    (table,) = parquet.read_groups(folder, attempt_dir, _file(number), columns=wanted)
    found = [column for column in table.column_names if column != _WORD]
    counts = {column.removeprefix(_SLICE): table[column].to_numpy() for column in found}
    return table[_WORD].combine_chunks(), counts

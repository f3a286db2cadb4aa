"""What the report keeps of the scoring of pairs, which would take too long to repeat."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from langvar.store import parquet
from langvar.store.folder import Folder


def write_pair_words(folder: Folder, home: str, table: pa.Table) -> None:
    parquet.write(folder, f"{home}/pairs.parquet", table)


def read_pair_words(folder: Folder, home: str) -> pa.Table:
    """Each pair's top words, highest first: `a, b` by number, and `word, score, q`."""
    return parquet.read(folder, home, "pairs.parquet")


def write_courses(folder: Folder, home: str, words: pa.Array, scores: np.ndarray) -> None:
    """`scores` has the shape (slices, 2, words), as in `Courses`."""
    rows = scores.transpose(2, 1, 0).ravel()
    column = pa.FixedSizeListArray.from_arrays(rows, 2 * len(scores))
    parquet.write(folder, f"{home}/courses.parquet", pa.table({"word": words, "scores": column}))


def read_courses(folder: Folder, home: str, words: Sequence[str]) -> dict[str, np.ndarray]:
    """For those of the words that were scored, an array of the shape (2, slices)."""
    table = parquet.read(folder, home, "courses.parquet")
    table = table.filter(pc.is_in(table["word"], pa.array(words, pa.large_string())))
    rows = zip(table["word"].to_pylist(), table["scores"].to_pylist(), strict=True)
    return {word: np.reshape(scores, (2, -1)) for word, scores in rows}

"""What the report keeps of the scoring of pairs, which would take too long to repeat."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from langvar.store import work
from langvar.store.folder import Folder


def write_pair_words(folder: Folder, attempt_dir: str, table: pa.Table) -> None:
    work.save_table(folder, attempt_dir, "pairs", table)


def read_pair_words(folder: Folder, attempt_dir: str) -> pa.Table:
    """Each pair's top words, highest first: `a, b` by number, and `word, score, q`."""
    return work.load_table(folder, attempt_dir, "pairs")


def write_courses(folder: Folder, attempt_dir: str, words: pa.Array, scores: np.ndarray) -> None:
    """`scores` has the shape (slices, 2, words), as in `Courses`."""
    rows = scores.transpose(2, 1, 0).ravel()
    column = pa.FixedSizeListArray.from_arrays(rows, 2 * len(scores))
    work.save_table(folder, attempt_dir, "courses", pa.table({"word": words, "scores": column}))


def read_courses(folder: Folder, attempt_dir: str, words: Sequence[str]) -> dict[str, np.ndarray]:
    """For those of the words that were scored, an array of the shape (2, slices)."""
    table = work.load_table(folder, attempt_dir, "courses")
    table = table.filter(pc.is_in(table["word"], pa.array(words, pa.large_string())))
    rows = zip(table["word"].to_pylist(), table["scores"].to_pylist(), strict=True)
    return {word: np.reshape(scores, (2, -1)) for word, scores in rows}

"""The packs that hold the words' sheets. `scripts/lookup.js` unpacks them, one at a time."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from langvar.report.courses import COURSE
from langvar.report.encoding import packed
from langvar.uses.vocabulary import positions

NEIGHBOURS = 8
#: The most bytes of one word, and of one sentence.
WORD_BYTES, _EXAMPLE_BYTES = 60, 1000
_CELLS_A_PACK, _SENTENCES_A_PACK = 10_000, 2000

#: Columns with a row for each of some cells, in the order of the column `cell`.
CellTable = dict[str, np.ndarray]


def nearest_table(
    nearest: pa.Table, counts: np.ndarray, words: list[str]
) -> tuple[list[str], CellTable]:
    """A lexicon of `words` and then other neighbours, and the neighbours by their places in it."""
    lists, cells = nearest["neighbours"].combine_chunks(), nearest["cell"].to_numpy()
    flat, lengths = lists.flatten(), lists.value_lengths().to_numpy()
    lexicon = pa.concat_arrays([pa.array(words, flat.type), flat.unique()]).unique()
    places = np.full((len(lists), NEIGHBOURS), -1, np.int32)
    places[np.arange(NEIGHBOURS) < lengths[:, None]] = positions(flat, lexicon)
    unseen = counts.flat[cells] - nearest["seen"].fill_null(0).to_numpy()
    spelled = words + clipped(lexicon[len(words) :].to_pylist(), WORD_BYTES)
    return spelled, {"cell": cells, "unseen": unseen, "words": places}


def course_table(rows: pd.DataFrame, cells: np.ndarray) -> CellTable:
    rows = rows.assign(cell=cells)[cells >= 0].sort_values("cell")
    values = {key: rows[key].astype("Int64").to_numpy(object, na_value=None) for key in COURSE}
    return {key: rows[key].to_numpy(int) for key in ("cell", "ranking")} | values


def words_a_pack(slices: int) -> int:
    return max(_CELLS_A_PACK // slices, 1)


def of_words(counts: np.ndarray, has_counts: bool, tables: dict[str, CellTable]) -> Iterator[str]:
    """Each has the counts and the tables' rows of some words. A cell is a step from the last."""
    words, slices = counts.shape
    for start in range(0, words, step := words_a_pack(slices)):
        own = counts[start : start + step]
        data: dict[str, Any] = {"counts": own.tolist() if has_counts else None}
        for name, table in tables.items():
            rows = slice(*np.searchsorted(table["cell"], [start * slices, (start + step) * slices]))
            data[name] = {key: column[rows].tolist() for key, column in table.items()}
            data[name]["cell"] = np.diff(table["cell"][rows], prepend=start * slices).tolist()
        yield packed(data)


def of_sentences(quotes: pd.DataFrame, slices: int) -> dict[int, str]:
    """By the row of its first word, each pack of `cell, sentence, source`."""
    cells, found = quotes["cell"].to_numpy(), {}
    rows, sources = cells // slices, quotes["source"].tolist()
    sentences = clipped(quotes["sentence"].tolist())
    cuts = np.unique(rows.searchsorted(rows[::_SENTENCES_A_PACK])).tolist()
    for start, stop in pairwise([*cuts, len(cells)]):
        steps = np.diff(cells[start:stop], prepend=rows[start] * slices).tolist()
        table = {"cell": steps, "sentence": sentences[start:stop], "source": sources[start:stop]}
        found[int(rows[start])] = packed(table)
    return found


def clipped(texts: list[str], most: int = _EXAMPLE_BYTES) -> list[str]:
    """Text without spaces can run on for pages."""
    return [
        text if len(raw := text.encode()) <= most else raw[:most].decode(errors="ignore") + "…"
        for text in texts
    ]

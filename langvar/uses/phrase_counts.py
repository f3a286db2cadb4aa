"""The exact counts of some phrases in some texts."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyarrow as pa

from langvar.measure.shift_means import FEWEST_FOLDS
from langvar.store.folder import Folder
from langvar.tokens import FOLDS
from langvar.uses.corpus import RunTasks
from langvar.uses.scan import scan
from langvar.uses.texts import TASK_BYTES, Text, shares_by_slice

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_MOST_TASKS = 64


class PhraseCounts(NamedTuple):
    #: `word` and `parts`.
    phrases: pa.Table
    #: (phrases, texts)
    counts: "csr_array"
    #: For each phrase, the folds that use it.
    folds: np.ndarray

    def only(self, kept: np.ndarray) -> "PhraseCounts":
        return PhraseCounts(self.phrases.filter(kept), self.counts[kept], self.folds[kept])

    def spread(self, shares_read: np.ndarray) -> pa.Table:
        """As `spread_of_words`, with the `parts` and the numbers of the texts `in_slices`.

        `shares_read` says how much of each text will be read.
        """
        expected = self.counts.copy()
        expected.data = np.rint(expected.data * shares_read[expected.indices])
        expected.data[expected.data < FEWEST_FOLDS] = 0
        expected.eliminate_zeros()
        columns = {
            "slices": np.diff(expected.indptr).astype(np.int64),
            "uses": expected.sum(axis=1).astype(np.int64),
            "in_slices": pa.ListArray.from_arrays(expected.indptr, expected.indices),
        }
        table = pa.table({name: self.phrases[name] for name in ("word", "parts")} | columns)
        return table.sort_by([("slices", "descending"), ("uses", "descending")])


def count_phrases(run_tasks: RunTasks, phrases: pa.Table, texts: Sequence[Text]) -> PhraseCounts:
    from scipy.sparse import csr_array  # Slow to import.

    shares, place = (
        shares_by_slice(texts, _MOST_TASKS),
        {one.name: at for at, one in enumerate(texts)},
    )
    done = run_tasks("phrases", partial(_count, phrases["parts"]), shares, TASK_BYTES)
    cells, in_fold = [], np.zeros((len(phrases), FOLDS), bool)
    for share, (counts, folds) in zip(shares, done, strict=True):
        own, columns = counts.tocoo(), np.array([place[text.name] for text in share])
        cells.append((own.data, own.row, columns[own.col]))
        in_fold |= folds
    data, rows, columns = map(np.concatenate, zip(*cells, strict=True))
    counts = csr_array((data, (rows, columns)), (len(phrases), len(texts)))
    return PhraseCounts(phrases, counts, in_fold.sum(axis=1))


def _count(
    tokens: pa.ChunkedArray, folder: Folder, texts: list[Text]
) -> tuple["csr_array", np.ndarray]:
    from scipy.sparse import csr_array

    from langvar.uses.phrase_list import PhraseList  # Numba is slow to import.

    listed, shape = PhraseList(tokens.to_pylist()), (len(tokens), len(texts))
    counts, in_fold = csr_array(shape), np.zeros((len(tokens), FOLDS), bool)
    for words, parts in scan(folder, texts, ["marks"]):
        find = listed.finder(words)
        for part in parts:
            found, numbers = find(part)
            uses = part.repeats[found.rows] * part.is_counted(found).astype(float)
            counts += csr_array((uses, (numbers, part.texts[found.rows])), shape)
            in_fold[numbers, part.folds[found.rows]] = True
    return counts, in_fold

"""The exact counts of some phrases in some texts."""

from collections.abc import Iterable, Sequence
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

    def with_totals(self) -> pa.Table:
        """`word, parts, count`"""
        totals = self.counts.sum(axis=1).astype(np.int64)
        return self.phrases.select(["word", "parts"]).append_column("count", [totals])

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
    done = run_tasks("phrases", partial(count_share, phrases), shares_of(texts), TASK_BYTES)
    return gathered(phrases, texts, done)


def shares_of(texts: Sequence[Text]) -> list[list[Text]]:
    return shares_by_slice(texts, _MOST_TASKS)


def count_share(phrases: pa.Table, folder: Folder, texts: list[Text]) -> dict[str, np.ndarray]:
    """The cells of a sparse matrix of phrases by these texts, and the folds that use each."""
    from scipy.sparse import csr_array  # Slow to import.

    from langvar.uses.phrase_list import PhraseList  # So is Numba.

    listed, shape = PhraseList(phrases["parts"].to_pylist()), (len(phrases), len(texts))
    counts, in_fold = csr_array(shape), np.zeros((len(phrases), FOLDS), bool)
    for words, parts in scan(folder, texts, ["marks"]):
        find = listed.finder(words)
        for part in parts:
            found, numbers = find(part)
            uses = part.repeats[found.rows] * part.is_counted(found).astype(float)
            counts += csr_array((uses, (numbers, part.texts[found.rows])), shape)
            in_fold[numbers, part.folds[found.rows]] = True
    cells = counts.tocoo()
    return {"uses": cells.data, "phrases": cells.row, "texts": cells.col, "in_fold": in_fold}


def gathered(
    phrases: pa.Table, texts: Sequence[Text], done: Iterable[dict[str, np.ndarray]]
) -> PhraseCounts:
    """From `count_share` of each of the `shares_of` these texts."""
    from scipy.sparse import csr_array

    place = {text.name: number for number, text in enumerate(texts)}
    cells, in_fold = [], np.zeros((len(phrases), FOLDS), bool)
    for share, own in zip(shares_of(texts), done, strict=True):
        columns = np.array([place[text.name] for text in share])
        cells.append((own["uses"], own["phrases"], columns[own["texts"]]))
        in_fold |= own["in_fold"]
    uses, rows, columns = map(np.concatenate, zip(*cells, strict=True))
    counts = csr_array((uses, (rows, columns)), (len(phrases), len(texts)))
    return PhraseCounts(phrases, counts, in_fold.sum(axis=1))

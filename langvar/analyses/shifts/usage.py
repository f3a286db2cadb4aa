"""How each slice uses a word: its course from the first slice on, and its nearest words."""

import numpy as np
import pyarrow as pa

from langvar.analyses.rankings import is_ordinary
from langvar.analyses.shifts.scanning import WordScan
from langvar.analyses.shifts.space import Space
from langvar.analyses.shifts.text import positions
from langvar.embed.context_rows import WIDE, unit_rows
from langvar.measure.shift import shift
from langvar.measure.shift_means import Means
from langvar.measure.shift_pairs import pair_shifts, products_of

COURSE = ("from_previous", "shift", "low", "high")
#: The nearest words that are stored.
NEIGHBOURS = 8
_SCHEMA = pa.schema(
    {
        "word": pa.large_string(),
        "slice": pa.int64(),
        "count": pa.int64(),
        **dict.fromkeys(COURSE, pa.float32()),
        "neighbours": pa.list_(pa.large_string()),
    }
)


def no_usage() -> pa.Table:
    return _SCHEMA.empty_table()


def usage_table(scan: WordScan, neighbours: int, is_timed: bool) -> pa.Table:
    """A row for each word in each slice where it counts. Slices are numbers."""
    candidates = Candidates(scan.space)
    itself = positions(scan.words, candidates.words)
    tables = [no_usage()]
    for batch, entries, means in scan.batches():
        present = means.weight > 0
        word, slices = batch[np.nonzero(present)[0]], scan.slices[entries[present]]
        course = _course(means.first(WIDE))[:, present] if is_timed else None
        allowed = scan.in_use[slices] & (np.arange(len(candidates.words)) != itself[word, None])
        columns = [
            scan.words.take(word),
            slices,
            scan.uses[entries[present]],
            *(np.full((len(COURSE), len(word)), np.nan, np.float32) if course is None else course),
            candidates.nearest(means.mean[present], allowed, neighbours),
        ]
        tables.append(pa.table(columns, schema=_SCHEMA))
    return pa.concat_tables(tables)


class Candidates:
    """The nearest words are those whose contexts, in all slices together, are most alike."""

    def __init__(self, space: Space) -> None:
        self.words = space.words[: len(space.means)]
        self._rows = unit_rows(space.means - space.means.mean(axis=0))
        self._is_ordinary = is_ordinary(self.words.to_pandas()).to_numpy()

    def nearest(self, means: np.ndarray, allowed: np.ndarray, count: int) -> pa.Array:
        """A list for each mean context. `allowed` has a row for each, over `words`."""
        cosines = np.where(allowed & self._is_ordinary, means @ self._rows.T, -np.inf)
        return _highest(cosines, count, self.words)


def _highest(cosines: np.ndarray, count: int, words: pa.Array) -> pa.Array:
    count = min(count, cosines.shape[1])
    top = np.argpartition(-cosines, count - 1, axis=1)[:, :count]
    values = np.take_along_axis(cosines, top, axis=1)
    top = np.take_along_axis(top, np.argsort(-values, axis=1, kind="stable"), axis=1)
    kept = np.isfinite(values).sum(axis=1)
    offsets = np.concatenate([[0], np.cumsum(kept)]).astype(np.int32)
    return pa.ListArray.from_arrays(offsets, words.take(top[np.arange(count) < kept[:, None]]))


def _course(means: Means) -> np.ndarray:
    """(COURSE, words, slices): against the last slice before that has the word, and the first."""
    present = means.weight > 0
    word, later = np.nonzero(present & (np.cumsum(present, axis=1) > 1))
    latest = np.maximum.accumulate(np.where(present, np.arange(present.shape[1]), 0), axis=1)
    course = np.full((len(COURSE), *present.shape), np.nan, np.float32)
    if len(word):
        pairs = pair_shifts(means, products_of(means))[0]
        first = shift(means.pick(word[:, None], np.c_[present.argmax(axis=1)[word], later]))
        step = pairs[word, latest[word, later - 1], later]
        course[:, word, later] = step, first.value, *first.interval()
    return course

"""How each slice uses a word: its course from the first slice on, and its nearest words."""

import numpy as np
import pyarrow as pa

from langvar.analyses.shifts.scanning import WordScan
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
    candidates = _candidates(scan)
    itself = positions(scan.words, scan.space.words[: len(candidates)])
    tables = [no_usage()]
    for batch, entries, means in scan.batches():
        present = means.weight > 0
        word, slices = batch[np.nonzero(present)[0]], scan.slices[entries[present]]
        course = _course(means.first(WIDE))[:, present] if is_timed else None
        allowed = scan.in_use[slices] & (np.arange(len(candidates)) != itself[word, None])
        cosines = np.where(allowed, means.mean[present] @ candidates.T, -np.inf)
        columns = [
            scan.words.take(word),
            slices,
            scan.uses[entries[present]],
            *(np.full((len(COURSE), len(word)), np.nan, np.float32) if course is None else course),
            _highest(cosines, neighbours, scan.space.words),
        ]
        tables.append(pa.table(columns, schema=_SCHEMA))
    return pa.concat_tables(tables)


def _candidates(scan: WordScan) -> np.ndarray:
    """The nearest words are those whose contexts, in all slices together, are most alike."""
    return unit_rows(scan.space.means - scan.space.means.mean(axis=0))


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

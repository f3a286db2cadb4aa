"""How each slice uses a word: its course through time, and its nearest words."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from langvar.analyses.neighbours import nearest_lists
from langvar.analyses.rankings import is_ordinary
from langvar.analyses.shifts.scanning import WordScan
from langvar.analyses.shifts.space import Space
from langvar.analyses.shifts.text import positions
from langvar.embed.context_rows import WIDE, WIDTH, unit_rows
from langvar.measure.shift import shift
from langvar.measure.shift_means import Means
from langvar.measure.shift_pairs import pair_shifts, products_of
from langvar.read.slicing.variables import Variable, group_and_time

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


def timeline_numbers(
    names: list[str], is_timed: bool, variables: Sequence[Variable]
) -> list[int] | None:
    """Each slice's line through time: one for all, or one for each group. None without a time."""
    if both := group_and_time(variables):
        return [both[0].levels.index(both[0].level_of[name]) for name in names]
    return [0] * len(names) if is_timed else None


class Usage:
    """Gathers a row for each word in each slice where it counts, from the batches of a scan."""

    def __init__(self, scan: WordScan, timelines: list[int] | None) -> None:
        self._scan, entries = scan, len(scan.slices)
        self._timelines = None if timelines is None else np.array(timelines)
        #: By entry. The word is -1 where it does not count.
        self._words = np.full(entries, -1)
        self._means = np.zeros((entries, WIDTH), np.float32)
        self._course = np.full((len(COURSE), entries), np.nan, np.float32)

    def add(self, words: np.ndarray, entries: np.ndarray, means: Means, shifts: np.ndarray) -> None:
        """`shifts` has each word's shift between each two of its entries."""
        self._words[entries] = np.where(means.weight > 0, words[:, None], -1)
        self._means[entries] = means.mean
        if self._timelines is not None:
            lines = self._timelines[self._scan.slices[entries]]
            self._course[:, entries] = _course(means.first(WIDE), shifts, lines)

    def table(self, neighbours: int) -> pa.Table:
        """Slices are numbers, and come in order."""
        scan, candidates, tables = self._scan, Candidates(self._scan.space), [no_usage()]
        for number, in_use in enumerate(scan.in_use):
            (own,) = np.nonzero((scan.slices == number) & (self._words >= 0))
            if len(own):
                words = scan.words.take(self._words[own])
                near = candidates.nearest(self._means[own], in_use, neighbours, words)
                columns = [words, scan.slices[own], scan.uses[own], *self._course[:, own], near]
                tables.append(pa.table(columns, schema=_SCHEMA))
        return pa.concat_tables(tables)


def usage_table(scan: WordScan, neighbours: int, timelines: list[int] | None) -> pa.Table:
    """For a scan whose words are not ranked at the same time."""
    usage = Usage(scan, timelines)
    for words, entries, means in scan.batches():
        wide = means.first(WIDE)
        usage.add(words, entries, means, pair_shifts(wide, products_of(wide))[0])
    return usage.table(neighbours)


class Candidates:
    """The nearest words are those whose contexts, in all slices together, are most alike."""

    def __init__(self, space: Space) -> None:
        self.words = space.words[: len(space.means)]
        self._rows = unit_rows(space.means - space.means.mean(axis=0))
        self._is_ordinary = is_ordinary(self.words.to_pandas()).to_numpy()

    def nearest(
        self, means: np.ndarray, allowed: np.ndarray, count: int, own: pa.Array | None = None
    ) -> pa.Array:
        """A list for each mean context, from the `allowed` words and without its `own` word."""
        allowed = allowed & self._is_ordinary
        words = self.words.filter(allowed)
        itself = np.full(len(means), -1) if own is None else positions(own, words)
        return nearest_lists(means, self._rows[allowed], words, itself, count)


def _course(means: Means, shifts: np.ndarray, lines: np.ndarray) -> np.ndarray:
    """(COURSE, words, slices): against the last slice before that has the word, and the first.

    Both are on the slice's own line through time.
    """
    present = means.weight > 0
    # For each word and slice: which slices come before it on its line.
    before = np.tril(present[:, None] & (lines[:, None] == lines[:, :, None]), -1)
    word, later = np.nonzero(present & before.any(axis=2))
    course = np.full((len(COURSE), *present.shape), np.nan, np.float32)
    if len(word):
        earlier = before[word, later]
        previous = present.shape[1] - 1 - earlier[:, ::-1].argmax(axis=1)
        first = shift(means.pick(word[:, None], np.c_[earlier.argmax(axis=1), later]))
        course[:, word, later] = shifts[word, previous, later], first.value, *first.interval()
    return course

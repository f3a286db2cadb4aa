"""How each slice uses a word: its course through time, and its nearest words."""

import numpy as np
import pyarrow as pa

from langvar.embed.context_rows import CONTEXT_SIZE, WIDE_SIZE
from langvar.measure.shift_means import Means
from langvar.measure.shift_pairs import pair_shifts, products_of
from langvar.uses.courses import COURSE, course_of
from langvar.uses.neighbours import Candidates
from langvar.uses.sums import WordScan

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


class Usage:
    """Gathers a row for each word in each slice where it counts, from the batches of a scan."""

    def __init__(
        self, scan: WordScan, timelines: list[int] | None, with_intervals: bool = True
    ) -> None:
        self._with_intervals = with_intervals
        self._scan, entries = scan, len(scan.slices)
        self._timelines = None if timelines is None else np.array(timelines)
        #: By entry. The word is -1 where it does not count.
        self._words = np.full(entries, -1)
        self._means = np.zeros((entries, CONTEXT_SIZE), np.float32)
        self._course = np.full((len(COURSE), entries), np.nan, np.float32)

    def add(self, words: np.ndarray, entries: np.ndarray, means: Means, shifts: np.ndarray) -> None:
        """`shifts` has each word's shift between each two of its entries."""
        self._words[entries] = np.where(means.weight > 0, words[:, None], -1)
        self._means[entries] = means.mean
        if self._timelines is not None:
            lines = self._timelines[self._scan.slices[entries]]
            wide = means.first(WIDE_SIZE)
            self._course[:, entries] = course_of(wide, shifts, lines, self._with_intervals)

    def add_in_full(self, words: np.ndarray | None = None) -> None:
        """With intervals, for these words of the scan or for all."""
        self._with_intervals = True
        for batch, entries, means in self._scan.batches(words):
            wide = means.first(WIDE_SIZE)
            self.add(batch, entries, means, pair_shifts(wide, products_of(wide))[0])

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
    usage.add_in_full()
    return usage.table(neighbours)

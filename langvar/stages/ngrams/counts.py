"""Summing the word counts of all tasks, for a band of slices at a time."""

from collections.abc import Mapping
from functools import partial

import numpy as np

from langvar.hashing import digest
from langvar.runtime.worker import cancellable
from langvar.stages.context import Context
from langvar.store import count_tables
from langvar.store.folder import Folder
from langvar.store.outputs import PARTS, Marker, ensure
from langvar.tokens import vocabulary
from langvar.tokens.dictionary import Dictionary
from langvar.tokens.sizes import SliceSize, most_words

#: The most counts that a task holds.
_BAND_CELLS = 20_000_000

#: A task's folder, and the number of one of its tables.
_Table = tuple[str, int]


def band_width(words: int) -> int:
    return max(_BAND_CELLS // max(words, 1), 1)


def memory(slices: int, words: int, letters: int | None = None) -> int:
    return 20 * words * min(slices, band_width(words)) + vocabulary.memory(words, letters)


def run(
    context: Context, tables: list[_Table], sizes: Mapping[str, SliceSize], name: str
) -> list[Marker[list[str]]]:
    """Each output has one table, and its marker the names of the slices in that."""
    (words, letters), names = most_words(sizes.values()), sorted(sizes)
    width, needed = band_width(words), memory(len(names), words, letters)
    bands = [names[at : at + width] for at in range(0, len(names), width)]
    done = context.map("sum counts", partial(_ensure, name, tables), bands, lambda _: needed)
    context.keep("sum counts", [(marker.attempt_dir, reused) for marker, reused in done])
    return [marker for marker, _ in done]


def _ensure(
    name: str, tables: list[_Table], folder: Folder, names: list[str]
) -> tuple[Marker[list[str]], bool]:
    def make(attempt_dir: str) -> list[str]:
        dictionary, sums = Dictionary(), np.zeros((len(names), 0), np.int64)
        for table in cancellable()(tables):
            words, counts = count_tables.read(folder, *table, names)
            ids = dictionary.ids_of(words)
            if (new := len(dictionary) - sums.shape[1]) > 0:
                sums = np.pad(sums, [(0, 0), (0, new + len(dictionary) // 8)])
            for own, slice_name in zip(sums, names, strict=True):
                own[ids] += counts.get(slice_name, 0)
        totals = sums[:, : len(dictionary)].T
        count_tables.write(folder, attempt_dir, 0, dictionary.words, names, totals)
        return names

    return ensure(folder, PARTS, digest(name, "counts", names), list[str], make)

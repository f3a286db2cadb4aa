"""A word's course: its shift from the slice before it and from the first, along a timeline."""

from collections.abc import Mapping, Sequence

import numpy as np

from langvar.measure.shift import shift
from langvar.measure.shift_means import Means
from langvar.read.slicing.variables import Timeline

COURSE = ("from_previous", "shift", "low", "high")


def line_numbers(lines: Mapping[str, Timeline], names: Sequence[str]) -> list[int] | None:
    """The timeline that each slice is on. None without a time."""
    number_of = {name: number for number, line in enumerate(lines.values()) for name in line.names}
    return [number_of[name] for name in names] if lines else None


def course_of(
    means: Means, shifts: np.ndarray, lines: np.ndarray, with_intervals: bool = True
) -> np.ndarray:
    """(COURSE, words, slices): against the last slice before that has the word, and the first.

    Both are on the slice's own line through time. The intervals take most of the time.
    """
    present = means.weight > 0
    # For each word and slice: which slices come before it on its line.
    before = np.tril(present[:, None] & (lines[:, None] == lines[:, :, None]), -1)
    word, later = np.nonzero(present & before.any(axis=2))
    course = np.full((len(COURSE), *present.shape), np.nan, np.float32)
    if len(word):
        earlier = before[word, later]
        previous = present.shape[1] - 1 - earlier[:, ::-1].argmax(axis=1)
        first = earlier.argmax(axis=1)
        course[:2, word, later] = shifts[word, previous, later], shifts[word, first, later]
        if with_intervals:
            found = shift(means.pick(word[:, None], np.c_[first, later]))
            course[1:, word, later] = found.value, *found.interval()
    return course

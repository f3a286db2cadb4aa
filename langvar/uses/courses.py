"""A word's course: its shift from the slice before it and from the first, along a timeline."""

from collections.abc import Mapping, Sequence

import numpy as np

from langvar.measure.shift import shift
from langvar.measure.shift_means import Means
from langvar.read.slicing.variables import Timeline

COURSE = ("from_previous", "shift", "low", "high")
#: The weight of uses at which a course may start, or else half that of its heaviest slice.
_ENOUGH_USES = 20


def line_numbers(lines: Mapping[str, Timeline], names: Sequence[str]) -> list[int] | None:
    """The timeline that each slice is on. None without a time."""
    number_of = {name: number for number, line in enumerate(lines.values()) for name in line.names}
    return [number_of[name] for name in names] if lines else None


def course_of(
    means: Means, shifts: np.ndarray, lines: np.ndarray, with_intervals: bool = True
) -> np.ndarray:
    """(COURSE, words, slices): against the last slice before that has the word, and the first.

    Both are on the slice's own line through time. All of a course would share the noise of a first
    slice with few uses, so "the first" is the first with enough. Earlier ones are compared to it.
    The intervals take most of the time.
    """
    present = means.weight > 0
    # For each word and slice: which slices of its line have the word.
    on_line = present[:, None] & (lines[:, None] == lines[:, :, None])
    course = np.full((len(COURSE), *present.shape), np.nan, np.float32)
    before = np.tril(on_line, -1)
    word, later = np.nonzero(present & before.any(axis=2))
    previous = present.shape[1] - 1 - before[word, later, ::-1].argmax(axis=1)
    course[0, word, later] = shifts[word, previous, later]

    heaviest = (on_line * means.weight[:, None]).max(axis=2)
    has_enough = means.weight >= np.minimum(_ENOUGH_USES, heaviest / 2)
    origins = (on_line & has_enough[:, None]).argmax(axis=2)
    word, other = np.nonzero(present & (origins != np.arange(present.shape[1])))
    course[1, word, other] = shifts[word, origins[word, other], other]
    if with_intervals and len(word):
        first = shift(means.pick(word[:, None], np.c_[origins[word, other], other]))
        course[1:, word, other] = first.value, *first.interval()
    return course

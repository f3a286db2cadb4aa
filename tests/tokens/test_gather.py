"""Copying runs and strings, against NumPy and Arrow."""

import numpy as np
import pytest

from langvar import columns
from langvar.tokens import gather


@pytest.mark.parametrize("seed", range(20))
def test_runs_are_copied_whether_or_not_they_adjoin(seed):
    random = np.random.default_rng(seed)
    offsets = np.append(0, np.cumsum(random.integers(4, size=60)))
    values = random.integers(1000, size=offsets[-1]).astype(np.int32)
    ascending = np.flatnonzero(random.random(60) < 0.7)
    for rows in np.roll(ascending, 9), random.integers(60, size=90), ascending:
        expected = np.concatenate([values[offsets[row] : offsets[row + 1]] for row in rows])
        assert gather.take_runs(values, offsets, rows)[0].tolist() == expected.tolist()
    gather.copy_runs(values, offsets[ascending], np.diff(offsets)[ascending], values)
    assert values[: len(expected)].tolist() == expected.tolist()


@pytest.mark.parametrize("count", [0, 1, 200])
def test_strings_are_taken_as_by_arrow(count):
    random = np.random.default_rng(count)
    text = columns.strings(["é" * size + "x" * (size % 2) for size in random.integers(5, size=50)])
    rows = random.integers(40, size=count)
    assert gather.take_strings(text[10:], rows).equals(text[10:].take(rows))


@pytest.mark.parametrize("size", [0, 1, 32_768, 200_001])
def test_a_character_is_counted_even_where_it_is_all_there_is(size):
    for content in b"\n" * size, np.random.default_rng(size).bytes(size):
        assert gather.count(np.frombuffer(content, np.uint8), "\n") == content.count(b"\n")

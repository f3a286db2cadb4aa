"""The compiled reader of lines of vectors, against Python's `float`."""

import io

import numpy as np
import pytest

from langvar.errors import LangvarError
from langvar.read import vectors
from langvar.read.parsing.vector_rows import regular_rows


@pytest.mark.parametrize("style", ["{}", "{:.6f}", "{:.18e}", "{:.30f}", "{:G}"])
def test_numbers_are_those_that_python_reads(style):
    random = np.random.default_rng(0)
    values = random.standard_normal((500, 8)) * 10.0 ** random.integers(-25, 25, (500, 8))
    cells = [[style.format(value) for value in row] for row in values.astype(np.float32)]
    block = "".join(f"é{n} {' '.join(row)} \r\n" for n, row in enumerate(cells)).encode()
    words, matrix = regular_rows(block, 8)
    assert words == [f"é{n}".encode() for n in range(500)]
    assert np.array_equal(matrix, np.float32([list(map(float, row)) for row in cells]))


@pytest.mark.parametrize(
    "numbers",
    ["1", "1 2 3", "1  2", "1\t2", "1 2,5", "1 1.2.3", "1 -", "1 .", "1 2e", "1 2e999", "1 2x"],
)
def test_anything_else_is_left_to_the_careful_reader(numbers):
    assert regular_rows(f"a 1 2\nb {numbers}\n".encode(), 2) is None


@pytest.mark.parametrize("header", ["", "41 2\n"])
def test_a_bad_line_is_named_after_blocks_of_both_kinds(monkeypatch, header):
    monkeypatch.setattr(vectors, "_BLOCK", 30)
    lines = [f"w{n} 1 2\n" if n % 9 else f"w{n}\t1\t2\n" for n in range(40)]
    content = header + "".join(lines) + "last 1 x"
    with pytest.raises(LangvarError, match=f"line {41 + bool(header)}:"):
        vectors.read_vectors(io.BytesIO(content.encode()), "file")

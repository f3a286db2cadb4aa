import re

import numpy as np
import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from langvar import columns
from langvar.tokens import marks
from langvar.tokens.tokenizer import tokenize

PIECES = ["ab", "Cd", "É", "é", "語", " ", "\n", "-", "\u2011", ", ", "\xa0", "—"]


def expected(gap, word):
    gap = gap.replace("\xa0", " ").replace("\u2011", "-")
    if gap.count("\n") <= 1 and re.fullmatch(r"-( *\n *)?", gap):
        return marks.HYPHEN
    if gap.count("\n") <= 1 and not gap.strip():
        return marks.CAPITAL if word[0].isupper() else marks.SPACE
    return marks.PUNCTUATION


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=60).map("".join), min_size=1))
def test_marks_are_what_a_regular_expression_finds_and_survive_packing(documents):
    text = columns.strings(documents)
    tokens = tokenize(text)
    found = marks.of_tokens(text, tokens.places, tokens.offsets, False)
    pairs = (pair for one in documents for pair in re.findall(r"(\W*)(語|[^\W語]+)", "." + one))
    assert found.tolist() == [expected(*pair) for pair in pairs]
    table = pa.table({"marks": marks.packed(found, tokens.offsets)})
    np.testing.assert_array_equal(marks.unpacked(table, tokens.offsets), found)

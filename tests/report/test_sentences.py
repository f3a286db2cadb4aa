"""Example sentences, against a regular expression and cases worked by hand."""

import re
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from langvar.result.sentences import SentenceFinder, split
from langvar.tokens.settings import Tokenizer

END = re.compile(r"(?<=[abÉ]{2}[.!?])[\"”]?(?= )|(?<=É[.!?])[\"”]?(?= )|。")


def strings(values):
    return pa.array(values, pa.large_string())


@given(st.text(["a", "b", "É", "1", " ", ".", "?", '"', "”", "。"], min_size=1))
def test_sentences_end_where_a_regular_expression_says(text):
    text = "1" + re.sub(r"[”。]+(?=[abÉ]?[.?])", "", text) + "1"  # Their bytes pass for letters.
    cuts = [0, *(found.end() for found in END.finditer(text)), len(text)]
    expected = [text[start:stop] for start, stop in pairwise(cuts)]
    assert split(strings(["skipped. ", text])[1:]).to_pylist() == expected


def test_each_word_gets_the_sentences_with_its_own_company():
    documents = [
        "River bank. We sat on the bank of the river. The bank gave us money and a loan.",
        "We sat on the bank of the river. The bank has money money money for us.",
    ]
    words, company = strings(["bank", "absent", "us"]), strings(["river", "money", "loan"])
    weights = np.array([[3.0, 2, 0.5], [0, 0, 0], [0, 1, -5]])
    assert SentenceFinder(strings(documents), Tokenizer()).typical(
        words, company, weights, [4] * 3
    ) == [
        [
            "We sat on the bank of the river.",
            "The bank gave us money and a loan.",
            "The bank has money money money for us.",
            "River bank.",
        ],
        [],
        ["The bank has money money money for us.", "The bank gave us money and a loan."],
    ]


@pytest.mark.parametrize("separator", ["\n", "\r\n", " "])
def test_text_without_punctuation_gives_its_typical_uses(separator):
    filler = ["so it goes ön and ön"] * 200
    lines = ["a bank of no note at all", *filler, "we sat on the bank of the river", *filler]
    lines += ["the bank gave us money and more", *filler]
    documents, company = strings([separator.join(lines)]), strings(["river", "money"])
    assert "".join(split(documents).to_pylist()) == separator.join(lines)
    (found,) = SentenceFinder(documents, Tokenizer()).typical(
        strings(["bank"]), company, np.array([[1.0, 2]]), [2]
    )
    expected = ["the bank gave us money and more", "we sat on the bank of the river"]
    if separator == " ":
        assert all(use in shown for use, shown in zip(expected, found, strict=True))
    else:
        assert found == expected

import re

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import langvar
from langvar.store import slices
from langvar.uses.matching import Matcher
from langvar.uses.target import Target
from tests import synthetic

pytestmark = pytest.mark.usefixtures("no_report")

WORDS = ["a", "b", "ab", "a_", "%"]
phrases = st.lists(st.sampled_from([*WORDS, "a*", "*b", "*_", "%*"]), min_size=1, max_size=3)


@given(
    st.lists(phrases.map(tuple), min_size=1, max_size=3),
    st.lists(st.lists(st.integers(0, len(WORDS) - 1), min_size=1, max_size=12), min_size=1),
)
def test_uses_are_those_of_a_regular_expression_that_tries_the_longest_first(target, passages):
    longest_first = sorted(target, key=len, reverse=True)
    pattern = "|".join(" ".join(phrase).replace("*", r"\S*") for phrase in longest_first)
    text = "\n".join(" ".join(WORDS[token] for token in passage) for passage in passages)
    expected = re.findall(rf"(?<!\S)(?:{pattern})(?!\S)", text)

    ids, offsets = np.concatenate(passages), np.cumsum([0, *map(len, passages)])
    matcher = Matcher(Target(tuple(target)), pa.array(WORDS, pa.large_string()))
    found = matcher.find(ids, offsets, offsets[1:])
    spans = zip(found.starts, found.stops, strict=True)
    assert [" ".join(WORDS[token] for token in ids[a:b]) for a, b in spans] == expected


def test_a_phrase_is_found_where_a_long_document_was_cut_into_passages(tmp_path, monkeypatch):
    monkeypatch.setattr(slices, "ROW_GROUP_TOKENS", 3000)
    random, rows = np.random.default_rng(0), []
    for number in range(24):
        words = list(random.choice(synthetic.WORDS, 4500))
        words[1999:2001] = words[3998:4000] = "red", "tape"
        words[0], words[-1] = "tape", "red"  # No phrase runs from one document into the next.
        rows.append({"side": "ab"[number % 2], "text": " ".join(words)})
    file = synthetic.write_jsonl(tmp_path / "in.jsonl", rows)
    study = langvar.run(file, by="side", until="tokens", out=tmp_path / "out").study("red tape")
    assert study.slices["count"].tolist() == [24, 24] and len(study.concordance()) == 48

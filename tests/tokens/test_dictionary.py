"""Ids that last from one batch to the next."""

import numpy as np
import pyarrow as pa
from hypothesis import given, settings
from hypothesis import strategies as st

from langvar.tokens import dictionary
from langvar.tokens.dictionary import Dictionary
from langvar.tokens.settings import Tokenizer
from langvar.tokens.tokenizer import TokenStream, tokenize

WORDS = st.lists(st.sampled_from(["a", "b", "\x00", "é", "a" * 7]), max_size=5).map("".join)


def array(texts):
    """It does not start at its buffer's start."""
    return pa.array(["skipped", *texts], pa.large_string())[1:]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.lists(WORDS, max_size=30), max_size=6))
def test_numbers_strings_as_a_dict_does(batches):
    ours, expected, earlier = Dictionary(), {}, []
    for words in batches:
        ids = [expected.setdefault(word, len(expected)) for word in words]
        assert ours.ids_of(array(words)).tolist() == ids
        earlier.append((ours.words, list(expected)))
    assert all(words.to_pylist() == then for words, then in earlier)


def test_a_stream_whose_table_overflows_gives_each_batch_its_own_words_and_keys(monkeypatch):
    monkeypatch.setattr(dictionary, "_USUAL_NEW_SPELLINGS", 2)
    random, stream = np.random.default_rng(0), TokenStream(Tokenizer.of("words"), Dictionary())
    for size in (3, 0, 3000, 10, 30_000, 500):
        starts = random.choice(["w", "W", "É", "é", "Long" * 5], size)
        words = np.char.add(starts, random.integers(0, size + 1, size).astype(str))
        text = array([" ".join(own) for own in np.array_split(words, 20)])
        tokens = stream.tokenize(text)
        assert tokens.words.take(tokens.ids).to_pylist() == [word.lower() for word in words]
        assert tokens.keys().tolist() == tokenize(text).keys().tolist()
    assert len(tokens.words.unique()) == len(tokens.words)

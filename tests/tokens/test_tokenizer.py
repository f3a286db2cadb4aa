import re
import unicodedata

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from langvar.tokens import BREAK
from langvar.tokens.tokenizer import PASSAGE_TOKENS, tokenize

MARKS = "".join(chr(c) for c in range(0x110000) if unicodedata.category(chr(c)).startswith("M"))
RUN = rf"[^\W_](?:[^\W_]|[{MARKS}\xad\u200c\u200d])*"
WORD = re.compile(rf"{RUN}(?:['’]{RUN})*")
AWKWARD = st.sampled_from("aZ9_'’ \n-.\x00éİßǅ\u0301\u094d\xad\u200d中😀" + BREAK)
TEXTS = st.lists(st.text(AWKWARD | st.characters(codec="utf-8"), max_size=40), max_size=6)


def array(texts):
    return pa.array(texts, pa.large_string())


def passages(texts, style="words"):
    """For each text, its passages as lists of words."""
    tokens = tokenize(array(["skipped", *texts])[1:], style)
    words, found = tokens.words.to_pylist(), [[] for _ in texts]
    assert len(set(words)) == len(words)
    for number, document in enumerate(tokens.documents):
        ids = tokens.ids[tokens.offsets[number] : tokens.offsets[number + 1]]
        found[document].append([words[token] for token in ids])
    return found


def plainly(word):
    word = unicodedata.normalize("NFD", word.replace("’", "'").replace("\xad", ""))
    return unicodedata.normalize("NFC", word.casefold())


@settings(max_examples=500)
@given(TEXTS)
def test_equals_a_regular_expression(texts):
    expected = [
        [words for part in text.split(BREAK) if (words := [*map(plainly, WORD.findall(part))])]
        for text in texts
    ]
    assert passages(texts) == expected


def test_many_spellings_and_long_ones_that_hash_alike():
    """Swapping bytes that are eight apart leaves a spelling's code as it was."""
    alike = ["a1234567b1234567", "b1234567a1234567", "a1234567a1234567", "b1234567b1234567"]
    words = [*alike, *(f"w{number}" for number in range(70_000)), *alike]
    (found,) = passages([" ".join(words)])
    assert [word for passage in found for word in passage] == words


@given(TEXTS)
def test_whitespace_style_equals_split(texts):
    expected = [[part.split() for part in text.split(BREAK) if part.split()] for text in texts]
    assert passages(texts, "whitespace") == expected


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Don’t 'quote' rock'n'roll dogs' a''b", "don't quote rock'n'roll dogs a b"),
        ("हिन्दी भाषा", "हिन्दी भाषा"),
        ("Cafe\u0301 CAFÉ", "café café"),
        ("ΟΔΟΣ οδος", "οδοσ οδοσ"),
        ("attack_nn co\xadoperate", "attack nn cooperate"),
    ],
)
def test_examples(text, words):
    assert passages([text]) == [[words.split()]]


def test_fuzzed_bytes_lose_no_token():
    random = np.random.default_rng(0)
    texts = [random.bytes(size).decode(errors="replace") for size in random.integers(0, 3000, 200)]
    found = [[word for passage in own for word in passage] for own in passages(texts)]
    assert found == [[*map(plainly, WORD.findall(text))] for text in texts]


def test_long_documents_become_passages_and_lose_nothing():
    words = [f"w{number}" for number in range(2 * PASSAGE_TOKENS + 5)]
    (found,) = passages([" ".join(words)])
    assert [len(passage) for passage in found] == [PASSAGE_TOKENS, PASSAGE_TOKENS, 5]
    assert [word for passage in found for word in passage] == words


def test_keys_follow_the_passages_alone():
    keys = tokenize(array(["one two", "ONE,\r\ntwo!", "two one", "one two two"])).keys()
    assert keys[0] == keys[1]
    assert len(set(keys)) == 3
    assert tokenize(array(["other words first", "one two"])).keys()[1] == keys[0]
    assert tokenize(array([f"one{BREAK}two"])).keys()[0] != keys[0]


def test_keys_are_uniform():
    keys = tokenize(array([f"n{a} n{b}" for a in range(200) for b in range(200)])).keys()
    assert len(set(keys)) == len(keys)
    assert np.ptp(np.bincount((keys >> np.uint64(60)).astype(int))) < 300

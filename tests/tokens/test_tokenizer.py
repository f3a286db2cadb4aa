import re
import unicodedata

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from langvar.read.wordlists import read_words
from langvar.tokens import BREAK, PASSAGE_TOKENS, spelling
from langvar.tokens.settings import Tokenizer
from langvar.tokens.tokenizer import tokenize

MARKS = "".join(chr(c) for c in range(0x110000) if unicodedata.category(chr(c)).startswith("M"))
RUN = rf"[^\W_](?:[^\W_]|[{MARKS}\xad\u200c\u200d])*"
WORD = re.compile(rf"{RUN}(?:['’]{RUN})*")
FIRST, SECOND = Tokenizer(version=1), Tokenizer(version=2)
AWKWARD = st.sampled_from([*"aZ9_'’ \n-.\x00éİßǅ\u0301\u094d\xad\u200d中😀", BREAK, "long" * 9])
TEXTS = st.lists(
    st.lists(AWKWARD | st.characters(codec="utf-8"), max_size=40).map("".join), max_size=6
)


def array(texts):
    return pa.array(texts, pa.large_string())


def passages(texts, tokenizer="words"):
    """For each text, its passages as lists of words."""
    tokens = tokenize(array(["skipped", *texts])[1:], tokenizer)
    words, found = tokens.words.to_pylist(), [[] for _ in texts]
    assert len(set(words)) == len(words)
    for number, document in enumerate(tokens.documents):
        ids = tokens.ids[tokens.offsets[number] : tokens.offsets[number + 1]]
        found[document].append([words[token] for token in ids])
    return found


def plainly(word):
    word = unicodedata.normalize("NFD", word.replace("’", "'").replace("\xad", ""))
    return unicodedata.normalize("NFC", word.casefold())


@settings(max_examples=200, derandomize=True, deadline=None)
@given(TEXTS)
def test_the_first_version_equals_a_regular_expression(texts):
    expected = [
        [words for part in text.split(BREAK) if (words := [*map(plainly, WORD.findall(part))])]
        for text in texts
    ]
    assert passages(texts, FIRST) == expected


def test_the_second_version_equals_a_regular_expression_on_mostly_plain_text():
    """Tokens fall on every place of the bytes that are scanned together."""
    random = np.random.default_rng(0)
    bits = ["a", "Be", "sea", "4", "Eighteen" * 2, "z" * 70, *" " * 5, *".,\n-_'\"é—"]
    texts = ["".join(random.choice(bits, size)) for size in random.integers(0, 400, 300)]
    found = [[word for passage in own for word in passage] for own in passages(texts, SECOND)]
    assert found == [re.findall(r"[^\W_]+(?:['_][^\W_]+)*", text.lower()) for text in texts]


def test_many_spellings_and_long_ones_that_are_alike():
    alike = [f"{'a' * 15}{middle}{'b' * 15}" for middle in ("", "a", "b", "ab", "ba")]
    alike += ["a" * size for size in range(1, 40)]
    words = [*alike, *(f"w{number}" for number in range(70_000)), *alike]
    (found,) = passages([" ".join(words)])
    assert [word for passage in found for word in passage] == words


@settings(derandomize=True, deadline=None)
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
        ("ΟΔΟΣ οδος λόγος", "οδος οδος λόγος"),
        ("attack_nn _new_york_ a__b co\xadoperate", "attack_nn new_york a b cooperate"),
        ("Maße Masse STRAẞE", "maße masse straße"),
        ("ﬁnal eﬀort Ｗｉｄｅ１ 𝐁𝐨𝐥𝐝 ſoul Ĳs", "final effort wide1 bold soul ijs"),
        ("m² 1º ½ Œuvre ㅋㅋ น้ำ", "m² 1º ½ œuvre ㅋㅋ น้ำ"),
        ("İnsan i\u0307nsan Irmak ırmak", "insan insan irmak ırmak"),
        ("l’école м\u02bcясо м'ясо", "l'école м'ясо м'ясо"),
        ('צה"ל צה״ל מנכ"לית ה"שלום" ג׳ירפה a"b', "צה״ל צה״ל מנכ״לית ה שלום ג'ירפה a b"),
        ("שָׁלוֹם של\u200fום\u200f בית־ספר", "שלום שלום בית ספר"),
        ("كتــاب كِتَاب ـــ ﻛﺘﺎﺏ می\u200cروم\u200c", "كتاب كتاب كتاب می\u200cروم"),
    ],
)
def test_examples(text, words):
    assert passages([text]) == [[words.split()]]


@pytest.mark.parametrize(
    ("language", "text", "words"),
    [
        ("fr", "L’école jusqu'à l' eau d'", "l' école jusqu' à l' eau d'"),
        ("fr", "Ç'a aujourd'hui quelqu'un McDonald's", "ç' a aujourd'hui quelqu'un mcdonald's"),
        ("it", "Dell'acqua un'ora po' d'oro", "dell' acqua un' ora po d' oro"),
        ("ca", "l'il·lusió dona'm", "l' il·lusió dona'm"),
        ("tr", "IRMAK Irmak İZMİR I\u0307z Işık'ta", "ırmak ırmak izmir iz ışık'ta"),
        ("fa", "يك یک", "یک یک"),
        ("de", "l'école Irmak", "l'école irmak"),
    ],
)
def test_languages(language, text, words):
    assert passages([text], Tokenizer(language=language)) == [[words.split()]]


@pytest.mark.parametrize("tokenizer", [FIRST, SECOND, Tokenizer(), Tokenizer(language="tr")])
def test_a_word_is_looked_up_as_it_was_counted(tokenizer):
    """Every letter, as the user types it and as a table shows it."""
    letters = [chr(c) for c in range(0x20000) if unicodedata.category(chr(c)) in ("Lu", "Ll")]
    typed = ["Maße", "Don’t", *(f"x{letter}" for letter in letters)]
    (found,) = passages([" ".join(typed)], tokenizer)
    counted = sorted({word for passage in found for word in passage})
    assert read_words(typed, tokenizer) == counted == read_words(counted, tokenizer)
    assert ("masse" if tokenizer == FIRST else "maße") in counted


def test_fuzzed_bytes_lose_no_token():
    random = np.random.default_rng(0)
    texts = [random.bytes(size).decode(errors="replace") for size in random.integers(0, 3000, 200)]
    found = [[word for passage in own for word in passage] for own in passages(texts, FIRST)]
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


def test_letters_and_marks_are_those_of_unicode():
    kinds = {"L": spelling.LETTER, "N": spelling.LETTER, "M": spelling.MARK}
    expected = [kinds.get(unicodedata.category(chr(c))[0], spelling.GAP) for c in range(0x110000)]
    assert np.array_equal(spelling._by_category("words"), expected)

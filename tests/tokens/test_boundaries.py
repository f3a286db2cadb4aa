"""Tags, emoji, numbers, initials and unspaced scripts."""

import numpy as np
import pytest
import regex
from icu4py.breakers import WordBreaker

from langvar import columns
from langvar.read.wordlists import read_words
from langvar.tokens import PASSAGE_TOKENS, marks
from langvar.tokens.settings import Tokenizer
from langvar.tokens.tokenizer import tokenize

EXAMPLES = [
    ("don´t don`t Don‘t don′t `code` ´a´", "don't don't don't don't code a"),
    ("#Hope hope #one#two (#Été) #2020vision #a_b", "#hope hope #one #two #été #2020vision #a_b"),
    ("#1 C# page#top ##Heading # x", "1 c page top heading x"),
    ("＃東京2020 今天#话题#学生 #भारत", "#東京2020 今天 #话题 学生 #भारत"),
    ("@Ann me@x", "@ann me x"),
    ("3.5 1,000.50 3,5% $2.99 10:30 v1.2.3 ３．５", "3.5 1,000.50 3,5 2.99 10:30 v1.2.3 3.5"),
    ("in 1990. 2 or 3, 4 a.1 1.b 5...6 ٣٫٥", "in 1990 2 or 3 4 a 1 1 b 5 6 ٣٫٥"),
    ("U.S. U.S e.g., U.S.A U.S.-led U.S.Army", "u.s. u.s. e.g. u.s.a. u.s. led u.s. army"),
    ("Ph.D. z.B. т.е. É.U. U.S.'s U.S’s", "ph.d. z.b. т.е. é.u. u.s.'s u.s.'s"),
    ("J. Doe, plan B. so.I am.It amazon.com a.m2", "j doe plan b so i am it amazon com a m2"),
    ("ha😂😂ha 👍🏽👍 👩‍🔬👨‍👩‍👧", "ha 😂 😂 ha 👍🏽 👍 👩‍🔬 👨‍👩‍👧"),
    ("🇺🇸🇫🇷 1️⃣2️⃣go a#️⃣ *️⃣ ℹ️", "🇺🇸 🇫🇷 1️⃣ 2️⃣ go a #️⃣ *️⃣ ℹ️"),
    ("\u2764 \u2764\ufe0f \u2764\ufe0e 😂\ufe0f love\ufe0f", "❤️ ❤️ ❤️ 😂 love"),
    ("© Acme™ ▪ a ↔ b ★ ©\ufe0f", "acme a b ©\ufe0f"),
    ("学生喜欢这个城市。第0天买iPhone手机", "学生 喜欢 这个 城市 第 0 天 买 iphone 手机"),
    ("私は東京でコンピューターを買う", "私 は 東京 で コンピューター を 買う"),
    ("ฉันชอบกินข้าว", "ฉัน ชอบ กิน ข้าว"),
    ("𠮷の城市 한국어 단어", "𠮷 の 城市 한국어 단어"),
]

LETTER, EMOJI = "[a-zA-Zé]", "[😂👍❤🏽](?:🏽|\u200d[😂👍❤🏽])*"
INITIAL = f"{LETTER}\u200d*+"
INITIALS = rf"(?>(?:{INITIAL}\.)+{INITIAL}(?![a-zA-Zé\d.])|(?:(?:{INITIAL}){{1,2}}\.){{2,}})"


def word(letter):
    rest = rf"(?:{letter}|\u200d|['`_](?={letter})|(?<=\d)[.,:](?=\d))*"
    return rf"(?:{INITIALS}(?:(?=['`]){rest})?|{letter}{rest})"


def written(texts, tokenizer="words"):
    """For each text, its tokens as `places` cuts them out."""
    array = columns.strings(["skipped", *texts])[1:]
    tokens, data = tokenize(array, tokenizer), columns.bytes_of(array).tobytes()
    found = [[] for _ in texts]
    owners = np.repeat(tokens.documents, np.diff(tokens.offsets))
    for owner, (start, stop) in zip(owners, tokens.places, strict=True):
        found[owner].append(data[start:stop].decode())
    return found


def counted(text, tokenizer="words"):
    tokens = tokenize(columns.strings([text]), tokenizer)
    return tokens.words.take(tokens.ids).to_pylist()


@pytest.mark.parametrize(("text", "words"), EXAMPLES)
def test_examples_at_every_place_of_the_bytes_that_are_scanned_together(text, words):
    for before in range(66):
        assert counted(" " * before + text) == words.split()


@pytest.mark.parametrize(("text", "words"), EXAMPLES)
def test_a_token_is_found_as_it_was_written_and_as_it_is_shown(text, words):
    for typed, shown in zip(written([text])[0], words.split(), strict=True):
        assert read_words([typed, shown], "words") == [shown] == counted(shown)


@pytest.mark.parametrize("version", [1, 2])
def test_earlier_versions_split_as_they_did(version):
    text = "#Hope @ann 😂 3.5 U.S. don´t 学生喜欢iPhone"
    words = ["hope", "ann", "3", "5", "u", "s", "don", "t", "学生喜欢iphone"]
    assert counted(text, Tokenizer(version=version)) == words


def test_elided_words_end_at_any_apostrophe_and_before_any_token():
    words = ["l'", "école", "l'", "o.n.u.", "l'", "#été"]
    assert counted("l´école l'O.N.U. l'#été", Tokenizer(language="fr")) == words


def test_equals_a_regular_expression():
    random = np.random.default_rng(0)
    bits = ["a", "U", "Be", "sea", "4", "é", "z" * 70, *"  ...,:-_'`*#😂👍🏽❤\u200d"]
    texts = ["".join(random.choice(bits, size)) for size in random.integers(0, 200, 1000)]
    plain = word(r"[a-zA-Zé\d]")
    tag = rf"#(?=\d*{LETTER}){plain}"
    token = regex.compile(rf"(?<![a-zA-Zé\d#])(?:(?P<one>{tag}))+|(?P<one>{EMOJI}|{plain})")
    expected = [[one for m in token.finditer(text) for one in m.captures("one")] for text in texts]
    assert written(texts) == expected


def test_every_emoji_is_the_one_token_that_unicode_takes_for_one_character():
    every = "".join(map(chr, range(0x80, 0xD800))) + "".join(map(chr, range(0x1F000, 0x20000)))
    bases = regex.findall(r"(?V1)[\p{Emoji}--\p{Regional_Indicator}--\p{Emoji_Modifier}]", every)
    toned = [f"{one}🏿\u200d♀\ufe0f" for one in regex.findall(r"\p{Emoji_Modifier_Base}", every)]
    wales = "🏴" + "".join(chr(0xE0000 + byte) for byte in b"gbwls\x7f")
    text = "".join([*(f"{one}\ufe0f" for one in bases), *toned, wales, "🇳🇴🇸🇪"])
    assert len(bases) > 1300 and written([text]) == [regex.findall(r"\X", text)]


def test_unspaced_words_are_those_of_icu_whatever_else_is_in_the_batch():
    random = np.random.default_rng(0)
    bits = [
        "经济",
        "学生",
        "城",
        "市",
        "の",
        "𠮷",
        "กิน",
        "ข้าว",
        "。",
        " ",
        "\n",
        "—" * 30,
        "x" * 70,
    ]
    texts = ["".join(random.choice(bits, size)) for size in random.integers(0, 30, 500)]
    runs = [regex.findall(r"x+|[^x\W]+", text) for text in texts]
    assert written(texts) == [[one for run in own for one in WordBreaker(run, "")] for own in runs]


def test_a_long_unspaced_text_becomes_passages_whose_words_follow_as_after_spaces():
    text = columns.strings(["学生喜欢" * PASSAGE_TOKENS + "😂。城市"])
    tokens = tokenize(text)
    assert np.diff(tokens.offsets).tolist() == [PASSAGE_TOKENS, PASSAGE_TOKENS, 2]
    found = marks.of_tokens(text, tokens.places, tokens.offsets, False)
    assert np.flatnonzero(found != marks.SPACE).tolist() == [*tokens.offsets[:3], len(found) - 1]


def test_any_text_gives_tokens_in_order_that_do_not_depend_on_their_neighbours():
    random = np.random.default_rng(0)
    bits = [*"a1.,#@'´_ *©ℹ中กั🇺😂🏽\ufe0f\u20e3\u200d\u0301\x1e\"ש"]
    texts = ["".join(random.choice(bits, size)) for size in random.integers(0, 12, 5000)]
    assert written(texts) == written(texts[::-1])[::-1]
    tokens = tokenize(columns.strings(texts))
    places = tokens.places.astype(int)
    assert (np.diff(places.ravel()) >= 0).all() and (places[:, 0] < places[:, 1]).all()
    assert all(tokens.words.to_pylist())

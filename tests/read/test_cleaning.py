import html
import re
import textwrap

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from langvar import columns
from langvar.read.cleaning import hyphens, residue, suspects, web
from langvar.tokens import BREAK
from tests.read.reader import seeded


def clean(*texts, quotes=False):
    """The cleaned texts, and the names of what each held."""
    cleaned = web.clean(columns.strings(["skipped &amp;", *texts])[1:], quotes)
    cleaned.text.validate(full=True)
    kinds = [
        {name for kind, name in residue.NAMES.items() if bits & kind} for bits in cleaned.found
    ]
    return cleaned.text.to_pylist(), kinds


MENDED = {
    "link addresses": [
        ("(see HTTP://x.org/a?b=1) or www.x.org now", "(see  ) or   now"),
        ("[wiki](https://x.org/A_(b)) and [sub](/r/cats).", "[wiki]  and [sub] ."),
        ("look pic.twitter.com/Ab1 so...bit.ly/x", "look   so... "),
        ("看https://t.co/a1很好 https://ru.x.org/Москва «ftp://x.org»", "看 很好   « »"),
    ],
    "mentions": [
        ("@Ann_1 hi (@50cent), .@bob's cat @a@b", "  hi ( ), .  cat  "),
        ("@me.bsky.social. @me@host.example @José-María! @_b", " .    !  "),
        ("@taro_さん 你好@张三:好 😂@ann", " さん 你好 :好 😂 "),
    ],
    "HTML tags": [
        ("<p>One<br/>t<B>w</B>o</p><td>3</td>", "\nOne\ntwo\n 3 "),
        ('<a href="x.org?a>b">link</a> <font size=2>x', " link  x"),
        ("<?xml version='1'?><tei:seg n=\"1\">a</tei:seg><pb/>", "  a  "),
        ("a<!-- <b> note -->b<style>p {}</style>c <script>if (a<b) x()</SCRIPT>d", "a b c  d"),
        ("the <script> tag", "the   tag"),
    ],
    "HTML entities": [
        ("a &amp;amp; b&amp;#x200B;c &copy; R&D &no; &amp;no;", "a & b c © R&D &no; &no;"),
        ("it&#146;s Q &amp A&nbsp;&CounterClockwiseContourIntegral;", "it’s Q & A ∳"),
    ],
    "terminal codes": [
        ("\x1b[1;31mred\x1b(B\x1b[m \x1b]0;title\aon \x1b]8;;x\x1b\\it", "red on it"),
        (r"\033[1mbo\x1b[0mld\u001b[K", "bold"),
        (r"\033[1mbold", "bold"),
    ],
    "escapes": [
        (r"today\n\ntomorrow\r\nnow\tthen\\nagain", "today\n\ntomorrow \nnow then\nagain"),
        (r"one\nline", "one\nline"),
        (r"this\nand that", "this\nand that"),
        (r"Done.\nover\nagain", "Done.\nover\nagain"),
        (r"he\them\n\nup", "he\\them\n\nup"),
        (r"caf\u00e9 don\'t a\_b caf<U+00E9> end_x000D_next", "café don't a_b café end next"),
    ],
    "media markers": [("ha ![gif](giphy|Ab1|downsized) ![img](emote|t5_2th52|4271)!", "ha    !")],
    "removal notices": [
        ("Why? [removed]", "Why? "),
        ("[ Removed by Reddit on account of the [content policy](/help/policy). ]\n", ""),
    ],
    "broken words": [
        ("the govern-\nment of Eng- \r\n land, Lon-\rdon", "the government of England, London"),
        ("sover¬eign coun\xad\ntries ge⸗\nwesen пра-\nвило", "sovereign countries gewesen правило"),
        ("a dis- cussed point, discussed", "a discussed point, discussed"),
        ("Islands, is-\nlands, far-off, far-flung", "Islands, islands, far-off, far-flung"),
        ("a-b c-d e-f settle- ment", "a-b c-d e-f settlement"),
    ],
}


@pytest.mark.parametrize("kind", MENDED)
def test_residue_is_removed_and_named(kind):
    texts, expected = zip(*MENDED[kind], strict=True)
    assert clean("", *texts, "plain") == (
        ["", *expected, "plain"],
        [set(), *[{kind}] * len(texts), set()],
    )


def test_prose_is_left_alone():
    texts = [
        "if x<a and b>c, or y<3 <sigh> <<so>> a <- b <!-- c",
        "AT&T R&D &#xZ; [sic](he means well) awww. Node.js/React and/or 3.5/4 amazon.com",
        "> a quotation, outside Reddit",
        r"the $\nu$ mass, $2\times2$ and \textbf{rho}",
        r"open C:\new\table now",
        r"he\them or yes\no",
        r"left\right, he\\they, win\tie\retry, yo\tú, one \two, ..\tests\notes",
        r"he\them",
        "I got [removed] twice",
        "me@x.example, tod@s, café@home, 3 @ 5, @10, @ @ @, @@123, 40 u/ml, @",
        "[Removed by moderator] is all that they say [sic]",
        "Secretary-\nGeneral, self-\ndetermination, short-\nand long-term, e-\nmail, 1990-\n91",
        "co-\noperation and co-operation",
        "far-\nreaching, in a well-known, hard-won text",
        "las leyes, y la ley -dice la ley- es dura",
        "«\xa0été\xa0» daß“ SÃO b'nai is here",
    ]
    assert clean(*texts) == (texts, [set()] * len(texts))


def test_one_kind_inside_another():
    assert clean(r"&lt;b&gt;go&lt;/b&gt; http://x.org/?a&amp;b\nnext")[0] == ["go  \nnext"]


def test_reddit_names_accounts_in_a_way_of_its_own():
    texts, kinds = clean(r"u/Ann, /u/b-2's and u/c\_d", "you/me r/cats menu/u/x u/", quotes=True)
    assert texts == [" ,   and  ", "you/me r/cats menu/u/x u/"]
    assert kinds == [{"mentions", "escapes"}, set()]


def test_quoted_lines():
    texts, kinds = clean("  &gt;&gt; old\n> older\nnew > old", ">!spoiler!<", quotes=True)
    assert texts == [f"  {BREAK}\n{BREAK}\nnew > old", ">!spoiler!<"]
    assert kinds == [{"quoted lines", "HTML entities"}, set()]


def test_typeset_text_is_mended_and_wrapped_text_is_not():
    random = np.random.default_rng(0)
    pool = ["".join(random.choice([*"abcdefghé"], 8)) for _ in range(400)]
    words = random.choice(pool, 1200).tolist()
    typeset = " ".join(f"{w[:4]}-\n{w[4:]}" if n % 30 == 0 else w for n, w in enumerate(words))
    compounds = " ".join(f"{w[:4]}-{w[4:]}" if n % 3 == 0 else w for n, w in enumerate(pool))
    wrapped = textwrap.fill(compounds.replace("é", "e"), 70)
    assert wrapped.count("-\n") > 5
    assert clean(typeset, wrapped)[0] == [" ".join(words), wrapped]


@pytest.mark.parametrize(
    ("kind", "text", "example"),
    [
        (residue.MOJIBAKE, "a café here".encode().decode("cp1252"), "cafÃ©"),
        (residue.MOJIBAKE, "so it’s".encode().decode("latin-1"), r"itâ\x80\x99s"),
        (residue.MOJIBAKE, "so it’s".encode().decode("mac-roman"), "it‚Äôs"),
        (residue.MOJIBAKE, "да".encode().decode("cp1252"), "Ð´Ð°"),
        (residue.MOJIBAKE, "中".encode().decode("latin-1"), r"ä¸\xad"),
        (residue.MOJIBAKE, "ok 😀".encode().decode("cp1252"), "ðŸ˜€"),
        (residue.LOST, "a caf\ufffd here", "caf\ufffd"),
        (residue.BYTES, str(b"plain words"), "b'plain"),
        (residue.BYTES, "RT " + str("a café".encode()), r"caf\xc3\xa9'"),
        (residue.CUT, "some words " * 10 + "and mo… https://t.co/a1", "mo…"),
        (residue.LICENCE, "*** END OF THE PROJECT GUTENBERG EBOOK", "PROJECT GUTENBERG"),
        (residue.LICENCE, "© 2020. All rights reserved.", "All rights reserved."),
        (residue.LICENCE, "under a Creative Commons licence", "Creative Commons"),
    ],
)
def test_what_cannot_be_mended_is_named_with_an_example(kind, text, example):
    (left,), (kinds,) = clean(text)
    assert kinds - {"link addresses"} == {residue.LEFT[kind]}
    assert suspects.example(kind, left) == example


@seeded
@given(st.characters(min_codepoint=0xA1, categories=["L", "S"]), st.integers(0, 3))
def test_entities_agree_with_the_standard_library(character, times):
    names = [f"#{ord(character)}", f"#x{ord(character):X}", "eacute", "quot", "hellip", "#150"]
    escaped = "".join(f"&{'amp;' * times}{name};" for name in names)
    assert clean(escaped)[0] == [html.unescape("".join(f"&{name};" for name in names))]


def test_any_markup_leaves_valid_text_and_its_neighbours_alone():
    bits = [
        *"&;#x<>[]()/\\\"'=_ \n!9é😀@-¬\x1b\0",
        "amp;",
        "gt;",
        "&#",
        "http://",
        "www.",
        "](",
        "a.co",
        "u/",
    ]
    bits += [
        "<b",
        "<!--",
        "-->",
        "<U+",
        "00e9",
        "\\u",
        "\\n",
        "ab-\n",
        "![gif](",
        "[removed]",
        BREAK,
    ]
    random = np.random.default_rng(0)
    texts = ["".join(bits[n] for n in random.integers(0, len(bits), 12)) for _ in range(3000)]
    cleaned, kinds = clean(*texts, quotes=True)
    assert clean(*texts[::-1], quotes=True) == (cleaned[::-1], kinds[::-1])
    for before, after, found in zip(texts, cleaned, kinds, strict=True):
        assert len(after.encode()) <= len(before.encode())
        assert not re.search("http://|\x1b", after)
        assert (after != before) == bool(found - set(residue.LEFT.values()))


def test_no_broken_word_is_missed_by_looking_only_at_documents_with_a_sign():
    random = np.random.default_rng(0)
    marks, gaps = "-\xad¬‐⸗", ["", " ", "\n", "\r\n", "\t"]
    pieces = [random.choice(own, 3000) for own in (["govern", "é", "so "], list(marks), gaps)]
    texts = columns.strings(
        [f"{word}{mark}{gap}ment" for word, mark, gap in zip(*pieces, strict=True)]
    )
    expected, rows = hyphens.rejoin(texts, np.arange(len(texts)))
    assert set(pieces[1][rows]) == set(marks)
    assert web.clean(texts).text.equals(expected)


@pytest.mark.parametrize(
    "note",
    [
        "[[The sitting is suspended at 5 [sic] o'clock]]",
        "[[Ploskanje]] [[Izklop mikrofona]]",
        "(Applause.)",
        "[ APPLAUSE ]",
        "(laughter and applause)",
        "[inaudible 00:12:03]",
        "[Music]",
        "(Lebhafter Beifall bei der SPD)",
        "(Аплодисменты.)",
    ],
)
def test_a_transcriber_s_note_is_removed(note):
    texts, kinds = clean("plain", f"We agree. {note} They do not.", "")
    assert (texts[1].split(), kinds) == (
        ["We", "agree.", "They", "do", "not."],
        [set(), {"notes"}, set()],
    )


def test_other_brackets_are_the_writer_s():
    texts = [
        "the arts (music) and (laughter is good for you) and (Laughter is good) [the minister]",
        "[[Paris]] lies on the [[Seine]], in [[France]].",
        "See also. [[Paris|the capital]]",
        "The matrix: [[1, 2], [3, 4]]",
        "ends in (",
    ]
    assert clean(*texts) == (texts, [set()] * len(texts))
    assert clean("Good. [[Black Lotus]]", quotes=True)[0] == ["Good. [[Black Lotus]]"]


def test_the_markup_of_discord_and_slack_is_removed():
    number = "812345678901234500"
    marks = [f"<{start}{number}>" for start in ("@", "@!", "@&", "#", ":blob:", "a:b_2:", "/roll:")]
    marks += ["<t:1618953630:R>", "<@U024BE7LH>", "<#C024BE7LR|general>", "<!here>"]
    texts, kinds = clean(*(f"so{mark}true" for mark in marks), "i <3 <@ you")
    assert texts == ["so true"] * len(marks) + ["i <3 <@ you"]
    assert kinds == [{"chat markup"}] * len(marks) + [set()]

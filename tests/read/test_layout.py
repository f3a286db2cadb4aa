"""Plain text that is a list, a table or a repeated layout is never counted as prose."""

import random
import re
import shlex

import pytest

from langvar.errors import LangvarError
from tests.read.reader import load, write

NOUNS = [
    "ferry",
    "bridge",
    "garden",
    "market",
    "orchard",
    "station",
    "bakery",
    "museum",
    "river",
    "school",
    "harbour",
]
PROSE = [
    f"The {one} stood by the old {NOUNS[n - 1]} for a long time." for n, one in enumerate(NOUNS)
]


def text(form):
    numbers = random.Random(0)
    rows = enumerate(zip(NOUNS, PROSE, strict=True), 1)
    return "".join(
        form.format(n=n, word=word, prose=prose, some=numbers.randint(1, 20)) + "\n"
        for n, (word, prose) in rows
    )


@pytest.mark.parametrize(
    "form",
    [
        "{word}",
        "{word} {some}",
        "{n}\t{word}",
        "{n}\t{word}\t{some}",
        "{n}\t{some}\t{some}",
        "{n}\t{some}",
        "{n},{some}.5,1e-{n}",
        "{n}\thttps://example.org/{word}\t2020-01-01",
        "{n}\tAnn {word}\tNY",
    ],
)
def test_lists_beside_the_text_are_passed_over_by_name(tmp_path, form):
    write(tmp_path / "sentences.txt", text("{n}\t{prose}"))
    other = write(tmp_path / "other.txt", text(form))
    outcome = load(tmp_path, "file")
    assert outcome.rows == [("sentences", one) for one in PROSE] and "other.txt" in outcome.warnings
    with pytest.raises(LangvarError, match=r"other\.txt (is a list|has the lines of a table)"):
        load(other, "file")
    assert load(other, "file", format="text", clean=False).rows == [("other", text(form))]


def test_leipzig_s_other_files_are_known_by_name(tmp_path):
    write(tmp_path / "eng_news_2020_10K-sentences.txt", text("{n}\t{prose}"))
    write(tmp_path / "eng_news_2020_10K-meta.txt", "1\tbuild date\ttoday\n")
    write(tmp_path / "eng_news_2020_10K-sentences_tagged.txt", "1\tThe|DT\n2\tA|DT\n")
    assert load(tmp_path, "year").rows == [("2020", one) for one in PROSE]


LAYOUTS = {
    "LexisNexis": "\n   {n} of 11 DOCUMENTS\n\nThe Courier\n\nMarch {some}, 2010 Monday\n\n"
    "BYLINE: Ann {word}\n\nLENGTH: {some} words\n\n{prose}\n\nLOAD-DATE: May {n}, 2010\n",
    "Factiva": "{some} words\n{n} March 2010\nEnglish\n\n{prose}\n\nDocument T00{n}e{some}",
    "mail": "From: {word}@example.org\nSubject: {word}\nDate: {n} May\n\n{prose}\n",
    "IRC": "[10:{n:02}] <ann> {prose}",
    "transcript": "0:{n:02}\n{prose}",
    "ids": "@@40{n} {prose}",
}


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize("name", LAYOUTS)
def test_a_repeated_layout_is_refused_with_settings_that_take_it_out(tmp_path, name, end):
    write(tmp_path / "prose.txt", "A line.")
    path = write(tmp_path / "export.txt", text(LAYOUTS[name]).replace("\n", end))
    beside = load(tmp_path, "file")
    assert beside.rows == [("prose", "A line.")] and "export.txt" in beside.warnings
    with pytest.raises(LangvarError, match=r"export\.txt has .*counted as words") as refusal:
        load(path, "file")
    flags = shlex.split(re.search("--set .*", str(refusal.value))[0])[1::2]
    settings = dict(flag.removeprefix("read.").split("=", 1) for flag in flags)
    outcome = load(path, "file", **settings)
    expected = PROSE if "split" in settings else [" ".join(PROSE)]
    assert [words for _, words in outcome.words] == expected
    assert outcome.residue == {"layout": len(expected)}


def test_a_long_export_stops_the_run_whatever_lies_beside_it(tmp_path):
    write(tmp_path / "a.txt", "A line.")
    write(tmp_path / "export.txt", text(LAYOUTS["LexisNexis"]) * 20)
    with pytest.raises(LangvarError, match=r"export\.txt has headers that repeat.*BYLINE"):
        load(tmp_path, "file")


def test_the_heads_of_pages_are_residue(tmp_path):
    content = text("{prose}\n{n}\nGeneral Assembly 14th meeting\n3 October 1994")
    outcome = load(write(tmp_path / "a.txt", content), "file")
    assert (outcome.words, outcome.residue) == ([("a", " ".join(PROSE))], {"layout": 1})


def test_a_title_above_lines_with_ids_does_not_make_words_of_the_ids(tmp_path):
    outcome = load(write(tmp_path / "a.txt", "Minutes\n\n" + text("u{n}\t{prose}")), "file")
    assert [one for _, one in outcome.rows] == ["Minutes", *PROSE]


def test_speakers_names_are_residue(tmp_path):
    names = ["Mr. SMITH (Ohio):", "Interviewer:", "Speaker 2:"]
    content = "".join(f"{names[n % 3]} {one}\n" for n, one in enumerate(PROSE))
    path = write(tmp_path / "a.txt", content)
    outcome = load(path, "file")
    assert (outcome.words, outcome.residue) == ([("a", " ".join(PROSE))], {"layout": 1})
    assert load(path, "file", clean=False).rows == [("a", content)]


@pytest.mark.parametrize(
    "content",
    [
        text("{n}.\t{prose}"),
        text("\t{prose}"),
        text("{prose}\nOh my darling\nOh my darling, stay\nAll the day\n"),
        text("CHAPTER {n}\n\n{prose}"),
        text("The {word}, the sea, and the sky,"),
        "\n".join(" ".join(PROSE).split()),
        "\n".join(f"春眠不觉晓{end}处处闻啼鸟" for end in "一二三四五六七八"),
    ],
)
def test_prose_of_any_shape_is_left_as_it_is(tmp_path, content):
    assert load(write(tmp_path / "a.txt", content), "file").rows == [("a", content)]


def test_a_pattern_that_is_none_is_refused(tmp_path):
    with pytest.raises(LangvarError, match=r"read\.remove is not a regular expression"):
        load(tmp_path, "file", remove="(")

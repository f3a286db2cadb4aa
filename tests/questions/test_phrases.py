"""Phrases that were planted in generated text."""

import re
from collections import Counter

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import langvar
from langvar.tokens.marks import PUNCTUATION, SPACE
from langvar.uses.phrase_list import PhraseList
from tests import synthetic

#: By topic, for each side. "stop. go" is parted by punctuation, and one writer says "my motto".
PLANTED = {
    "a": {
        1: "death tax",
        2: "rule of law",
        3: "post",
        4: "post-war",
        5: "stop. go",
        6: "big red bus",
    },
    "b": {
        1: "estate duty",
        9: "rule of law",
        3: "post",
        8: "post-war",
        5: "stop. go",
        6: "big red bus",
    },
}


@pytest.fixture(scope="module")
def rows():
    random, found = np.random.default_rng(0), []
    for number, (side, plants) in enumerate(PLANTED.items()):
        for document in synthetic.documents(80_000, number):
            writer, sentences = int(random.integers(60)), []
            for ids in document.reshape(-1, 10):
                words = [synthetic.WORDS[token] for token in ids]
                topic = ids.min() // synthetic.WORDS_A_TOPIC
                words.insert(5, "my motto" if writer == number == 0 else plants.get(topic, ""))
                sentences.append(" ".join(filter(None, words)) + ".")
            row = {"side": side, "writer": f"{side}{writer}", "half": writer % 2}
            found.append(row | {"text": " ".join(sentences)})
    return found


@pytest.fixture(scope="module")
def result(rows, tmp_path_factory, no_report):
    file = synthetic.write_jsonl(tmp_path_factory.mktemp("phrases") / "in.jsonl", rows)
    settings = {"by": "side", "unit": "writer", "keep": "half", "analyses": ["phrases", "senses"]}
    return langvar.run(file, out=file.with_name("run"), **settings)


def test_just_the_planted_phrases_are_found_with_exact_counts(result, rows):
    phrases, text = result.phrases.set_index("phrase"), " ".join(row["text"] for row in rows)
    assert list(result.phrases) == ["phrase", "count", "shift", "low", "high", "p", "q"]
    planted = phrases[~phrases.index.str.contains(r"t\d+w")]
    assert set(planted.index) == {
        "death tax",
        "estate duty",
        "rule of law",
        "post-war",
        "big red bus",
    }
    assert phrases["count"].tolist() == [
        len(re.findall(rf"(?=\b{one}\b)", text)) for one in phrases.index
    ]
    assert set(phrases.index[phrases["q"] <= 0.001]) == {"rule of law", "post-war"}


def test_a_phrase_has_the_shift_of_its_study(result):
    ranked = result.shifts("a", "b", phrases=True).set_index("word")
    for phrase in "rule of law", "big red bus":
        studied = result.study(phrase).pairs.iloc[0]
        for column in "shift", "low", "high":
            assert ranked[column][phrase] == pytest.approx(studied[column], abs=0.01)


def test_a_word_is_ranked_without_its_uses_in_compounds(result, rows):
    words = result.shifts().set_index("word")
    assert words["count"]["post"] == sum(row["text"].count("post ") for row in rows)
    assert words["shift"]["post"] < 0.05
    assert "war" not in words.index
    assert result.study("post").pairs["shift"].item() > 0.2


def test_keyness_and_views(result, rows):
    keys = result.keyness("a", "b", phrases=True)
    assert keys["word"].iloc[[0, -1]].tolist() == ["death tax", "estate duty"]
    assert keys["count_a"][0] == sum(row["text"].count("death tax") for row in rows)
    view = result.view("half", "side=a")
    assert "estate duty" not in set(view.phrases["phrase"])
    for table in view.shifts(phrases=True), view.keyness(0, 1, phrases=True):
        assert "death tax" in set(table["word"])
        assert (table["q"] > 0.01).all()


def test_top_phrases_have_senses_and_a_place(result, command):
    senses = pd.read_csv(f"{result.location}/tables/senses.csv")
    assert (senses["word"] == "rule of law").sum() == 2
    assert re.search(
        r"post-war: shift .* of \d+ phrases", command("explain", result.location, "post war").stdout
    )
    assert "rule of law" in command("phrases", result.location, "--top", 2).stdout
    assert "death tax" in command("keyness", result.location, "a", "b", "--phrases").stdout


def test_five_grams_count_each_use_once(rows, tmp_path, no_report):
    years, expected = {"a": range(1990, 2000), "b": range(2000, 2010)}, 0
    counts = Counter()
    for number, row in enumerate(rows[::2]):
        tokens = re.findall(r"\w+|[.-]", row["text"])
        year, expected = years[row["side"]][number % 10], expected + row["text"].count("death tax")
        counts.update((" ".join(tokens[at : at + 5]), year) for at in range(len(tokens) - 4))
    lines = (f"{gram}\t{year}\t{count}\t1\n" for (gram, year), count in counts.items())
    (file := tmp_path / "googlebooks-eng-all-5gram-20120701-a").write_text("".join(lines))
    result = langvar.run(file, by="decade", analyses="phrases", out=tmp_path / "run")
    phrases = result.phrases.set_index("phrase")
    assert phrases["count"]["death tax"] == expected
    assert {"rule of law", "post-war"} <= set(phrases.index[phrases["q"] <= 0.1])
    assert "stop go" not in phrases.index


def test_a_run_without_examples_shows_no_phrase(by_party):
    for ask in lambda: by_party.phrases, lambda: by_party.keyness("Left", "Right", phrases=True):
        with pytest.raises(langvar.LangvarError, match="examples=false"):
            ask()


@given(
    st.lists(st.tuples(st.sampled_from("abc"), st.booleans()), max_size=60),
    st.sets(st.text("abcd", min_size=1, max_size=4), max_size=12),
)
def test_a_list_finds_what_a_plain_search_finds(tokens, phrases):
    listed, text = (
        PhraseList([[*one] for one in sorted(phrases)]),
        "".join(one for one, _ in tokens),
    )
    marks = np.array([PUNCTUATION if is_parted else SPACE for _, is_parted in tokens], np.uint8)
    lookup = listed.lookup(pa.array([*"abc"], pa.large_string()))
    found = listed.uses(lookup, np.array(["abc".index(one) for one in text], np.int32), marks)
    assert set(zip(*found.tolist(), strict=True)) == {
        (at, number)
        for number, phrase in enumerate(sorted(phrases))
        for at in range(len(text))
        if text.startswith(phrase, at) and PUNCTUATION not in marks[at + 1 : at + len(phrase)]
    }

"""Senses of a planted word, whose true sense is known for every use."""

import csv
import io

import numpy as np
import pandas as pd
import pytest

import langvar
from tests import synthetic

#: The share of "crane" that is a bird in each year. It rises, and then falls.
BIRDS = {2000: 0.1, 2001: 0.15, 2002: 0.85, 2003: 0.9, 2004: 0.2}
BIRD, MACHINE = 3, 12


def sentence(ids, year, random):
    words, topic = [synthetic.WORDS[token] for token in ids], ids.min() // synthetic.WORDS_A_TOPIC
    if random.random() < {BIRD: BIRDS[year], MACHINE: 1 - BIRDS[year]}.get(topic, 0):
        words[5:5] = ["crane", "nest"] if topic == BIRD and random.random() < 0.4 else ["crane"]
    elif topic == 7:
        words.insert(5, "spoon")
    elif topic == (15 if year < 2002 else 17):
        words.insert(5, "moon" if year < 2002 else "Moon")
    elif topic == 0:
        words[3] = words[3].capitalize()
    return " ".join(words) + "."


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    random = np.random.default_rng(0)
    rows = [
        {
            "year": year,
            "writer": f"w{(writer := random.integers(90))}",
            "team": "ab"[writer % 2],
            "text": " ".join(sentence(ids, year, random) for ids in document.reshape(-1, 10)),
        }
        for year in BIRDS
        for document in synthetic.documents(50_000, year)
    ]
    return synthetic.write_jsonl(tmp_path_factory.mktemp("cranes") / "in.jsonl", rows)


@pytest.fixture(scope="module")
def result(corpus, no_report):
    settings = {"by": "year", "unit": "writer", "keep": "team", "analyses": "senses"}
    return langvar.run(corpus, out=corpus.with_name("run"), **settings)


@pytest.fixture(scope="module")
def crane(result):
    return result.study("crane")


def is_bird(lines):
    near = lines["left"].str.rpartition(".")[2] + " " + lines["right"].str.partition(".")[0]
    return near.str.contains(f"t{BIRD}w", case=False)


@pytest.fixture(scope="module")
def truth(crane):
    lines = crane.concordance()
    return is_bird(lines).groupby(lines["slice"]).mean()


def shares_of(senses, sense):
    return senses.shares[senses.shares["sense"] == sense].set_index("slice")


def bird_of(senses):
    (sense,) = senses.labels["sense"][senses.labels["label"].str.contains("crane nest")]
    return sense


@pytest.mark.parametrize("k", [None, 2])
def test_two_senses_are_found_with_their_shares(crane, truth, k):
    senses = crane.senses(k)
    assert list(senses.labels) == ["sense", "label", "count"]
    assert list(senses.shares) == ["slice", "sense", "share", "low", "high"]
    assert senses.labels["sense"].tolist() == [1, 2]
    assert senses.labels["count"].sum() == crane.slices["count"].sum()
    birds = shares_of(senses, bird_of(senses))
    np.testing.assert_allclose(birds["share"], truth, atol=0.05)
    assert ((birds["low"] < birds["share"]) & (birds["share"] < birds["high"])).all()


def test_a_sense_rises_and_then_falls(crane):
    senses = crane.senses()
    changes = senses.changes[senses.changes["sense"] == bird_of(senses)]
    assert changes[["change", "at"]].values.tolist() == [["gained", "2002"], ["lost", "2004"]]


def test_a_word_of_one_sense_has_one(result):
    senses = result.study("spoon").senses()
    assert len(senses.labels) == 1
    assert (senses.shares["share"] == 1).all()
    assert senses.changes.empty


@pytest.mark.parametrize("sampled", [12_000, 100])
def test_shares_count_every_use_whatever_the_sample(crane, monkeypatch, sampled):
    monkeypatch.setattr("langvar.analyses.senses.reading._SAMPLED_USES", sampled)
    senses = crane.senses(2)
    assert senses.uses.drop(columns="sense").equals(crane.concordance())
    counted = senses.uses.groupby("slice")["sense"].value_counts(normalize=True)
    np.testing.assert_allclose(
        senses.shares.set_index(["slice", "sense"])["share"], counted.sort_index()
    )


def test_examples_are_of_their_sense(crane):
    senses = crane.senses()
    examples = senses.examples(4)
    assert len(examples) == 8
    assert (is_bird(examples) == (examples["sense"] == bird_of(senses))).all()


def test_random_teams_neither_gain_nor_lose(result):
    senses = result.view("team").study("crane").senses()
    assert len(senses.labels) == 2
    assert set(senses.shares["slice"]) == {"a", "b"}
    assert senses.changes.empty


def test_seeds_name_the_senses(crane, truth, caplog):
    senses = crane.senses(seeds={"machine": ["t12w20", "t12w21"], "bird": "nest, zzz"})
    assert senses.labels["sense"].tolist() == ["machine", "bird"]
    np.testing.assert_allclose(shares_of(senses, "bird")["share"], truth, atol=0.05)
    assert "'zzz'" in caplog.text


@pytest.fixture(scope="module")
def sheet(crane):
    rows = crane.senses().sample(100)
    return rows.assign(sense=np.where(is_bird(rows), "pájaro", "grúa"))


def test_a_sheet_is_blank_even_and_grows(crane, sheet):
    small = crane.senses().sample(10)
    assert (small["sense"] == "").all()
    assert small["use"].tolist() == sheet["use"][:10].tolist()
    assert sheet["use"].is_unique
    assert sheet["slice"].value_counts().tolist() == [20] * 5


def test_coded_uses_give_shares_and_an_accuracy(crane, sheet, truth):
    senses = crane.senses(coded=sheet)
    birds = shares_of(senses, "pájaro")
    assert senses.accuracy > 0.9
    assert ((birds["low"] <= truth) & (truth <= birds["high"])).all()


def test_shares_follow_the_codes_where_the_classifier_cannot(crane, sheet):
    """These codes go by the year alone, of which the contexts tell little."""
    is_odd = sheet["slice"].astype(int) % 2 == 1
    senses = crane.senses(coded=sheet.assign(sense=np.where(is_odd, "odd", "even")))
    odd = shares_of(senses, "odd")
    assert senses.accuracy < 0.75
    np.testing.assert_allclose(odd["share"], [0, 1, 0, 1, 0], atol=0.25)


SAVED = {
    "semicolons": lambda rows, file: rows.to_csv(file, sep=";", index=False, encoding="cp1252"),
    "unicode text": lambda rows, file: rows.to_csv(file, sep="\t", index=False, encoding="utf-16"),
    "sorted, with row numbers": lambda rows, file: rows.sort_values("right").to_csv(file),
    "two columns": lambda rows, file: (
        rows[["sense", "use"]].rename(columns=str.title).to_csv(file, index=False)
    ),
    "typed loosely": lambda rows, file: rows.assign(
        sense=rows["sense"].where(rows.index % 9 > 0, rows["sense"].str.upper() + " ")
    ).to_csv(file, index=False, encoding="utf-8-sig"),
}


@pytest.mark.parametrize("how", SAVED)
def test_a_sheet_is_read_however_it_was_saved(crane, sheet, tmp_path, how):
    SAVED[how](sheet, tmp_path / "sheet.csv")
    read = crane.senses(coded=tmp_path / "sheet.csv")
    pd.testing.assert_frame_equal(read.shares, crane.senses(coded=sheet).shares)


def test_numbers_are_codes_and_blank_rows_are_not(crane, sheet):
    codes = np.where(sheet.index < 60, 1.0 + (sheet["sense"] == "grúa"), np.nan)
    assert crane.senses(coded=sheet.assign(sense=codes)).labels["sense"].tolist() == ["1", "2"]


def test_bad_sheets_and_settings_are_refused(result, crane, sheet):
    for study, settings, message in [
        (crane, {"coded": sheet.drop(columns="use")}, "needs the columns use and sense"),
        (crane, {"coded": sheet.assign(sense="")}, "no codes"),
        (crane, {"coded": sheet.assign(use="7")}, "row 2: '7' is not the id"),
        (result.study("spoon"), {"coded": sheet}, "100 of the 100 coded uses are no uses of spoon"),
        (crane, {"k": 2, "coded": sheet}, "Give one of"),
        (crane, {"k": 0}, "number of senses"),
        (crane, {"seeds": {"a": "nest", "b": "zzz"}}, "no seed of b"),
    ]:
        with pytest.raises(langvar.LangvarError, match=message):
            study.senses(**settings)


def test_a_run_has_the_senses_and_kinds_of_its_top_words(result, crane):
    tables = {
        name: pd.read_parquet(f"{result.location}/tables/{name}.parquet")
        for name in ("senses", "sense_shares")
    }
    kinds = tables["senses"].groupby("word")["kind"].first()
    assert (kinds["crane"], kinds["moon"]) == ("sense", "name")
    shares = tables["sense_shares"].query("word == 'crane'")
    np.testing.assert_allclose(shares["share"], crane.senses().shares["share"])


def test_a_run_without_examples_quotes_nothing(corpus, no_report):
    settings = {"by": "year", "unit": "writer", "analyses": "senses", "tokens.examples": False}
    result = langvar.run(corpus, out=corpus.with_name("private"), **settings)
    senses = result.study("crane").senses()
    stored = pd.read_csv(f"{result.location}/tables/senses.csv")
    for labels in senses.labels["label"], stored["label"]:
        assert labels.str.contains("nest").any()
        assert not labels.str.contains(r"\w \w").any()
    with pytest.raises(langvar.LangvarError, match="examples=false"):
        senses.sample(5)


def test_from_the_command_line(result, command, tmp_path):
    run, file = result.location, tmp_path / "sheet.csv"
    shown = command("senses", run, "crane", "--plot", tmp_path / "crane.svg").stdout
    assert "2 senses in" in shown
    assert "It was past halfway in 2002" in shown
    assert "crane nest" in (tmp_path / "crane.svg").read_text()
    rows = csv.DictReader(
        io.StringIO(command("senses", run, "crane", "--by", "team", "--csv").stdout)
    )
    assert len(list(rows)) == 4

    assert command("senses", run, "crane", "--sample", 40, "--out", file).returncode == 0
    rows = pd.read_csv(file)
    rows.assign(sense=np.where(is_bird(rows), "bird", "machine")).to_csv(file, index=False)
    assert "File exists" in command("senses", run, "crane", "--sample", 9, "--out", file).stderr
    assert "classified rightly" in command("senses", run, "crane", "--coded", file).stdout
    seeded = command("senses", run, "crane", "--seeds", "bird:nest", "--seeds", "machine:t12w1")
    assert "bird: crane nest" in seeded.stdout

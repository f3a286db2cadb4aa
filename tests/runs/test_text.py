"""Cleaning and languages, in whole runs."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import langvar
from langvar.read.wordlists import read_words
from langvar.stages.residue import standing_out
from langvar.store.slices import read_vocabularies
from tests import synthetic
from tests.stored import inside

pytestmark = pytest.mark.usefixtures("no_report")

FIXTURES = Path(__file__).parents[1] / "fixtures"


def tokens(inputs, out, **settings):
    return langvar.run(inputs, out=out, until="tokens", cores=1, **settings)


def counts(result):
    """By slice, each word's count."""
    run = inside(result)
    vocabularies = read_vocabularies(run.folder, run.catalog.slices)
    return {
        stored.name: dict(zip(own["word"].to_pylist(), own["count"].to_pylist(), strict=True))
        for stored, own in zip(run.catalog.slices, vocabularies, strict=True)
    }


def warnings(result):
    return "\n".join(result.summary["warnings"])


def frame(**by_slice):
    """Sixty documents a slice. Each is some random words, put into its slice's template."""
    random = np.random.default_rng(0)
    rows = [
        {"side": name, "text": template.format(" ".join(random.choice(synthetic.WORDS, 30)))}
        for name, template in by_slice.items()
        for _ in range(60)
    ]
    return pd.DataFrame(rows)


def test_the_same_comments_give_the_same_tables_in_any_file(tmp_path):
    markup = [
        "&gt; theirs\n\n{}",
        "{} [map](https://maps.example/a_b) &amp;amp;",
        '{} "![gif](giphy|Ab1|downsized)"',
        "{}",
    ]
    comments = pd.DataFrame(
        {
            "author": "AutoModerator" if number % 50 == 0 else f"user{number % 37}",
            "subreddit": f"r{row['year']}",
            "created_utc": 1_500_000_000 + number,
            "body": markup[number % 4].format(row["text"]),
        }
        for number, row in enumerate(synthetic.records(years=(1, 2)))
    )
    comments.loc[[7, 8, 207], "body"] = ["[deleted]", "[ Removed by moderator ]", "[removed]"]
    comments.to_json(tmp_path / "a.jsonl", orient="records", lines=True)
    comments.to_csv(tmp_path / "a.csv", index=False)
    comments.to_parquet(tmp_path / "a.parquet")

    def outcome(number, given, **settings):
        out = tmp_path / f"out{number}"
        settings |= {"by": "subreddit", "controls": False, "train.epochs": 1, "cores": 1}
        result = langvar.run(given, out=out, until="distances", **settings)
        tables = {file.name: file.read_bytes() for file in out.glob("tables/*.csv")}
        return (
            tables,
            counts(result),
            [result.summary[key] for key in ("records", "residue", "unit")],
        )

    first = tables, words, (records, _, unit) = outcome(0, tmp_path / "a.jsonl")
    assert "distances.csv" in tables
    assert {*words["r1"], *words["r2"]} - {*synthetic.WORDS} == {"map"}
    assert (records["dropped"], unit) == ({"bot": 8, "deleted": 3}, "author")
    assert outcome(1, tmp_path / "a.csv") == first
    assert outcome(2, tmp_path / "a.parquet", format="reddit") == first
    assert outcome(3, comments) == first


def test_residue_and_drops_of_one_slice_are_counted_and_warned_of(tmp_path):
    texts = frame(web="<p>{} https://t.co/a</p>", plain="{}", garbled="{} cafÃ©")
    texts.loc[60:74, "text"] = ""
    texts.loc[75:89, "text"] = "?!"
    result = tokens(texts, tmp_path, by="side")
    assert result.summary["residue"] == {
        "HTML tags": {"web": 60},
        "link addresses": {"web": 60},
        "mojibake": {"garbled": 60},
    }
    assert result.summary["dropped_by_slice"] == {
        "no text": {"plain": 15},
        "no words": {"plain": 15},
    }
    said = warnings(result)
    assert "link addresses (100% in web, 0% elsewhere)" in " ".join(result.summary["notes"])
    assert "no text (25% in plain, 0% elsewhere)" in said
    assert 'mojibake (100% in garbled, 0% elsewhere), as in "cafÃ©"' in said and "ftfy" in said
    assert counts(result)["web"].keys() <= {*synthetic.WORDS} and inside(result).catalog.cleaned

    raw = tokens(texts, tmp_path, by="side", **{"tokens.clean": False})
    assert counts(raw)["web"]["https"] == 60 and not inside(raw).catalog.cleaned
    assert raw.summary["residue"] == result.summary["residue"]
    assert "tokens.clean=false" in warnings(raw)


def test_residue_that_is_spread_by_chance_does_not_stand_out():
    random = np.random.default_rng(0)
    alarms = 0
    for _ in range(300):
        sizes = np.geomspace(3, 5000, random.choice([2, 10, 200])).astype(int)
        found = random.binomial(sizes, random.choice([0.002, 0.03, 0.3]))
        alarms += standing_out(dict(enumerate(found)), dict(enumerate(sizes))) is not None
    assert alarms <= 3
    totals = dict.fromkeys("abcd", 500)
    assert standing_out({"a": 200, "b": 200, "c": 200}, totals) == "0% in d, 40% elsewhere"


def test_a_language_is_suggested_and_then_used(tmp_path):
    texts = frame(a="L’école et l'eau de la ville {}", b="Une école d'été {}")
    result = tokens(texts, tmp_path, by="side")
    assert "looks like French. Give --language fr" in warnings(result)
    result = tokens(texts, tmp_path, by="side", language="fr-CA")
    assert counts(result)["a"]["école"] == 60 and counts(result)["a"]["l'"] == 120
    assert "--language" not in warnings(result)
    with pytest.raises(langvar.LangvarError, match="Did you mean 'french'"):
        tokens(texts, tmp_path, by="side", language="frensh")


def test_stop_words_are_the_languages(tmp_path):
    rows = synthetic.records(years=(1, 2))
    texts = pd.DataFrame(rows).replace({"text": {r"\bof\b": "über"}}, regex=True)
    settings = {"train.model": "separate-cbow", "train.epochs": 1, "terms.count": 9}
    result = langvar.run(
        texts.drop(columns="title", errors="ignore"),
        out=tmp_path,
        by="year",
        language="German",
        controls=False,
        analyses=["words", "terms"],
        cores=1,
        **settings,
    )
    for words in set(result.words(stable=True)["word"]), set(inside(result).catalog.terms):
        assert "the" in words and "über" not in words
    assert "über" in set(result.words()["word"])


def test_a_stored_run_keeps_the_tokenizer_that_made_it(tmp_path):
    shutil.unpack_archive(FIXTURES / "format-1.zip", tmp_path)
    catalog = inside(langvar.open(tmp_path / "run")).catalog
    assert read_words(["Maße", "ΛΌΓΟΣ"], catalog.tokenizer) == ["masse", "λόγοσ"]
    assert not catalog.cleaned

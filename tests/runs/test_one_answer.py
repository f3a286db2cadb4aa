"""A run gives one answer: shift leads, and a word has one rank wherever it is shown."""

import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import langvar
from langvar.cli.ending import print_run
from langvar.result.findings import extremes, findings
from langvar.result.pairs import measures
from langvar.store.stored_run import StoredRun
from tests import synthetic

pytestmark = pytest.mark.usefixtures("no_report")
DRIFT = {2000: 0, 2001: 0.03, 2002: 0.4, 2003: 0.43, 2004: 0.46, 2005: 0.5}


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    """Language changes most from 2001 to 2002. Only two years have "craft", in different topics."""
    rows = []
    for year, drift in DRIFT.items():
        for document in synthetic.documents(20_000, year, drift):
            word = {2000: " t1w0 ", 2005: " t9w0 "}.get(year, "-")
            text = synthetic.text(document).replace(word, f"{word}craft ")
            rows.append({"year": year, "text": text})
    return synthetic.write_jsonl(tmp_path_factory.mktemp("answer") / "in.jsonl", rows)


@pytest.fixture(scope="module")
def result(corpus, no_report):
    return langvar.run(corpus, by="year", out=corpus.with_name("run"), **{"train.epochs": 5})


def test_shift_leads_and_small_models_give_no_verdict(result):
    told = findings(StoredRun.at(result.location))
    a, b = result.slice_shifts.loc[result.slice_shifts["shift"].idxmax(), ["a", "b"]]
    assert told[0].startswith(f"{a} and {b} are furthest apart (shift")
    assert "Change was fastest from 2001 to 2002." in " ".join(told)
    (anchor,) = [one for one in told if "Anchor" in one or "divergence" in one]
    assert anchor.startswith("Global Anchor method: there is no verdict")
    assert result.summary["warnings"] == []
    assert any("word vectors are mostly noise" in note for note in result.summary["notes"])


def test_the_most_alike_pair_is_not_just_the_noisiest(result):
    pairs = {"a": [*"aab"], "b": [*"bcc"], "shift": [-0.05, 0.01, 0.3], "high": [0.15, 0.02, 0.4]}
    (measure, *_) = measures(StoredRun.at(result.location))
    assert extremes(pd.DataFrame(pairs), measure)[1] == "a and c are most alike (shift 0.01)."


def test_a_word_of_few_slices_has_one_rank(result, command):
    rank = result.shifts()["word"].tolist().index("craft") + 1
    listed = command("shifts", result.location, "--top", rank).stdout
    assert re.search(rf"^ *{rank}  craft ", listed, re.MULTILINE)
    assert f"; number {rank} of" in command("explain", result.location, "craft").stdout
    assert not re.search(r"\de-\d", listed)


def test_a_run_ends_in_one_screen_whose_commands_work(result, command, capsys, monkeypatch, corpus):
    monkeypatch.chdir(corpus.parent)
    print_run(StoredRun.at(result.location))
    lines = capsys.readouterr().out.splitlines()
    assert len(lines) <= 30 and max(map(len, lines)) <= 100
    steps = [line.partition("langvar ")[2].split() for line in lines if "  langvar " in line]
    assert [command(*step).returncode for step in steps] == [0, 0, 0]


def test_the_methods_paragraph_has_the_settings_and_references(result, command):
    assert f"{result.slices['tokens'].sum():,} tokens, sliced by year" in result.methods
    assert "5 epochs" in result.methods and "\nYin, Sachidananda" in result.methods
    assert result.methods.index("shift") < result.methods.index("Global Anchor")
    assert result.methods in command("report", result.location).stdout


def test_a_target_of_every_word_is_refused_for_its_cause(result, command):
    refusal = command("contrast", result.location, 2000, 2001, 2005, "--target", "*").stderr
    assert "leaves no known word around its uses" in refusal


def test_the_figure_of_one_pair_shows_what_tells_it_apart(result):
    (ax,) = result.study("craft").plot(2000, 2005).axes
    assert re.match(r"craft: shift \S+ \(.* to .*\) between 2000 and 2005", ax.get_title())
    assert {"t1w0", "t9w0"} <= {label.get_text() for label in ax.get_yticklabels()}


def test_a_course_gets_its_intervals_when_the_run_stored_none(result, corpus, monkeypatch):
    monkeypatch.setattr("langvar.analyses.shifts.stage._COURSE_INTERVALS", 60)
    large = langvar.run(corpus, by="year", analyses="shifts", out=corpus.with_name("large"))
    for word in result.shifts()["word"].iloc[[0, 300]]:
        expected, found = (one.course(word)[["shift", "low", "high"]] for one in (result, large))
        assert found["low"].notna().any()
        pd.testing.assert_frame_equal(found, expected, atol=1e-5)
    np.testing.assert_allclose(large.shifts()["shift"], result.shifts()["shift"])


def test_the_second_process_of_a_first_run_does_each_of_its_steps():
    work = '[{}, {"epochs": 1}, true]'
    command = [sys.executable, "-m", "langvar.runner.precompile", work]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert done.stdout == "\n" * 3

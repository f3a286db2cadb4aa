"""The job key `analyses`, and what a run says about the ones that it left out."""

import csv
import io

import numpy as np
import pandas as pd
import pytest

import langvar
from tests import synthetic

pytestmark = pytest.mark.usefixtures("no_report")

ROWS = synthetic.records(step=0.3) + synthetic.records([2003], 2000, seed=1)


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return synthetic.write_jsonl(tmp_path_factory.mktemp("in") / "in.jsonl", ROWS)


def test_shifts_alone_train_no_slice_and_give_the_same_tables(file, tmp_path, command):
    alone = langvar.run(file, by="year", out=tmp_path / "alone", analyses="shifts")
    every = langvar.run(file, by="year", out=tmp_path / "every", train={"epochs": 2})
    assert "train" not in alone.summary["tasks"] and every.summary["set_aside"] == {"2003": 2000}
    assert alone.shifts().equals(every.shifts()) and alone.slice_shifts.equals(every.slice_shifts)
    assert alone.slices["slice"].tolist() == ["2000", "2001", "2002", "2003"]
    assert alone.slices["x"][:3].is_monotonic_increasing and len(every.slice_shifts) == 6
    assert alone.explain("the")["neighbours"].equals(every.explain("the")["neighbours"])
    assert alone.course("the")["shift"].notna().tolist() == [False, True, True, True]
    assert len(every.plot_heatmap("shift").axes[0].images[0].get_array()) == 3

    assert every.course("the")["shift"].equals(alone.course("the")["shift"])
    assert np.isfinite(every.plot_course("the").axes[0].lines[0].get_ydata()).sum() == 3

    asks = [lambda: alone.distances, lambda: alone.vectors("2000"), alone.words]
    for ask, needed in zip(asks, ["distances", "distances", "words"], strict=True):
        with pytest.raises(langvar.LangvarError, match=f"--set analyses=shifts,{needed}$"):
            ask()
    printed = command("shifts", alone.location, "2002", "2000", "--csv").stdout
    pd.testing.assert_frame_equal(
        pd.read_csv(io.StringIO(printed), dtype={"a": str, "b": str}), alone.shifts("2000", "2002")
    )
    printed = command("shifts", alone.location, "--slices", "--within", "200[01]", "--csv").stdout
    assert [row[:2] for row in csv.reader(io.StringIO(printed))] == [["a", "b"], ["2000", "2001"]]


def test_a_preset_leaves_shifts_out_until_they_are_asked_for(file, tmp_path, command):
    langvar.run(file, by="year", out=tmp_path, preset="arxiv")
    remedy = command("shifts", tmp_path).stderr.partition(": langvar ")[2].split()
    assert remedy[-1] == "analyses=distances,words,shifts" and command(*remedy).returncode == 0
    result = langvar.open(tmp_path)
    assert result.summary["tasks"]["train"]["run"] == 0 and len(result.shifts())


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ("shift", "'shift', which does not exist. Choose from distances, shifts, phrases"),
        ("terms", "'terms', which this job's inputs or train.model cannot give"),
        ("", "analyses is empty"),
    ],
)
def test_a_wrong_name_is_refused_before_any_work(file, tmp_path, command, names, message):
    for verb in ("run", "plan"):
        ended = command(verb, file, "--by", "year", "--out", tmp_path, "--set", f"analyses={names}")
        assert ended.returncode == 1 and message in ended.stderr and not list(tmp_path.iterdir())


@pytest.mark.parametrize("preset", [None, "arxiv"])
def test_a_run_in_which_no_word_is_ranked(file, tmp_path, command, preset):
    job = {"preset": preset, "words.min_count": 10**6, "train.epochs": 1}
    result = langvar.run(file, by="year", out=tmp_path, **job)
    assert result.words().empty and (preset or result.shifts().empty)
    assert "not ranked" in command("explain", tmp_path, "the").stdout


def test_shifts_alone_with_nothing_to_measure_say_so(tmp_path):
    frame = pd.DataFrame(synthetic.records([2000, 2001], 3000))
    frame.loc[frame["year"] == 2001, "text"] = frame["text"].str.replace(
        r"\b(?=\w)", "z", regex=True
    )
    with pytest.raises(langvar.LangvarError, match="no shift to measure"):
        langvar.run(frame, by="year", out=tmp_path, analyses="shifts")
    with pytest.raises(langvar.LangvarError, match="--until distances stops before shifts"):
        langvar.run(frame, by="year", out=tmp_path, analyses="shifts", until="distances")


def test_a_plan_for_shifts_alone_needs_no_budget(tmp_path, command):
    file = synthetic.write_jsonl(tmp_path / "in.jsonl", synthetic.records(tokens=800))
    printed = command("plan", file, "--by", "year", "--set", "analyses=shifts").stdout
    assert "Analyses  shifts" in printed and "would stop" not in printed

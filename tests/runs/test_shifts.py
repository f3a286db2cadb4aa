"""Whole runs of the shift analysis, on text in which one word moves to another topic."""

import re
from collections import Counter

import numpy as np
import pandas as pd
import pytest

import langvar
from langvar.analyses.shifts import queries, scoring, stage
from langvar.errors import LangvarError
from langvar.result.findings import findings
from langvar.store.stored_run import StoredRun
from langvar.uses import profiles, sums, texts
from tests import synthetic

pytestmark = pytest.mark.usefixtures("no_report")

MOVED, DONOR = "t2w1", "t11w1"
NAMES = ["2000", "2001", "2002", "2003"]
TABLES = ("shifts", "slice_shifts", "shift_dates")


def moved(rows, first_year):
    for row in rows:
        if row["year"] >= first_year:
            kept = re.sub(rf"(?i)\b{MOVED}\b", "", row["text"])
            row["text"] = " ".join(re.sub(rf"(?i)\b{DONOR}\b", MOVED, kept).split())
    return rows


def run(folder, rows, **settings):
    file = synthetic.write_jsonl(folder / "in.jsonl", rows)
    settings = {"by": "year", "analyses": "shifts"} | settings
    return langvar.run(inputs=file, out=folder / "out", **settings)


def tables(result):
    return [StoredRun.at(result.location).table(name) for name in TABLES]


def warned(result, text):
    return any(text in warning for warning in result.summary["warnings"])


@pytest.fixture(scope="module")
def rows():
    return moved(synthetic.records(map(int, NAMES), tokens=40_000, step=0), 2002)


@pytest.fixture(scope="module")
def result(tmp_path_factory, rows):
    return run(tmp_path_factory.mktemp("shifts"), rows)


def test_the_moved_word_comes_first_and_is_dated(result, rows):
    words, _, dates = tables(result)
    top = words.iloc[0]
    assert top["word"] == MOVED and top["q"] < 0.01 and top["a"] < "2002" <= top["b"]
    assert top["count"] == sum(
        row["text"].lower().replace(".", "").split().count(MOVED) for row in rows
    )
    assert words["low"].is_monotonic_decreasing and top["low"] > 3 * words["low"][1]
    assert dates.iloc[0].tolist() == [MOVED, "2002", "2002", "2002"]
    assert (words["q"] <= 0.1).sum() <= 0.02 * len(words)


def test_pairs_and_groups_are_read_anew_and_agree_with_the_run(result):
    across, before = result.shifts("2003", "2001"), result.shifts(within="200[01]")
    assert across["word"][0] == MOVED and 0.8 < across["shift"][0] < 1.2
    assert before.equals(result.shifts("2000", "2001"))
    assert before.set_index("word")["q"][MOVED] > 0.1
    leaders = queries.pair_leaders(StoredRun.at(result.location)).query(
        "a == '2001' and b == '2003'"
    )
    assert leaders["word"].iloc[0] == MOVED
    expected = across.set_index("word").loc[leaders["word"], ["shift", "low", "high"]]
    np.testing.assert_allclose(leaders[["value", "low", "high"]], expected, atol=1e-4)


def test_a_course_is_made_of_the_pairs_own_shifts(result):
    course = queries.course(StoredRun.at(result.location), MOVED).set_index("slice")

    def pair(a, b):
        return result.shifts(a, b).set_index("word").loc[MOVED, ["shift", "low", "high"]].tolist()

    assert course.loc["2000"].drop("count").isna().all()
    last = course.loc["2003"]
    assert last[["shift", "low", "high"]].tolist() == pytest.approx(pair("2000", "2003"), abs=1e-4)
    assert last["from_previous"] == pytest.approx(pair("2002", "2003")[0], abs=1e-4)
    assert course["high"]["2001"] < 0.3 < 0.7 < course["low"]["2002"]


def test_nearest_words_follow_the_move_whether_stored_or_read_anew(result):
    stored = StoredRun.at(result.location)
    used, more = queries.usage(stored, MOVED), queries.usage(stored, MOVED, 12)
    topics = [Counter(word.split("w")[0] for word in own) for own in used["neighbours"]]
    assert [own.most_common(1)[0][0] for own in topics] == ["t2", "t2", "t11", "t11"]
    assert [own[:8] for own in more["neighbours"]] == used["neighbours"].tolist()
    assert DONOR not in used["neighbours"][3] and MOVED not in used["neighbours"][0]
    assert queries.usage(stored, DONOR)["count"].gt(0).tolist() == [True, True, False, False]
    assert not queries.usage(stored, "unheard")["count"].any()


def test_the_tables_are_the_same_however_the_work_is_divided(tmp_path, monkeypatch, rows, result):
    monkeypatch.setattr(scoring, "_SHARED_ENTRIES", 0)
    monkeypatch.setattr(scoring, "BLOCK_ENTRIES", 500)
    monkeypatch.setattr(scoring, "_LEADERS_BETWEEN_SORTS", 10)
    monkeypatch.setattr(sums, "_BATCH_ENTRIES", 30)
    monkeypatch.setattr(texts, "_TASK_TOKENS", 90_000)
    monkeypatch.setattr(profiles, "_SLICES_AT_ONCE", 1)
    divided = run(tmp_path, rows[::-1], cores=1)
    for ours, theirs in zip(tables(divided), tables(result), strict=True):
        pd.testing.assert_frame_equal(ours, theirs, atol=1e-5, rtol=1e-3)
    leaders = (queries.pair_leaders(StoredRun.at(one.location)) for one in (divided, result))
    pd.testing.assert_frame_equal(*leaders, atol=1e-5)
    assert divided.shifts("2000", "2003")["word"].equals(result.shifts("2000", "2003")["word"])


def test_an_interrupted_run_keeps_its_space_and_its_blocks(tmp_path, monkeypatch, rows, result):
    def fail(*_):
        raise LangvarError("Stopped.")

    with monkeypatch.context() as patch, pytest.raises(LangvarError, match="Stopped"):
        patch.setattr(stage, "_write_tables", fail)
        run(tmp_path, rows)
    monkeypatch.setattr(stage, "_scan", fail)
    resumed = run(tmp_path, rows)
    assert resumed.summary["tasks"]["shared space"] == {"run": 0, "reused": 1}
    assert resumed.shifts().equals(result.shifts())


def habits(groups, seed=0):
    """Each of 120 writers has a drift of their own, and is put in a group at random."""
    random = np.random.default_rng(seed)
    return [
        {"group": f"g{writer % groups}", "writer": f"w{writer}", "text": synthetic.text(document)}
        for writer, drift in enumerate(random.random(120))
        for document in synthetic.documents(30_000 if writer == 0 else 2000, [seed, writer], drift)
    ]


def test_random_groups_of_writers_differ_only_if_documents_count_as_independent(tmp_path):
    words, pairs, _ = tables(run(tmp_path, habits(3), by="group", unit="writer"))
    assert (words["q"] <= 0.1).sum() == 0 and pairs["p"].min() > 0.005
    words, pairs, _ = tables(run(tmp_path, habits(3), by="group", unit="document"))
    assert (words["q"] <= 0.1).sum() > 20 and pairs["p"].min() < 1e-6


def test_slices_are_further_apart_the_more_they_drift(tmp_path):
    result = run(tmp_path, synthetic.records(step=0.2))
    first, across, second = result.slice_shifts.itertuples()
    assert 0 < min(first.low, second.low) < max(first.high, second.high) < across.low < 1
    assert any(
        "3 of the 3 pairs of 3 slices differ" in sentence
        for sentence in findings(StoredRun.at(result.location))
    )


def test_a_slice_too_small_for_a_model_is_included(tmp_path):
    rows = synthetic.records([2000, 2001], 40_000, step=0) + synthetic.records([2002], 6000, seed=1)
    result = run(tmp_path, rows, analyses=None, **{"slices.min_tokens": 10_000, "train.epochs": 1})
    assert list(result.summary["set_aside"]) == ["2002"] and len(result.distances) == 1
    assert result.slice_shifts["shift"].abs().lt(0.1).tolist() == [True] * 3
    assert result.shifts()["slices"].max() == 3 and len(result.shifts("2000", "2002")) > 50


def test_what_is_left_out_is_named(tmp_path, rows):
    few = [{"year": 1998, "text": f"The t{topic}w0."} for topic in range(4)]
    few += synthetic.records([1999], 3000, seed=2)
    result = run(tmp_path, rows + few, **{"shifts.slices": 4, "shifts.tokens": 10_000})
    assert warned(result, "leaves out 1998") and warned(result, "the largest 4 of 5 slices")
    assert "a random 10,000 tokens of 200" in " ".join(result.summary["notes"])
    assert set(result.slice_shifts[["a", "b"]].stack()) == set(NAMES)
    assert result.shifts().set_index("word")["count"]["the"] == pytest.approx(1000, rel=0.1)
    with pytest.raises(LangvarError, match="no slice '1999'"):
        result.shifts("1999", "2000")


def test_slices_without_a_common_word_have_no_shift(tmp_path):
    rows = synthetic.records([2000, 2001]) + [
        {"year": 2002, "text": f"a{n} b{n}"} for n in range(9)
    ]
    result = run(tmp_path, rows)
    assert result.slice_shifts["shift"].isna().tolist() == [False, True, True]
    assert warned(result, "both in 2002 and") and result.shifts("2000", "2002").empty


def test_too_few_units_leave_the_other_analyses_their_run(tmp_path):
    rows = [row | {"writer": f"w{n % 4}"} for n, row in enumerate(synthetic.records([2000, 2001]))]
    result = run(tmp_path, rows, analyses=None, unit="writer", **{"train.epochs": 1})
    assert result.shifts().empty and result.slice_shifts.empty and len(result.words())
    assert warned(result, "leaves out 2000")
    assert len(result.explain(MOVED)) == len(result.course(MOVED)) == 2


def test_numerals_are_ranked_when_asked_for(tmp_path):
    rows = [row | {"text": row["text"].replace("t3w0", "1984")} for row in synthetic.records()]
    assert "1984" not in set(run(tmp_path, rows).shifts()["word"])
    assert "1984" in set(run(tmp_path, rows, **{"shifts.numerals": True}).shifts()["word"])


def test_ngrams_count_each_use_once(tmp_path, rows):
    counts = Counter()
    for row in rows:
        tokens = row["text"].lower().replace(".", "").split()
        counts.update((" ".join(tokens[at : at + 5]), row["year"]) for at in range(len(tokens) - 4))
    file = tmp_path / "googlebooks-eng-all-5gram-20120701-t"
    file.write_text("".join(f"{gram}\t{year}\t{n}\t1\n" for (gram, year), n in counts.items()))
    result = langvar.run(inputs=file, by="year", out=tmp_path / "out", analyses="shifts")
    top = result.shifts().iloc[0]
    assert top["word"] == MOVED and np.isnan(top["q"])
    assert top["count"] == sum(n for (gram, _), n in counts.items() if gram.split()[2] == MOVED)
    assert abs(result.shifts("2000", "2001")["shift"].median()) < 0.02

import re
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import langvar
from langvar import LangvarError
from langvar.result.findings import findings
from langvar.store.stored_run import StoredRun
from tests import synthetic
from tests.test_compatibility import unpack

EARLY, LATE = ("Left/2000", "Right/2000"), ("Left/2003", "Right/2003")
TOPIC_2, TOPIC_11 = ([f"t{topic}w{word}" for word in range(4)] for topic in (2, 11))


def tokens_of(row):
    return row["text"].lower().replace(".", "")


def name_of(row):
    return f"{row['party']}/{row['year']}"


@pytest.mark.parametrize(
    ("target", "pattern"),
    [
        ("Red  Tape", "red tape"),
        ("t1*w2", r"t1\w*w2"),
        (["the *", "liberty", "tape"], r"the \w+|liberty|tape"),
        ("wireless, of the", "wireless|of the"),
    ],
)
def test_counts_equal_a_regular_expression_s(result, speeches, target, pattern):
    counts, sizes, forms, units = Counter(), Counter(), Counter(), {}
    for row in speeches:
        found = re.findall(rf"\b(?:{pattern})\b", tokens_of(row))
        counts[name_of(row)] += len(found)
        sizes[name_of(row)] += len(tokens_of(row).split())
        forms.update(found)
        units.setdefault(name_of(row), set()).update([row["speaker"]] if found else [])
    study = result.study(target)
    rows = study.slices.set_index("slice")
    assert list(study.slices) == ["slice", "count", "units", "per_million", "low", "high"]
    assert rows["count"].to_dict() == counts and dict(study.forms.to_numpy()) == forms
    assert rows["units"].to_dict() == {name: len(own) for name, own in units.items()}
    assert rows["per_million"].to_dict() == pytest.approx(
        {name: 1e6 * counts[name] / sizes[name] for name in counts}
    )
    assert rows.eval("low < per_million < high").all()


@pytest.mark.parametrize("word", ["wireless", "t3w0", "the"])
def test_one_word_agrees_with_its_row_in_shifts(result, word):
    columns = ["shift", "low", "high", "p"]
    for a, b, control_for in [("Left/2001", "Right/2002", None), ("Left", "Right", "year")]:
        row = result.shifts(a, b).set_index("word").loc[word, columns]
        pairs = result.study(word, control_for=control_for).pairs.set_index(["a", "b"])
        assert pairs.loc[(a, b)].tolist() == pytest.approx(row.tolist(), rel=1e-3, abs=1e-6)


def test_a_shift_in_a_phrase_is_found_from_its_year_on_and_not_before(result):
    study = result.study("red tape")
    pairs = study.pairs.set_index(["a", "b"])
    gaps = pairs.loc[[(f"Left/{year}", f"Right/{year}") for year in range(2000, 2004)]]
    assert (gaps["high"][:2] < 0.15).all() and (gaps["p"][:2] > 0.01).all()
    assert (gaps["low"][2:] > 0.3).all() and (gaps["p"][2:] < 1e-4).all()

    growth = study.contrast(LATE, EARLY).iloc[0]
    assert growth["difference"] == pytest.approx(gaps["shift"].iloc[3] - gaps["shift"].iloc[0])
    assert growth["low"] > 0.2 and growth["p"] < 1e-3
    (line, _), (band, _) = study.plot().axes[0].lines, study.plot().axes[0].collections
    assert line.get_ydata() == pytest.approx(gaps["shift"].tolist(), abs=1e-6)
    assert band.get_paths()[0].vertices[:, 1].max() == pytest.approx(gaps["high"].max())


def test_what_tells_the_two_apart_is_the_planted_topic(result):
    study = result.study("red tape")
    words = study.contexts(*LATE)["word"]
    assert words.iloc[0].startswith("t2w") and words.iloc[-1].startswith("t11w")
    nearest = dict(study.neighbours(3).to_numpy())
    assert {word[:3] for word in nearest["Left/2003"]} == {"t2w"}
    assert {word[:3] for word in nearest["Right/2003"]} == {"t11"}

    place = study.axis(TOPIC_11, "t2w*").set_index("slice")
    assert place.index[place["low"] > 0].tolist() == ["Right/2002", "Right/2003"]
    assert (place["high"] < 0).sum() == 6
    apart = study.axis_pairs(TOPIC_11, "t2w*").set_index(["a", "b"])
    assert apart.loc[LATE, "high"] < 0 and apart.loc[EARLY, "p"] > 0.01
    assert apart.loc[LATE, "difference"] == pytest.approx(-np.diff(place.loc[[*LATE], "position"]))
    assert len(study.plot_axis(TOPIC_11, TOPIC_2).axes[0].get_legend().get_texts()) == 2


def test_an_era_is_not_mistaken_for_a_party(result, by_party):
    crude, controlled = by_party.study("wireless"), result.study("wireless", control_for="year")
    assert crude.pairs["p"][0] < 1e-4 and crude.slices["high"][0] < crude.slices["low"][1]
    assert crude.axis_pairs("t4w*", "t9w*")["p"][0] < 1e-4
    assert controlled.pairs[["a", "b"]].to_numpy().tolist() == [["Left", "Right"]]
    assert controlled.pairs["p"][0] > 0.01 and controlled.axis_pairs("t4w*", "t9w*")["p"][0] > 0.01
    assert controlled.slices["low"].max() < controlled.slices["high"].min()
    assert controlled.slices[["count", "units"]].equals(crude.slices[["count", "units"]])
    assert (controlled.contexts("Left", "Right")["q"] > 0.1).all()

    def passing(words):
        return set(words["word"][words["q"] <= 0.01])

    assert "wireless" in passing(by_party.shifts()) & passing(by_party.keyness("Left", "Right"))
    by_year, within_years = result.shifts(control_for="party"), result.shifts(control_for="year")
    assert by_year["word"][0] == "wireless" and "wireless" not in passing(within_years)
    assert set(within_years["word"][:2]) == {"red", "tape"}
    assert within_years.equals(result.shifts(within="year"))
    pd.testing.assert_frame_equal(within_years, result.shifts("Right", "Left"), atol=1e-5)
    assert passing(result.keyness("Right", "Left")) == {"liberty"}


def test_keyness_has_the_plain_counts_and_their_ratio(by_party, speeches):
    right, left = (
        Counter(" ".join(tokens_of(row) for row in speeches if row["party"] == party).split())
        for party in ("Right", "Left")
    )
    words = by_party.keyness("Right", "Left")
    assert list(words) == ["word", "log_ratio", "low", "high", "p", "q", "count_a", "count_b"]
    a, b = words["word"].map(right), words["word"].map(left)
    assert words["count_a"].equals(a) and words["count_b"].equals(b)
    np.testing.assert_allclose(words["log_ratio"], np.log2(a / right.total() * left.total() / b))
    assert words["word"][0] == "liberty" and words["low"][0] < np.log2(3) < words["high"][0]
    named = {text.get_text() for text in by_party.plot_keyness("Right", "Left").axes[0].texts}
    assert {"liberty", "tape"} <= named


def test_a_contrast_of_slices_is_the_difference_of_their_shifts(result):
    shifts = result.slice_shifts.set_index(["a", "b"])["shift"]
    found = result.contrast(LATE, EARLY[::-1])
    assert list(found) == ["difference", "low", "high", "p"]
    assert found["difference"][0] == pytest.approx(shifts[LATE] - shifts[EARLY], abs=1e-6)


def test_explain_takes_a_phrase(result, command):
    usage = result.explain("red tape", examples=1).set_index("slice")
    assert list(usage) == list(result.explain("tape").set_index("slice"))
    assert usage["count"].tolist() == result.study("tape").slices["count"].tolist()
    assert "Red Tape" in usage["examples"]["Right/2003"][0]
    assert usage["neighbours"]["Right/2003"][0].startswith("t11w")
    assert "Red Tape" in command("explain", result.location, "red tape").stdout


def test_tables_findings_and_figures_know_both_variables(result):
    assert result.slices[["party", "year"]].iloc[-1].tolist() == ["Right", "2003"]
    steps = [f"{party}/{year}" for party in ("Left", "Right") for year in (2001, 2002, 2003)]
    assert result.changes["b"].tolist() == steps
    course = result.course("tape").set_index("slice")["shift"].dropna()
    assert course.index.tolist() == steps and course.index[course > 0.3].tolist() == steps[-2:]
    told = " ".join(findings(StoredRun.at(result.location)))
    assert "By party, within each year" in told
    assert "By year, the words that shift most: wireless" in told.replace("widely used ", "")
    for figure in result.plot_map(), result.plot_course("tape"):
        names = [text.get_text() for text in figure.axes[0].get_legend().get_texts()]
        assert names == ["Left", "Right"]


def test_new_text_is_nearest_to_the_slice_that_it_is_like(tmp_path, command):
    rows = synthetic.records(tokens=30_000, step=0.3)
    file = synthetic.write_jsonl(tmp_path / "in.jsonl", rows)
    result = langvar.run(file, by="year", analyses="shifts", out=tmp_path / "out")
    new = [synthetic.text(own) for own in synthetic.documents(10_000, 99, drift=0.6)]
    found = result.nearest(new)
    assert found["slice"].tolist() == ["2002", "2001", "2000"]
    assert found["high"][0] < found["low"][1] and abs(found["shift"][0]) < 0.1 * found["shift"][1]
    (tmp_path / "new.txt").write_text("\n".join(new))
    assert result.nearest(tmp_path / "new.txt").equals(result.nearest("\n".join(new)))
    printed = command("nearest", result.location, tmp_path / "new.txt", "--csv").stdout
    assert printed.startswith("slice,shift,low,high") and printed.split()[1].startswith("2002,")
    with pytest.raises(LangvarError, match="Give more text"):
        result.nearest("the of and")
    assert result.study("t0w0").plot().axes[0].get_legend().get_texts()[0].get_text() == "from 2000"


def test_commands_print_what_python_gives(result, command, tmp_path):
    def table(*arguments):
        (tmp_path / "out.csv").write_text(command(*arguments, "--csv").stdout)
        return pd.read_csv(tmp_path / "out.csv")

    run, study = result.location, result.study("red tape", control_for="year")
    flags = "study", run, "red tape", "--control-for", "year"
    for printed, expected in [
        (table(*flags), study.slices),
        (table(*flags, "--table", "pairs"), study.pairs),
        (table(*flags, "--axis", "t2w0,t2w1:t11w0"), study.axis(["t2w0", "t2w1"], "t11w0")),
        (
            table("contrast", run, *LATE, *EARLY, "--target", "red tape"),
            study.contrast(LATE, EARLY),
        ),
        (table("contrast", run, *LATE, EARLY[0]), result.contrast(LATE, (LATE[0], EARLY[0]))),
        (table("keyness", run, "Left", "Right"), result.keyness("Left", "Right")),
    ]:
        pd.testing.assert_frame_equal(printed, expected, check_dtype=False)
    shown = command("study", run, "red tape", "--axis", "t2w0:t11w0", "--plot", tmp_path / "a.svg")
    assert "[Red Tape]" in shown.stdout and re.search(r"Right/200[23]: t11w", shown.stdout)
    assert "<svg" in Path(tmp_path, "a.svg").read_text()


@pytest.mark.parametrize(
    ("question", "message"),
    [
        (lambda run: run.study("wirless"), "No slice has 'wirless'. Did you mean 'wireless'"),
        (lambda run: run.study("tape red"), "No slice has 'tape red'"),
        (lambda run: run.study("?!"), "holds no word"),
        (lambda run: run.study("tape", control_for="decade"), "Control for party or year"),
        (lambda run: run.study("tape").concordance("Lefy"), "Did you mean 'Left'"),
        (lambda run: run.study("tape").axis("t2w0", "libertyy"), "Did you mean 'liberty'"),
        (lambda run: run.study("tape").axis("red tape", "t2w0"), "is a phrase"),
        (lambda run: run.study("tape").axis("t2w*", "t2w0"), "both ends"),
        (lambda run: run.study("t15w29 liberty t15w*").pairs, "Too few units use"),
        (lambda run: run.keyness("Left", "2001"), r"levels of party \(Left, Right\) or of year"),
        (lambda run: run.keyness("Left/2000", "Left/1999"), "There is no 'Left/1999'"),
        (lambda run: run.contrast(LATE, LATE[::-1]), "one pair twice"),
        (lambda run: run.contrast(*LATE), "takes two pairs"),
    ],
)
def test_a_question_without_an_answer_says_what_would_do(result, question, message):
    with pytest.raises(LangvarError, match=message):
        question(result)


def test_a_misspelt_item_of_a_list_is_named(result, by_party, caplog):
    assert len(result.study(["tape", "red tape", "libertyy"]).forms) == 1
    assert "No slice has 'libertyy'. Did you mean 'liberty'" in caplog.text
    with pytest.raises(LangvarError, match="--by party,year"):
        by_party.study("tape", control_for="year")


def test_older_runs_answer_or_say_how_to_get_the_answer(tmp_path):
    old = langvar.open(unpack(1, tmp_path / "1") / "run")
    for question in (
        lambda: old.study("the"),
        lambda: old.keyness("2000", "2001"),
        lambda: old.contrast(("2000", "2001"), ("2000", "2002")),
        lambda: old.nearest("the"),
    ):
        with pytest.raises(LangvarError, match=r"langvar run \S+job\.toml"):
            question()
    newer = langvar.open(unpack(3, tmp_path / "3") / "run")
    expected = newer.shifts("2000", "2001").set_index("word")["shift"]["the"]
    assert newer.study("the").pairs["shift"][0] == pytest.approx(expected, abs=1e-5)

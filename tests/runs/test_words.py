"""Rankings and explanations, on text in which one word moves to another topic."""

import csv
import io
import re

import numpy as np
import pandas as pd
import pytest

import langvar
from langvar.result.findings import findings
from tests import synthetic
from tests.stored import inside

pytestmark = pytest.mark.usefixtures("no_report")

MOVED, DONOR = "t2w1", "t11w1"
NAMES = ["2000", "2001", "2002", "2003"]


@pytest.fixture(scope="module")
def rows():
    rows = synthetic.records(map(int, NAMES), tokens=60_000, step=0)
    for row in rows:
        if row["year"] >= 2002:
            kept = re.sub(rf"(?i)\b{MOVED}\b", "", row["text"])
            row["text"] = " ".join(re.sub(rf"(?i)\b{DONOR}\b", MOVED, kept).split())
    return rows


@pytest.fixture(scope="module")
def result(tmp_path_factory, rows):
    folder = tmp_path_factory.mktemp("words")
    file = synthetic.write_jsonl(folder / "in.jsonl", rows)
    result = langvar.run(inputs=file, by="year", out=folder / "out")
    file.unlink()
    return result


def test_the_moved_word_comes_first_and_is_dated(result):
    words = result.words()
    top = words.iloc[0]
    assert (top["word"], top["changed_at"]) == (MOVED, "2002")
    assert top["q"] < 0.01 and top["a"] < "2002" <= top["b"]
    assert words["score"].is_monotonic_decreasing
    assert words["changed_at"][(words["q"] > 0.1) | (words["pairs"] < 3)].isna().all()
    dates = pd.read_csv(f"{result.location}/tables/word_dates.csv", dtype=str)
    assert dates.iloc[0].tolist() == [MOVED, "2002", "2002", "2002"]


def test_pairs_and_groups(result):
    assert result.words("2003", "2000")["word"][0] == MOVED
    assert result.words("2003", "2000").equals(result.words("2000", "2003"))
    assert set(result.words(min_pairs=4)["pairs"]) == {6} < set(result.words()["pairs"])
    assert result.words("2000", "2001").set_index("word")["q"][MOVED] > 0.1
    pairs = [result.words(a, b).set_index("word") for a, b in [NAMES[:2], NAMES[1:3], NAMES[:3:2]]]
    group = result.words(within="200[0-2]").set_index("word")
    for measure in ("score", "distance"):
        mean = pd.concat([pair[measure] for pair in pairs], axis=1).mean(axis=1)
        np.testing.assert_allclose(group[measure], mean[group.index], atol=1e-9)
    assert group[["count_a", "count_b"]].min(axis=None) >= 20


def test_distance_is_the_dense_loss_on_centred_rows(result):
    def profile(name):
        vectors = result.vectors(name)
        unit = vectors.get_normed_vectors().astype(float)
        anchors = [vectors.key_to_index[word] for word in result.anchors]
        rows = unit - unit[anchors].mean(axis=0)
        rows /= np.linalg.norm(rows, axis=1, keepdims=True)
        return rows[anchors] @ rows[vectors.key_to_index[MOVED]]

    distance = result.words("2001", "2002").set_index("word")["distance"][MOVED]
    assert distance == pytest.approx(np.linalg.norm(profile("2001") - profile("2002")), rel=1e-4)


@pytest.mark.parametrize("measure", ["distance", "procrustes", "neighbours"])
def test_other_measures_find_it(result, measure):
    words = result.words("2001", "2002", measure=measure)
    assert words[measure].is_monotonic_decreasing
    assert MOVED in words["word"][:25].tolist()


def test_stable_words_leave_out_stop_words(result, tmp_path):
    stable = result.words(stable=True)
    assert stable["distance"].is_monotonic_increasing and set(stable["pairs"]) == {6}
    assert "the" not in set(stable["word"])
    (tmp_path / "stop.txt").write_text(stable["word"][0].upper())
    own = set(result.words(stable=True, stop_words=tmp_path / "stop.txt")["word"])
    assert "the" in own and stable["word"][0] not in own


def test_the_course_steps_once(result):
    course = result.course(MOVED).set_index("slice")
    assert course["from_previous"].idxmax() == "2002" and course["q"].idxmin() == "2002"
    assert (course["from_first"] > 3).tolist() == [False, False, True, True]
    assert (course["low"] > 0.3).tolist() == [False, False, True, True]
    assert (course["shift_from_previous"] > 0.3).tolist() == [False, False, True, False]


def test_explain_works_without_the_inputs(result, rows):
    usage = result.explain(MOVED.upper()).set_index("slice")
    for name, topic in [("2000", "t2w"), ("2003", "t11w")]:
        own = " ".join(row["text"] for row in rows if row["year"] == int(name))
        assert usage["count"][name] == len(re.findall(rf"(?i)\b{MOVED}\b", own))
        assert [word[: len(topic)] for word in usage["neighbours"][name][:5]] == [topic] * 5
        assert len(usage["examples"][name]) == 2
        for example in usage["examples"][name]:
            assert example.strip("…") in own and MOVED in example.lower()


def test_commands(result, command):
    assert MOVED in command("words", result.location, "--top", "1").stdout
    table = command("words", result.location, "2000", "2003", "--csv").stdout
    assert next(csv.DictReader(io.StringIO(table)))["word"] == MOVED
    assert "Its use changed in 2002" in command("explain", result.location, MOVED).stdout


def test_a_list_with_no_word_beyond_chance_says_so(result, command, monkeypatch):
    assert "too little text for a verdict" in command("words", result.location).stdout
    monkeypatch.setattr("langvar.analyses.distances.findings.THIN_TOKENS", 1000)
    same, other = (command("words", result.location, "2000", b).stdout for b in ("2001", "2003"))
    assert "None of these words differs" in same and "None of these" not in other


def test_numerals_letters_and_narrow_words_are_printed_only_when_asked(rows, command, tmp_path):
    renamed = {MOVED: "1984", "t3w0": "x", "t4w0": "early"}
    frame = pd.DataFrame(rows)
    for word, name in renamed.items():
        frame["text"] = frame["text"].str.replace(rf"(?i)\b{word}\b", name, regex=True)
    frame.loc[frame["year"] > 2001, "text"] = frame["text"].str.replace("early", "late")
    result = langvar.run(frame, by="year", out=tmp_path, slices={"tokens": 30_000})
    odd = {"1984", "x", "early", "late"}
    assert odd < set(result.words()["word"]) and result.words()["word"][0] == "1984"

    def printed(*flags):
        lines = command("words", tmp_path, "--top", 999, *flags).stdout.splitlines()
        return {line.split(",")[0] if "--csv" in flags else line.split()[1] for line in lines}

    assert not odd & printed() and odd < printed("--all") and odd < printed("--csv")
    assert "1984" not in " ".join(findings(inside(result)))


def test_explain_gives_the_uses_behind_the_nearest_words(result, rows, command, tmp_path):
    assert result.explain("the").eval("count == neighbours_from").all()
    job = {"by": "year", "until": "vectors", "slices.tokens": 10_000}
    sampled = langvar.run(pd.DataFrame(rows), out=tmp_path, **job)
    usage = sampled.explain("the").iloc[0]
    assert usage["neighbours_from"] == sampled.vectors("2000").get_vecattr("the", "count")
    line = f"{usage['count']:,} uses.*nearest words come from {usage['neighbours_from']:,} of"
    assert re.search(line, command("explain", tmp_path, "the").stdout)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["explain", "thee"], "Did you mean 'the'"),
        (["words", "2000", "20003"], "The slices are 2000, 2001"),
        (["words", "2000"], "two different slices"),
        (["words", "--within", "*3"], "only 2003"),
        (["words", "--measure", "size"], "score, distance"),
    ],
)
def test_mistakes_are_explained(result, command, arguments, message):
    ended = command(arguments[0], result.location, *arguments[1:])
    assert ended.returncode == 1 and message in ended.stderr

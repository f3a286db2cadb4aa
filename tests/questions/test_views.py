"""Other groups after the run, against runs that were made with those groups."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest

import langvar
from langvar import LangvarError
from tests import synthetic
from tests.test_compatibility import unpack

pytestmark = pytest.mark.usefixtures("no_report")


@pytest.fixture(scope="module")
def rows(speeches):
    random = np.random.default_rng(1)
    return [
        {key: value for key, value in row.items() if key != "year"}
        | {"id": f"s{n}", "date": f"{row['year']}-{n % 12 + 1:02}-15T10:00:00", "Age": 20 + n % 50}
        | ({"room": "ABC"[random.integers(3)]} if n % 10 else {})
        for n, row in enumerate(speeches)
    ]


@pytest.fixture(scope="module")
def kept(rows, tmp_path_factory):
    """By year. Its input is gone."""
    folder = tmp_path_factory.mktemp("kept")
    file = synthetic.write_jsonl(folder / "in.jsonl", rows)
    job = {"by": "year", "unit": "speaker", "keep": "party,room,age", "analyses": "shifts"}
    result = langvar.run(file, out=folder / "out", **job)
    file.unlink()
    return result


def tokens(rows, name_of):
    found = Counter()
    for row in rows:
        found[name_of(row)] += len(row["text"].split())
    found.pop(None, None)
    return dict(found)


def sizes(view):
    return dict(view.slices[["slice", "tokens"]].to_numpy())


def test_a_view_answers_as_a_run_with_its_groups_does(kept, run_by):
    run, view = run_by("party,year", **{"shifts.space": kept.location}), kept.view("party,year")
    columns = ["slice", "documents", "tokens", "party", "year"]
    pd.testing.assert_frame_equal(view.slices, run.slices[columns])
    for question in (
        lambda one: one.slice_shifts,
        lambda one: one.shifts("Left", "Right").set_index("word").sort_index().iloc[:, :3],
        lambda one: one.shifts().set_index("word").sort_index().iloc[:, :3],
        lambda one: one.keyness("Left", "Right").set_index("word").sort_index(),
        lambda one: one.contrast(("Left/2003", "Right/2003"), ("Left/2000", "Right/2000")),
        lambda one: one.study("red tape").slices,
        lambda one: one.study("red tape").pairs,
        lambda one: one.study("red tape").neighbours(3),
        lambda one: one.study("liberty", control_for="year").slices,
        lambda one: one.study("tape").course,
        lambda one: one.nearest(map(synthetic.text, synthetic.documents(5000, 3))),
    ):
        pd.testing.assert_frame_equal(question(view), question(run), atol=1e-4, rtol=1e-3)


@pytest.mark.parametrize(
    ("where", "holds"),
    [
        ("party=Left", lambda row: row["party"] == "Left"),
        ("ROOM = A, B", lambda row: row.get("room") in ("A", "B")),
        ("room!=A", lambda row: row.get("room") in ("B", "C")),
        ("party=R*", lambda row: row["party"] == "Right"),
        ("age>=45", lambda row: row["Age"] >= 45),
        (["year>2000", "age<100", "year<=2002"], lambda row: "2001" < row["date"] < "2003"),
        ("date<2001-03-16", lambda row: row["date"] < "2001-03-16"),
        ("month=2002-02,2003", lambda row: row["date"].startswith(("2002-02", "2003"))),
    ],
)
def test_conditions_select_what_python_does(kept, rows, where, holds):
    expected = tokens(rows, lambda row: row["date"][:7] if holds(row) else None)
    assert sizes(kept.view(by="month", where=where)) == expected


def test_mentions_take_whole_documents_and_views_narrow_each_other(kept, rows):
    view = kept.view(mentions="red tape").view(by="party", where="year=2003", mentions="libert*")
    wanted = [row for row in rows if "Red Tape" in row["text"] and "liberty" in row["text"]]
    wanted = [row for row in wanted if row["date"] > "2003"]
    assert sizes(view) == tokens(wanted, lambda row: row["party"])
    counts = view.study("the").slices["count"].sum()
    assert counts == sum(row["text"].replace(".", "").split().count("the") for row in wanted)


def test_documents_without_a_value_are_counted(kept, rows, caplog):
    assert sizes(kept.view("room")) == tokens(rows, lambda row: row.get("room"))
    assert f"{sum('room' not in row for row in rows)} lack a room" in caplog.text


@pytest.mark.parametrize("key", ["speaker", "id", "room"])
def test_a_table_is_joined_by_the_unit_the_id_or_a_kept_field(kept, rows, tmp_path, key):
    values = sorted({row[key] for row in rows if key in row})
    table = pd.DataFrame({key: values, "team": np.arange(len(values)) % 2})[1:]
    table.to_csv(tmp_path / "teams.csv", sep=";", index=False, encoding="utf-16")
    team_of = {value: str(team) for value, team in table.to_numpy()}
    for given in table, tmp_path / "teams.csv":
        expected = tokens(rows, lambda row: team_of.get(row.get(key)))
        assert sizes(kept.view(by="team", join=given)) == expected


def test_lists_and_the_rest_are_pooled(kept):
    halves = pd.DataFrame({"year": range(2000, 2004), "half": ["a", "a", "b", "b"]})
    view, early = kept.view("half", join=halves), [2000, "2001"]
    for question in (
        lambda one, a, b: one.keyness(a, b),
        lambda one, a, b: one.shifts(a, b).iloc[:, :8],
        lambda one, a, b: one.slice_pairs(a, b).iloc[:, 2:],
        lambda one, a, b: one.study("wireless").between(a, b).iloc[:, 2:],
        lambda one, a, b: one.study("wireless").contexts(a, b),
    ):
        expected = question(view, "a", "b")
        for sides in (early, "rest"), ("2000,2001", ["2002", "2003"]):
            pd.testing.assert_frame_equal(question(kept, *sides), expected, atol=1e-4)
    assert kept.contrast((early, "rest"), ("2000", "2001"))["low"].item() > 0


def test_pooled_levels_are_still_compared_within_the_other_variable(kept):
    words = kept.view("room,year").keyness(["A", "B"], "rest")
    assert words.attrs == {"sides": ["A + B", "rest"], "within": "year", "unit": "speaker"}
    by_party = kept.view("party,year").keyness("Right", "rest")
    assert by_party["word"][by_party["q"] < 0.01].tolist() == ["liberty"]


def test_groups_of_one_unit_count_documents_until_they_are_pooled(kept, rows):
    names = sorted({row["speaker"] for row in rows})
    view = kept.view("name", join=pd.DataFrame({"speaker": names, "name": names}))
    assert view.unit == view.keyness(names[0], names[1]).attrs["unit"] == "document"
    left = [name for name in names if name.startswith("Left")]
    pd.testing.assert_frame_equal(
        view.keyness(left, "rest"), kept.view("party").keyness("Left", "Right")
    )


def test_a_capped_view_reads_an_even_share_of_each_slice(kept, rows):
    from langvar.uses.scan import scan

    corpus = kept.view("party")._corpus
    texts, read = [text.capped(30_000) for text in corpus.texts.values()], Counter()
    for _, parts in scan(corpus.run.folder, texts):
        for part in parts:
            for number, own in part.by_text():
                read[f"{texts[number].name}/{part.stored.name}"] += len(own.ids)
    whole = tokens(rows, lambda row: f"{row['party']}/{row['date'][:4]}")
    assert read == pytest.approx({name: size / 5 for name, size in whole.items()}, rel=0.3)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"by": "speaker"}, r"did not keep 'speaker'.*job\.toml --keep party,room,age,speaker$"),
        ({"where": "party=Lefty"}, "No document has the party 'Lefty'. Did you mean 'Left'"),
        ({"where": "party"}, "Cannot read the condition"),
        ({"where": "party>Left"}, "takes one number or one time"),
        ({"where": "__import__('os').getcwd()=1"}, "did not keep"),
        ({"where": ["year>2001", "year<2001"]}, "No document is left"),
        ({"by": "party,room,year"}, "use --regress"),
        ({"by": "x", "join": pd.DataFrame({"town": ["a"], "x": [1]})}, "first column.*'town'"),
        ({"by": "x", "join": pd.DataFrame({"id": ["a"], "x": [1]})}, "the key of any table"),
    ],
)
def test_a_view_that_cannot_be_made_says_what_would_do(kept, given, message):
    with pytest.raises(LangvarError, match=message):
        kept.view(**given)


def test_keeping_another_field_trains_nothing(tmp_path):
    rows = [row | {"n": n % 3} for n, row in enumerate(synthetic.records())]
    file = synthetic.write_jsonl(tmp_path / "in.jsonl", rows)
    langvar.run(file, by="year", out=tmp_path / "out", train={"epochs": 1})
    result = langvar.run(tmp_path / "out/job.toml", keep="*")
    redone = {stage for stage, tasks in result.summary["tasks"].items() if tasks["run"]}
    assert redone <= {"tokenize", "find unit", "partition"}
    assert sizes(result.view("n")) == tokens(rows, lambda row: str(row["n"]))


def test_a_folder_of_texts_is_joined_by_file_name(tmp_path):
    for n, row in enumerate(rows := synthetic.records(tokens=1000)):
        (tmp_path / f"in/{row['year']}").mkdir(parents=True, exist_ok=True)
        (tmp_path / f"in/{row['year']}/t{n}.txt").write_text(row["text"])
    result = langvar.run(tmp_path / "in", by="folder", out=tmp_path / "out", until="tokens")
    table = pd.DataFrame({"file": [f"t{n}" for n in range(30)], "odd": np.arange(30) % 2})
    assert sizes(result.view("odd,year", join=table, where="year=2000")) == {
        "0/2000": 500,
        "1/2000": 500,
    }
    lines = result.study("the").concordance("2001")
    assert set(lines["document"]) <= {f"2001/t{n}.txt" for n in range(10, 20)}
    assert set(lines["date"]) == {"2001"} and len(rows) == 30


def test_every_command_takes_the_flags_and_a_cluster_gives_the_same(kept, command, tmp_path):
    view = kept.view("party", where=["year>=2002", "room=A,B"], mentions="the")
    flags = [
        "--by",
        "party",
        "--where",
        "year>=2002",
        "--where",
        "room=A,B",
        "--mentions",
        "the",
        "--csv",
    ]
    for (name, *arguments), expected in [
        (["shifts", "Left", "rest"], view.shifts("Left", "rest")),
        (["shifts", "--slices"], view.slice_shifts),
        (["keyness", "Left", "Right", "--scheduler", "processes"], view.keyness("Left", "Right")),
        (["study", "tape", "--table", "pairs"], view.study("tape").pairs),
        (["study", "tape", "--regress", "party + age"], view.study("tape").regress("party + age")),
    ]:
        (tmp_path / "a.csv").write_text(command(name, kept.location, *arguments, *flags).stdout)
        pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "a.csv"), expected, check_dtype=False)
    for arguments in ["study", "red tape", "--pair", "Left", "rest"], ["explain", "red tape"]:
        assert (
            "Red Tape" in command(arguments[0], kept.location, *arguments[1:], *flags[:-1]).stdout
        )
    said = command("contrast", kept.location, "A", "B,C", "A", "B", "--by", "room").stdout
    assert "not clearly different" in said


def test_a_run_of_format_3_is_viewed_by_what_it_has(tmp_path):
    old = langvar.open(unpack(3, tmp_path) / "two")
    by_year = old.slices.groupby("year")["tokens"].sum().to_dict()
    assert sizes(old.view("year")) == by_year and sizes(old.view("decade")) == {
        "2000s": sum(by_year.values())
    }
    assert len(old.view("year", mentions="the").shifts())
    with pytest.raises(LangvarError, match=r"stores its documents.*langvar run \S+ --keep gender"):
        old.view("gender")
    with pytest.raises(LangvarError, match="format 1"):
        langvar.open(unpack(1, tmp_path / "1") / "run").view("year")

"""Slicing by two variables, and by what a file's path says."""

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from langvar.errors import LangvarError
from langvar.read.slicing.slicer import arrange
from tests.read.reader import lines, load, seeded, source, write

FRAME = pd.DataFrame(
    [
        ("West", "1961-05-01", "ann", "one"),
        ("A/B", "1975-01-02", "bo", "two"),
        (None, "1975-01-02", "bo", "no bloc"),
        ("West", None, "bo", "no date"),
    ],
    columns=["bloc", "date", "speaker", "text"],
)


def names(outcome):
    return [row[0] for row in outcome.rows]


@pytest.mark.parametrize("form", ["csv", "jsonl", "parquet"])
@pytest.mark.parametrize(
    ("by", "keys", "expected"),
    [
        ("bloc,decade", {}, ["West/1960s", "A∕B/1970s"]),
        ("month, Bloc", {}, ["1961-05/West", "1975-01/A∕B"]),
        ("bloc,time", {"span": 25}, ["West/1950-1974", "A∕B/1975-1999"]),
        ("date,bloc", {"edges": (1960, 1970)}, ["1960-1969/West"]),
        ("bloc,year", {"include": ("West/*",)}, ["West/1961"]),
        ("bloc,speaker", {"exclude": ("*/ann",)}, ["A∕B/bo", "West/bo"]),
        ("folder,bloc", {}, ["un/West", "un/A∕B", "un/West"]),
        ("folder,file", {}, ["un/a"] * 4),
        ("house,year", {}, ["upper/1961", "upper/1975", "upper/1975"]),
    ],
)
def test_two_variables(tmp_path, form, by, keys, expected):
    path = write(tmp_path / "house=upper" / "un" / f"a.{form}", "")
    if form == "jsonl":
        FRAME.to_json(path, orient="records", lines=True)
    else:
        getattr(FRAME, f"to_{form}")(path, index=False)
    assert names(load(path, by, **keys)) == expected


@settings(seeded, max_examples=40)
@given(st.lists(st.tuples(st.sampled_from(["a", "b/c", ""]), st.sampled_from([1990, 2001, "x"]))))
def test_each_record_is_in_its_pair_or_counted_once(tmp_path, pairs):
    records = [{"kind": kind, "date": date, "text": "x"} for kind, date in [("a", 1990), *pairs]]
    outcome = load(write(tmp_path / "a.jsonl", lines(records)), "kind,year", max_bad=1)
    expected = [f"{kind.replace('/', '∕')}/{date}" for kind, date in pairs if kind and date != "x"]
    assert names(outcome) == ["a/1990", *expected]
    assert sum(outcome.dropped.values()) == len(pairs) - len(expected)


def test_text_files_and_ngrams_have_two_variables(tmp_path):
    write(tmp_path / "text/party=red/uk/1954_a.txt", "words")
    assert names(load(tmp_path / "text", "folder,decade")) == ["uk/1950s"]
    assert names(load(tmp_path / "text", "year,party")) == ["1954/red"]
    path = write(tmp_path / "fiction/grams", "a b\t1990,3,1\t1995,4,1\t2001,5,1\n")
    expected = [
        ("fiction/1990s", "a b", 3),
        ("fiction/1990s", "a b", 4),
        ("fiction/2000s", "a b", 5),
    ]
    assert load(path, "folder,decade").rows == expected
    with pytest.raises(LangvarError, match="counted by year"):
        load(path, "folder,month")


@pytest.mark.parametrize(
    ("by", "keys", "message"),
    [
        ("bloc,year,speaker", {}, "one variable, or two different"),
        ("bloc,Bloc", {}, "one variable, or two different"),
        ("year,decade", {}, "twice"),
        ("blok,year", {}, "Did you mean 'bloc'"),
        ("speaker,year", {"unit": "Speaker"}, "single unit"),
        ("year,file", {"unit": "folder"}, "single unit"),
        ("bloc,speaker", {"span": 5}, "Say which"),
    ],
)
def test_refused(tmp_path, by, keys, message):
    with pytest.raises(LangvarError, match=message):
        load(write(tmp_path / "a.csv", FRAME.to_csv(index=False)), by, **keys)


@pytest.mark.parametrize("by", ["Name, first", "a, b, c"])
def test_a_field_with_a_comma_is_one_variable(tmp_path, by):
    path = write(tmp_path / "a.csv", f'"{by}",name,first,text\nx/y/z,1,2,hi\n')
    assert names(load(path, by)) == ["x/y/z"]
    assert arrange(["1990", "1980"], source(by)) == (["1980", "1990"], [1980.5, 1990.5])


def test_slices_are_ordered_by_the_first_variable_and_then_the_second():
    ordered = ["p2/1990s", "p2/1990-2009", "p2 x/1990s", "p10/1990s"]
    assert arrange(reversed(ordered), source("party,era")) == (ordered, None)


def test_fields_from_folders(tmp_path):
    write(tmp_path / "party=Left%3A%20new/year=2019/a.csv", "text\none\n")
    write(tmp_path / "party=__HIVE_DEFAULT_PARTITION__/year=2020/a.csv", "text\ntwo\n")
    write(tmp_path / "party=folder/year=2021/a.csv", "text,party\nthree,own\n")
    outcome = load(tmp_path, "party,decade")
    assert sorted(names(outcome)) == ["Left: new/2010s", "own/2020s"]
    assert outcome.dropped == {"no slice": 1}


def test_the_time_that_is_named_wins_over_a_field_named_year(tmp_path):
    path = write(tmp_path / "2001.csv", "year,sent,text\n1950,1999-01-02,x\n")
    found = [names(load(path, "year", time=time)) for time in (None, "sent", "file")]
    assert found == [["1950"], ["1999"], ["2001"]]


@pytest.mark.parametrize(
    ("name", "time", "year", "warns"),
    [
        ("1995/doc_1742.txt", None, "1995", True),
        ("1995/doc_1742.txt", "file", "1742", False),
        ("1995/news/1742.txt", None, "1995", True),
        ("1995/1742_1995.txt", None, "1995", False),
        ("1995/1996-01-02.txt", None, "1996", True),
        ("1995/1996-01-02.txt", "folder", "1995", False),
        ("1950s/1954.txt", None, "1954", False),
        ("1950/1954.txt", None, "1954", False),
        ("1945-1959/1954.txt", None, "1954", False),
        ("thesis2024/speeches/1905_a.txt", None, "1905", False),
        ("thesis2024/1905_a.txt", None, "1905", True),
        ("texts/cat1234_1995.txt", None, "1995", False),
        ("texts/1742_1995.txt", None, "1742", True),
        ("texts/doc_1234.txt", None, "1234", True),
    ],
)
def test_the_year_in_a_path(tmp_path, name, time, year, warns):
    write(tmp_path / "2024" / "in" / name, "words")
    outcome = load(tmp_path / "2024" / "in", "year", time=time)
    assert (names(outcome), name in outcome.warnings) == ([year], warns)

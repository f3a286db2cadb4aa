import json
import shutil

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import langvar
from langvar.errors import LangvarError
from langvar.read import reading
from langvar.read.units import hashes
from tests.read.reader import lines, load, seeded, write

BLOCS = pd.DataFrame(
    {"Country": ["NA", "Côte", "7"], "bloc": ["South", "Süd", "West"], "since": [1990, 1960, 1945]}
)
KEYS = ["NA", " Co\u0302te ", 7.0, "XX", "XX", None]
SPEECHES = lines({"country": key, "text": f"t{n}"} for n, key in enumerate(KEYS))
SAVED = {
    "plain.csv": lambda path: BLOCS.to_csv(path, index=False),
    "numbered.csv": BLOCS.to_csv,
    "excel.csv": lambda path: BLOCS.to_csv(path, index=False, sep=";", encoding="utf-8-sig"),
    "unicode.txt": lambda path: BLOCS.to_csv(path, index=False, sep="\t", encoding="utf-16"),
    "titled.csv": lambda path: write(path, "Blocs,,\n\n" + BLOCS.to_csv(index=False) + ",,\n"),
    "repeated.csv.gz": lambda path: pd.concat([BLOCS, BLOCS]).to_csv(path, index=False),
    "plain.parquet": BLOCS.to_parquet,
    "indexed.parquet": BLOCS.set_index("Country").to_parquet,
    "book.xlsx": lambda path: BLOCS.to_excel(path, engine="xlsxwriter"),
    "plain.feather": BLOCS.to_feather,
    "key-last.csv": lambda path: BLOCS.iloc[:, ::-1].to_csv(path, index=False),
    "lines.jsonl": lambda path: BLOCS.to_json(path, orient="records", lines=True),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_table_joins_the_same_however_it_was_saved(tmp_path, name):
    write(tmp_path / "speeches.jsonl", SPEECHES)
    SAVED[name](tmp_path / name)
    outcome = load(tmp_path, "bloc,decade", time="since", join=str(tmp_path / name))
    assert outcome.rows == [("South/1990s", "t0"), ("Süd/1960s", "t1"), ("West/1940s", "t2")]
    assert (outcome.dropped, outcome.unmatched) == ({"no row to join": 3}, {"'XX'": 2, "''": 1})
    assert "Passed over" not in outcome.warnings


@settings(seeded, max_examples=25)
@given(st.dictionaries(st.integers(0, 9), st.sampled_from("ab"), min_size=1), st.data())
def test_a_join_is_a_lookup(tmp_path, labels, data):
    keys = data.draw(st.lists(st.integers(0, 9), min_size=1))
    table = write(tmp_path / "t.csv", "id,kind\n" + "".join(f"{k},{labels[k]}\n" for k in labels))
    path = write(tmp_path / "a.csv", "id,text\n" + "".join(f"{k}.0,t{k}\n" for k in keys))
    outcome = load(path, "kind", join=str(table))
    assert outcome.rows == [(labels[key], f"t{key}") for key in keys if key in labels]
    assert sum(outcome.unmatched.values()) == sum(key not in labels for key in keys)


def test_a_key_that_pandas_keeps_as_a_range(tmp_path):
    pd.DataFrame({"kind": ["a", "b"]}, pd.RangeIndex(1, 3, name="id")).to_parquet(tmp_path / "t")
    path = write(tmp_path / "a.csv", "id,text\n2,x\n")
    assert load(path, "kind", join=str(tmp_path / "t")).rows == [("b", "x")]


def test_a_record_without_a_row_stays_if_only_its_unit_is_missing(tmp_path):
    table = write(tmp_path / "t.csv", BLOCS.to_csv(index=False))
    outcome = load(write(tmp_path / "a.jsonl", SPEECHES), "file", unit="bloc", join=str(table))
    assert outcome.units == hashes(["South", "Süd", "West", "", "", ""]).tolist()
    assert sum(outcome.unmatched.values()) == 3


@pytest.mark.parametrize("key", ["a.txt", "a", "x/a.txt", "./x/a.txt", "x\\a.txt", "in/x/a"])
def test_files_are_found_by_any_end_of_their_path(tmp_path, key):
    for name in "x/a.txt", "y/b.txt", "x/b.txt", "y/c.txt":
        write(tmp_path / "in" / name, name)
    rows = f"File,party,date\n{key},red,1999-01-02\nb,blue,2001\nx/b,green,2002\n"
    outcome = load(tmp_path / "in", "party,year", join=str(write(tmp_path / "in/t.csv", rows)))
    expected = {"red/1999": "x/a.txt", "blue/2001": "y/b.txt", "green/2002": "x/b.txt"}
    assert (dict(outcome.rows), outcome.unmatched) == (expected, {"'c.txt'": 1})


def test_folders_are_joined_to_ngrams(tmp_path):
    write(tmp_path / "in/gb/grams", "a b\t1990,3,1\t1995,4,1\n")
    write(tmp_path / "in/us/grams", "a b\t1990,3,1\nb c\t1990,3,1\n")
    table = write(tmp_path / "t.csv", "folder,variety\ngb,British\n")
    outcome = load(tmp_path / "in", "variety,decade", join=str(table))
    assert outcome.rows == [("British/1990s", "a b", 3), ("British/1990s", "a b", 4)]
    assert outcome.unmatched == {"'us'": 2}


def test_the_records_own_field_wins_with_a_warning(tmp_path):
    path = write(tmp_path / "a.csv", "id,party,date,text\n1,own,1999,x\n")
    table = str(write(tmp_path / "t.csv", "id,Party,date\n1,joined,1950\n"))
    outcome = load(path, "party", join=table)
    assert outcome.rows == [("own", "x")] and "is called join.Party" in outcome.warnings
    assert "No column of" in load(path, "party", join=table, unit="document").warnings
    assert load(path, "join.party,year", join=table).rows == [("joined/1999", "x")]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", "country,bloc\n7,a\nx,b\n\n7.0,c\n", r"'7.0' has two.*t\.csv, line 2 and line 5"),
        ("t.csv", "contry,bloc\n7,a\n", "first column.*Did you mean 'country'"),
        ("t.csv", "country,block\n7,a\n", "Did you mean 'block'"),
        ("t.csv", "country,bloc\n", "needs a header and rows"),
        ("t.csv", "country\n7\n", "needs a header and rows"),
        ("t.csv", "country,bloc\n7,a,b\n", r"t\.csv, line 2.*mend the file"),
        ("t.json", json.dumps({"7": "a", "8": "b"}), "first column"),
        ("t.xlsx", "PK", "Save it as CSV"),
    ],
)
def test_refused(tmp_path, name, content, message):
    path, table = write(tmp_path / "a.jsonl", SPEECHES), write(tmp_path / name, content)
    with pytest.raises(LangvarError, match=message):
        load(path, "bloc", join=str(table))


def test_a_run_joins_a_copy_that_follows_the_table(tmp_path, monkeypatch):
    frame = pd.DataFrame({"country": ["a", "b", "c", "c"], "text": ["one", "two", "3", "4"]})
    table, read = tmp_path / "client" / "t.csv", reading.read

    def read_elsewhere(*arguments, **keywords):
        shutil.rmtree(table.parent, ignore_errors=True)  # A worker lacks the client's disk.
        return read(*arguments, **keywords)

    def run(rows):
        write(table, f"country,bloc\n{rows}")
        job = {"by": "bloc", "unit": "country", "join": table, "until": "tokens", "cores": 1}
        return langvar.run(frame, out=tmp_path / "out", **job)

    monkeypatch.setattr(reading, "read", read_elsewhere)
    assert run("a,x\nb,y\n").slices["slice"].tolist() == ["x", "y"]
    warnings = json.loads((tmp_path / "out" / "summary.json").read_text())["warnings"]
    assert any("2 of 4 records found no row" in text and "'c' (2)" in text for text in warnings)
    assert run("a,x\nb,z\n").slices["slice"].tolist() == ["x", "z"]
    with pytest.raises(LangvarError, match=r"4 of 4 records.*Spell"):
        run("A,x\n")


POSTS = "id,speaker,text\n" + "".join(f"p{n},m{n % 2},t{n}\n" for n in range(4))
PARTIES = [("red", "t0"), ("blue", "t1"), ("red", "t2"), ("blue", "t3")]


@pytest.mark.parametrize(
    ("rows", "column", "field"),
    [
        ("party,Speaker\nred,m0\nblue,m1\nblue,m2\n", "Speaker", "speaker"),
        ("row,party,member\n1,red,m0\n2,blue,m1\n", "member", "speaker"),
        ("id,party,speaker\n1,red,m0\n2,blue,m1\n", "speaker", "speaker"),
        ("speaker,post,party\nm0,p0,red\nm1,p1,blue\nm0,p2,red\nm1,p3,blue\n", "post", "id"),
    ],
)
def test_the_key_is_found_by_name_or_by_values_and_is_named(tmp_path, rows, column, field):
    table = str(write(tmp_path / "t.csv", rows))
    outcome = load(write(tmp_path / "a.csv", POSTS), "party", join=table)
    assert outcome.rows == PARTIES
    assert f"column {column!r}, which matches the records' {field!r}" in outcome.warnings


def test_a_key_that_is_in_doubt_is_asked_for(tmp_path):
    rows = "party,member,deputy\nred,m0,m1\nblue,m1,m0\n"
    path, table = write(tmp_path / "a.csv", POSTS), str(write(tmp_path / "t.csv", rows))
    with pytest.raises(LangvarError, match=r"join_key=member=speaker.*join_key=deputy=speaker"):
        load(path, "party", join=table)
    outcome = load(path, "party", join=table, join_key="member=speaker")
    assert (outcome.rows, outcome.warnings) == (PARTIES, "")
    with pytest.raises(LangvarError, match="Did you mean 'member'"):
        load(path, "party", join=table, join_key="membre=speaker")


def test_files_and_documents_of_conllu_are_found_by_values(tmp_path):
    for name in "a", "b":
        word = "\t".join(["1", name, *"_" * 8])
        write(tmp_path / f"in/{name}.conllu", f"# newdoc id = {name}.u1\n# sent_id = 1\n{word}\n")
    for suffix in ".u1", ".conllu", "":
        table = write(tmp_path / "t.tsv", f"Term\tID\tparty\n9\ta{suffix}\tx\n9\tb{suffix}\ty\n")
        assert sorted(load(tmp_path / "in", "party", join=str(table)).rows) == [
            ("x", "a"),
            ("y", "b"),
        ]


def test_a_run_and_its_views_join_by_a_later_column(tmp_path):
    frame = pd.DataFrame({"speaker": ["m0", "m1"] * 2, "text": ["a b", "c", "d e", "f"]})
    table = write(tmp_path / "t.csv", "party,member\nred,m0\nblue,m1\n")
    job = {"by": "party", "keep": "speaker", "until": "tokens", "cores": 1, "slices.top": 2}
    result = langvar.run(frame, join=table, out=tmp_path / "out", **job)
    assert result.slices[["slice", "tokens"]].to_numpy().tolist() == [["blue", 2], ["red", 4]]
    assert any("its column 'member'" in text for text in result.summary["warnings"])
    ages = pd.DataFrame({"age": ["old", "young"], "speaker": ["m0", "m1"]})
    groups = result.view("age", join=ages).slices
    assert dict(zip(groups["slice"], groups["tokens"], strict=True)) == {"old": 4, "young": 2}
    with pytest.raises(LangvarError, match="Any of speaker, party could be"):
        result.view("age", join=ages.assign(party=["red", "blue"]))

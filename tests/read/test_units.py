"""Each document's unit, in every format."""

import shutil
import zipfile

import numpy as np
import pandas as pd
import pytest

from langvar import columns
from langvar.errors import LangvarError
from langvar.read.batch import Tally
from langvar.read.units import hashed, hashes
from tests.read.reader import lines, load, write


def groups(units):
    """Units numbered by first appearance, with 0 for none."""
    numbers = {0: 0}
    return [numbers.setdefault(unit, len(numbers)) for unit in units]


def saved(folder, suffix, frame):
    path = folder / f"posts.{suffix}"
    if suffix == "jsonl":
        frame.to_json(path, orient="records", lines=True)
    else:
        getattr(frame, f"to_{suffix}")(path, index=False)
    return path


def comments(authors):
    record = {"subreddit": "a", "created_utc": 1420070400, "body": "words", "link_id": "t3_x"}
    return lines({**record, "author": author} for author in authors)


def test_a_value_has_one_hash_however_it_is_stored():
    same = [7, 7.0, "7", " 7\n", "7.0", np.int64(7), np.float32(7), b"7", [7]]
    assert groups(hashes(same)) == [1] * len(same)
    assert groups(hashes(["Zo\u00eb", "Zoe\u0308", "zo\u00eb", "ab", "ba", "007", "7", "NA"])) == [
        *[1, 1, 2, 3, 4, 5, 6, 7]
    ]
    absent = [None, "", " ", float("nan"), pd.NA, pd.NaT, [], "[deleted]", "[removed]", "NaN"]
    assert not hashes(absent).any()
    for names in ["ann", "", "[deleted]", "b-2_"], ["ann", " bo", "7.0", "Zoe\u0308"]:
        assert hashes(columns.strings(names)[1:]).tolist() == hashes(names[1:]).tolist()


def test_hashes_do_not_collide_and_their_bits_are_even():
    found = hashes([f"user{number}" for number in range(100_000)])
    assert len(set(found.tolist())) == len(found)
    bits = np.unpackbits(found.view(np.uint8)).reshape(-1, 64).mean(axis=0)
    assert np.abs(bits - 0.5).max() < 0.01


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "parquet"])
def test_tables_give_the_units_of_the_rows_that_are_kept(tmp_path, suffix):
    frame = pd.DataFrame({"kind": "a", "text": ["x", "", "y", "z", "w"]})
    values = [7, 8, None, 9, 7]
    got = load(saved(tmp_path, suffix, frame.assign(User_ID=values)), "kind", unit="user id")
    assert (got.units, got.unit) == (hashes(["7", "", "9", "7"]).tolist(), "User_ID")
    path = saved(tmp_path, suffix, frame.assign(user=hashed(values)))
    assert load(path, "kind", unit="user").units == got.units


def test_nested_fields_lists_and_the_names_of_coha(tmp_path):
    values = [["A", "B"], ["A"], ["A", "B"], []]
    records = [{"kind": "a", "text": "x", "by": {"names": names}} for names in values]
    path = write(tmp_path / "a.jsonl", lines(records))
    assert groups(load(path, "kind", unit="by.names").units) == [1, 2, 1, 0]
    with pytest.raises(LangvarError, match=r"no field 'by.name'.*by.names.*--unit, or give doc"):
        load(path, "kind", unit="by.name")
    paper = {"versions": [], "categories": "cs.CL", "abstract": "x"}
    path = write(tmp_path / "b.json", lines({**paper, "authors_parsed": [v]} for v in values))
    assert groups(load(path, "group", unit="authors_parsed").units) == [1, 2, 1, 0]
    path = write(tmp_path / "fic_1985_12.txt", "@@12\nwords")
    assert load(path, "decade", unit="id").units == hashes([12]).tolist()


def test_reddit_takes_authors_unless_they_are_the_slices(tmp_path):
    path = write(tmp_path / "RC", comments(["ann", "[deleted]", "AutoModerator", "bo", "ann"]))
    got = load(path, "subreddit")
    assert (groups(got.units), got.unit, got.warnings) == ([1, 0, 2, 1], "author", "")
    got = load(path, "subreddit", unit="document")
    assert (got.units, got.unit, got.warnings) == ([None] * 4, None, "")
    got = load(path, "Author")
    assert got.unit is None
    for unit in "author", "Author":
        with pytest.raises(LangvarError, match="nothing to estimate noise from"):
            load(path, "author", unit=unit)


def test_files_and_folders_keep_their_units_when_the_corpus_moves(tmp_path):
    names = ["x/1990.txt", "x/1991.txt", "y/1990.txt"]
    for name in names:
        write(tmp_path / "here" / name, name)
    shutil.copytree(tmp_path / "here", tmp_path / "far" / "away")
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        for name in names:
            archive.writestr(name, name)

    def units(place, unit):
        got = load(tmp_path / place, "year", unit=unit)
        assert got.unit == unit
        return [unit for _, unit in sorted(zip([r[1] for r in got.rows], got.units, strict=True))]

    for unit, expected in ("file", [1, 2, 3]), ("folder", [1, 1, 2]):
        assert units("here", unit) == units("far/away", unit)
        assert groups(units("here", unit)) == groups(units("all.zip", unit)) == expected
    assert len(set(load(tmp_path / "here", "folder", unit="file").units)) == 3
    for by, unit in ("file", "file"), ("folder", "folder"), ("file", "folder"):
        with pytest.raises(LangvarError, match="nothing to estimate noise from"):
            load(tmp_path / "here", by, unit=unit)
    with pytest.raises(LangvarError, match=r"no field 'author'. Give --unit file or folder"):
        load(tmp_path / "here", "year", unit="author")


@pytest.mark.parametrize("other", ["ann lee", "Ann\u00a0Lee", "Ann Lee.", "Ａnn Lee", " Ann Lee"])
def test_units_that_look_alike_get_a_warning_without_their_names(tmp_path, other):
    path = write(tmp_path / "a.csv", f'who,text\nAnn Lee,x\nBo,y\n"{other}",z\n')
    got = load(path, "file", unit="who")
    assert ("a.csv, record 3" in got.warnings) == (got.units[0] != got.units[2])
    assert "Lee" not in got.warnings


def test_a_field_named_file_wins(tmp_path):
    path = write(tmp_path / "a.csv", "kind,text,file\na,x,1\na,y,2\n")
    assert groups(load(path, "kind", unit="file").units) == [1, 2]
    assert groups(load(path, "kind", unit="folder").units) == [1, 1]


def test_ngrams_have_no_unit_but_the_year(tmp_path):
    path = write(tmp_path / "grams", "a b\t1990\t3\t1\n")
    assert load(path, "year").unit == load(path, "year", unit="document").unit == "year"
    with pytest.raises(LangvarError, match="summed over all writers"):
        load(path, "year", unit="file")


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "parquet"])
def test_any_field_of_short_values_may_be_the_unit(tmp_path, suffix):
    rows = [(1990, f"Land{n}", n / 3, "word " * 400, "note " * 99) for n in range(190)]
    frame = pd.DataFrame(rows, columns=["year", "country", "share", "text", "note"])
    if suffix == "parquet":
        frame = frame.assign(raw=b"\xff", tags=[["a", "b"]] * 190, day=pd.Timestamp("1990-01-02"))
    path = saved(tmp_path, suffix, frame)
    assert load(path, "year").candidates == set(frame) - {"year", "text", "note"}
    assert not load(path, "year", unit="document").candidates


def test_tallies_merge_their_unit():
    total = Tally()
    for unit in None, "author", None:
        total.add(Tally(unit=unit))
    assert total.unit == "author"


def test_hashes_follow_the_formula_that_stored_runs_rely_on():
    def drawn(state):
        state = (state ^ state >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        state = (state ^ state >> 27) * 0x94D049BB133111EB % 2**64
        return state ^ state >> 31

    def expected(name):
        step = 0x9E3779B97F4A7C15
        terms = (
            drawn((256 * at + byte + 1) * step % 2**64) for at, byte in enumerate(name.encode())
        )
        return drawn((sum(terms) + step) % 2**64)

    for names in ["a", "user_12", "x" * 300], ["Côte d'Ivoire", "中"]:
        assert hashes(columns.strings(["cut", *names])[1:]).tolist() == list(map(expected, names))

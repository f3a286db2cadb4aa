import csv
import datetime
import io
import re
import subprocess
import sys

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from langvar.errors import LangvarError
from tests.read.reader import load, seeded, write

ROWS = [("NA", "Café, “open”"), ("007", 'a "b"\nc; d'), ("1.10", "groß“ | e")]


def table(rows=ROWS, header=("kind", "text"), **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows([header, *rows])
    return out.getvalue()


SAVED = {
    "plain": table(),
    "semicolons": table(delimiter=";"),
    "tabs": table(delimiter="\t"),
    "bars": table(delimiter="|"),
    "declared": "sep=:\n" + table(delimiter=":"),
    "all quoted": table(quoting=csv.QUOTE_ALL),
    "marked": table().encode("utf-8-sig"),
    "utf-16": table(delimiter="\t").encode("utf-16"),
    "unmarked utf-16": table().encode("utf-16-be"),
    "utf-32": table().encode("utf-32"),
    "windows": table().encode("cp1252"),
    "header case": table(header=(" Kind", "TEXT ")),
    "title rows": "Survey, all kinds, text, of 2020\n\n" + table(),
    "empty rows": table([ROWS[0], (), ("", ""), *ROWS[1:], ()]),
    "empty last column": table([(*row, "") for row in ROWS]),
    "files joined": table(ROWS[:1]) + table(ROWS[1:]),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, form):
    outcome = load(write(tmp_path / "a.csv", SAVED[form]), "kind")
    assert outcome.rows == ROWS
    assert ("a.csv" in outcome.warnings) == (form == "windows" or "utf" in form)


@seeded
@given(
    rows=st.lists(st.tuples(st.sampled_from("ab"), st.text(',;|\t"\r\n xé中\u2028')), min_size=1),
    separator=st.sampled_from(",;|\t"),
)
def test_any_cells_come_back(tmp_path, rows, separator):
    path = write(tmp_path / "a.csv", table(rows, delimiter=separator))

    def stored(cell):
        """Spaces at its start, as in `a, b`, are layout."""
        return cell.lstrip(" ")

    try:
        outcome = load(path, "kind", max_bad=1)
    except LangvarError as error:
        assert "could be whole rows" in str(error)
        outcome = load(path, "kind", quoting="double")
    assert outcome.rows == [(kind, stored(text)) for kind, text in rows if stored(text)]


def test_an_encoding_that_is_given_is_held_to(tmp_path):
    path = write(tmp_path / "a.csv", table([("東", "言葉")]).encode("shift_jis"))
    assert load(path, "kind", encoding="shift_jis").rows == [("東", "言葉")]
    for wrong in "utf-8", "ascii":
        with pytest.raises(LangvarError, match=r"a\.csv is not.*read\.encoding"):
            load(path, "kind", encoding=wrong)


def test_quotes_in_a_table_without_quoting_are_text(tmp_path):
    rows = [("a", '"Hello" she said'), ("b", '"open'), ("c", "plain"), ("d", 'a "b"')]
    content = "kind\ttext\n" + "".join(f"{kind}\t{text}\n" for kind, text in rows)
    assert load(write(tmp_path / "a.txt", content), "kind").rows == rows


@pytest.mark.parametrize("separator", "\t|")
@pytest.mark.parametrize("order", [1, -1])
def test_an_open_quote_swallows_no_rows(tmp_path, separator, order):
    rows = [("a", '"It began'), ("b", "in between"), ("c", 'and it ended"'), ("d", "plain")]
    content = "".join(separator.join(row[::order]) + "\n" for row in [("kind", "text"), *rows])
    path = write(tmp_path / "a.tsv", content)
    with pytest.raises(LangvarError, match=r"a\.tsv, line 2.*read\.quoting=none"):
        load(path, "kind")
    told = load(path, "kind", quoting="none")
    assert told.rows == rows and not told.warnings


@pytest.mark.parametrize("start", ["", "2."])
def test_paragraphs_with_tabs_stay_in_their_cell(tmp_path, start):
    rows = [("1990", f"Sir,\n{start}\tOne.\n{start}\tTwo."), ("1991", "plain")]
    path = write(tmp_path / "a.tsv", table(rows, delimiter="\t"))
    assert load(path, "kind", quoting="double").rows == rows


@seeded
@given(st.lists(st.lists(st.sampled_from(['"x', '"', "x,", "\nx", "\\n"]), min_size=1), min_size=1))
def test_quotes_escaped_as_spark_does(tmp_path, cells):
    rows = [("a", 'say "x" now'), *(("b", "".join(parts)) for parts in cells), ("c", "end")]
    escaped = (text.replace("\\", "\\\\").replace('"', '\\"') for _, text in rows)
    content = "".join(f'{row[0]},"{text}"\n' for row, text in zip(rows, escaped, strict=True))
    path = write(tmp_path / "a.csv", "kind,text\n" + "z,before\n" * 60 + content)
    assert load(path, "kind", clean=False).rows == [("z", "before")] * 60 + rows


@pytest.mark.parametrize("separator", " \t,")
@pytest.mark.parametrize("labels", [("1", "2"), ("first", "second")])
def test_row_names_as_r_writes_them(tmp_path, separator, labels):
    rows = [("kind", "text"), (labels[0], "a", 'one \\"two\\"'), (labels[1], "b", "three")]
    content = "".join(separator.join(f'"{cell}"' for cell in row) + "\n" for row in rows)
    outcome = load(write(tmp_path / "a.txt", content), "kind", text="text")
    assert outcome.rows == [("a", 'one "two"'), ("b", "three")]


def test_a_table_in_a_text_file(tmp_path):
    table = write(tmp_path / "speeches.txt", "id|speech\n1|one, two\n2|three\n")
    write(tmp_path / "descr.txt", "id|state\n1|NY\n2|CA\n")
    write(tmp_path / "prose.txt", "Mind, Body, and Soul\nwords")
    outcome = load(tmp_path, "file", text="speech")
    assert [name for name, _ in sorted(outcome.rows)] == ["prose", "speeches", "speeches"]
    assert ("speeches", "one, two") in outcome.rows
    assert re.search(r"metadata.*descr\.txt", outcome.warnings)
    assert re.search(r"no field for --text to name.*prose\.txt", outcome.warnings)
    assert "look like a table's" in load(table, "file").warnings
    assert not load(tmp_path / "prose.txt", "file").warnings


@pytest.mark.parametrize(("rest", "bad"), [("b,one, two\n", 1), ("b\n", 1), ('b,"x\nc,y\n', 2)])
def test_broken_rows_are_located_and_counted(tmp_path, rest, bad):
    path = write(tmp_path / "a.csv", 'kind,text\na,"1\n2"\n' + rest)
    with pytest.raises(LangvarError, match=r"a\.csv, line 4:.*read\.max_bad"):
        load(path, "kind")
    outcome = load(path, "kind", max_bad=1)
    assert (outcome.rows, outcome.dropped) == ([("a", "1\n2")], {"bad line": bad})


def test_two_columns_of_one_name(tmp_path):
    with pytest.raises(LangvarError, match="two columns named 'text'"):
        load(write(tmp_path / "a.csv", "text,kind,text\na,b,c\n"), "kind")
    pq.write_table(pa.table([["a"], ["b"], ["c"]], ["text", "kind", "text"]), tmp_path / "b")
    with pytest.raises(LangvarError, match="two columns named 'text'"):
        load(tmp_path / "b", "kind")


def test_periods_of_pandas_and_old_timestamps_of_spark(tmp_path):
    months = pd.PeriodIndex(["2015-01", None, "1620-11"], freq="M")
    pd.DataFrame({"when": months, "text": ["a", "b", "c"]}).to_parquet(tmp_path / "periods")
    assert load(tmp_path / "periods", "when").rows == [("2015-01", "a"), ("1620-11", "c")]
    assert load(tmp_path / "periods", "decade", time="when").rows[1] == ("1620s", "c")
    # The type is another one to Arrow where pandas has not been imported.
    script = "from tests.read.reader import *; import sys; print(load(sys.argv[1], 'when').rows[0])"
    printed = subprocess.check_output([sys.executable, "-c", script, tmp_path / "periods"])
    assert b"2015-01" in printed
    old = pa.table({"date": [datetime.datetime(1620, 11, 21)], "text": ["a"]})
    pq.write_table(
        old, tmp_path / "spark", use_deprecated_int96_timestamps=True, store_schema=False
    )
    assert load(tmp_path / "spark", "month").rows == [("1620-11", "a")]


def test_parquet_types(tmp_path):
    late = datetime.datetime(1999, 12, 31, 23, 30)
    columns = {
        "Body": ["one", None, "three"],
        "title": [["t"], ["u", None], None],
        "share": pa.array([0.1, 0.1, 2], pa.float32()),
        "meta": [{"kind": "x", "n": 1.0}, {"kind": "y", "n": 2.0}, None],
        "code": pa.array(["p", "q", "p"]).dictionary_encode(),
        "date": pa.array([late, late, datetime.datetime(1969, 12, 31, 12)], pa.timestamp("ns")),
    }
    path = tmp_path / "data"
    pq.write_table(pa.table(columns), path)
    assert load(path, "code").titles == ["t", ""]
    assert load(path, "share").rows == [("0.1", "one"), ("2", "three")]
    assert load(path, "year").rows == [("1999", "one"), ("1969", "three")]
    nested = load(path, "meta.n")
    assert (nested.rows, nested.dropped) == ([("1", "one")], {"no text": 1, "no slice": 1})
    with pytest.raises(LangvarError, match="data is truncated"):
        load(write(path, path.read_bytes()[:-20]), "code")

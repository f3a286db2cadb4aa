import csv
import datetime
import io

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
        """Spaces after a separator, as in `a, b`, are layout unless the cell is quoted."""
        is_quoted = set(cell) & {separator, '"', "\r", "\n"}
        return cell if is_quoted or separator == "\t" else cell.lstrip(" ")

    assert load(path, "kind").rows == [(kind, stored(text)) for kind, text in rows if stored(text)]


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


def test_parquet_types(tmp_path):
    late = datetime.datetime(1999, 12, 31, 23, 30)
    columns = {
        "Body": ["one", None, "three"],
        "title": ["t", "u", None],
        "meta": [{"kind": "x", "n": 1.0}, {"kind": "y", "n": 2.0}, None],
        "code": pa.array(["p", "q", "p"]).dictionary_encode(),
        "date": pa.array([late, late, datetime.datetime(1969, 12, 31, 12)], pa.timestamp("ns")),
    }
    path = tmp_path / "data"
    pq.write_table(pa.table(columns), path)
    assert load(path, "code").titles == ["t", ""]
    assert load(path, "year").rows == [("1999", "one"), ("1969", "three")]
    nested = load(path, "meta.n")
    assert (nested.rows, nested.dropped) == ([("1", "one")], {"no text": 1, "no slice": 1})
    with pytest.raises(LangvarError, match="data is truncated"):
        load(write(path, path.read_bytes()[:-20]), "code")

"""Tables in binary files: workbooks, Arrow, and the odd types of Parquet."""

import datetime
import io
import json
import zipfile
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from langvar.errors import LangvarError
from langvar.read.files import binary
from tests.read.reader import load, write

DAY = datetime.date(1999, 3, 21)
TABLE = [["kind", "date", "text"], [7, DAY, "Café\nopen"], ["007", DAY, "two"]]
ROWS = [("7/1999-03", "Café\nopen"), ("007/1999-03", "two")]


def xlsx(sheets, change=lambda book: None):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"default_date_format": "dd/mm/yy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 1, row)
        change(book)
    return file.getvalue()


def zipped(entries):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return file.getvalue()


def ods(rows):
    def cell(value):
        if isinstance(value, str):
            text = "".join(f"<text:p>{line}</text:p>" for line in value.split("\n"))
            return f'<table:table-cell office:value-type="string">{text}</table:table-cell>'
        kind = 'float" office:value' if isinstance(value, int) else 'date" office:date-value'
        return f'<table:table-cell office:value-type="{kind}="{value}"/>'

    body = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    content = f'<office:document-content><table:table table:name="a">{body}</table:table>'
    parts = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest:manifest/>",
        "content.xml": content + "</office:document-content>",
    }
    return zipped(parts)


SAVED = {
    "a.xlsx": lambda: xlsx({"a": TABLE}),
    "titled.xlsx": lambda: xlsx({"a": [[], ["Text"], [], *TABLE[:2], [], *TABLE[::2]]}),
    "misnamed.csv": lambda: xlsx({"a": TABLE}),
    "a.ods": lambda: ods(TABLE),
    "a.zip": lambda: zipped({"in/a.xlsx": xlsx({"a": TABLE})}),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_workbook_reads_the_same_however_it_was_saved(tmp_path, name):
    outcome = load(write(tmp_path / name, SAVED[name]()), "kind,month")
    assert (outcome.rows, outcome.warnings) == (ROWS, "")


def test_sheets_are_read_or_named(tmp_path):
    sheets = {"Notes": [["about"]], "x": [["text"], ["one"]], "y": TABLE, "Old": TABLE}
    path = write(tmp_path / "a.xlsx", xlsx(sheets, lambda book: book.worksheets()[3].hide()))
    outcome = load(path, "sheet")
    assert outcome.rows == [("x", "one"), ("y", "Café\nopen"), ("y", "two")]
    assert "'Notes' (no field for the text" in outcome.warnings
    assert "'Old' (hidden)" in outcome.warnings
    with pytest.raises(LangvarError, match="no field 'party'"):
        load(path, "party")


def test_a_merged_label_holds_for_all_its_rows(tmp_path):
    rows = [["kind", "text"], [None, "one"], [None, "two"], [None, "three"]]
    content = xlsx({"a": rows}, lambda book: book.worksheets()[0].merge_range("B2:B3", "k"))
    outcome = load(write(tmp_path / "a.xlsx", content), "kind")
    assert (outcome.rows, outcome.dropped) == ([("k", "one"), ("k", "two")], {"no slice": 1})


def test_workbooks_past_the_limits_or_damaged_are_refused(tmp_path, monkeypatch):
    stray = xlsx({"a": TABLE}, lambda book: book.worksheets()[0].write("XFD1048576", "x"))
    with pytest.raises(LangvarError, match=r"a\.xlsx: a sheet spans.*stray cells"):
        load(write(tmp_path / "a.xlsx", stray), "kind")
    with pytest.raises(LangvarError, match=r"a\.xlsx is truncated"):
        load(write(tmp_path / "a.xlsx", stray[:-200]), "kind")
    monkeypatch.setattr(binary, "MAX_UNPACKED", 1000)
    with pytest.raises(LangvarError, match=r"a\.xlsx unpacks to more than the limit"):
        load(write(tmp_path / "a.xlsx", xlsx({"a": TABLE})), "kind")


def test_a_table_is_not_read_again_from_the_workbook_that_it_came_from(tmp_path):
    write(tmp_path / "a.csv", "kind,text\nk,one\n")
    write(tmp_path / "a.xlsx", xlsx({"a": [["kind", "text"], ["k", "one"]]}))
    outcome = load(tmp_path, "kind")
    assert outcome.rows == [("k", "one")] and "same texts is read): " in outcome.warnings


def arrow_bytes(table, new=pa.ipc.new_stream):
    file = io.BytesIO()
    with new(file, table.schema) as writer:
        writer.write_table(table, max_chunksize=2)
    return file.getvalue()


def parquet_bytes(table):
    pq.write_table(table, file := io.BytesIO())
    return file.getvalue()


LABEL = {"names": ["neg", "pos"], "_type": "ClassLabel"}
FEATURES = {
    "text": {"dtype": "string", "_type": "Value"},
    "label": LABEL,
    "tags": {"feature": LABEL, "_type": "List"},
    "meta": {"mood": LABEL},
}
DATASET = pa.table(
    {
        "text": ["a", "b", "c"],
        "label": [1, -1, 0],
        "tags": [[1], [], [0]],
        "meta": [{"mood": 1}, None, {"mood": 0}],
    },
    metadata={"huggingface": json.dumps({"info": {"features": FEATURES}})},
)
STORED = {
    "data-00000-of-00001.arrow": lambda: arrow_bytes(DATASET),
    "a.feather": lambda: arrow_bytes(DATASET, pa.ipc.new_file),
    "a.parquet": lambda: parquet_bytes(DATASET),
    "a.zip": lambda: zipped({"a.arrow": arrow_bytes(DATASET)}),
}


@pytest.mark.parametrize("name", STORED)
@pytest.mark.parametrize("by", ["label", "tags", "meta.mood"])
def test_a_saved_dataset_has_the_names_of_its_labels(tmp_path, name, by):
    write(tmp_path / "train" / name, STORED[name]())
    write(tmp_path / "train/cache-0123456789abcdef.arrow", arrow_bytes(DATASET))
    write(tmp_path / "train/dataset_info.json", json.dumps({"features": FEATURES}, indent=2))
    write(tmp_path / "train/state.json", json.dumps({"_data_files": [{"filename": name}]}))
    write(tmp_path / "dataset_dict.json", '{"splits": ["train"]}')
    outcome = load(tmp_path, by)
    assert (outcome.rows, outcome.dropped) == ([("pos", "a"), ("neg", "c")], {"no slice": 1})


def test_a_cut_arrow_stream_is_refused(tmp_path):
    with pytest.raises(LangvarError, match=r"a\.arrow is truncated"):
        load(write(tmp_path / "a.arrow", arrow_bytes(DATASET)[:-30]), "label")


def test_decimals_binary_dates_and_unknown_time_zones(tmp_path):
    new_year = 946_684_800  # 2000-01-01 in UTC.
    unknown = pa.timestamp("s", "Mars/Olympus")
    reply = pa.list_(pa.struct({"text": pa.string(), "unknown": unknown}))
    columns = {
        "text": ["a", "b", "c"],
        "label": pa.array(map(Decimal, ["0", "1.5", "100"]), pa.decimal128(38, 9)),
        "binary": [b"1999-03-21", b"21 March 2001", b"2002"],
        "unknown": pa.array([new_year - 1, new_year, new_year], unknown),
        "western": pa.array([new_year] * 3, pa.timestamp("s", "-05:00")),
    }
    path = write(tmp_path / "a.parquet", parquet_bytes(pa.table(columns)))

    def slices(by, **keys):
        return [name for name, _ in load(path, by, **keys).rows]

    assert slices("label") == ["0", "1.5", "100"]
    assert slices("year", time="binary") == ["1999", "2001", "2002"]
    assert slices("year", time="western") == ["1999"] * 3
    assert slices("year", time="unknown") == ["1999", "2000", "2000"]
    assert "'Mars/Olympus' is unknown" in load(path, "year", time="unknown").warnings
    columns["replies"] = pa.array([[], [], [{"text": "d", "unknown": 0}]], reply)
    write(path, parquet_bytes(pa.table(columns)))
    assert slices("year", time="unknown") == ["1999", "2000", "2000", "1970"]

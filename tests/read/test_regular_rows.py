"""Arrow on large tables, against the path through the standard library's csv module."""

import csv
import io
import random

import pytest

from langvar.read import discovery, opening, reading
from langvar.read.batch import Tally
from langvar.read.formats import csv as tables
from langvar.read.parsing import delimited
from langvar.read.source import ReadOptions, Source

PIECES = ["word", "é", " ", "  ", ",", "\t", '"', '""', "\\", "\n", "\r\n", "text", "x y z"]
FAULTS = ['a,"open\n', "a\n", "a,b,c,d,e\n", 'a,1,"b"c\n', "a,1,b\rc,2,d\n", "group,id,text\n"]


def written(chance, separator, count=150, pieces=PIECES):
    text, ending = io.StringIO(), chance.choice(["\n", "\r\n"])
    writer = csv.writer(text, delimiter=separator, lineterminator=ending)
    for number in range(count):
        cell = "".join(chance.choices(pieces, k=chance.randint(0, 6)))
        writer.writerow([chance.choice(["a", " b", ""]), number, cell])
        text.write(chance.choice([ending, f" {separator}{ending}", *[""] * 20]))
    return text.getvalue()


def read(file, monkeypatch, arrow_from, quoting=None):
    monkeypatch.setattr(tables, "_ARROW_FROM", arrow_from)
    source, tally = Source(by="group", options=ReadOptions(max_bad=1, quoting=quoting)), Tally()
    ((group,), _) = discovery.discover([str(file)], source, "")
    batches = list(reading.read(group, source, tally))
    names = [batch.names[code] for batch in batches for code in batch.slice]
    return names, [text for batch in batches for text in batch.text.to_pylist()], tally


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(opening, "HEAD", 300)
    monkeypatch.setattr(opening, "_BLOCK", 200)


@pytest.mark.parametrize("seed", range(36))
def test_both_paths_give_the_same_rows_and_messages(tmp_path, monkeypatch, seed):
    chance, separator = random.Random(seed), ",,\t"[seed % 3]
    pieces = PIECES if separator == "," else PIECES[:9]
    fault = FAULTS[seed // 6].replace(",", separator)
    first, second = (written(chance, separator, pieces=pieces) for _ in range(2))
    file, header = tmp_path / "table.csv", "group,id,text\n".replace(",", separator)
    file.write_bytes((header + first + fault + second).encode())
    quoting = chance.choice([None, None, "double", "none"])
    assert read(file, monkeypatch, 0, quoting) == read(file, monkeypatch, 1 << 30, quoting)


def test_a_regular_table_hardly_reaches_the_csv_module(tmp_path, monkeypatch):
    file, slow, rows = tmp_path / "table.csv", [], delimited._rows
    file.write_bytes(("group,id,text\n" + written(random.Random(0), ",")).encode())
    expected = read(file, monkeypatch, 1 << 30)
    monkeypatch.setattr(delimited, "_rows", lambda *a: (slow.append(r) or r for r in rows(*a)))
    assert read(file, monkeypatch, 0) == expected
    assert len(expected[0]) > 70 and len(slow) < 40  # Discovery reads the head that way.

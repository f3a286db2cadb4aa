import gzip
import json
import random
import re
import tracemalloc
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from langvar.errors import LangvarError
from langvar.read import reading
from langvar.read.batch import Tally
from langvar.read.discovery import discover
from langvar.read.formats import text
from langvar.read.reading import measure, preview, read
from langvar.tokens import BREAK
from tests.read.reader import lines, load, numbered, seeded, source, write


def only_group(path, job):
    [input_group], _ = discover([str(path)], job, "")
    return input_group


def test_text_files_take_their_time_from_their_names(tmp_path):
    for name in "1790_first.txt", "1801/speech17.txt", "undated.txt":
        write(tmp_path / "in" / name, name)
    outcome = load(tmp_path / "in", "decade")
    assert sorted(outcome.rows) == [("1790s", "1790_first.txt"), ("1800s", "1801/speech17.txt")]
    assert outcome.dropped == {"no time": 1}
    assert "undated.txt" in outcome.warnings


@pytest.mark.parametrize("word", ["é word ", "語"])
def test_a_long_text_is_cut_between_words_or_characters(tmp_path, monkeypatch, word):
    monkeypatch.setattr(text, "DOCUMENT", 100)
    outcome = load(write(tmp_path / "a.txt", word * 500), "file")
    documents = [document for _, document in outcome.rows]
    assert ("".join(documents), outcome.warnings) == (word * 500, "")
    assert all(50 <= len(one.encode()) <= 100 and one[-1] in " 語" for one in documents[:-1])


def test_a_stray_byte_does_not_spoil_utf8(tmp_path):
    outcome = load(write(tmp_path / "a.txt", "été à ".encode() + b"caf\xe9"), "file")
    assert outcome.rows == [("a", "été à caf\ufffd")]
    assert "invalid bytes" in outcome.warnings


@pytest.mark.parametrize("files", [1, 100])
def test_batches_are_even_whatever_the_files(tmp_path, monkeypatch, files):
    monkeypatch.setattr(reading, "BATCH", 1000)
    records, _ = numbered(1000)
    for number in range(files):
        write(tmp_path / f"{number}.jsonl", lines(records[number::files]))
    job = source("kind")
    batches = read(only_group(tmp_path, job), job, Tally())
    sizes = [len("".join(batch.text.to_pylist()).encode()) for batch in batches]
    assert len(sizes) > 10
    assert all(1000 <= size <= 2000 for size in sizes[:-1])


def test_memory_does_not_follow_the_content(tmp_path):
    block = gzip.compress(lines([{"kind": "a", "text": "word " * 2000}]) * 1000, 1)
    job, tally = source("kind"), Tally()
    input_group = only_group(write(tmp_path / "a.gz", block * 15), job)
    tracemalloc.start()
    try:
        count = sum(len(batch.text) for batch in read(input_group, job, tally))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert count == 15_000
    assert peak < 60e6


def test_measure(tmp_path):
    records, rows = numbered(100)
    job = source("kind", exclude=("k1",))
    amounts = {k: sum(len(t.encode()) for kind, t in rows if kind == k) for k in ("k0", "k2")}
    assert measure(only_group(write(tmp_path / "a.jsonl", lines(records)), job), job) == amounts


@pytest.mark.parametrize("form", ["jsonl", "gz", "json", "csv", "txt", "parquet", "zip", "files"])
def test_a_preview_estimates_the_whole(tmp_path, form):
    rng = random.Random(1)
    texts = [rng.randbytes(1000).hex(" ", 3) for _ in range(1200)]
    records, path = [{"text": text} for text in texts], tmp_path / f"a.{form}"
    if form == "parquet":
        pq.write_table(pa.table({"text": texts}), path)
    elif form == "zip":
        with zipfile.ZipFile(path, "w") as archive:
            for number, content in enumerate(texts):
                archive.writestr(f"{number}.txt", content)
    elif form == "files":
        for number in range(400):
            write(path / f"{number}.txt", " ".join(texts[number::400]))
    elif form == "gz":
        write(path, gzip.compress(lines(records), 1))
    elif form in ("csv", "txt"):
        write(path, "\n".join(["text", *texts]))
    else:
        write(path, lines(records) if form == "jsonl" else json.dumps(records))
    job, tally = source("folder"), Tally()
    input_group = only_group(path, job)
    batches, fraction = preview(input_group, job, tally, 300_000)
    size = sum(len(document) for batch in batches for document in batch.text.to_pylist())
    assert 0.05 < fraction < 0.2
    assert size / fraction == pytest.approx(sum(map(len, texts)), rel=0.05)
    assert (tally.dropped, tally.warnings) == ({}, [])
    assert preview(input_group, job, Tally(), 10**8)[1] == 1


POST = {"subreddit": "a", "created_utc": 1420070400, "body": "&gt; a\n[b](c.d)", "title": "t"}
PAPER = {"abstract": "$a$ \\'e", "categories": "a.b", "versions": [{"created": "2 Apr 2007"}]}
SAMPLES = {
    "a.jsonl": lines([{"date": "2001-02-03", "text": "é", "n": {"m": [1]}}] * 3),
    "a.json": json.dumps({"data": [{"year": 2001, "text": "é"}] * 3}, indent=1).encode(),
    "b.json": json.dumps([{"year": 2001, "text": "é"}] * 3).encode(),
    "a.csv": b'date,text\n1/2/2003,"a ""b""\nc"\n2004,d\n',
    "a.tsv": "date\ttext\n2003\ta\n2004\té\n".encode("utf-16"),
    "reddit": lines([POST] * 3),
    "arxiv": lines([PAPER] * 3),
    "google": b"a b\t1950\t3\t1\n" * 4,
    "packed": b"a b\t1950,3,1\t1960,4,1\n" * 4,
    "coha": b"3\ta\tb\tat1\tnn1\t12\n" * 4,
    "fic_1900_1.txt": b"@@1 a @ @ b <p> c",
}
EDITS = st.tuples(
    st.integers(0, 300),
    st.integers(0, 12),
    st.binary(max_size=3) | st.text('{}[]",:\t\n\r\0\\ 019e-', max_size=4).map(str.encode),
)


def edited(data, edits):
    for at, length, new in edits:
        at %= len(data) + 1
        data = data[:at] + new + data[at + length :]
    return data


INTACT = {
    "a.jsonl": [("2000s", "é")] * 3,
    "a.json": [("2000s", "é")] * 3,
    "b.json": [("2000s", "é")] * 3,
    "a.csv": [("2000s", 'a "b"\nc'), ("2000s", "d")],
    "a.tsv": [("2000s", "a"), ("2000s", "é")],
    "reddit": [("2010s", f"t{BREAK}{BREAK}\n[b] ")] * 3,
    "arxiv": [("2000s", "é")] * 3,
    "google": [("1950s", "a b", 3)] * 4,
    "packed": [("1950s", "a b", 3), ("1960s", "a b", 4)] * 4,
    "coha": [("1920s", "a b", 3)] * 4,
    "fic_1900_1.txt": [("1900s", f"a{BREAK}b{BREAK}c")],
}


@pytest.mark.parametrize("name", SAMPLES)
@seeded
@given(edits=st.lists(EDITS, max_size=4), truncated=st.sampled_from(["fail", "keep"]))
def test_any_damage_is_accounted_for_or_refused_by_name(tmp_path, name, edits, truncated):
    data = edited(SAMPLES[name], edits)
    try:
        outcome = load(write(tmp_path / name, data), "decade", max_bad=1, truncated=truncated)
    except LangvarError as error:
        assert data != SAMPLES[name] and name in str(error)
    else:
        assert outcome.rows == INTACT[name] or data != SAMPLES[name]
        assert outcome.rows or outcome.dropped or outcome.warnings or len(data) < len(SAMPLES[name])


#: A file's start, and a record with a place for its year and its text.
LINE_FORMATS = {
    "a.jsonl": ("", '{{"n": {{"m": [1]}}, "year": {0}, "text": "{1}"}}\n'),
    "RC_2001-01": ("", '{{"subreddit": "a", "year": {0}, "body": "{1}", "author": "b"}}\n'),
    "a.csv": ("year,text\n", '{0},"{1}"\n'),
    "a.tsv": ("year\ttext\n", "{0}\t{1}\n"),
    "a.conllu": ("", "# year = {0}\n1\t{1}\t_\tX\t_\t_\t0\troot\t_\t_\n\n"),
    "google": ("", "{1}\t{0}\t1\t1\n"),
}


@pytest.mark.parametrize("name", LINE_FORMATS)
@seeded
@given(edits=st.lists(EDITS, min_size=1, max_size=4))
def test_damage_to_one_record_spoils_no_other(tmp_path, name, edits):
    start, form = LINE_FORMATS[name]
    rows = [(str(1900 + n), f"été {'x' * n}y") for n in range(41)]
    records = [form.format(*row).encode() for row in rows]
    body = records[30].rstrip(b"\n")
    records[30] = edited(body, edits) + records[30][len(body) :]
    path = write(tmp_path / name, start.encode() + b"".join(records))
    outcome = load(path, "year", max_bad=1, clean=False)
    found = [row[:2] for row in outcome.rows]
    assert found[:30] == rows[:30]
    # A quote that is left open takes the next row along, which must then be counted.
    lost = name == "a.csv" and rows[31] not in found and outcome.dropped.get("bad line", 0) >= 2
    after = rows[31 + lost :]
    assert found[-len(after) :] == after
    damaged = found[30 : -len(after)]
    is_left = re.search(rb"(?m)^(?!#).*xy", records[30])  # It may have become a comment.
    assert damaged or outcome.dropped or not is_left
    for _, left in damaged:
        assert set(re.findall("x+y", left)) <= set(re.findall("x+y", records[30].decode("latin-1")))

import gzip
import os

import fsspec
import msgspec
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from langvar.errors import LangvarError
from langvar.read import discovery, opening
from langvar.read.discovery import discover
from langvar.read.files import listing
from tests.read.reader import lines, load, numbered, source, write


def digests(folder):
    return {
        msgspec.json.encode(input_group)
        for input_group in discover([str(folder)], source("file"), "")[0]
    }


def test_a_new_or_changed_file_touches_one_group(tmp_path, monkeypatch):
    monkeypatch.setattr(discovery, "GROUP_FILES", 40)
    for number in range(400):
        write(tmp_path / f"{number}.txt", "some words")
    before = digests(tmp_path)
    assert 10 <= len(before) <= 32
    write(tmp_path / "0-new.txt", "more")
    after = digests(tmp_path)
    assert len(before - after) == 1
    os.utime(tmp_path / "7.txt", ns=(1, 1))
    assert len(after - digests(tmp_path)) == 1
    assert len(load(tmp_path, "file").rows) == 401


def test_a_large_file_is_not_grouped(tmp_path):
    large = write(tmp_path / "large.txt", "word " * 300_000)
    small = [write(tmp_path / name, "word") for name in ("m.txt", "n.txt")]
    first, second = load(tmp_path, "file").input_groups
    assert (first.locations, first.size, first.label) == ([str(large)], 1_500_000, str(large))
    assert sorted(second.locations) == [str(path) for path in small]


@pytest.mark.parametrize("size", [1, 7, 40, 41, 333])
@pytest.mark.parametrize("mark", [b"", b"\xef\xbb\xbf"])
def test_ranges_hold_every_line_once(tmp_path, monkeypatch, size, mark):
    monkeypatch.setattr(discovery, "RANGE", size + len(mark))
    monkeypatch.setattr(opening, "_BLOCK", 16)
    records, rows = numbered(4 if size == 1 else 20)
    path = write(tmp_path / "a.jsonl", mark + lines(records).rstrip())
    outcome = load(path, "kind")
    assert outcome.rows == rows
    assert len(outcome.input_groups) > 2
    assert sum(input_group.size for input_group in outcome.input_groups) == path.stat().st_size


def test_only_what_can_be_entered_midway_is_split(tmp_path, monkeypatch):
    monkeypatch.setattr(discovery, "RANGE", 100)
    records, rows = numbered(60)
    table = "kind,text\n" + "".join(f'{kind},"{text}"\n' for kind, text in rows)
    for name, content in {
        "a.jsonl.gz": gzip.compress(lines(records)),
        "b.json": msgspec.json.format(msgspec.json.encode(records)),
        "c.jsonl": lines(records).decode().encode("utf-16"),
        "d.csv": table,
    }.items():
        outcome = load(write(tmp_path / name, content), "kind")
        assert (len(outcome.input_groups), outcome.rows) == (1, rows)
    pq.write_table(pa.Table.from_pylist(records), tmp_path / "e.parquet", row_group_size=7)
    outcome = load(tmp_path / "e.parquet", "kind")
    assert (len(outcome.input_groups), outcome.rows) == (9, rows)


def test_what_is_not_corpus_is_passed_over(tmp_path):
    records, rows = numbered(3)
    write(tmp_path / "deep/er/a.jsonl", lines(records))
    unseen = [".git/b.jsonl", "out/c.jsonl", "deep/.d.jsonl"]
    for name in unseen:
        write(tmp_path / name, lines(records))
    named = {"README.md": "hi", "e.pdf": "%PDF-", "f.xyz": "?", "g.csv": "", "h.txt": "prose"}
    for name, content in named.items():
        write(tmp_path / name, content)
    (tmp_path / "deep/loop").symlink_to(tmp_path)
    outcome = load([tmp_path, tmp_path / "**/er/a.json*"], "kind", skip=tmp_path / "out")
    assert outcome.rows == rows
    assert all(name in outcome.warnings for name in named)
    assert not any(name in outcome.warnings for name in unseen)


def test_what_programs_leave_beside_the_data_is_not_read(tmp_path):
    records, rows = numbered(3)
    write(tmp_path / "part-0.json", lines(records))
    for name in "_temporary/0/part-0.json", "_committed_1", "_delta_log/0.json", "old/x.json":
        write(tmp_path / name, lines(records))
    for name in "old/job.toml", "old/summary.json":
        write(tmp_path / name, "{}")
    for given in tmp_path, tmp_path / "**/*":
        outcome = load(given, "kind")
        assert outcome.rows == rows
        assert all(word in outcome.warnings for word in ("Spark", "Delta", "another run"))


@pytest.mark.parametrize(
    "given",
    ["", "lake", "lake/table", "lake/table/year=1", "**/*.parquet", "lake/*/*/a.parquet", "link"],
)
def test_a_delta_table_is_refused_however_it_is_named(tmp_path, given):
    write(tmp_path / "lake/table/_delta_log/00000000000000000000.json", '{"remove": {}}')
    part = tmp_path / "lake/table/year=1"
    part.mkdir()
    pd.DataFrame(numbered(3)[0]).to_parquet(part / "a.parquet")
    (tmp_path / "link").symlink_to(part)
    for path in tmp_path / given, part / "a.parquet":
        with pytest.raises(LangvarError, match=r"lake/table is a Delta table.*to_parquet"):
            load(path, "kind")
    beside = (part / "a.parquet").rename(tmp_path / "lake/rows.parquet")
    assert load(beside, "kind").rows == numbered(3)[1]


@pytest.mark.parametrize("corpus", ["a.json", "z.json"])
def test_metadata_beside_the_text_is_passed_over(tmp_path, corpus):
    records, rows = numbered(30)
    write(tmp_path / corpus, lines(records))
    metadata = {
        "corpus.json": "{}",
        "ids.json": "[1, 2]",
        "speakers.json": '{"ann": {"meta": {"age": 3}}, "bo": {"meta": {"age": 4}}}',
        "meta.tsv": "id\tkind\n1\ta\n",
    }
    paths = [write(tmp_path / name, content) for name, content in metadata.items()]
    for given in tmp_path, [tmp_path / corpus, *paths]:
        outcome = load(given, "kind")
        assert outcome.rows == rows and "taken for metadata" in outcome.warnings
    with pytest.raises(LangvarError, match=f"{corpus} has no field 'txet'"):
        load(tmp_path, "kind", text="txet")


def test_namesakes_stay_apart(tmp_path):
    for name in "a/x/1.txt", "b/x/1.txt", "b/y/cs.CL.txt", "b/y/2.txt", "b/y/2.md":
        write(tmp_path / name, name)
    files = {"a/x/1", "b/x/1", "cs.CL", "2.txt", "2.md"}
    assert {name for name, _ in load(tmp_path, "file").rows} == files
    assert {name for name, _ in load(tmp_path, "folder").rows} == {"a/x", "b/x", "y"}


COMMENT = lines([{"body": "hi", "subreddit": "a", "created_utc": 1420070400}])


@pytest.mark.parametrize(
    ("files", "by", "message"),
    [
        ({".hidden": "x"}, "file", "No input found"),
        ({"a.png": "x"}, "file", "No input found.*a.png"),
        ({"RC_2015-01": COMMENT, "RC_2015-01.gz": gzip.compress(COMMENT)}, "month", "given twice"),
        ({"a.txt": "prose", "b.tsv": "a b\t1950\t3\t1\n"}, "year", "N-grams and running text"),
        ({"a.jsonl": COMMENT}, "subredit", "Did you mean 'subreddit'.*body, subreddit, created_"),
        ({"a.csv": "title,speech\n1,hi\n"}, "file", "a.csv.*title, speech.*--text"),
        ({"a.csv": "id,text\n1,hi\n"}, "decade", "a.csv.*id, text.*--time"),
        ({"a.txt": "prose"}, "author", "a.txt is plain text.*--by file"),
    ],
)
def test_refused_before_any_work(tmp_path, files, by, message):
    for name, content in files.items():
        write(tmp_path / name, content)
    with pytest.raises(LangvarError, match=message):
        discover([str(tmp_path)], source(by), "")


def test_each_input_must_match_and_be_readable(tmp_path):
    good = write(tmp_path / "a.txt", "words")
    with pytest.raises(LangvarError, match=r"No input found at .*typo"):
        load([good, tmp_path / "typo"], "file")
    with pytest.raises(LangvarError, match=r"b\.xlsx.*CSV"):
        load(write(tmp_path / "b.xlsx", b"\x01\x02" * 50), "file")
    odd = write(tmp_path / "c.speech", "words")
    with pytest.raises(LangvarError, match="--format"):
        load(odd, "file")
    assert load(odd, "file", format="text").rows == [("c.speech", "words")]


def test_a_bucket_is_listed_once_and_few_objects_are_opened(monkeypatch):
    class Bucket(fsspec.get_filesystem_class("memory")):
        def find(self, path, prefix, detail):
            calls.append("list")
            keys = [key for key in objects if key.startswith(f"{path}/{prefix}")]
            return {key: {"type": "file", "size": 5, "ETag": "e"} for key in keys}

        def open(self, path, mode, block_size):
            calls.append("open")
            return fsspec.implementations.memory.MemoryFile(data=objects[path])

    calls = []
    objects = {f"b/texts/{year}/{n}.txt": b"words" for year in (1990, 2000) for n in range(50)}
    objects["b/texts/1990/.x.txt"] = b"words"
    for module in listing, opening:
        monkeypatch.setattr(module, "locate", lambda url, _: (Bucket(), url.removeprefix("s3://")))
    [input_group], _ = discover(["s3://b/texts/19*"], source("folder"), "s3://b/out")
    assert (len(input_group.locations), calls) == (50, ["list", "open"])
    assert load("s3://b/texts", "folder", skip="s3://b/texts/1990").rows == [("2000", "words")] * 50

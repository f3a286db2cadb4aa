import bz2
import gzip
import io
import lzma
import tarfile
import zipfile

import pytest
from backports import zstd
from hypothesis import given
from hypothesis import strategies as st

from langvar.errors import LangvarError
from langvar.read.batch import Tally
from langvar.read.discovery import discover
from langvar.read.files import compression
from langvar.read.reading import preview
from tests.read.reader import lines, load, numbered, seeded, source, write

PACK = {
    "gzip": gzip.compress,
    "bzip2": lambda data: bz2.compress(data, 1),
    "xz": lambda data: lzma.compress(data, preset=0),
    "zstd": lambda data: zstd.compress(data, options={zstd.CompressionParameter.checksum_flag: 1}),
}


def tarred(entries, mode="w"):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=mode) as file:
        for name, content in entries.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            file.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()


def archive(entries):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as file:
        for name, content in entries.items():
            file.writestr(name, content)
    return buffer.getvalue()


@pytest.mark.parametrize("kind", PACK)
@seeded
@given(st.lists(st.binary(max_size=60), min_size=1, max_size=3), st.integers(1, 90))
def test_streams_survive_any_chunking(kind, contents, step):
    data = b"".join(PACK[kind](content * 5) + bytes(len(content) % 7) for content in contents)
    stream = compression.decompressed(io.BufferedReader(io.BytesIO(data)))
    out = iter(lambda: stream.read(step), b"")
    assert b"".join(out) == b"".join(content * 5 for content in contents)


@pytest.mark.parametrize("kind", PACK)
@pytest.mark.parametrize("padding", [1, 4, 70_000])
def test_padding_passes_only_after_a_complete_stream(tmp_path, kind, padding):
    records, rows = numbered(50)
    data = PACK[kind](lines(records))
    assert load(write(tmp_path / "a.jsonl", data + bytes(padding)), "kind").rows == rows
    twice = write(tmp_path / "a.jsonl", data + bytes(padding) + data)
    assert load(twice, "kind").rows == rows * 2
    for damaged in data[:-30] + bytes(padding), data + b"?" + data[1:]:
        with pytest.raises(LangvarError, match="truncated or corrupt"):
            load(write(tmp_path / "a.jsonl", damaged), "kind")


@pytest.mark.parametrize("kind", PACK)
def test_content_tells_the_compression_and_the_format(tmp_path, kind):
    records, rows = numbered(50)
    data = lines(records)
    path = write(tmp_path / "dump.gz", PACK[kind](data[:999]) + PACK[kind](data[999:]))
    assert load(path, "kind").rows == rows


@pytest.mark.parametrize("kind", PACK)
def test_truncation_fails_unless_kept(tmp_path, kind):
    records, rows = numbered(9000)
    data = PACK[kind](lines(records))
    path = write(tmp_path / "cut.jsonl", data[: len(data) * 3 // 4])
    with pytest.raises(LangvarError, match=r"cut\.jsonl is truncated.*read\.truncated=keep"):
        load(path, "kind")
    kept = load(path, "kind", truncated="keep")
    assert len(kept.rows) > 3000
    assert (kept.rows, kept.dropped) == (rows[: len(kept.rows)], {})
    assert "cut.jsonl" in kept.warnings


@pytest.mark.parametrize("encoding", [None, "utf-8"])
def test_a_short_file_that_is_cut_inside_a_character_keeps_its_whole_lines(tmp_path, encoding):
    data = gzip.compress("kind,text\na,één\nb,é".encode(), 0)[:-9]
    kept = load(write(tmp_path / "a.csv.gz", data), "kind", truncated="keep", encoding=encoding)
    assert kept.rows == [("a", "één")] and "1252" not in kept.warnings


@pytest.mark.parametrize("kind", [*PACK, "zip"])
def test_no_damaged_byte_changes_the_text_unnoticed(tmp_path, kind):
    records, rows = numbered(8)
    data = archive({"a": lines(records)}) if kind == "zip" else PACK[kind](lines(records))
    refused = 0
    for at in range(10, len(data)):
        flipped = data[:at] + bytes([data[at] ^ 0x55]) + data[at + 1 :]
        for damaged in flipped, data[:at]:
            try:
                assert load(write(tmp_path / "a.jsonl.gz", damaged), "kind").rows == rows
            except LangvarError as error:
                assert "a.jsonl.gz" in str(error)
                refused += 1
    assert refused > len(data)


@pytest.mark.parametrize("encoding", ["utf-16", "shift_jis"])
def test_a_cut_inside_a_character_is_no_fault_of_the_encoding(tmp_path, encoding):
    data = gzip.compress("kind,text\na,言葉\nb,言葉".encode(encoding), 0)[:-9]
    kept = load(write(tmp_path / "a.csv.gz", data), "kind", truncated="keep", encoding=encoding)
    assert kept.rows == [("a", "言葉")]


def test_a_zstd_window_of_two_gibibytes(tmp_path):
    records, rows = numbered(5)
    stream = zstd.ZstdCompressor()
    data = bytearray(stream.compress(lines(records)) + stream.flush())
    data[5] = (31 - 10) << 3  # The window descriptor of a frame of unknown size.
    skippable = b"\x50\x2a\x4d\x18\x04\0\0\0abcd"
    outcome = load(write(tmp_path / "a.zst", skippable + data), "kind")
    assert (outcome.rows, outcome.input_groups[0].window) == (rows, 2 << 30)


PACKED = {
    "all.zip": archive,
    "all.ZIP": lambda entries: archive({k.replace("/", "\\"): v for k, v in entries.items()}),
    "all.tar": tarred,
    "all.tgz": lambda entries: tarred({f"./{k}": v for k, v in entries.items()}, "w:gz"),
    "all.tar.zst": lambda entries: zstd.compress(tarred(entries)),
}


@pytest.mark.parametrize("name", PACKED)
def test_every_member_of_an_archive_is_read(tmp_path, name):
    entries = {"x/1.txt": b"one", "y/1.txt.gz": gzip.compress(b"two"), "3.txt": b"three"}
    others = {"__MACOSX/._1.txt": b"?", "a.png": b"?", "meta.csv": b"id,year\n1,1990\n"}
    path = write(tmp_path / name, PACKED[name]({**others, **entries}))
    outcome = load(path, "folder")
    assert outcome.rows == [("x", "one"), ("y", "two"), ("all", "three")]
    assert f"{name}/a.png" in outcome.warnings and f"{name}/meta.csv" in outcome.warnings
    assert [name for name, _ in load(path, "file").rows] == ["all/x/1", "all/y/1", "all/3"]


@pytest.mark.parametrize("at", [1024, 1100, 1540, 2048])
def test_a_tar_archive_that_is_cut_or_damaged(tmp_path, at):
    data = tarred({"1990.txt": b"one", "1991.txt": b"two words"})
    damaged = data[:1030] + b"?" + data[1031:]
    for content in data[:at], damaged:
        path = write(tmp_path / "a.tar", content)
        with pytest.raises(LangvarError, match=r"a\.tar.* is truncated or corrupt"):
            load(path, "year")
        assert load(path, "year", truncated="keep").rows[0] == ("1990", "one")


@pytest.mark.parametrize("files", [1, 400])
def test_a_sample_of_a_tar_archive_knows_its_share(tmp_path, files):
    records, _ = numbered(40_000)
    entries = {f"{n}.jsonl": lines(records[n::files]) for n in range(files)}
    [group], _ = discover([str(write(tmp_path / "a.tar", tarred(entries)))], source("kind"), "")
    batches, share = preview(group, source("kind"), Tally(), 500_000)
    assert share < 0.5
    assert sum(len(batch.text) for batch in batches) / share == pytest.approx(40_000, rel=0.1)


@pytest.mark.parametrize("step", [1, 3, 11, 4096])
def test_gzip_members_are_read_wherever_a_step_ends(monkeypatch, step):
    monkeypatch.setattr(compression, "_STEP", step)
    file = io.BytesIO()
    for number in range(3):
        with gzip.GzipFile(f"name{number}.txt", "wb", fileobj=file) as member:
            member.write(b"line %d\n" % number * 40)
    packed = file.getvalue()

    def content(data):
        return compression.decompressed(io.BufferedReader(io.BytesIO(data))).read()

    assert content(packed) == gzip.decompress(packed)
    for damaged in packed[:-1], packed[:-8] + bytes(8), packed + b"some other bytes":
        with pytest.raises(compression.DAMAGE):
            content(damaged)

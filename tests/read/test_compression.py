import bz2
import gzip
import io
import lzma
import zipfile

import pytest
from backports import zstd
from hypothesis import given
from hypothesis import strategies as st

from langvar.errors import LangvarError
from langvar.read.files import compression
from tests.read.reader import lines, load, numbered, seeded, write

PACK = {
    "gzip": gzip.compress,
    "bzip2": lambda data: bz2.compress(data, 1),
    "xz": lambda data: lzma.compress(data, preset=0),
    "zstd": lambda data: zstd.compress(data, options={zstd.CompressionParameter.checksum_flag: 1}),
}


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
    data = b"".join(PACK[kind](content * 5) for content in contents) + b"\0" * 4
    stream = compression.decompressed(io.BufferedReader(io.BytesIO(data)))
    out = iter(lambda: stream.read(step), b"")
    assert b"".join(out) == b"".join(content * 5 for content in contents)


@pytest.mark.parametrize("kind", PACK)
@pytest.mark.parametrize("padding", [4, 8, 12, 20_000])
def test_padding_passes_only_after_a_complete_stream(tmp_path, kind, padding):
    records, rows = numbered(50)
    data = PACK[kind](lines(records))
    assert load(write(tmp_path / "a.jsonl", data + bytes(padding)), "kind").rows == rows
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


def test_every_member_of_an_archive_is_read(tmp_path):
    entries = {"x/1.txt": "one", "y/1.txt.gz": gzip.compress(b"two"), "3.txt": "three"}
    path = write(tmp_path / "all.zip", archive({**entries, "__MACOSX/._1.txt": "?", "a.png": "?"}))
    outcome = load(path, "folder")
    assert outcome.rows == [("x", "one"), ("y", "two"), ("all", "three")]
    assert "all.zip/a.png" in outcome.warnings
    assert [name for name, _ in load(path, "file").rows] == ["all/x/1", "all/y/1", "all/3"]

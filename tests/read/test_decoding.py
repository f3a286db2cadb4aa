"""Encodings: told by chardet, named in a warning, and the same in every format."""

import json
import re

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from langvar.read import discovery, opening
from langvar.read.gold import read_gold
from langvar.read.wordlists import read_words
from tests.read.reader import lines, load, write

TEXTS = {
    "cp1251": "привет мир и добрый вечер всем нашим друзьям",
    "cp1252": "Él pidió un café después de la reunión de mañana",
    "cp1253": "καλημέρα σε όλους τους φίλους μας σήμερα",
    "shift_jis": "これは日本語で書かれた短い文章です",
    "gb18030": "这是一段用中文写成的简短的文字",
    "utf-16": "привет мир",
}


def saved(form, texts):
    records = [{"text": text} for text in texts]
    if form == "jsonl":
        return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
    if form == "json":
        return json.dumps(records, ensure_ascii=False, indent=1)
    return "\n".join(["text"] * (form == "csv") + texts)


@pytest.mark.parametrize("encoding", TEXTS)
@pytest.mark.parametrize("form", ["csv", "jsonl", "json", "txt"])
@pytest.mark.parametrize("before", [0, 3000], ids=["early", "late"])
def test_every_format_is_decoded_alike(tmp_path, form, encoding, before):
    texts = ["plain " * 99 + "words"] * before + [TEXTS[encoding]] * 3
    outcome = load(write(tmp_path / f"a.{form}", saved(form, texts).encode(encoding)), "file")
    assert ("" if form == "txt" else "\n").join(t for _, t in outcome.rows) == "\n".join(texts)
    assert outcome.warnings.startswith("Not UTF-8, so read as") and f"a.{form}" in outcome.warnings


@pytest.mark.parametrize("step", [1, 2, 7, 1 << 20])
def test_an_encoding_that_is_given_needs_no_warning_in_chunks_of_any_size(
    tmp_path, monkeypatch, step
):
    monkeypatch.setattr(opening, "_BLOCK", step)
    text = "é語😀 1" * 60_000
    for encoding in "utf-8", "gb18030", "utf-16":
        outcome = load(write(tmp_path / "a.txt", text.encode(encoding)), "file", encoding=encoding)
        assert (outcome.rows, outcome.warnings) == ([("a", text)], "")


@pytest.mark.parametrize("form", ["csv", "jsonl"])
@pytest.mark.parametrize("at", [0, 2500])
def test_a_stray_byte_spoils_nothing_before_or_after_it(tmp_path, form, at):
    texts = ["été à Paris"] + ["plain " * 99 + "words"] * 5000 + ["привет"]
    texts.insert(at, "it’s")
    content = saved(form, texts).encode().replace("’".encode(), b"\x92")
    outcome = load(write(tmp_path / f"a.{form}", content), "file")
    assert [text.replace("\ufffd", "’") for _, text in outcome.rows] == texts
    assert outcome.warnings.startswith("Not UTF-8")


@pytest.mark.parametrize("encoding", ["utf-8", "cp1251", "utf-16"])
def test_lines_may_end_as_on_old_macs(tmp_path, encoding):
    texts = [TEXTS["cp1251"]] * 3
    path = write(tmp_path / "a.jsonl", saved("jsonl", texts).replace("\n", "\r").encode(encoding))
    assert [text for _, text in load(path, "file").rows] == texts


def test_blocks_of_a_text_without_lines_end_between_characters(tmp_path, monkeypatch):
    monkeypatch.setattr(opening, "_BLOCK", 1000)
    outcome = load(write(tmp_path / "a.txt", "語😀" * 100_000), "file")
    assert (outcome.rows, outcome.warnings) == ([("a", "語😀" * 100_000)], "")


def test_ranges_and_binary_cells_are_decoded_too(tmp_path, monkeypatch):
    monkeypatch.setattr(discovery, "RANGE", 500)
    texts = [TEXTS["cp1251"]] * 50
    outcome = load(write(tmp_path / "a.jsonl", saved("jsonl", texts).encode("cp1251")), "file")
    assert len(outcome.input_groups) > 2 and [text for _, text in outcome.rows] == texts
    pq.write_table(pa.table({"text": [t.encode("cp1251") for t in texts]}), tmp_path / "b.parquet")
    outcome = load(tmp_path / "b.parquet", "file")
    assert [text for _, text in outcome.rows] == texts and "Windows-1251" in outcome.warnings


def test_valid_utf8_is_never_taken_for_something_else(tmp_path):
    text = "a ~{<:Ky2;S{~} +ZeVnLIqe- \x1b[31m <meta charset=koi8-r> " + "plain words " * 9
    path = write(tmp_path / "a.jsonl", bytes(700) + lines([{"text": text}]) + bytes(700))
    outcome = load(path, "file", clean=False)
    assert (outcome.rows, outcome.warnings) == ([("a", text)], "")


@pytest.mark.parametrize("encoding", ["cp1251", "utf-16"])
def test_word_lists_and_gold_files(tmp_path, encoding, caplog):
    words = sorted(TEXTS["cp1251"].split())
    path = write(tmp_path / "words.txt", "\r\n".join(words).encode(encoding))
    assert read_words(str(path), "whitespace") == words
    write(path, "".join(f"{word}\t1\n" for word in words).encode(encoding))
    assert read_gold(str(path)) == dict.fromkeys(words, 1)
    warning = r"read as (Windows-1251|UTF-16): .*words\.txt.*save it as UTF-8"
    assert len(re.findall(warning, caplog.text)) == 2

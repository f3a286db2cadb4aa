import json

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from langvar.errors import LangvarError
from langvar.read import discovery, opening
from langvar.read.files import member
from langvar.read.parsing import json_document, json_input, look_ahead
from langvar.read.records import Records
from tests.read.reader import lines, load, numbered, seeded, write

LAYOUTS = {
    "lines": lines,
    "windows": lambda records: b"\xef\xbb\xbf" + lines(records).replace(b"\n", b"\r\n\r\n"),
    "old mac": lambda records: lines(records).replace(b"\n", b"\r"),
    "padded": lambda records: b"\0\0\0" + lines(records),
    "array": lambda records: json.dumps(records, ensure_ascii=False),
    "indented array": lambda records: json.dumps(records, indent=2),
    "indented objects": lambda records: "\n".join(json.dumps(r, indent=1) for r in records),
    "wrapped": lambda records: json.dumps({"count": 1, "data": records}),
    "script": lambda records: f"window.YTD.tweets.part0 = {json.dumps(records, indent=1)};",
}


@seeded
@given(
    texts=st.lists(st.text('[]{}",\\\n xé😀', min_size=1), min_size=1, max_size=8),
    layout=st.sampled_from(sorted(LAYOUTS)),
    step=st.integers(1, 60),
)
def test_any_layout_in_chunks_of_any_size(tmp_path, texts, layout, step):
    records = [{"more": [{}], "Meta": {"kind": "a"}, "text": text} for text in texts]
    path = write(tmp_path / "a.json", LAYOUTS[layout](records))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(opening, "_BLOCK", step)
        for module in opening, member:
            patch.setattr(module, "HEAD", len(LAYOUTS[layout](records[:1])) + 8)
        assert load(path, "meta.kind").rows == [("a", text) for text in texts]


@pytest.mark.parametrize("orient", ["columns", "index", "split", "table", "records"])
@pytest.mark.parametrize(("name", "indent"), [("text", 0), ("speech", 0), ("text", 2)])
def test_every_way_in_which_pandas_saves_a_table_with_its_names(tmp_path, orient, name, indent):
    records, rows = numbered(5)
    frame = pd.DataFrame(records, list("vwxyz")).rename(columns={"text": name})
    frame.to_json(tmp_path / "a.json", orient=orient, indent=indent)
    assert load(tmp_path / "a.json", "kind", text=None if name == "text" else name).rows == rows


def test_the_exports_of_telegram(tmp_path):
    styled = ["a ", {"type": "bold", "text": "bo"}, {"type": "italic", "text": "ld"}, " word"]
    chat = {"name": "town", "messages": [{"type": "service"}, {"from": "ann", "text": styled}]}
    assert load(write(tmp_path / "a.json", json.dumps(chat)), "from").rows == [
        ("ann", "a bold word")
    ]
    account = write(tmp_path / "b.json", json.dumps({"chats": {"list": [chat]}}, indent=1))
    assert load(account, "chat").rows == [("town", "a bold word")]


@pytest.mark.parametrize("layout", ["lines", "array"])
@pytest.mark.parametrize("before", [300, 30_000])
def test_a_field_that_starts_far_into_the_file(tmp_path, monkeypatch, layout, before):
    monkeypatch.setattr(discovery, "RANGE", 200_000)
    records, rows = numbered(before)
    late = {"kind": "z", "Meta": {"party": "red"}, "date": "2001", "text": "late"}
    path = write(tmp_path / "a.json", LAYOUTS[layout]([*records, late, *records]))
    for by, name in ("meta.party", "red"), ("year", "2001"):
        outcome = load(path, by)
        assert outcome.rows == [(name, "late")] and sum(outcome.dropped.values()) == 2 * before
    path = write(tmp_path / "b.json", LAYOUTS[layout]([{"kind": "a"}] * before + records))
    assert load(path, "kind").rows == rows


def test_the_search_for_a_field_has_a_limit_and_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(look_ahead, "LIMIT", 1 << 20)
    path = write(tmp_path / "a.json", lines([*numbered(60_000)[0], {"party": "a", "text": "b"}]))
    with pytest.raises(LangvarError, match=r"no field 'party'.*first 1 MiB.*first record"):
        load(path, "party")


def test_values_of_every_type(tmp_path):
    content = r"""{"kind": 1, "text": ["two", "parts"]}
{"kind": true, "text": 5}
{"kind": 1.0, "text": "lone \ud83d", "score": NaN}
{"kind": " e\u0301 ", "text": "x"}
{"kind": null, "text": "x"}
{"kind": "a"}
"""
    outcome = load(write(tmp_path / "a.jsonl", content), "kind")
    assert outcome.rows == [("1", "two\nparts"), ("true", "5"), ("1", "lone ?"), ("é", "x")]
    assert outcome.dropped == {"no slice": 1, "no text": 1}
    with pytest.raises(LangvarError, match="'kind' holds objects"):
        load(write(tmp_path / "b.jsonl", '{"kind": [{"a": 1}], "text": "x"}'), "kind")


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        (b'{"kind": "a", "te', "not valid JSON"),
        (b"[1]", "not a JSON object"),
        (b'{"kind": "a", "text": nan}', "not valid JSON"),
        (b'{"text": ' + b"[" * 200_000 + b"]" * 200_000 + b"}", "nested too deeply"),
    ],
    ids=["cut", "list", "word", "deep"],
)
def test_a_bad_line_is_skipped_up_to_a_share(tmp_path, monkeypatch, line, problem):
    monkeypatch.setattr(opening, "_BLOCK", 4096)
    records, rows = numbered(4000)
    path = write(tmp_path / "a.jsonl", lines(records[:3500]) + line + b"\n" + lines(records[3500:]))
    outcome = load(path, "kind")
    assert (outcome.rows, outcome.dropped) == (rows, {"bad line": 1})
    assert "a.jsonl, line 3,501" in outcome.warnings
    assert problem in outcome.warnings
    with pytest.raises(LangvarError, match=r"line 3,501.*1 of the 4,001.*read\.max_bad"):
        load(path, "kind", max_bad=0)


@pytest.mark.parametrize(("limit", "value"), [("_MOST_LINES", 700), ("_COLUMN_BYTES", 9000)])
def test_tables_end_at_either_limit_and_bad_lines_keep_their_numbers(
    tmp_path, monkeypatch, limit, value
):
    monkeypatch.setattr(opening, "_BLOCK", 4096)
    monkeypatch.setattr(json_input, limit, value)
    sizes, batch = [], Records.batch
    monkeypatch.setattr(Records, "batch", lambda s, t: sizes.append(len(t["text"])) or batch(s, t))
    records, rows = numbered(9000)
    content = lines(records[:8000]) + b'\n\n{"text": [1,]}\n' + lines(records[8000:])
    outcome = load(write(tmp_path / "a.jsonl", content), "kind")
    assert outcome.rows == rows and "a.jsonl, line 8,003" in outcome.warnings
    _, head, *middle, last = sizes  # Discovery reads the head too.
    assert head + sum(middle) + last == 9000 and 400 < min(middle) <= max(middle) < 800


def test_a_syntax_error_in_an_array_is_not_taken_for_a_large_record(tmp_path, monkeypatch):
    monkeypatch.setattr(json_document, "MAX_RECORD", 1000)
    content = json.dumps(numbered(500)[0]).replace('"kind": "k2"', "kind", 1)
    with pytest.raises(LangvarError, match="record 3 is not valid JSON"):
        load(write(tmp_path / "a.json", content), "kind")


def test_a_cut_array_is_damage(tmp_path):
    records, rows = numbered(5)
    for end, kept in (-1, 5), (-9, 4):
        path = write(tmp_path / "a.json", json.dumps(records)[:end])
        with pytest.raises(LangvarError, match=r"a\.json is truncated"):
            load(path, "kind")
        assert load(path, "kind", truncated="keep").rows == rows[:kept]


@pytest.mark.parametrize("layout", ["lines", "array"])
def test_a_record_past_the_limit_is_refused(tmp_path, monkeypatch, layout):
    for module in member, json_document, opening:
        monkeypatch.setattr(module, "MAX_RECORD", 1 << 20)
    monkeypatch.setattr(opening, "_BLOCK", 1 << 16)
    records = [{"kind": "a", "text": "x" * size} for size in (1, 900_000, 4 << 20)]
    assert len(load(write(tmp_path / "a.json", LAYOUTS[layout](records[:2])), "kind").rows) == 2
    with pytest.raises(LangvarError, match="3: a record is larger than the limit of 1 MiB"):
        load(write(tmp_path / "a.json", LAYOUTS[layout](records)), "kind")

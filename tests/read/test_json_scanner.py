import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from langvar.read.formats.json_scanner import scan
from tests.read.reader import seeded

KEYS = ["a", "ab", "é"]
WANTED = st.none() | st.integers(0) | st.text()
ANY = st.recursive(
    st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | WANTED,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("ab"), inner),
    max_leaves=5,
)
RECORDS = st.fixed_dictionaries({}, optional={"b": ANY, "a": WANTED, "aa": ANY, "ab": WANTED})


def scanned(block):
    found = scan(block, KEYS)
    return found and [column.to_pylist() for column in found]


def parsed(block):
    records = [json.loads(line.decode()) for line in block.split(b"\n")[:-1]]
    return [["" if r.get(key) is None else str(r[key]) for r in records] for key in KEYS]


@seeded
@given(st.lists(RECORDS, min_size=1, max_size=4), st.booleans(), st.sampled_from(["", " "]))
def test_ordinary_records_are_taken_and_agree_with_the_standard_library(records, escape, space):
    style = {"ensure_ascii": escape, "separators": ("," + space, ":" + space)}
    block = "".join(json.dumps(record, **style) + "\n" for record in records).encode()
    assert scanned(block) == parsed(block)


def test_every_small_edit_is_declined_or_read_as_the_standard_library_does():
    line = rb'{"a":"x\n\u00e9\ud83d\ude00","b":[-1.5e+3,{"a":"\""},true,[]],"ab":10, "a":null}'
    edits = [b"", *(bytes([byte]) for byte in b'{}[]",:\\ \n\0-+.01eudn')]
    taken = 0
    for at in range(len(line) + 1):
        for block in (line[:at] + new + line[at + cut :] for new in edits for cut in (0, 1, 99)):
            if found := scanned(block + b"\n"):
                assert found == parsed(block + b"\n"), block
                taken += 1
    assert taken > 200


@pytest.mark.parametrize(
    "line",
    [b'{"a":1.5}', b'{"a":true}', b'{"a":[]}', b'{"a":"\xe9"}', rb'{"\u0061":"x"}', b"", b"[]"],
)
def test_what_needs_the_full_parser_is_declined(line):
    assert scanned(b'{"a":"x"}\n' + line + b"\n") is None

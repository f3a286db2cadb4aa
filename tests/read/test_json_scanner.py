import json
import re
from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from langvar import columns
from langvar.read.parsing.json_scanner import JsonColumns
from tests.read.reader import seeded

KEYS = ["a", "ab", "é"]
ANY = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("ab"), inner),
    max_leaves=5,
)
RECORDS = st.fixed_dictionaries({}, optional=dict.fromkeys(["b", "a", "aa", "ab", "é", '"'], ANY))


def scanned(block):
    scanner = JsonColumns(KEYS)
    scanner.add(0, block)
    found, _, bad = scanner.take()
    return [list(map(cell, columns.as_list(column))) for column in found], bad


def cell(value):
    """Whole numbers and their digits are alike, and so are null and the empty string."""
    if type(value) in (str, int):
        return str(value).encode(errors="replace").decode()
    return "" if value is None else value


def parsed(block):
    records = [json.loads(line.decode(), strict=False) for line in block.split(b"\n")[:-1]]
    return [[cell(record.get(key)) for record in records] for key in KEYS]


@seeded
@given(st.lists(RECORDS, min_size=1, max_size=4), st.booleans(), st.sampled_from(["", " ", "\t"]))
def test_any_records_agree_with_the_standard_library(records, escape, space):
    style = {"ensure_ascii": escape, "separators": ("," + space, ":" + space)}
    block = "".join(json.dumps(record, **style) + "\n" for record in records).encode()
    assert scanned(block) == (parsed(block), [])


def test_every_small_edit_is_read_as_the_standard_library_does_or_spoils_only_its_line():
    line = rb'{"a":"x\n\u00e9\ud83d\ude00","b":[-1.5e+3,{"a":"\""},true,[]],"ab":10, "\u00e9":null}'
    edits = [b"", *(bytes([byte]) for byte in b'{}[]",:\\ \0-+.01eudn')]
    unchecked = range(line.index(b"[") + 1, line.index(b"]]") + 2)  # The value that is skipped.
    outcomes, good = Counter(), b'{"a":"good"}\n'
    for at in range(len(line) + 1):
        for edited in (line[:at] + new + line[at + cut :] for new in edits for cut in (0, 1, 99)):
            found = scanned(good + edited + b"\n" + good)
            try:
                # Padding may stand around a record, and a blank line holds none.
                # Digits are kept as they are written, even after a zero.
                record = edited.strip(b"\0 ,")
                record = re.sub(rb'(?<="ab":)0\d+', rb'"\g<0>"', record)
                expected = {"valid": (parsed(good + (record and record + b"\n") + good), [])}
            except (ValueError, AttributeError):
                expected = {"bad": (parsed(good + good), [1])}
                if unchecked.start - 1 <= at <= unchecked.stop:
                    expected["unharmed"] = parsed(good + line + b"\n" + good), []
            assert found in expected.values(), edited
            outcomes.update(name for name in expected if expected[name] == found)
    assert outcomes["valid"] > 500 and outcomes["bad"] > 3000


def test_a_cut_line_is_bad_even_if_another_record_follows_on_it():
    line = rb'{"b":{"a":"in"},"a":"x\"y","ab":10}'
    for end in range(1, len(line)):
        for rest in b"", b'{"a":"next"}':
            assert scanned(line[:end] + rest + b"\n") == ([[], [], []], [0]), line[:end]


def test_what_strict_parsers_refuse_but_files_hold():
    block = (
        b'\0\xef\xbb\xbf{"a":"tab\there","b":NaN},\r\n\n{"a":"\\udc00\\ud83d"} {"a":-Infinity}\0\n'
    )
    assert scanned(block) == ([["tab\there", "??", -float("inf")], [""] * 3, [""] * 3], [])


def test_keys_that_nearly_repeat_those_of_the_line_before():
    random = np.random.default_rng(0)
    keys = [*KEYS, "aa", "b", "a ", "a" * 28, "a" * 29, "a" * 29 + "b", "a" * 40]
    colons = [":", ": ", " :", ":" + " " * 40]

    def line(count):
        chosen = random.permutation(keys)[:count]
        fields = (f'"{key}"{random.choice(colons)}{random.integers(99)}' for key in chosen)
        return "{" + ",".join(fields) + "}\n"

    block = "".join(map(line, random.integers(4, size=3000))).encode()
    assert scanned(block) == (parsed(block), [])


def test_very_short_lines_and_very_many_fields():
    wide = json.dumps({**dict.fromkeys(map(str, range(600)), 0), "a": "last"}).encode()
    block = (wide + b"\n") * 2 + b"{}\n" * 50_000
    assert scanned(block) == (parsed(block), [])
    assert scanned(b"x\n" * 5000) == ([[], [], []], list(range(5000)))


def test_columns_grow_over_blocks_and_outlast_the_next_ones():
    random, scanner, tables = np.random.default_rng(0), JsonColumns(KEYS), []
    for _ in range(5):
        good, bad, number = b"", [], 1
        for count in random.integers(1, 60, size=8):
            sizes = random.zipf(1.4, (count, 2)).clip(max=3000).tolist()
            rows = [b'{"a":"%s\\n","ab":"%s"}\n' % (b"x" * a, b"y" * b) for a, b in sizes]
            good, at = good + b"".join(rows), int(random.integers(count))
            scanner.add(number, b"".join([*rows[:at], b'\n{"a":"cut\n', *rows[at:]]))
            bad, number = [*bad, number + at + 1], number + int(count) + 2
        tables.append((scanner.take()[::2], parsed(good), bad))
    for (found, found_bad), expected, bad in tables:
        assert ([column.to_pylist() for column in found], found_bad) == (expected, bad)

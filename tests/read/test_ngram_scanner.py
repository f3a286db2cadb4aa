"""The compiled reader of Google's lines, against regular expressions."""

import re

from hypothesis import given
from hypothesis import strategies as st

from langvar.read.parsing.ngram_scanner import scan
from tests.read.reader import load, seeded, write

TAG = r"(?:NOUN|VERB|ADJ|ADV|PRON|DET|ADP|NUM|CONJ|PRT|X|\.)"
TAGGED = re.compile(rf"(?:[^ ]_{TAG}|(?:^| )_(?:{TAG}|ROOT)_)(?: |$)|[^ ]=>[^ ]")
ENTRIES = {
    False: re.compile(r"\t([12][0-9]{3})\t([0-9]{1,15})\t[0-9]+(?:\t[0-9]+)?"),
    True: re.compile(r"\t([12][0-9]{3}),([0-9]{1,15}),[0-9]+"),
}
PIECES = ["a", "é", " ", " ", "_", "=", ">", "=>", ".", "X", "NOUN", "_ADJ", "_X_", "long" * 8]
PIECES += ["_ROOT_", "_START_", "_START_ ", " _END_", "_END_"]
NUMBERS = ["\t1950,3,1", "\t2001,123456789012345,22", "\t1950\t3\t1", "\t1999\t0\t7\t2"]
FLAWS = ["\t", ",", "x", " ", "\r", "7", "\t950,1,1", "\t3000\t1\t1", "\t1950,1234567890123456,1"]


def joined(pieces, most):
    return st.lists(st.sampled_from(pieces), max_size=most).map("".join)


lines = st.tuples(joined(PIECES, 6), st.lists(joined(NUMBERS * 4 + FLAWS, 2), max_size=3))


@seeded
@given(st.lists(lines, min_size=8, max_size=20), st.booleans())
def test_lines_are_read_as_the_format_says(grams, packed):
    written = [gram + numbers for gram, own in grams for numbers in own]
    entry, rows, tagged, bad = ENTRIES[packed], [], 0, []
    for number, line in enumerate(written):
        gram, tab, rest = line.partition("\t")
        numbers = (tab + rest).rstrip()
        if gram and tab and TAGGED.search(gram):
            tagged += 1
        elif gram and re.fullmatch(f"(?:{entry.pattern}){'+' * packed}", numbers):
            gram = re.sub("^_(?:START|END)_(?: |$)| _END_$", "", gram)
            rows += [(gram, int(year), int(count)) for year, count in entry.findall(numbers)]
        elif line.strip():
            bad.append(number)
    found = scan("".join(f"{line}\n" for line in written).encode(), packed)
    columns = found.grams.take(found.rows).to_pylist(), found.years, found.counts
    assert list(zip(*columns, strict=True)) == rows
    assert (found.tagged, found.bad, found.first_bad) == (tagged, len(bad), min(bad, default=0))


def test_a_tagged_line_is_passed_over_without_reading_its_numbers(tmp_path):
    content = "a b\t1950,3,1\n" * 3 + "a_X b\tnot numbers\n"
    outcome = load(write(tmp_path / "2-00000-of-00589", content), "year")
    assert outcome.dropped == {"tagged": 1} and len(outcome.rows) == 3

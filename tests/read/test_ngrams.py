import gzip
import random
from collections import Counter

import pytest

from langvar.errors import LangvarError
from langvar.read import opening
from langvar.read.reading import measure
from langvar.tokens import BREAK
from tests.read.reader import load, source, write

PLAIN = ['" he said', "snake_case is fine", "a => b", "café NOUN _", "_START_ It was", "so . _END_"]
TAGGED = ["he_PRON said so", "he _VERB_ so", "so ._. a", "said=>he a b", "_ROOT_ a b", "a b c_X"]
EDITIONS = {
    2009: lambda gram, years: "".join(f"{gram}\t{y}\t{n}\t7\t3\n" for y, n in years),
    2012: lambda gram, years: "".join(f"{gram}\t{y}\t{n}\t3\n" for y, n in years),
    2020: lambda gram, years: gram + "".join(f"\t{y},{n},3" for y, n in years) + "\n",
}


def summed(rows):
    totals = Counter()
    for name, gram, weight in rows:
        totals[name, gram] += weight
    return totals


@pytest.mark.parametrize("edition", EDITIONS)
def test_google_counts_by_decade(tmp_path, monkeypatch, edition):
    monkeypatch.setattr(opening, "_BLOCK", 700)
    rng = random.Random(1)
    counts = {
        gram: [
            (year, rng.randrange(1, 2**34)) for year in sorted(rng.sample(range(1900, 1950), 30))
        ]
        for gram in sorted(PLAIN + TAGGED)
    }
    content = "".join(EDITIONS[edition](gram, years) for gram, years in counts.items())
    path = write(tmp_path / "part.csv.gz", gzip.compress(content.encode()))
    expected = summed(
        (f"{str(year)[:3]}0s", gram.removeprefix("_START_ ").removesuffix(" _END_"), count)
        for gram in PLAIN
        for year, count in counts[gram]
        if year >= 1910
    )
    outcome = load(path, "decade", exclude=("1900s",))
    assert summed(outcome.rows) == expected
    kept = sum(year >= 1910 for gram in PLAIN for year, _ in counts[gram])
    assert len(outcome.rows) == kept and len(set(outcome.units)) == 40  # Each year is a unit.
    assert outcome.dropped["tagged"] == len(TAGGED) * (1 if edition == 2020 else 30)
    amount = sum(len(gram.encode()) * n for (name, gram), n in expected.items() if name == "1920s")
    assert measure(outcome.input_groups[0], source("decade", include=("1920s",))) == {
        "1920s": amount
    }


def test_what_google_files_cannot_do(tmp_path):
    path = write(tmp_path / "1-00000-of-00024", "a\t1950,3,1\nb\t1950,x,1\nc\t1960,4,1 \r\n")
    write(tmp_path / "totalcounts-1", " \t1950,7,2,1\t1960,4,1,1\t")
    outcome = load(tmp_path, "year", max_bad=0.5)
    assert outcome.rows == [("1950", "a", 3), ("1960", "c", 4)]
    for warning in "cannot train", "of-00024, line 2", "totalcounts-1":
        assert warning in outcome.warnings
    for by in "month", "genre":
        with pytest.raises(LangvarError, match="--by year or decade"):
            load(path, by)


@pytest.mark.parametrize(
    ("cells", "grams"),
    [
        (["the cat at nn1", "to go to vvi"], ["the cat", "to go"]),
        (["the cat went to", "we want to go"], None),
        (["want to", "look at"], None),
        (["a b c d at1 jj_nn1 ii21 y"] * 2, ["a b c d"] * 2),
    ],
)
def test_coha_words_are_told_from_tags(tmp_path, cells, grams):
    first, second = (line.replace(" ", "\t") for line in cells)
    path = write(tmp_path / "w.txt", f"5\t{first}\t1\r\n3\t{second}\t20\r\n")
    grams = grams or cells
    assert load(path, "decade").rows == [("1810s", grams[0], 5), ("2000s", grams[1], 3)]
    with pytest.raises(LangvarError, match="counted by decade"):
        load(path, "year")


def test_coha_full_text(tmp_path):
    write(tmp_path / "fic_1895_12.txt", "@@12\n\nOne @ @ @ @ two <p> me@home")
    write(tmp_path / "news_1901_7.txt", "##7 Three")
    text = f"One{BREAK}two{BREAK}me@home"
    assert sorted(load(tmp_path, "decade").rows) == [("1890s", text), ("1900s", "Three")]
    assert sorted(load(tmp_path, "genre").rows) == [("fic", text), ("news", "Three")]

"""What a run with default settings must get right."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest

import langvar
from benchmarks.ngrams import write_5grams
from langvar import LangvarError
from tests import synthetic

pytestmark = pytest.mark.usefixtures("no_report")


def run(tmp_path, rows, out="out", **settings):
    file = synthetic.write_jsonl(tmp_path / f"{out}.jsonl", rows)
    return langvar.run(file, out=tmp_path / out, **{"by": "year", "analyses": "shifts"} | settings)


@pytest.fixture(scope="module")
def ngrams(tmp_path_factory):
    """Forty years of one language, but for the last ten."""
    years = {y: synthetic.documents(5000, y, 0.5 * (y >= 1980)) for y in range(1950, 1990)}
    return write_5grams(synthetic.WORDS, years, tmp_path_factory.mktemp("5grams"))


def test_ngrams_are_judged_by_their_years(ngrams, tmp_path):
    result = langvar.run(ngrams, by="decade", analyses="shifts", out=tmp_path)
    pairs = result.slice_shifts.set_index(["a", "b"])["p"]
    assert result.unit == "year" and (pairs[:, "1980s"] < 0.01).all()
    assert (pairs.drop("1980s", level="b") > 0.01).all()
    assert (result.keyness("1950s", "1960s")["q"] <= 0.1).mean() < 0.002
    assert (result.shifts(within="19[567]*")["q"] <= 0.1).mean() < 0.002


def test_a_single_year_of_ngrams_has_values_but_no_verdict_until_it_is_pooled(ngrams, tmp_path):
    chosen = {"include": ["195[0-4]", "198[0-4]"]}
    result = langvar.run(ngrams, by="year", out=tmp_path, slices=chosen, train={"epochs": 1})
    study = result.study("the")
    for table in result.slice_shifts, result.shifts(), result.keyness("1950", "1980"), study.pairs:
        assert table.iloc[:, :3].drop(columns="low", errors="ignore").notna().all(axis=None)
        assert table[["low", "high", "p"]].isna().all(axis=None)
    assert result.distances["anchor"].notna().all() and result.distances["chance"].isna().all()
    assert result.words()["q"].isna().all() and study.slices["low"].isna().all()
    assert result.view(by="decade").slice_shifts["p"].item() < 0.05


def test_short_documents_are_counted_unless_they_are_one_record(tmp_path):
    rows = [row | {"id": f"long{n}"} for n, row in enumerate(synthetic.records(tokens=3000))]
    thanks = [{"year": 2000, "id": f"t{n}", "text": "Thank you!"} for n in range(200)]
    unnamed = [{"year": 2001, "text": "Thank you!"}] * 70
    result = run(tmp_path, [*rows, rows[0] | {"id": "copy"}, *thanks, *thanks[:9], *unnamed])
    assert result.study("thank you").slices["count"].tolist() == [200, 70, 0]
    assert result.summary["records"]["dropped"] == {"duplicate": 10}


def by_writers():
    """Each of 60 writers has habits of their own. The year and the colour say nothing."""
    random = np.random.default_rng(5)
    return [
        {
            "year": 2000 + writer % 2,
            "f7": f"w{writer}",
            "colour": f"c{random.integers(40)}",
            "text": synthetic.text((document + 30 * writer) % 150 + 30 * (writer % 15)),
        }
        for writer in range(60)
        for document in synthetic.documents(1200, writer)
    ]


def test_the_unit_is_found_whatever_its_name(tmp_path, command):
    result = run(tmp_path, by_writers())
    assert result.unit == "f7" and result.summary["units"] == {"2000": 30, "2001": 30}
    assert (result.keyness("2000", "2001")["q"] <= 0.1).sum() == 0
    assert "counted by f7" in command("keyness", result.location, "2000", "2001").stdout
    assert run(tmp_path, by_writers(), unit="document").unit == "document"


def test_a_field_that_widens_nothing_is_no_unit(tmp_path):
    rows = [row | {"colour": f"c{n % 37}"} for n, row in enumerate(synthetic.records())]
    assert run(tmp_path, rows).unit == "document"


def test_a_capped_slice_ranks_as_many_words_as_a_small_one(tmp_path):
    capped = run(tmp_path, synthetic.records(tokens=200_000), shifts={"tokens": 15_000})
    small = run(tmp_path, synthetic.records(tokens=15_000), "small")
    assert len(capped.shifts()) == pytest.approx(len(small.shifts()), rel=0.1)
    assert len(small.shifts()) > 400 and capped.slice_shifts["p"].max() < 0.01


def test_a_later_run_can_measure_in_an_earlier_one_s_space(tmp_path):
    first = run(tmp_path, synthetic.records(), "first")
    rows = synthetic.records(years=range(2000, 2005))
    borrowed = run(tmp_path, rows, "second", shifts={"space": first.location})
    both = first.slice_shifts.merge(borrowed.slice_shifts, on=["a", "b"])
    np.testing.assert_allclose(both["shift_x"], both["shift_y"], rtol=1e-4)
    own = first.slice_shifts.merge(run(tmp_path, rows, "own").slice_shifts, on=["a", "b"])
    assert len(both) == 3 and not np.allclose(own["shift_x"], own["shift_y"], rtol=1e-2)
    with pytest.raises(LangvarError, match="needs a finished run"):
        run(tmp_path, rows, "third", shifts={"space": str(tmp_path / "none")})


@pytest.fixture(scope="module")
def slight(tmp_path_factory):
    """Eight years that hardly differ, so that many p are near 0.05."""
    rows = synthetic.records(years=range(2000, 2008), tokens=12_000, step=0.004)
    rows += [{"year": 2003, "text": f"zebra t1w{n} t1w1"} for n in range(3)]
    rows += [{"year": y, "text": f"zebra t2w{n} t2w1"} for y in (2000, 2007) for n in range(30)]
    rows += [{"year": 2001, "text": f"yak {n} " * 2000} for n in range(99)]
    return run(tmp_path_factory.mktemp("slight"), rows)


def test_every_verdict_agrees_with_its_interval(slight):
    shifts = pd.concat([slight.slice_shifts, slight.shifts(), slight.study("t3w0").pairs]).dropna(
        subset="p"
    )
    assert 0.02 < (shifts["p"] < 0.05).mean() < 0.5
    assert (shifts["p"] < 0.05).equals(shifts["low"] > 0)
    key = slight.keyness("2000", "2001")
    assert (key["p"] < 0.05).equals(key.eval("low > 0 or high < 0")) and key["q"].min() > 0


def test_a_course_counts_uses_that_are_too_few_for_a_shift(slight, command):
    printed = command("explain", slight.location, "zebra").stdout.partition("Course")[2]
    counts = Counter(dict(line.split()[:2] for line in printed.splitlines()[2:]))
    assert (counts["2000"], counts["2003"], counts["2004"]) == ("30", "3", "0")


def test_a_text_in_another_language_is_near_no_slice(slight):
    own = " ".join(synthetic.text(one) for one in synthetic.documents(3000, 9))
    foreign = " ".join(f"mot{number % 500}" for number in range(40_000))
    assert len(slight.nearest(own)) == 8
    with pytest.raises(LangvarError, match="unlike all the slices"):
        slight.nearest([own, foreign])

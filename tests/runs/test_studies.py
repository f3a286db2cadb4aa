"""The files in jobs/, each on a small stand-in for its corpus, and what they rely on."""

import bz2
import gzip
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest

import langvar
from benchmarks.ngrams import agreement, write_5grams
from langvar.design.portions import Stretch
from langvar.store.samples import Sample, as_text, read_sample
from langvar.tokens import passages
from tests import synthetic
from tests.stored import inside

JOBS = Path(__file__).parents[2] / "jobs"


def comments(subreddit, tokens, drift=0.0):
    documents = synthetic.documents(tokens, [*subreddit.encode()], drift, sentences=3)
    common = {"subreddit": subreddit, "author": "someone", "created_utc": "1420070400"}
    return [{**common, "body": synthetic.text(document)} for document in documents]


def test_reddit_picks_the_50_largest_without_tokenizing_the_rest(tmp_path):
    rows = [row for n in range(50) for row in comments(f"big{n}", 1500 + 30 * n)]
    rows += [row for n in range(400) for row in comments(f"small{n}", 30)]
    dump = synthetic.write_jsonl(tmp_path / "RC_2015-01", rows)
    result = langvar.run(JOBS / "reddit.toml", inputs=dump, out=tmp_path / "out")
    assert result.slices["slice"].tolist() == [f"big{n}" for n in range(50)]
    assert result.summary["records"]["dropped"] == {"slice not chosen": 400}
    assert len(result.distances) == 1225
    assert len(list((tmp_path / "out/tokens").rglob("*.parquet"))) < 10


def test_top_keeps_its_counts_and_comes_before_setting_aside(tmp_path):
    rows = comments("a", 30_000) + comments("b", 20_000) + comments("c", 1_500)
    rows += [row for n in range(9) for row in comments(f"small{n}", 1_200)]
    dump = synthetic.write_jsonl(tmp_path / "RC_2015-01", rows)
    job = {"inputs": dump, "by": "subreddit", "out": tmp_path / "out", "train": {"epochs": 1}}
    assert langvar.run(**job, slices={"top": 3}).summary["set_aside"] == {"c": 1_500}
    assert langvar.run(**job, slices={"top": 2}).summary["tasks"]["count"] == {
        "run": 0,
        "reused": 1,
    }


def test_arxiv(tmp_path):
    papers = [
        {
            "id": f"0704.{number:04}",
            "categories": f"{category} hep-ph",
            "title": "On $x^2$",
            "abstract": synthetic.text(document),
            "versions": [{"version": "v1", "created": "Mon, 2 Apr 2007 19:18:42 GMT"}],
        }
        for category, drift in (("cs.CL", 0), ("cs.DB", 0.05), ("math.GR", 0.8))
        for number, document in enumerate(synthetic.documents(60_000, [*category.encode()], drift))
    ]
    snapshot = synthetic.write_jsonl(tmp_path / "arxiv-metadata-oai-snapshot.json", papers)
    pairs = langvar.run(JOBS / "arxiv.toml", inputs=snapshot, out=tmp_path / "out").distances
    assert pairs.loc[pairs["anchor"].idxmin(), ["a", "b"]].tolist() == ["cs.CL", "cs.DB"]


def test_google_books(tmp_path):
    years = {year: synthetic.documents(8_000, year) for year in (1899, 1900, 1950, 2000, 2001)}
    inputs = write_5grams(synthetic.WORDS, years, tmp_path / "5grams")
    result = langvar.run(JOBS / "google-books.toml", inputs=inputs, out=tmp_path / "out")
    assert result.slices["slice"].tolist() == ["1900", "1950", "2000"]
    assert result.slices["tokens"].tolist() == [80 * 96 * 5] * 3
    assert result.vectors("1950").vector_size == 300


def test_coha(tmp_path):
    (tmp_path / "coha").mkdir()
    for year in (1815, 1835, 1905):
        for number, document in enumerate(synthetic.documents(10_000, year, sentences=100)):
            text = f"@@{number}\n\n{synthetic.text(document)} @ @ @ @ @ @ @ @ @ @ <p> The end ."
            (tmp_path / f"coha/fic_{year}_{number}.txt").write_text(text)
    result = langvar.run(JOBS / "coha.toml", inputs=tmp_path / "coha", out=tmp_path / "out")
    assert result.slices[["slice", "tokens"]].values.tolist() == [
        ["1830s", 10_020],
        ["1900s", 10_020],
    ]


def test_5grams_rank_pairs_as_the_text_does(tmp_path):
    drifts = {"1950s": 0, "1960s": 0.03, "1970s": 0.12, "1980s": 0.4}
    decades = {name: synthetic.documents(30_000, int(name[:4]), d) for name, d in drifts.items()}
    assert agreement(synthetic.WORDS, decades, tmp_path)["divergence"] >= 0.9


@pytest.fixture
def heavy(tmp_path):
    """Counts past 2^32, with one n-gram in two rows that must be summed."""
    counts = {"a b c": 6 * 10**9, "d e f": 3 * 10**9, "A b c": 2 * 10**9, "g h i": 10**9}
    lines = [f"{gram}\t{year}\t{n}\t1\n" for gram, n in counts.items() for year in (1900, 1901)]
    file = tmp_path / "googlebooks-eng-all-3gram-20120701-a"
    file.write_text("".join(lines))
    return {"inputs": file, "by": "year", "out": tmp_path / "out", "until": "vectors"}


@pytest.mark.parametrize("engine", ["simd", "gensim"])
def test_ngrams_are_sampled_by_weight_within_the_budget(heavy, engine):
    result = langvar.run(**heavy, slices={"tokens": 36_000}, train={"engine": engine, "epochs": 1})
    assert result.slices["tokens"].tolist() == [36 * 10**9] * 2
    vectors = result.vectors("1900")
    drawn = [vectors.get_vecattr(word, "count") for word in "adg"]
    np.testing.assert_allclose(drawn, [8000, 3000, 1000], rtol=0.1)

    def weights(first, cells):
        sample = Sample(inside(result).catalog.trained[0].text, Stretch(18_000, first, cells))
        return passages.column(
            pa.concat_tables(read_sample(inside(result).folder, sample)), "weight"
        )

    assert (weights(0, 1) + weights(1, 1) == weights(0, 2)).all()
    assert (weights(0, 1) != weights(1, 1)).any()
    (chunk,) = as_text(
        inside(result).folder, Sample(inside(result).catalog.trained[0].text, Stretch(18_000))
    )()
    assert np.mean(np.diff(chunk.tokens[::3]) != 0) > 0.3  # Copies do not come in a row.


def test_damped_weights(tmp_path):
    lines = [
        f"w{n} x y\t{year}\t{1 + 1000 * (n < 100)}\t1\n"
        for n in range(500)
        for year in (1900, 1901)
    ]
    file = tmp_path / "googlebooks-eng-all-3gram-20120701-w"
    file.write_text("".join(lines))
    for weights, rows in (("none", 500), ("log", 100 * 8 + 400)):
        job = {"until": "vectors", "controls": False, "slices": {"weights": weights}}
        result = langvar.run(inputs=file, by="year", out=tmp_path / "out", **job)
        assert result.slices["tokens_used"][0] == 3 * rows


def test_plan_estimates_from_a_sample_and_writes_nothing(command, tmp_path, monkeypatch):
    from langvar import job
    from langvar.runner import plan

    rows = synthetic.records([2000], 300_000) + synthetic.records([2001], 600_000, seed=1)
    rows = np.random.default_rng(0).permutation(rows).tolist()
    file = synthetic.write_jsonl(tmp_path / "in.jsonl", rows)
    monkeypatch.setattr(plan, "_SAMPLE_BYTES", 1_500_000)
    monkeypatch.chdir(tmp_path)
    estimate = plan.estimate(job.load(None, {"inputs": file, "by": "year", "out": "out"}))
    assert estimate.sampled < 0.9 and estimate.tasks["train"] == 18
    assert estimate.tokens == pytest.approx({"2000": 300_000, "2001": 600_000}, rel=0.1)

    printed = command("plan", file, "--by", "year").stdout
    rows = "Storage", "Memory", "Scratch", "Requests", "Time"
    assert all(word in printed for word in ("jsonl", "estimates", *rows))
    assert list(tmp_path.iterdir()) == [file]


def test_plan_charges_slow_decompression_only_to_reading_those_files(tmp_path, monkeypatch):
    from langvar import job
    from langvar.runner import plan, timing

    content = synthetic.write_jsonl(tmp_path / "all", synthetic.records([2000], 9000)).read_bytes()
    (fast := tmp_path / "fast.jsonl.gz").write_bytes(gzip.compress(content))
    (slow := tmp_path / "slow.jsonl.bz2").write_bytes(bz2.compress(content))
    monkeypatch.setattr("langvar.read.discovery.SMALL", 1)
    settings = {"inputs": [fast, slow], "by": "year", "out": tmp_path / "out", "until": "tokens"}

    def seconds(of_bz2):
        def half_timed(input_group, *_):
            return of_bz2 if input_group.label.endswith("bz2") else 1, 0.1, 0.5

        monkeypatch.setattr(timing, "_timed", half_timed)
        return plan.estimate(job.load(None, settings)).seconds

    alike, slower = seconds(1), seconds(11)
    assert slower["tokenize"] - alike["tokenize"] == pytest.approx(20)
    assert slower["partition"] == alike["partition"] > 0

"""N-grams are thinned as they are read, and counted whole."""

import gzip
import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
from scipy import stats

import langvar
from langvar import job as jobs
from langvar.hashing import rekey
from langvar.runner import plan
from langvar.stages.ngrams import counts, rates, stage
from langvar.store import slices
from langvar.tokens import distinct, thinning, word_counts
from tests.stored import inside

pytestmark = pytest.mark.usefixtures("no_report")

YEARS, BUDGET = (1990, 1991, 1992), 2000


def records(count, seed=0):
    """(n-gram, year, matches). Those that start with "often" have far higher counts."""
    random, found = np.random.default_rng(seed), []
    for first, second in random.integers(60, size=(count, 2)).tolist():
        often = first < 3
        gram = f"{'often' if often else 'Seldom'} w{first} v{second} u{random.integers(60)}"
        found += [(gram, year, int(random.geometric(0.01 if often else 0.3))) for year in YEARS]
    return found


def write(folder, rows, files=1):
    folder.mkdir(exist_ok=True)
    for number in range(files):
        lines = (
            f"{gram}{tag}\t{year}\t{matches}\t1\n"
            for gram, year, matches in rows[number::files]
            for tag in ("", "_NOUN")
        )
        (folder / f"googlebooks-eng-all-4gram-20120701-{number}.gz").write_bytes(
            gzip.compress("".join(lines).encode(), 1)
        )
    return folder


def run(inputs, out, **settings):
    job = {"by": "year", "until": "tokens", "slices.tokens": BUDGET, "cores": 1} | settings
    return inside(langvar.run(inputs, out=out, **job))


def word_totals(rows):
    totals = Counter()
    for gram, year, matches in rows:
        totals.update({(str(year), word): matches for word in gram.lower().split()})
    return totals


def stored_totals(run):
    return run.table("counts").set_index(["slice", "word"])["count"].to_dict()


def contents(run):
    return [(one.name, one.content, one.documents, one.tokens) for one in run.catalog.slices]


def redone(run):
    return {name for name, tasks in run.summary.tasks.items() if tasks["run"]}


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    folder, rows = tmp_path_factory.mktemp("ngrams"), records(6000)
    return rows, write(folder / "in", rows), run(folder / "in", folder / "out")


def test_counts_are_exact_and_the_sample_has_the_shares_of_the_whole(whole):
    rows, _, done = whole
    totals = word_totals(rows)
    assert stored_totals(done) == totals and "make up" not in done.summary.tasks
    assert done.summary.records.dropped == {"tagged": len(rows)}
    for stored in done.catalog.slices:
        assert stored.documents == len({gram for gram, _, _ in rows})
        assert stored.thinned and stored.usable == pytest.approx(2 * BUDGET + 1000, rel=0.1)
        table = pa.concat_tables(slices.read_row_groups(done.folder, stored, stored.row_groups))
        words = slices.read_vocabulary(done.folder, stored)["word"].to_pylist()
        uses = Counter()
        for ids, weight in zip(
            *table.select(["tokens", "weight"]).to_pydict().values(), strict=True
        ):
            uses[words[ids[0]]] += weight
        share = 4 * totals[stored.name, "often"] / stored.tokens
        assert stats.binomtest(uses["often"], uses.total(), share).pvalue > 0.001


@pytest.mark.parametrize("guess", [{"1990": 1e-4, "1992": 0.9}, {}], ids=["short", "none"])
def test_a_short_year_is_made_up_and_any_guess_gives_the_same_sample(
    whole, tmp_path, monkeypatch, guess
):
    rows, inputs, expected = whole
    monkeypatch.setattr(rates, "guess", lambda *_: guess)
    done = run(inputs, tmp_path)
    assert ("make up" in redone(done)) == bool(guess)
    assert contents(done) == contents(expected) and stored_totals(done) == word_totals(rows)
    assert done.summary.records == expected.summary.records


def test_a_file_whose_start_misleads_is_read_again(tmp_path, monkeypatch):
    monkeypatch.setattr(rates, "_FEWEST_BYTES", 1)
    rows = sorted(records(20_000), key=lambda row: row[0][0] != "o")
    done = run(write(tmp_path / "in", rows), tmp_path / "out")
    assert "make up" in redone(done)
    assert [one.usable for one in done.catalog.slices] == pytest.approx([5000] * 3, rel=0.1)


def test_the_division_into_files_tasks_and_tables_changes_nothing(whole, tmp_path, monkeypatch):
    rows, _, expected = whole
    monkeypatch.setattr("langvar.read.discovery.SMALL", 1)
    monkeypatch.setattr(stage, "MOST_TASKS", 2)
    monkeypatch.setattr(word_counts, "MOST_CELLS", 15_000)
    monkeypatch.setattr(word_counts, "MOST_WORDS", 100)
    monkeypatch.setattr(counts, "_BAND_CELLS", 1)
    done = run(write(tmp_path / "in", rows, files=5), tmp_path / "out", cores=2)
    assert [done.summary.tasks[name]["run"] for name in ("tokenize", "sum counts")] == [2, 3]
    assert contents(done) == contents(expected) and stored_totals(done) == word_totals(rows)


def test_five_times_the_input_is_stored_in_the_same_few_files(whole, tmp_path, monkeypatch):
    monkeypatch.setattr("langvar.read.discovery.SMALL", 1)
    larger = run(write(tmp_path / "in", records(30_000), files=5), tmp_path / "out")
    before, after = (one.folder.sizes("tokens") for one in (whole[2], larger))
    # The same number of uses falls on more distinct n-grams.
    assert len(after) == len(before) and sum(after.values()) < 2 * sum(before.values())


def test_a_seed_or_a_lower_budget_needs_no_input_and_a_higher_one_does(whole, tmp_path):
    inputs, out = Path(shutil.copytree(whole[1], tmp_path / "in")), tmp_path / "out"
    lower = {"slices.tokens": BUDGET // 2}
    first = contents(run(inputs, out, **lower))
    higher = run(inputs, out)
    assert "tokenize" in redone(higher) and contents(higher) == contents(whole[2])
    shutil.rmtree(inputs)
    assert redone(run(inputs, out, seed=5)) == {"partition"}
    assert contents(run(inputs, out, **lower)) == first


@pytest.mark.parametrize("name", ["counts-0.parquet", "part-0.blocks"])
def test_a_damaged_sample_is_made_again(whole, tmp_path, name):
    run(whole[1], tmp_path)
    (file,) = tmp_path.glob(f"tokens/parts/*/*/{name}")
    file.write_bytes(bytes(file.stat().st_size))
    shutil.rmtree(tmp_path / "tokens/slices")
    assert contents(run(whole[1], tmp_path)) == contents(whole[2])


def test_odd_ngrams_and_huge_counts_are_counted(tmp_path):
    rows = [("a b", 1990, 2**40), (", .", 1990, 5), ("c\x1ea", 1990, 2**39), ("c d", 1991, 3)]
    done = run(write(tmp_path / "in", rows), tmp_path / "out")
    assert stored_totals(done) == word_totals(rows[:1] + rows[2:])
    assert done.summary.records.dropped == {"tagged": 4, "no words": 1}
    assert [one.usable for one in done.catalog.slices] == pytest.approx([5000, 6], rel=0.1)


def test_draws_are_binomial_and_a_higher_rate_keeps_every_record():
    count = 50_000
    records = rekey(np.arange(count, dtype=np.uint64), 0), np.full(count, 6), np.zeros(count)
    lower, drawn = (thinning.draw(*records, np.array([rate])) for rate in (0.29, 0.3))
    found = np.bincount(drawn, minlength=7)
    assert stats.chisquare(found, count * stats.binom.pmf(range(7), 6, 0.3)).pvalue > 0.001
    assert drawn[lower > 0].all()


def test_distinct_ngrams_are_estimated_from_any_division(monkeypatch):
    monkeypatch.setattr(distinct, "SAMPLED_RECORDS", 8000)
    keys, estimates = np.tile(rekey(np.arange(50_000, dtype=np.uint64), 0), 2), []
    for tasks in 1, 3:
        samples = [distinct.LowestKeys() for _ in range(tasks)]
        for number, own in enumerate(np.array_split(keys, 9)):
            samples[number % tasks].add(np.zeros(len(own), np.int32), own, np.zeros_like(own))
        tables = [sample.table(pa.array(["a"])) for sample in samples]
        estimates.append(distinct.count(tables, len(keys), ())["a"])
    assert estimates[0] == estimates[1] == pytest.approx(50_000, rel=0.06)


@pytest.mark.parametrize(("by", "controls"), [("year", 0), ("decade", 4)])
def test_plan_gives_control_slices_only_to_slices_of_many_years(
    tmp_path, monkeypatch, by, controls
):
    monkeypatch.setattr(plan, "_training_rate", lambda *_: 1e6)
    rows = [(f"a{n} b{n % 7} c", year, 90) for n in range(99) for year in range(1980, 2000)]
    settings = {"inputs": write(tmp_path / "in", rows), "out": tmp_path / "out", "by": by}
    estimate = plan.estimate(jobs.load(None, settings | {"slices.tokens": BUDGET}))
    assert estimate.tasks["train"] == 3 * (len(estimate.tokens) + controls)


def test_a_job_that_chooses_no_year_is_told_so(whole, tmp_path):
    with pytest.raises(langvar.LangvarError, match="No text is left"):
        run(whole[1], tmp_path, **{"slices.include": ["1800"]})

"""Partisanship against its formula, written out densely."""

from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

import langvar
from langvar.measure.partisanship import UnitCounts, estimate, sums_of


def dense(a, b):
    """From each side's counts by unit and feature. A unit has the same row in both."""
    kept = ((a + b) > 0).sum(axis=0) >= 2
    a, b, halves = a[:, kept], b[:, kept], []
    for own, other in (a, b), (b, a):
        guesses = []
        for unit in np.flatnonzero(own.any(axis=1)):
            q_own, q_other = (side.sum(axis=0) - side[unit] for side in (own, other))
            q_own, q_other = q_own / q_own.sum(), q_other / q_other.sum()
            guesses.append(own[unit] / own[unit].sum() @ (q_own / (q_own + q_other)))
        halves.append(np.mean(guesses))
    return np.mean(halves)


def of_speeches(speeches, features):
    def found(sentence):
        words = sentence.lower().split()
        return words if features == "words" else map(" ".join, pairwise(words))

    uses = [
        (speech["party"], speech["speaker"], feature)
        for speech in speeches
        for sentence in speech["text"].split(".")
        for feature in found(sentence)
    ]
    uses = pd.DataFrame(uses, columns=["party", "speaker", "feature"])
    (units, _), (numbers, _) = (pd.factorize(uses[name]) for name in ("speaker", "feature"))
    counts = np.zeros((2, units.max() + 1, numbers.max() + 1))
    np.add.at(counts, ((uses["party"] == "Right").to_numpy(int), units, numbers), 1)
    return dense(*counts)


@pytest.mark.parametrize("features", ["words", "bigrams"])
@pytest.mark.parametrize("task_uses", [3_000_000, 30_000])
def test_it_equals_the_dense_formula(result, speeches, monkeypatch, features, task_uses):
    monkeypatch.setattr("langvar.analyses.partisanship.tasks.TASK_USES", task_uses)
    rows = langvar.open(result.location).partisanship("Left", "Right", "year", features)
    assert list(rows) == ["level", "partisanship", "low", "high", "placebo"]
    for level, value in rows[["level", "partisanship"]].to_numpy()[[0, -1]]:
        own = [speech for speech in speeches if str(speech["year"]) == level]
        assert value == pytest.approx(of_speeches(own, features), abs=1e-9)


def test_sides_and_levels_may_be_given_in_any_way(result, by_party, speeches):
    (pooled,) = result.partisanship(["Left"], "rest", features="words")["partisanship"]
    assert pooled == pytest.approx(of_speeches(speeches, "words"), abs=1e-9)
    by_year = result.partisanship("Left", "Right", "year")
    pd.testing.assert_frame_equal(by_party.partisanship("Left", "Right", "year"), by_year)
    for sides, over, message in (
        (("Left", "Left"), None, "share no"),
        (("Left", "Right"), "party", "another"),
    ):
        with pytest.raises(langvar.LangvarError, match=message):
            result.partisanship(*sides, over)


def test_the_planted_word_tells_most(result, command, tmp_path):
    telling = result.partisan_phrases("Left", "Right", "year", "words")
    assert telling.groupby("side")["phrase"].first()["Right"] == "liberty"
    figure = tmp_path / "gap.svg"
    shown = command(
        "partisanship", result.location, "Left", "Right", "--over", "year", "--plot", figure
    )
    assert "Most telling of Right" in shown.stdout
    assert "sides dealt at random" in figure.read_text()


def test_the_figure_has_the_runs_own_shifts(result):
    drawn = result.plot_gap("Left", "Right", "year", "words").axes[1].lines[0].get_ydata()
    stored = result.slice_shifts.set_index(["a", "b"])["shift"]
    np.testing.assert_allclose(
        drawn, [stored[f"Left/{year}", f"Right/{year}"] for year in range(2000, 2004)], atol=1e-5
    )


def test_a_run_with_a_group_and_a_time_has_it(run_by, result, no_report):
    run = run_by("party,year", analyses="partisanship")
    stored = pd.read_parquet(f"{run.location}/tables/partisanship.parquet")
    asked = result.partisanship(*stored.iloc[0][["a", "b"]], "year")
    pd.testing.assert_frame_equal(stored.drop(columns=["a", "b"]), asked)


def simulated(random, sizes, lean):
    """Speakers have habits and lengths of their own. `lean` sets the sides' habits apart."""
    sides, usual = np.repeat([0, 1], sizes), 1 / np.arange(5, 305)
    usual = usual * np.exp(lean * np.outer(2 * sides - 1, np.resize([1, -1], 300)))
    counts = random.poisson(random.gamma(2, usual) * random.lognormal(3, 0.7, (len(sides), 1)))
    return np.array([counts * (sides == side)[:, None] for side in (0, 1)], float)


def estimated(counts):
    counts = counts[:, :, (counts.sum(axis=0) > 0).sum(axis=0) >= 2]
    units, features = np.nonzero(counts.sum(axis=0))
    sums, _ = sums_of(UnitCounts(features, units, counts[:, units, features]), counts.sum(axis=2))
    return estimate([sums], np.count_nonzero(counts.sum(axis=2), axis=1))


def test_a_unit_on_both_sides_is_left_out_of_both():
    counts = np.random.default_rng(0).poisson(0.3, (2, 12, 40)).astype(float)
    assert estimated(counts)[0] == pytest.approx(dense(*counts))


@pytest.mark.parametrize("lean", [0, 0.4])
def test_intervals_hold_the_truth_for_unequal_sides(lean):
    random = np.random.default_rng(0)
    value, low, high, placebo = np.array(
        [estimated(simulated(random, [20, 100], lean)) for _ in range(60)]
    ).T
    truth = value.mean() if lean else 0.5
    assert ((low <= truth) & (truth <= high)).mean() >= 0.9
    assert (low > 0.5).all() if lean else abs(value.mean() - 0.5) < 0.002
    assert abs(placebo.mean() - 0.5) < 0.002

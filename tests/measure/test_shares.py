"""Shares of senses, against SciPy and against simulations with a known truth."""

import numpy as np
import pytest
from scipy import stats
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from langvar.measure import share_changes
from langvar.measure.clusters import Classifier
from langvar.measure.graded import graded
from langvar.measure.shares import corrected, shares_of


def drawn(random, shares, uses=12, clustering=np.inf):
    """Counts of two senses in 32 folds. The lower the `clustering`, the more the folds differ."""
    chances = np.repeat(np.array(shares)[:, None], 32, axis=1)
    if np.isfinite(clustering):
        chances = random.beta(clustering * chances, clustering * (1 - chances))
    first = random.binomial(uses, chances)
    return shares_of(
        np.stack([first, uses - first], axis=2).astype(float), np.ones(len(shares), bool)
    )


def test_independent_uses_get_wilsons_interval():
    counts = np.zeros((1, 2000, 2))
    counts[0, :300, 0] = counts[0, 300:, 1] = 1
    found = shares_of(counts, np.ones(1, bool))
    expected = stats.binomtest(300, 2000).proportion_ci(method="wilson")
    assert (found.low[0, 0], found.high[0, 0]) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("share", [0.03, 0.4])
def test_intervals_hold_the_truth_when_units_differ(share):
    found = drawn(np.random.default_rng(0), [share] * 1000, clustering=2)
    assert 0.93 < ((found.low[:, 0] <= share) & (share <= found.high[:, 0])).mean() < 0.995


@pytest.mark.parametrize("coded_a_slice", [50, 5])
def test_corrected_intervals_hold_the_truth_with_a_poor_classifier(coded_a_slice):
    random, hits, plain = np.random.default_rng(0), [], []
    truth = np.resize([0.1, 0.8], 100 // coded_a_slice)
    slices = np.repeat(np.arange(len(truth)), coded_a_slice)
    for _ in range(100):
        assigned = drawn(random, 0.8 * truth + 0.2 * (1 - truth), uses=30)
        coded = (random.random(100) > truth[slices]).astype(int)
        found = corrected(
            assigned, slices, coded, np.where(random.random(100) < 0.8, coded, 1 - coded)
        )
        for held, own in (hits, found), (plain, assigned):
            held.append((own.low[:, 0] <= truth) & (truth <= own.high[:, 0]))
    assert np.mean(hits) > 0.92
    assert np.mean(plain) < 0.1


def test_no_sense_is_gained_where_nothing_differs():
    random = np.random.default_rng(0)
    found = [
        share_changes.gains(drawn(random, [0.15] * 8, 2, clustering=1)).any() for _ in range(300)
    ]
    assert np.mean(found) < 0.06


def test_each_rise_and_fall_is_dated():
    shares = drawn(np.random.default_rng(0), [0.1, 0.1, 0.3, 0.9, 0.9, 0.8, 0.1, 0.1, 0.7], 100)
    changes = share_changes.through_time(shares, share_changes.gains(shares), range(9))
    assert [change.halfway for change in changes if change.sense == 0] == [3, 6, 8]


def test_the_classifier_is_scikit_learns():
    random = np.random.default_rng(0)
    classes = random.integers(3, size=600)
    features = (
        random.normal(size=(600, 5)) @ random.normal(size=(5, 5)) + classes[:, None]
    ).astype("f")
    theirs = LinearDiscriminantAnalysis(solver="lsqr", shrinkage=0.5).fit(features, classes)
    assert (
        Classifier.fit(features, classes, 3).classes(features) == theirs.predict(features)
    ).mean() > 0.99


def test_graded_equals_the_formula_over_all_pairs():
    a, b = (np.random.default_rng(size).normal(size / 10, size=(size, 8)) for size in (7, 11))
    a, b = (own / np.linalg.norm(own, axis=1, keepdims=True) for own in (a, b))
    aa, bb = ((own @ own.T)[~np.eye(len(own), dtype=bool)].mean() for own in (a, b))
    ab = (a @ b.T).mean()
    assert graded(a, b) == pytest.approx(1 - ab + (aa + bb - 2 * ab) / (aa + bb) / 2)

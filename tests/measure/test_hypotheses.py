"""Rates, strata, axes and contrasts, on numbers whose truth is known."""

import numpy as np
import pytest
from scipy import stats

from langvar.measure import estimates, rates, strata
from langvar.measure.shift import shift
from langvar.measure.shift_means import means_of
from langvar.measure.shift_significance import p_values

FOLDS, DIMENSIONS = 32, 24


@pytest.fixture
def random():
    return np.random.default_rng(0)


def bursty(random, means, shape=2.0):
    """Counts whose rate varies from fold to fold."""
    return random.poisson(means * random.gamma(shape, 1 / shape, means.shape)).astype(float)


def covered(low, high, truth):
    return np.mean((low <= truth) & (truth <= high))


@pytest.mark.parametrize("rate", [1e-5, 1e-4, 1e-2])
def test_a_rate_s_interval_holds_the_truth(random, rate):
    sizes = random.uniform(5000, 30_000, (3000, FOLDS))
    _, low, high = rates.rates(bursty(random, rate * sizes), sizes)
    assert 0.93 < covered(low, high, rate) < 0.985


def test_an_unused_word_has_the_exact_limit_and_few_units_have_none():
    sizes = np.array([[1000.0] * FOLDS, [1000.0] * 4 + [0] * 28])
    _, low, high = rates.rates(0 * sizes, sizes)
    assert low[0] == 0 and high[0] * 32_000 == pytest.approx(stats.chi2.ppf(0.975, 2) / 2)
    assert np.isnan(high[1])


@pytest.mark.parametrize("ratio", [1, 30])
def test_keyness_allows_for_bursts_where_the_log_likelihood_test_does_not(random, ratio):
    sizes = random.uniform(5000, 30_000, (2, FOLDS)) * [[1], [ratio]]
    true_rates = 10 ** random.uniform(-5, -2, (4000, 1))
    counts = bursty(random, true_rates * sizes[:, None])
    counts = counts[:, counts.sum(axis=(0, 2)) >= 20]
    found = rates.log_ratios(counts, sizes)
    assert 0.005 < np.mean(found.p < 0.05) < 0.06 and np.mean(found.p < 0.001) < 0.002
    assert ((found.p < 0.05) == (found.low * found.high > 0)).all()
    totals = counts.sum(axis=2)
    expected = totals.sum(axis=0) * sizes.sum(axis=1, keepdims=True) / sizes.sum()
    assert np.mean(stats.power_divergence(totals, expected, lambda_=0).pvalue < 0.05) > 0.3


def test_a_log_ratio_s_interval_holds_the_truth(random):
    sizes = random.uniform(5000, 30_000, (2, FOLDS))
    means = np.array([3e-3, 1e-3])[:, None, None] * sizes[:, None].repeat(2000, axis=1)
    found = rates.log_ratios(bursty(random, means), sizes)
    assert (
        0.93 < covered(found.low, found.high, np.log2(3)) < 0.99 and np.mean(found.p < 0.01) > 0.99
    )


def test_a_word_of_two_units_is_not_key_but_one_of_all_units_is():
    counts = np.zeros((2, 2, FOLDS))
    counts[0, 0, :2], counts[0, 1] = 320, 20
    found = rates.log_ratios(counts, np.full((2, FOLDS), 10_000.0))
    assert found.p[0] > 0.05 and found.p[1] < 1e-6 and np.isfinite(found).all()


def noisy_means(random, truth, uses):
    """`truth` is (words, cells, dimensions), and `uses` the mean uses a fold in each cell."""
    weights = random.poisson(uses, (FOLDS, *truth.shape[:2])).astype(float)
    noise = random.normal(size=(*weights.shape, DIMENSIONS)) / np.sqrt(DIMENSIONS)
    sums = weights[..., None] * truth + np.sqrt(weights)[..., None] * noise
    return means_of(sums.astype(np.float32), weights)


def test_adjusted_means_are_those_of_a_weighted_regression(random):
    groups, years = np.array([0, 0, 0, 1, 1, 2, 2, 2]), np.array([0, 1, 2, 0, 1, 1, 2, 3])
    cells = noisy_means(random, random.normal(size=(1, 8, DIMENSIONS)), random.uniform(1, 9, 8))
    found = strata.adjusted(cells, groups[None], years[None], 3).mean[0]
    design, root = np.c_[np.eye(3)[groups], np.eye(4)[years]], np.sqrt(cells.weight.T)
    fitted = np.linalg.lstsq(design * root, cells.mean[0] * root)[0][:3]
    np.testing.assert_allclose(found - found[0], fitted - fitted[0], atol=1e-4)


@pytest.mark.parametrize("uses", [0.5, 5])
def test_groups_that_differ_only_in_their_mix_of_strata_do_not_differ(random, uses):
    groups, years = np.repeat([0, 1], 4), np.tile(np.arange(4), 2)
    truth = 0.1 * random.normal(size=(1000, 4, DIMENSIONS))[:, years]
    cells = noisy_means(random, truth, uses * np.array([6, 3, 1, 1, 1, 1, 3, 6]))
    means = strata.adjusted(cells, *np.broadcast_arrays(groups, years, cells.weight)[:2], 2)
    assert 0.02 < np.mean(p_values(means, shift(means)) < 0.05) < 0.08
    assert 0.92 < covered(*shift(means).interval(), 0) < 0.99


def test_rates_are_freed_of_the_mix_of_strata():
    sizes, groups, years = (
        np.array([9e5, 1e5, 1e5, 9e5]),
        np.array([0, 0, 1, 1]),
        np.array([0, 1] * 2),
    )
    counts = sizes * np.array([1e-4, 3e-4])[groups] * np.array([1, 5])[years]
    effects = strata.stratum_effects(counts, sizes, groups, years)
    assert np.bincount(groups, counts) / np.bincount(groups, sizes * effects) == pytest.approx(
        [3e-4, 9e-4]
    )
    weights = strata.common_weights(sizes.reshape(2, 2)).ravel()
    first, second = np.bincount(groups, counts * weights) / np.bincount(groups, sizes * weights)
    assert second / first == pytest.approx(3)


@pytest.mark.parametrize("apart", [0, 0.3])
@pytest.mark.parametrize("second", [[0, 2], [2, 3]])
def test_equal_shifts_are_seldom_told_apart(random, apart, second):
    corners = np.eye(DIMENSIONS)[:4] * apart + np.eye(DIMENSIONS)[5] * 0.5
    means = noisy_means(random, np.broadcast_to(corners, (1000, 4, DIMENSIONS)), [8, 2, 5, 3])
    shifts = (shift(means.pick(slice(None), pair)) for pair in ([0, 1], second))
    assert 0.02 < np.mean(estimates.shift_difference(*shifts).p() < 0.05) < 0.08


def test_a_position_does_not_follow_size_and_its_interval_holds_the_truth(random):
    axis, mean = np.eye(DIMENSIONS)[0], 0.3 * np.eye(DIMENSIONS)[:2].T @ [0.6, 0.8]
    means = noisy_means(random, np.broadcast_to(mean, (1000, 2, DIMENSIONS)), [1.5, 30])
    found = estimates.position(means, axis)
    assert found.value.mean(axis=0) == pytest.approx([0.6, 0.6], abs=0.02)
    assert 0.92 < covered(*found.interval(), 0.6) < 0.99
    assert 0.02 < np.mean(estimates.position_difference(means, axis).p() < 0.05) < 0.08

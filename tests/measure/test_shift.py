"""The shift statistics against plain formulas, and against simulated truths."""

from itertools import combinations

import numpy as np
import pytest

from langvar.measure.shift import FLOOR, shift
from langvar.measure.shift_means import Centres, centre_of, centred, means_of
from langvar.measure.shift_pairs import dates, pair_shifts, products_of
from langvar.measure.shift_significance import p_values
from langvar.measure.shift_slices import Profiles, slice_shifts
from langvar.measure.sign_flips import SignFlips

FOLDS, WIDTH = 32, 16


def draw(random, truth, uses=2.0, own=0.05, shared=0.0):
    """Sums and weights around true means of shape (words, slices, WIDTH).

    Each fold has a habit in each slice (`own`), and one that it keeps in all (`shared`).
    """
    shape = (FOLDS, *truth.shape)
    weights = random.poisson(uses, shape[:-1]).astype(float)
    habits = own * random.normal(size=shape)
    habits += shared * random.normal(size=(FOLDS, len(truth), 1, WIDTH))
    noise = 0.2 * np.sqrt(weights)[..., None] * random.normal(size=shape)
    return (weights[..., None] * (truth + habits) + noise).astype(np.float32), weights


def truths(random, words, slices, apart):
    common = 0.15 * random.normal(size=(words, 1, WIDTH))
    return common + apart * random.normal(size=(words, slices, WIDTH))


def true_shift(truth):
    pairs = list(combinations(truth.swapaxes(0, 1), 2))
    above = np.mean([((a - b) ** 2).sum(axis=1) for a, b in pairs], axis=0)
    return above / (np.mean([(a**2 + b**2).sum(axis=1) for a, b in pairs], axis=0) + FLOOR)


def plain_terms(a, b):
    """From the folds' means, if folds weigh the same: products between different folds only."""

    def product(x, y):
        return ((x @ y.T).sum() - np.trace(x @ y.T)) / (len(x) * (len(x) - 1))

    length = product(a, a) + product(b, b)
    return np.array([length - 2 * product(a, b), length])


def equal_folds(random, words, slices):
    folds = truths(random, words, slices, 0.1) + 0.1 * random.normal(
        size=(FOLDS, words, slices, WIDTH)
    )
    uses = random.integers(1, 30, (words, slices)) * np.ones((FOLDS, 1, 1))
    return folds, uses, means_of((folds * uses[..., None]).astype(np.float32), uses)


def test_shift_is_a_ratio_of_products_between_folds():
    folds, uses, means = equal_folds(np.random.default_rng(0), 3, 4)
    matrix = pair_shifts(means, products_of(means))[0]
    for word in range(3):
        terms, weights = [], []
        for a, b in combinations(range(4), 2):
            terms.append(plain_terms(folds[:, word, a], folds[:, word, b]))
            weights.append((uses[0, word, a] * uses[0, word, b]) ** 0.5)
            assert matrix[word, a, b] == pytest.approx(terms[-1][0] / (terms[-1][1] + FLOOR), 1e-4)
        above, below = np.average(terms, axis=0, weights=weights)
        assert shift(means).value[word] == pytest.approx(above / (below + FLOOR), 1e-4)


def test_fold_residuals_agree_with_leaving_out_each_fold():
    folds, _, means = equal_folds(np.random.default_rng(1), 1, 2)
    terms = np.array([plain_terms(*np.delete(folds[:, 0], k, 0).swapaxes(0, 1)) for k in range(32)])
    without = terms[:, 0] / (terms[:, 1] + FLOOR)
    expected = (without.mean() - without) * (31 / 32) ** 0.5
    np.testing.assert_allclose(
        shift(means).fold_residuals[:, 0], expected, atol=0.15 * expected.std()
    )


def test_fold_residuals_give_the_variance_of_a_mean_whatever_the_folds():
    random = np.random.default_rng(2)
    weights = np.array([9.0, 7, 3, 2, 2, 2, 1, 1])[:, None] * np.ones(20_000)
    values = random.normal(size=(8, 20_000, 1)) * np.array([3, 1, 1, 2, 1, 1, 4, 1])[:, None, None]
    means = means_of(values * weights[..., None], weights)
    assert (means.fold_residuals**2).sum(axis=0).mean() == pytest.approx(means.mean.var(), rel=0.03)


def test_no_fold_dominates_and_few_folds_do_not_count():
    weights = np.zeros((FOLDS, 3))
    weights[:, 0], weights[:6, 1], weights[:4, 2] = 1, 1, 100
    weights[0, :2] = 1000
    means = means_of(weights[..., None], weights)
    np.testing.assert_allclose(means.shares[0], [3 / 32, 1 / 3, 0], rtol=1e-6)
    np.testing.assert_allclose(means.mean[:, 0], [1, 1, 0], rtol=1e-6)


def test_a_slice_without_the_word_changes_nothing():
    random = np.random.default_rng(3)
    sums, weights = draw(random, truths(random, 5, 4, 0.05))
    sums[:, :, 1] = weights[:, :, 1] = 0
    whole, rest = means_of(sums, weights), means_of(sums, weights).pick(slice(None), [0, 2, 3])
    np.testing.assert_allclose(shift(whole).interval(), shift(rest).interval(), atol=1e-5)
    np.testing.assert_allclose(
        p_values(whole, shift(whole)), p_values(rest, shift(rest)), rtol=1e-3
    )


def test_the_tail_is_that_of_random_signs():
    random = np.random.default_rng(4)
    vectors = random.normal(size=(FOLDS, WIDTH))
    products = vectors @ vectors.T * (1 - np.eye(FOLDS))
    signs = random.choice([-1.0, 1.0], (200_000, FOLDS))
    flipped, levels = ((signs @ products) * signs).sum(axis=1), np.array([0.3, 0.05, 0.01, 0.001])
    found = SignFlips.of(products).upper_tail(np.quantile(flipped, 1 - levels))
    np.testing.assert_allclose(found, levels, rtol=0.2)


CASES = {
    "plain": {},
    "rare words": {"uses": 0.4},
    "units span slices": {"shared": 0.2},
    "a prolific unit": {"uses": np.r_[100, np.ones(FOLDS - 1)][:, None, None], "own": 0.15},
}


@pytest.mark.parametrize("slices", [2, 12])
@pytest.mark.parametrize("case", CASES)
def test_when_nothing_differs(case, slices):
    random = np.random.default_rng(slices)
    means = means_of(*draw(random, truths(random, 4000, slices, 0), **CASES[case]))
    found, p = shift(means), p_values(means, shift(means))
    low, high = found.interval()
    assert abs(found.value.mean()) < 0.1 * found.value.std() + 0.003
    assert 0.92 < ((low <= 0) & (high >= 0)).mean() < 0.99
    assert 0.025 < (p < 0.05).mean() < 0.065 and (p < 0.001).mean() < 0.003


@pytest.mark.parametrize(("slices", "apart"), [(2, 0.03), (2, 0.15), (6, 0.05)])
def test_intervals_cover_a_true_shift(slices, apart):
    random = np.random.default_rng(5)
    truth = truths(random, 2000, slices, apart)
    low, high = shift(means_of(*draw(random, truth, shared=0.05))).interval()
    assert 0.92 < ((low <= true_shift(truth)) & (true_shift(truth) <= high)).mean() < 0.98


def test_what_a_whole_slice_shares_is_no_shift_of_a_word():
    """Each fold also has a topic, which moves all its words and so makes the centre noisy."""
    random, rates = np.random.default_rng(6), []
    for _ in range(20):
        truth = truths(random, 100, 2, 0)
        sums, weights = draw(random, truth + 0.1 * random.normal(size=(2, WIDTH)), uses=20, own=0)
        sums[:, :50] += weights[:, :50, :, None] * 0.2 * random.normal(size=(FOLDS, 1, 2, WIDTH))
        means = means_of(sums, weights)
        own = [centre_of(means.pick(slice(None), side), truth[:, 0]) for side in (0, 1)]
        mean, residuals = zip(*own, strict=True)
        means = centred(means, Centres(np.stack(mean), np.stack(residuals, axis=1)[:, None]))
        rates.append((p_values(means, shift(means)) < 0.05).mean())
    assert np.mean(rates) < 0.12


def profiles_of(means):
    words, slices = means.weight.shape
    profiles = Profiles.empty(slices, words, FOLDS, WIDTH)
    for number in range(slices):
        profiles.put(number, means.pick(slice(None), number))
    return profiles


def test_slices_pool_the_words_that_both_have():
    folds, uses, _ = equal_folds(np.random.default_rng(7), 6, 3)
    uses[:, 0, 1] = uses[:, 4, 2] = 0
    profiles = profiles_of(means_of(folds * uses[..., None], uses))
    found, words = slice_shifts(profiles, profiles.part(slice(1, 3)))
    for a, b in combinations(range(3), 2):
        both = np.flatnonzero(uses[0, :, a] * uses[0, :, b])
        above, below = np.mean([plain_terms(folds[:, w, a], folds[:, w, b]) for w in both], axis=0)
        assert found.value[a, b - 1] == pytest.approx(above / (below + FLOOR), 1e-4)
        assert words[a, b - 1] == len(both)


@pytest.mark.parametrize("shared", [0, 0.05])
@pytest.mark.parametrize("apart", [0, 0.03])
def test_intervals_cover_the_shift_between_slices(apart, shared):
    random = np.random.default_rng(8)
    truth = truths(random, 150, 40, apart)
    sizes = random.uniform(0.5, 3, (FOLDS, 1, 40))
    profiles = profiles_of(means_of(*draw(random, truth, sizes, shared=shared)))
    found, _ = slice_shifts(profiles, profiles)
    p = found.p()
    a, b = np.triu_indices(40, 1)
    gaps, lengths = (truth[:, a] - truth[:, b]) ** 2, truth[:, a] ** 2 + truth[:, b] ** 2
    expected = gaps.sum(axis=2).mean(axis=0) / (lengths.sum(axis=2).mean(axis=0) + FLOOR)
    low, high = (end[a, b] for end in found.interval())
    assert 0.9 < ((low <= expected) & (expected <= high)).mean() < 0.99
    assert (p[a, b] < 0.05).mean() > 0.99 if apart else 0.01 < (p[a, b] < 0.05).mean() < 0.1


def dated(random, course, size):
    """Words that move along `course` in some direction."""
    direction = size * random.normal(size=(len(course), 1, WIDTH))
    means = means_of(
        *draw(random, truths(random, *course.shape, 0) + course[..., None] * direction)
    )
    return dates(means, products_of(means), np.tile(np.arange(course.shape[1]), (len(course), 1)))


@pytest.mark.parametrize(("size", "exact", "width"), [(0.03, 0.6, 5), (0.15, 0.99, 0.1)])
def test_a_step_is_dated_with_a_range_that_holds_it(size, exact, width):
    random = np.random.default_rng(9)
    start = random.integers(1, 10, 500)
    at, first, last = dated(random, np.arange(10) >= start[:, None], size).T
    has_date = at >= 0
    assert has_date.mean() > 0.6 and (at == start)[has_date].mean() > exact
    assert ((first <= start) & (start <= last))[has_date].mean() > 0.93
    assert (last - first)[has_date].mean() < width


@pytest.mark.parametrize(
    "course",
    [np.linspace(0, 1, 10), np.arange(10) == 5, np.arange(2)],
    ids=["drift", "blip", "pair"],
)
def test_other_changes_have_no_date(course):
    assert (dated(np.random.default_rng(10), np.tile(course, (200, 1)), 0.3) == -1).all()

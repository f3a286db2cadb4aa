from itertools import combinations, permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.linalg import orthogonal_procrustes
from scipy.spatial.distance import pdist, squareform

from langvar.measure import words
from langvar.measure.controls import HalfRows, chance_ratio, divergence_and_noise
from langvar.measure.dating import dates
from langvar.measure.significance import Bands, Null, benjamini_hochberg, q_values, simes
from langvar.measure.totals import PairWords, Totals


def halves(random, count):
    """Squared distances between noisy copies of one point, some noisier than others."""
    points = random.normal(size=(count, 300)) * random.uniform(0.95, 1.05, (count, 1))
    return squareform(pdist(points, "sqeuclidean"))


def in_order(count, start=0):
    return HalfRows(*np.arange(start, start + count).reshape(-1, 2).T)


def test_divergence_recovers_a_known_gap():
    points = np.random.default_rng(0).normal(size=(4, 200_000))
    points[2:] += 0.5
    divergence, noise = divergence_and_noise(
        squareform(pdist(points, "sqeuclidean")) / 200_000, in_order(4)
    )
    assert divergence[0, 1] == pytest.approx(0.25, abs=0.02)
    assert noise[0, 1] == pytest.approx(2, abs=0.02)


def test_chance_is_the_spread_over_every_pairing():
    d = halves(np.random.default_rng(0), 6)
    values = [
        divergence_and_noise(d[np.ix_(p, p)], in_order(4))[0][0, 1]
        for p in permutations(range(6), 4)
    ]
    expected = stats.t.ppf(0.95, 9) * np.sqrt(np.mean(np.square(values))) / squareform(d).mean()
    assert chance_ratio(d, [in_order(6)]) == pytest.approx(expected)


@pytest.mark.parametrize("pools", [[4, 4], [6, 6], [8]])
def test_chance_covers_95_percent(pools):
    random, under = np.random.default_rng(0), []
    for _ in range(2000):
        divergence, noise = divergence_and_noise(halves(random, 4), in_order(4))
        rows = [in_order(count, number * count) for number, count in enumerate(pools)]
        ratio = chance_ratio(halves(random, sum(pools)), rows)
        under.append(divergence[0, 1] <= ratio * noise[0, 1])
    assert np.mean(under) == pytest.approx(0.95, abs=0.015)


def halves_of_shared_units(random, count):
    """All first halves lean one way and all second halves another, as their writers do."""
    points = random.normal(size=(count, 300)) + np.tile(
        random.normal(size=(2, 300)), (count // 2, 1)
    )
    return squareform(pdist(points, "sqeuclidean"))


@pytest.mark.parametrize("pools", [[4, 4], [6, 6], [8]])
def test_shared_units_bias_neither_divergence_nor_chance(pools):
    random, found = np.random.default_rng(0), []
    for _ in range(2000):
        squares = halves_of_shared_units(random, 4)
        rows = [in_order(count, number * count) for number, count in enumerate(pools)]
        ratio = chance_ratio(halves_of_shared_units(random, sum(pools)), rows, True)
        divergence, noise = divergence_and_noise(squares, in_order(4), True)
        naive = divergence_and_noise(squares, in_order(4))[0]
        found.append(np.array([divergence[0, 1], naive[0, 1], ratio * noise[0, 1]]) / noise[0, 1])
    ours, naive, chance = np.transpose(found)
    assert abs(ours.mean()) < 0.003 and naive.mean() < -0.2
    assert np.mean(ours <= chance) == pytest.approx(0.95, abs=0.015)


@pytest.fixture
def spaces():
    random = np.random.default_rng(0)
    base = random.normal(1, 1, (120, 6))
    vectors = base, base + random.normal(0, 0.4, base.shape)
    return [words.CentredModel.of(own, np.arange(80), np.arange(60, 120)) for own in vectors]


ROWS = np.arange(60), np.arange(60)


def test_word_loss_equals_the_dense_formula(spaces):
    a, b = spaces
    dense = np.square(a.words @ a.anchors.T - b.words @ b.anchors.T).sum(axis=1)
    np.testing.assert_allclose(words.squared_loss(a, b, ROWS), dense)


def test_half_losses_are_the_means_over_pairs_of_halves():
    vectors = np.random.default_rng(0).normal(1, 1, (4, 120, 6))
    spaces = [words.CentredModel.of(own, np.arange(80), np.arange(60, 120)) for own in vectors]
    rows = np.arange(40), np.arange(59, 19, -1)
    a1, a2, b1, b2 = (s.words[rows[n // 2]] @ s.anchors.T for n, s in enumerate(spaces))

    def mean_loss(*pairs):
        return np.mean([np.square(x - y).sum(axis=1) for x, y in pairs], axis=0)

    found = words.half_losses(
        words.HalfModels.of(*spaces[:2]), words.HalfModels.of(*spaces[2:]), rows
    )
    np.testing.assert_allclose(found[0], mean_loss((a1, b1), (a1, b2), (a2, b1), (a2, b2)))
    np.testing.assert_allclose(found[1], mean_loss((a1, a2), (b1, b2)))


def test_procrustes_cosine_equals_scipy(spaces):
    a, b = spaces
    rotated = b.words @ orthogonal_procrustes(b.anchors, a.anchors)[0]
    expected = 1 - (a.words * rotated).sum(axis=1)
    np.testing.assert_allclose(words.procrustes_distance(a, b, ROWS), expected)


def test_neighbour_overlap_equals_sets(spaces):
    def nearest(space, word):
        order = np.argsort(-space.anchors @ space.words[word])
        return set([anchor for anchor in order if anchor != 60 + word][:20])

    expected = [1 - len(nearest(spaces[0], w) & nearest(spaces[1], w)) / 20 for w in range(60)]
    np.testing.assert_allclose(words.neighbour_distance(*spaces, ROWS), expected)


def test_bands_remove_a_trend_in_frequency():
    random = np.random.default_rng(0)
    frequency, truth = random.uniform(3, 9, 6000), random.normal(size=6000)
    values = -frequency + truth * frequency / 10
    scores = Bands.fit(values, frequency).standardize(values, frequency)
    assert abs(stats.spearmanr(scores, frequency).statistic) < 0.03
    assert np.corrcoef(scores, truth)[0, 1] > 0.95


def test_null_p_values_are_uniform_and_reach_past_the_sample():
    random = np.random.default_rng(0)
    null = Null.fit(random.gumbel(size=20_000), random.uniform(3, 9, 20_000))
    p = null.p_values(random.gumbel(size=200_000), random.uniform(3, 9, 200_000))
    for level in (0.5, 0.05, 0.001):
        assert (p <= level).mean() == pytest.approx(level, rel=0.35)
    assert 0 < null.p_values(np.array([20.0]), np.array([5.0]))[0] < 1e-7


def test_a_lift_of_all_a_pairs_words_counts_only_beyond_half_a_deviation():
    random, like = np.random.default_rng(0), np.full(20_000, 5.0)
    null, values = Null.fit(random.normal(size=20_000), like), random.normal(size=20_000)
    assert (null.p_values(values + 0.4, like) < 0.05).mean() == pytest.approx(0.05, abs=0.01)
    assert (null.p_values(values + 1.5, like) < 0.05).mean() == pytest.approx(
        stats.norm.sf(1.645 - 1), abs=0.02
    )


def test_evidence_is_a_words_loss_against_its_own_noise():
    main, across, within = np.exp([[4.0], [2.0], [2.0]])
    assert words.evidence(main, across, within) == pytest.approx([4 / 2 + 2 / 2 - 0.75 * 2])


def test_q_is_simes_over_pairs_and_then_benjamini_hochberg():
    p = np.random.default_rng(0).random((40, 6)) ** 3
    combined = [stats.false_discovery_control(own).min() for own in p]
    np.testing.assert_allclose(q_values(p, np.full(40, 6)), stats.false_discovery_control(combined))


@given(st.lists(st.floats(0, 1), min_size=1, max_size=30))
def test_corrections_equal_scipy(p):
    p = np.array(p)
    expected = np.atleast_1d(stats.false_discovery_control(p))
    np.testing.assert_allclose(benjamini_hochberg(p), expected, atol=1e-12)
    assert simes(p[None], np.array([len(p)]))[0] == pytest.approx(expected.min(), abs=1e-12)


def summed(scores, p, shares):
    """Totals over slices' pairs, built in some shares and merged. NaN marks an unscored word."""
    slices, size = len(scores), scores.shape[2]
    pairs = list(combinations(range(slices), 2))
    whole = Totals(size, 1, len(pairs), slices)
    for share in range(shares):
        part = Totals(size, 1, len(pairs), slices)
        for a, b in pairs[share::shares]:
            ids = np.flatnonzero(~np.isnan(scores[a, b]))
            part.add(PairWords(a, b, ids, (ids, ids), {"score": scores[a, b, ids]}, p[a, b, ids]))
        whole.merge(part, np.arange(size))
    return whole


@pytest.mark.parametrize("shares", [1, 4])
def test_totals_equal_keeping_every_pair(shares):
    random = np.random.default_rng(0)
    scores, p = random.normal(size=(7, 7, 50)), random.random((7, 7, 50))
    scores[random.random(scores.shape) < 0.2] = np.nan
    totals, upper = summed(scores, p, shares), np.triu_indices(7, 1)
    np.testing.assert_allclose(
        totals.sums.sums[0] / totals.sums.pairs, np.nanmean(scores[upper], axis=0)
    )
    assert (totals.top.found[1] == upper[1][np.nanargmax(scores[upper], axis=0)]).all()
    kept = [p[upper][~np.isnan(scores[upper][:, w]), w] for w in range(50)]
    expected = [stats.false_discovery_control(own).min() for own in kept]
    np.testing.assert_allclose(simes(totals.smallest.p, totals.sums.pairs), expected)


def test_dates_find_a_step_and_span_a_gap():
    scores = np.random.default_rng(0).normal(0, 0.3, (8, 8, 8))
    for word in range(1, 8):
        scores[:word, word:, word] += 3
    scores[:3, 3:, 0] += 3
    scores[3:5, :, 0] = scores[:, 3:5, 0] = np.nan
    found = dates(summed(scores, np.ones_like(scores), 2))
    assert found.best.tolist() == found.latest.tolist() == [5, 1, 2, 3, 4, 5, 6, 7]
    assert found.earliest.tolist() == [3, 1, 2, 3, 4, 5, 6, 7] and found.is_supported.all()
    np.testing.assert_allclose(found.step, 3, atol=0.5)


def test_dates_need_evidence_and_their_ranges_cover_the_truth():
    random = np.random.default_rng(0)
    scores = random.normal(size=(8, 8, 3001))
    scores[:, :, 1000:2000] += 2  # These differ in every pair.
    scores[:3, 3:, 2000:] += 2.5
    scores[:, :, -1] = np.nan
    scores[2, 3, -1] = 9
    found = dates(summed(scores, np.ones_like(scores), 1))
    assert found.is_supported[:2000].mean() < 0.1 and not found.is_supported[-1]
    assert found.is_supported[2000:].mean() > 0.9
    assert ((found.earliest <= 3) & (found.latest >= 3))[2000:].mean() > 0.95

import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numba import njit
from scipy.special import expit
from scipy.stats import chisquare

from langvar.embed.lanes import LANES, padded
from langvar.embed.sampling import advance, alias_table, draw, thin, thinning_table
from langvar.embed.steps import SPARE, cbow, held_for, skipgram, stride_for


def matrices(size, scale=1.0):
    """Two matrices of 40 rows, padded with zeros, whose dot products reach into the tails."""
    both = np.zeros((2, 40, padded(size)), np.float32)
    both[:, :, :size] = np.random.default_rng(size).normal(
        0, scale * (9 / size) ** 0.25, (2, 40, size)
    )
    return both


def window_step(width, outputs):
    stride, held = stride_for(outputs), held_for(outputs)

    @njit
    def step(inner, outer, context, targets, rate):
        size, context = len(context), np.append(context, np.zeros(SPARE, np.int64))
        grid = np.zeros(len(context) * stride, np.float32)
        skipgram(inner, outer, context, size, targets, grid, rate, width, outputs, stride, held)

    return step


@pytest.mark.parametrize(("size", "negative"), [(8, 1), (50, 3), (64, 7), (13, 10), (20, 17)])
def test_skipgram_step_equals_numpy(size, negative):
    inner, outer = matrices(size)
    context, rate = np.array([3, 9, 0, 17, 39]), 0.05
    targets = np.arange(5, 6 + negative)
    if negative > 1:
        targets[-1] = targets[1]  # A negative drawn twice counts twice.

    labels = np.arange(len(targets)) == 0
    gradient = rate * (labels - expit(inner[context] @ outer[targets].T))
    expected_inner, expected_outer = inner.copy(), outer.copy()
    expected_inner[context] += gradient @ outer[targets]
    np.add.at(expected_outer, targets, gradient.T @ inner[context])

    width = padded(size)
    assert np.abs(expected_inner - inner).max() > 0.02
    window_step(width, len(targets))(
        inner.ravel(), outer.ravel(), context * width, targets * width, rate
    )
    np.testing.assert_allclose(inner, expected_inner, atol=2e-4)
    np.testing.assert_allclose(outer, expected_outer, atol=2e-4)
    assert not inner[:, size:].any()


@pytest.mark.parametrize(("size", "negative"), [(16, 2), (100, 5), (13, 10)])
def test_cbow_step_equals_numpy(size, negative):
    inner, outer = matrices(size)
    context, targets, rate = np.array([3, 9, 3, 17, 39]), np.arange(5, 6 + negative), 0.05
    mean = inner[context].mean(axis=0)
    gradient = rate * ((targets == targets[0]) - expit(outer[targets] @ mean))
    expected_inner, expected_outer = inner.copy(), outer.copy()
    np.add.at(expected_inner, context, gradient @ outer[targets])
    expected_outer[targets] += np.outer(gradient, mean)

    width, parts, outputs = padded(size), padded(size) // LANES, len(targets)

    @njit
    def step(inner, outer, context, targets):
        grid = np.zeros(16, np.float32)
        cbow(inner, outer, context, len(context), targets, grid, rate, parts, outputs)

    assert np.abs(expected_inner - inner).max() > 0.02
    step(inner.ravel(), outer.ravel(), context * width, targets * width)
    np.testing.assert_allclose(inner, expected_inner, atol=2e-4)
    np.testing.assert_allclose(outer, expected_outer, atol=2e-4)


@pytest.mark.skipif(LANES == 8, reason="the tests above had eight lanes already")
def test_the_steps_on_a_processor_without_avx512():
    chosen = "step_equals_numpy and (50-3 or 13-10)"
    command = [sys.executable, "-m", "pytest", __file__, "-q", "-k", chosen]
    environment = os.environ | {"NUMBA_CPU_NAME": "generic"}
    ended = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert "3 passed" in ended.stdout and ended.returncode == 0, ended.stdout


@given(st.lists(st.integers(1, 10**6) | st.integers(1, 4), min_size=1, max_size=60))
def test_alias_table_holds_the_distribution(weights):
    weights = np.array(weights, float)
    table = alias_table(weights)
    keep = table[:, 0] / 2**31
    implied = keep + np.bincount(table[:, 1], 1 - keep, len(weights))
    np.testing.assert_allclose(implied / len(weights), weights / weights.sum(), atol=1e-8)


def test_draws_follow_the_table():
    @njit
    def counted(table, state):
        counts = np.zeros(len(table))
        for _ in range(500_000):
            state = advance(state)
            counts[draw(state, table)] += 1
        return counts

    weights = 1 / np.arange(1, 200) ** 0.75
    counts = counted(alias_table(weights), np.uint64(1))
    assert chisquare(counts, weights / weights.sum() * counts.sum()).pvalue > 0.001


def test_thinning_keeps_what_gensim_keeps():
    from gensim.models import Word2Vec

    counts = np.array([90_000, 9_000, 900, 90, 2])
    model = Word2Vec(min_count=3, sample=1e-3)
    model.build_vocab_from_freq({str(token): int(count) for token, count in enumerate(counts)})
    expected = [model.wv.get_vecattr(str(token), "sample_int") / 2**32 for token in range(4)]

    tokens = np.repeat(np.arange(5, dtype=np.int32), 100_000)
    rows, ends = np.empty_like(tokens), np.empty(5, np.int64)
    table = thinning_table(counts, np.arange(4), 1e-3)
    thin(tokens, np.arange(6) * 100_000, table, np.uint64(7), rows, ends)
    np.testing.assert_allclose(np.diff(ends, prepend=0) / 100_000, [*expected, 0], atol=0.005)

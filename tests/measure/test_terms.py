"""The formulas of Zhou et al. on examples small enough to work by hand, and the metrics."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import ndcg_score

from langvar import LangvarError
from langvar.measure import agreement, terms
from langvar.read.gold import read_gold


def test_weighted_jaccard():
    cosines = np.array([[0.9, 0.6, 0.2, -0.5, -np.inf], [0.3, -0.2, 0.8, -0.1, -np.inf]])
    near = terms.neighbourhoods(cosines, 3)
    assert near.astype(int).tolist() == [[1, 1, 1, 0, 0], [1, 0, 1, 1, 0]]
    # Minima 0.3 + 0 + 0.2; maxima 0.9 + 0.6 + 0.8. A negative cosine weighs nothing.
    weights = np.where(near, cosines.clip(0), 0)
    assert terms.jaccard_distances(weights)[0, 1] == pytest.approx(1 - 0.5 / 2.3)
    assert terms.neighbourhoods(cosines, 99).sum() == 8


def test_term_to_field_similarity():
    cosines, near = np.array([[0.5, 0.8, 0.4, 0.9]]), np.array([[True, True, True, False]])
    shares, fields = np.array([0.1, 0.2, 0.3, 0.4]), np.array([0, 1, 1, 1])
    # Field 0: 0.5 x 0.1. Field 1: (0.8 x 0.2 + 0.4 x 0.3) / 2. Field 2 has no near term.
    found = terms.field_similarities(cosines, near, shares, fields, 3)
    np.testing.assert_allclose(found, [[0.05, 0.14, 0]])


def test_field_dis():
    half = (math.sqrt(math.e) - 1) / (math.e - 1)
    np.testing.assert_allclose(terms.field_dis(np.array([0, 0.5, 1])), [1, half, 0])
    # (2 + 4) / 2 / sqrt(4 x 9) = 0.5
    readable = terms.readable_field_dis(np.array([[4e-5, 2e-5], [4e-5, 9e-5]]))
    np.testing.assert_allclose(readable, [[0, half], [half, 0]], atol=1e-12)


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 6)), min_size=2), st.integers(1, 12))
def test_ndcg_equals_scikit_learn_with_ties(pairs, rank):
    gains, scores = np.array([(1, 3), *pairs], float).T
    assert agreement.ndcg(gains, scores, rank) == pytest.approx(
        ndcg_score([gains], [scores], k=rank)
    )


def test_the_interval_is_near_fishers():
    gold, noise = np.random.default_rng(0).normal(size=(2, 400))
    expected = stats.pearsonr(gold, gold + noise).confidence_interval()
    assert agreement.interval(agreement.pearson, gold, gold + noise) == pytest.approx(
        expected, abs=0.02
    )


@pytest.mark.parametrize(
    "text",
    [
        "attack_nn\t0.5\nbank\t-1\n",
        "\ufeffword,score\r\nattack_nn,0.5\r\n\r\nbank,-1,\r\n",
        "# votes\nattack_nn +1 +1 +1 -1\nbank −1 -1",
        '"attack_nn";1\nbank;-1\nattack_nn;0',
    ],
)
def test_gold_layouts(tmp_path, text):
    (tmp_path / "gold").write_bytes(text.encode())
    assert read_gold(str(tmp_path / "gold")) == {"attack_nn": 0.5, "bank": -1}


@pytest.mark.parametrize("line", ["bank\t0,5", "bank", "bank\tnan", "river bank\t1"])
def test_bad_gold_is_located(tmp_path, line):
    (tmp_path / "gold").write_text(f"\n{line}\nword\t1")
    with pytest.raises(LangvarError, match="gold, line 2"):
        read_gold(str(tmp_path / "gold"))

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import orthogonal_procrustes
from scipy.sparse.csgraph import laplacian
from scipy.spatial.distance import jensenshannon, pdist, squareform
from scipy.stats import ortho_group

import langvar
from langvar.measure import anchor, procrustes
from langvar.measure.frequency import jensen_shannon
from langvar.measure.layout import laplacian_map

SHAPES = given(st.integers(1, 60), st.integers(1, 12), st.integers(1, 12), st.integers(0, 99))


def pair(n, d, k, seed):
    random = np.random.default_rng(seed)
    return random.normal(size=(n, d)), random.normal(size=(n, k))


def unit(matrix):
    return matrix / np.linalg.norm(matrix, axis=1, keepdims=True)


@SHAPES
def test_anchor_distance_equals_the_dense_formula(n, d, k, seed):
    E, F = pair(n, d, k, seed)
    dense = np.linalg.norm(E @ E.T - F @ F.T)
    assert langvar.anchor_distance(E, F, normalize=False) == pytest.approx(dense, abs=1e-6)
    dense = np.linalg.norm(unit(E) @ unit(E).T - unit(F) @ unit(F).T)
    assert langvar.anchor_distance(E, F) == pytest.approx(dense, abs=1e-6)


@pytest.mark.parametrize("chunk", [1, 7, 1000])
def test_products_do_not_depend_on_chunking(monkeypatch, chunk):
    monkeypatch.setattr(anchor, "_CHUNK_ANCHORS", chunk)
    left, right = pair(50, 3, 5, 0), pair(50, 4, 2, 1)
    for E, row in zip(left, anchor.products(left, right), strict=True):
        for F, product in zip(right, row, strict=True):
            np.testing.assert_allclose(product, E.T @ F, atol=1e-12)


def test_a_rotation_is_no_distance():
    E = pair(3000, 20, 1, 0)[0].astype(np.float32)
    assert langvar.anchor_distance(E, E @ ortho_group.rvs(20, random_state=0)) < 1e-3


def test_rows_must_match():
    with pytest.raises(ValueError, match="same words"):
        langvar.anchor_distance(np.ones((3, 2)), np.ones((4, 2)))


@pytest.mark.parametrize("method", ["svd", "gradient"])
@SHAPES
def test_procrustes_equals_scipy(method, n, d, k, seed):
    E, F = pair(n, d, k, seed)
    wide = [np.pad(matrix, [(0, 0), (0, max(d, k) - matrix.shape[1])]) for matrix in (E, F)]
    rotation, trace = orthogonal_procrustes(wide[1], wide[0])
    products = [E.T @ F, np.eye(3, 14)]  # Of any shapes.
    assert procrustes.best_traces(products, method) == pytest.approx([trace, 3], rel=1e-7)
    assert procrustes.best_traces(products, rough=True) == pytest.approx([trace, 3], rel=1e-6)
    if n > d == k:
        np.testing.assert_allclose(procrustes.rotation(E.T @ F, method), rotation, atol=1e-5)


@given(st.integers(0, 99))
def test_jensen_shannon_equals_scipy(seed):
    counts = np.random.default_rng(seed).poisson(1.0, (2, 30))
    p, q = counts / counts.sum(axis=1, keepdims=True)
    both = (p > 0) & (q > 0)
    assert jensen_shannon(p[both], q[both]) == pytest.approx(jensenshannon(p, q, 2) ** 2)


def test_map_is_the_laplacian_embedding():
    distances = squareform(pdist(np.random.default_rng(0).normal(size=(12, 3))))
    weights = np.exp(-distances / np.median(squareform(distances)))
    root = np.sqrt(weights.sum(axis=1))
    expected = np.linalg.eigh(laplacian(weights) / np.outer(root, root))[1][:, 1:3]
    np.testing.assert_allclose(np.abs(laplacian_map(distances).T @ expected), np.eye(2), atol=1e-9)


def test_map_rises_along_a_line():
    line = np.arange(7.0)
    assert (np.diff(laplacian_map(np.abs(line[:, None] - line))[1:-1, 0]) > 0).all()


def test_map_of_two_slices_and_of_equal_slices():
    (x, y) = laplacian_map(np.array([[0, 3.0], [3.0, 0]])).T
    assert x[0] < 0 < x[1] and not y.any()
    assert not laplacian_map(np.full((4, 4), -1e-4)).any()
    lone = np.zeros((5, 5))
    lone[4, :4] = lone[:4, 4] = 1
    points = laplacian_map(lone)
    np.testing.assert_allclose(points[:4], points[[0] * 4], atol=1e-9)
    assert points[4, 0] > points[0, 0]

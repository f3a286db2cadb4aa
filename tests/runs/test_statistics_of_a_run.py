"""The corrected figures of a run, worked out again densely from the models that it stored."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import langvar
from langvar.store.anchors import read_anchors
from langvar.store.models import ModelReader
from tests import synthetic
from tests.stored import inside

pytestmark = pytest.mark.usefixtures("no_report")


@pytest.fixture(scope="module", params=["nested", "shared"])
def result(request, tmp_path_factory):
    frame = pd.DataFrame(synthetic.records([2000, 2002, 2010, 2011], tokens=8000))
    frame["author"] = frame.index % 40 + (frame["year"] * 100 if request.param == "nested" else 0)
    job = {"by": "year", "unit": "author", "analyses": "distances", "train.vector_size": 8}
    return langvar.run(frame, out=tmp_path_factory.mktemp("run"), until="distances", **job)


@pytest.fixture(scope="module")
def squared(result):
    """d² between two models."""
    run = inside(result)
    words = read_anchors(run.folder, run.catalog.anchors.attempt_dir, halves=True)
    assert len(words) == result.summary["divergence_anchors"] < result.summary["anchors"]

    def cosines(model):
        rows = ModelReader(run.folder, model).vectors_of(words).astype(float)
        rows /= np.linalg.norm(rows, axis=1, keepdims=True)
        rows -= rows.mean(axis=0)
        rows /= np.linalg.norm(rows, axis=1, keepdims=True)
        return rows @ rows.T

    known = {model: cosines(model) for model in run.catalog.halves}
    return lambda first, second: np.mean(np.square(known[first] - known[second]))


def corrected(squared, a1, a2, b1, b2, is_shared):
    across = [squared(a1, b2), squared(a2, b1)] + [squared(a1, b1), squared(a2, b2)] * (
        not is_shared
    )
    noise = (squared(a1, a2) + squared(b1, b2)) / 2
    return np.mean(across) - noise, noise


def test_divergence_noise_and_rate(result, squared):
    run = inside(result)
    assert len(result.distances) == 6
    for pair in result.distances.itertuples():
        halves = *run.trained(pair.a).halves, *run.trained(pair.b).halves
        expected = corrected(squared, *halves, run.catalog.shares_units)
        assert (pair.divergence, pair.noise) == pytest.approx(expected)
    np.testing.assert_allclose(result.changes["rate"], result.changes["divergence"] / [2, 8, 1])


def test_chance_is_the_spread_over_every_pairing_of_control_halves(result, squared):
    catalog = inside(result).catalog
    (pool,) = catalog.controls
    firsts, seconds = zip(*(control.halves for control in pool), strict=True)
    pairings, freedom = permutations(firsts + seconds, 4), 20
    if catalog.shares_units:
        sides = [(one, two) for one in permutations(firsts, 2) for two in permutations(seconds, 2)]
        pairings, freedom = [(a1, a2, b1, b2) for (a1, b1), (a2, b2) in sides], 9
    table = {(x, y): squared(x, y) for x, y in permutations(firsts + seconds, 2)}
    found = [corrected(lambda *key: table[key], *four, catalog.shares_units) for four in pairings]
    divergences, noises = np.transpose(found)
    ratio = stats.t.ppf(0.95, freedom) * np.sqrt(np.mean(divergences**2)) / noises.mean()
    np.testing.assert_allclose(result.distances["chance"], ratio * result.distances["noise"])


def test_every_model_starts_from_its_own_random_vectors(tmp_path):
    frame = pd.DataFrame(synthetic.records([2000, 2001], tokens=3000))
    job = {"by": "year", "until": "vectors", "train.alpha": 1e-9, "train.epochs": 1}
    run = inside(langvar.run(frame, out=tmp_path, **job))
    models = [*run.catalog.mains, *run.catalog.halves]
    starts = {tuple(ModelReader(run.folder, model).vectors(1)[0].round(4)) for model in models}
    assert len(starts) == len(models) == 14

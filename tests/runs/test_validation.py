"""Small, seeded versions of the checks in benchmarks/validation, on generated text."""

import numpy as np
import pytest

from benchmarks.validation import checks
from benchmarks.validation.corpus import Corpus
from tests import synthetic

pytestmark = pytest.mark.usefixtures("no_report")


def study(slices, tokens, epochs=12, **keys):
    corpus = Corpus(synthetic.WORDS, slices)
    keys["settings"] = {"train.vector_size": 32, "train.epochs": epochs}
    return checks.Study(corpus, (min(slices), max(slices)), tokens, planted=12, **keys)


@pytest.fixture(scope="module")
def drifting():
    slices = {str(2000 + n): synthetic.documents(200_000, n, 0.03 * n) for n in range(4)}
    return study(slices, 100_000)


@pytest.fixture(scope="module")
def uniform():
    return study({name: synthetic.documents(300_000, n) for n, name in enumerate("ab")}, 100_000)


def test_unequal_parts_do_not_differ_but_seem_to_by_the_raw_method(drifting):
    figures = checks.unequal(drifting, 1)
    ours, raw = figures["largest distance, as a share of a real one"]
    assert ours < 0.1 and raw > 0.5
    assert figures["share of words at q <= 0.1"][0] <= 0.005


def test_thirty_random_slices_stay_under_chance(uniform):
    figures = checks.thirty(uniform, 1)
    assert 0.85 <= figures["share of pairs under chance"][0] < 1
    assert figures["share of words at q <= 0.1"][0] <= 0.005


def test_planted_words_are_found(uniform):
    runs = [checks.planted(uniform, seed) for seed in range(1, 7)]
    mean = {name: np.mean([run[name][0] for run in runs]) for name in runs[0]}
    assert mean["average precision"] >= 0.6
    assert mean["planted words found at q <= 0.1"] >= 0.4
    assert mean["false among those flagged"] <= 0.2


def test_planted_words_are_dated():
    """With less text, some of the words miss q <= 0.1, and so get no date."""
    years = {str(2000 + n): synthetic.documents(210_000, n) for n in range(4)}
    still = study(years, 400_000, epochs=6)
    assert checks.dating(still, 1)["dated to the right slice, 75% of uses changed"][0] == 1


def test_groups_show_through_unequal_sizes():
    slices = {
        f"{group}{size}": synthetic.documents(size, [size, int(drift * 10)], drift)
        for group, drift in (("x", 0), ("y", 0.1))
        for size in (30_000, 60_000, 120_000)
    }
    figures = checks.grouping(study(slices, 0, groups=[["x*"]]), 1)
    ours, raw = figures["AUC, across groups against within"]
    assert ours == 1 and raw < 0.9

"""Checks on real text in which nothing differs but who wrote it.

A figure is a pair: langvar with the corpus's unit, and with documents taken to be independent.
"""

import numpy as np

from benchmarks.validation.checks import NONE, Figures, Study
from benchmarks.validation.corpus import size


def _placebo(study: Study, seed: int, whole_units: float) -> Figures:
    """That share of the groups gets whole units. The others share out their units' documents."""
    random, corpus = np.random.default_rng(seed), study.corpus
    documents = [document for own in corpus.slices.values() for document in own]
    units = np.array([unit for name in corpus.slices for unit in corpus.units[name]], np.uint64)
    if not units.any():
        raise SystemExit("This check needs units. Give --unit.")
    distinct, numbers = np.unique(units, return_inverse=True)
    groups = random.permutation(len(distinct))[numbers] % study.placebo_groups
    first_shared = round(whole_units * study.placebo_groups)
    shared = groups >= first_shared
    if shared.any():
        groups[shared] = random.integers(first_shared, study.placebo_groups, shared.sum())
    groups[units == 0] = random.integers(study.placebo_groups, size=np.count_nonzero(units == 0))
    used = random.random(len(documents)) < study.tokens / size(documents)
    rows = {f"group{n}": np.flatnonzero(used & (groups == n)) for n in range(study.placebo_groups)}
    slices = {name: [documents[row] for row in own] for name, own in rows.items()}

    def shares(**settings: object) -> tuple[float, float]:
        with study.run(slices, seed, **settings) as result:
            above = result.distances.eval("divergence > chance").mean()
            return above, (result.words()["q"] <= 0.1).mean()

    ours = shares(units={name: units[own].tolist() for name, own in rows.items()})
    naive = shares() if study.runs_without_units else (NONE, NONE)
    return {
        "percent of pairs above chance": (100 * ours[0], 100 * naive[0]),
        "percent of words at q <= 0.1": (100 * ours[1], 100 * naive[1]),
    }


def random_units(study: Study, seed: int) -> Figures:
    """Each unit is put in one of some groups at random."""
    return _placebo(study, seed, whole_units=1)


def spanning_units(study: Study, seed: int) -> Figures:
    """Each unit's documents are spread over the groups at random."""
    return _placebo(study, seed, whole_units=0)


def mixed_units(study: Study, seed: int) -> Figures:
    """Half of the groups have units of their own, and the others share theirs."""
    return _placebo(study, seed, whole_units=0.5)


PLACEBOS = {
    check.__name__.replace("_", "-"): check for check in (random_units, spanning_units, mixed_units)
}

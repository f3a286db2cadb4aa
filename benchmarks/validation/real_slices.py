"""Checks that real differences survive when whole units, not documents, are the evidence."""

from fnmatch import fnmatch

import numpy as np
from scipy.stats import spearmanr

from benchmarks.validation.checks import NONE, Figures, Study


def times(study: Study, seed: int) -> Figures:
    """The corpus's own slices of time, with its units."""
    slices = study.corpus.slices
    units = {name: list(study.corpus.units[name]) for name in slices}
    with study.run(slices, seed, units=units, until="distances") as result:
        pairs, x = result.distances, result.slices.set_index("slice")["x"]
    position = {name: number for number, name in enumerate(slices)}
    far = pairs[(pairs["a"].map(position) - pairs["b"].map(position)).abs() >= 2]
    return {
        "share above chance, two or more slices apart": (
            far.eval("divergence > chance").mean(),
            NONE,
        ),
        "Spearman of the map's x with time": (abs(spearmanr(x, x.index.map(position))[0]), NONE),
    }


def sides(study: Study, seed: int) -> Figures:
    """Two groups of the corpus's slices, each pooled into one, with its units."""
    if len(study.groups) != 2:
        raise SystemExit("This check compares two sides. Give --group twice.")
    corpus, slices, units = study.corpus, {}, {}
    for side, patterns in zip(("first", "second"), study.groups, strict=True):
        names = [name for name in corpus.slices if any(fnmatch(name, one) for one in patterns)]
        slices[side] = [document for name in names for document in corpus.slices[name]]
        units[side] = [unit for name in names for unit in corpus.units[name]]
    with study.run(slices, seed, units=units) as result:
        ratio = result.distances.eval("divergence / chance").item()
        flagged = np.count_nonzero(result.words()["q"] <= 0.1)
    return {"divergence over chance": (ratio, NONE), "words at q <= 0.1": (flagged, NONE)}


REAL_SLICES = {"times": times, "sides": sides}

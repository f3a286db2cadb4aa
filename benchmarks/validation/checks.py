"""Each check arranges a truth in a corpus, runs langvar on it, and gives figures by name.

A figure is a pair: langvar's default method, and the raw method (NaN where that has none).
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatch
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

import langvar
from benchmarks.validation import planting
from benchmarks.validation.corpus import Corpus, Documents, random_parts, running, size
from benchmarks.validation.statistics import auc, follows_size

Figures = dict[str, tuple[float, float]]
NONE = float("nan")
_RAW = {"controls": False, "train.epochs": 5, "until": "distances"}


@dataclass
class Study:
    corpus: Corpus
    #: Two slices that really differ. The first is also split into random parts.
    apart: tuple[str, str]
    #: Tokens in each slice of the planted test; the other checks scale with it.
    tokens: int = 2_750_000
    planted: int = 60
    #: Patterns for groups of like slices. Those that none matches form one more group.
    groups: Sequence[Sequence[str]] = ()
    #: Random groups of units, which have `tokens` between them.
    placebo_groups: int = 6
    runs_without_units: bool = False
    settings: dict[str, Any] = field(default_factory=dict)

    def run(self, slices: dict[str, Documents], seed: int, **settings: Any) -> Any:
        seeds = {"seed": seed, "train.seed": seed, "analyses": ["distances", "words"]}
        return running(self.corpus.words, slices, **{**self.settings, **seeds, **settings})

    def names(self, ids: np.ndarray) -> list[str]:
        return [self.corpus.words[word] for word in ids]


def _no_difference(study: Study, parts: list[Documents], seed: int) -> Figures:
    slices = {f"part{number}": part for number, part in enumerate(parts)}
    with study.run(slices, seed) as result:
        pairs, words, budget = result.distances, result.words(), result.summary["budget"]
    with study.run(slices, seed, **_RAW) as result:
        raw = _raw_squares(result)

    random = np.random.default_rng(seed)
    real = {
        name: random_parts(study.corpus.slices[name], [budget], random)[0] for name in study.apart
    }
    with study.run(real, seed, until="distances") as result:
        real_divergence = result.distances["divergence"][0]
    with study.run(real, seed, **_RAW) as result:
        real_raw = _raw_squares(result)[0]
    shares = pairs["divergence"].abs() / real_divergence, raw / real_raw
    return {
        "mean distance, as a share of a real one": (shares[0].mean(), shares[1].mean()),
        "largest distance, as a share of a real one": (shares[0].max(), shares[1].max()),
        "share of pairs under chance": ((pairs["divergence"] <= pairs["chance"]).mean(), NONE),
        "share of words at q <= 0.1": ((words["q"] <= 0.1).mean(), NONE),
    }


def _raw_squares(result: langvar.Result) -> pd.Series:
    return (result.distances["anchor"] / len(result.anchors)) ** 2


def unequal(study: Study, seed: int) -> Figures:
    """Two random parts of one slice, one three times the other."""
    documents = study.corpus.slices[study.apart[0]]
    quarter = size(documents) // 4
    parts = random_parts(documents, [quarter, 3 * quarter], np.random.default_rng(seed))
    return _no_difference(study, parts, seed)


def thirty(study: Study, seed: int) -> Figures:
    """Thirty random slices of the corpus, every third of them three times the others."""
    unit = min(study.tokens // 4, size(study.corpus.documents) // 51)
    parts = random_parts(
        study.corpus.documents, [unit, unit, 3 * unit] * 10, np.random.default_rng(seed)
    )
    return _no_difference(study, parts, seed)


def coverage(study: Study, seed: int) -> Figures:
    """Ten independent runs on two small random parts of one slice, one three times the other."""
    documents, unit = study.corpus.slices[study.apart[0]], study.tokens // 25
    under = []
    for repeat in range(10 * seed, 10 * seed + 10):
        small, large = random_parts(documents, [unit, 3 * unit], np.random.default_rng(repeat))
        with study.run({"small": small, "large": large}, repeat, until="distances") as result:
            under.append(result.distances.eval("divergence <= chance")[0])
    return {"share of pairs under chance": (np.mean(under), NONE)}


def many_small(study: Study, seed: int) -> Figures:
    """300 random slices, of which the nth is 1/n of the largest. Most are too small for a model."""
    sizes = [study.tokens // (3 * rank) for rank in range(1, 301)]
    parts = random_parts(study.corpus.documents, sizes, np.random.default_rng(seed))
    slices = {f"part{number}": part for number, part in enumerate(parts)}
    with study.run(slices, seed, until="distances") as result:
        pairs = result.distances
    return {
        "slices with a model": (len({*pairs["a"], *pairs["b"]}), NONE),
        "share of pairs under chance": ((pairs["divergence"] <= pairs["chance"]).mean(), NONE),
    }


def _plant_in_last(study: Study, parts: list[Documents], seed: int, truth: bool) -> Figures:
    """`truth` says that nothing else differs, so that any other word flagged is false."""
    random = np.random.default_rng([seed, 1])
    plan = planting.choose(parts, random, study.planted)
    parts = [*parts[:-1], planting.plant(parts[-1], plan, random)]
    planted = set(study.names(plan.targets))
    with study.run({f"part{number}": part for number, part in enumerate(parts)}, seed) as result:
        words = result.words(measure="procrustes")
        overlap = result.words(measure="neighbours")
    score, loss, cosine = (
        planting.average_precision(words, measure, planted)
        for measure in ("score", "distance", "procrustes")
    )
    found, false = planting.flagged(words, planted)
    top = words.nlargest(len(words) // 20, "score"), words.nlargest(len(words) // 20, "distance")
    figures = {
        "average precision": (score, loss),
        "average precision of Procrustes cosine": (NONE, cosine),
        "average precision of neighbour overlap": (
            NONE,
            planting.average_precision(overlap, "neighbours", planted),
        ),
        "planted words in the top 5%": tuple(
            t["word"].isin(planted).sum() / len(planted) for t in top
        ),
        "planted words found at q <= 0.1": (found, NONE),
    }
    return figures | ({"false among those flagged": (false, NONE)} if truth else {})


def planted(study: Study, seed: int) -> Figures:
    """Words planted into one of two random slices."""
    parts = random_parts(study.corpus.documents, [study.tokens] * 2, np.random.default_rng(seed))
    return _plant_in_last(study, parts, seed, truth=True)


def planted_in_six(study: Study, seed: int) -> Figures:
    """Words planted into one of six random slices of half the size."""
    parts = random_parts(
        study.corpus.documents, [study.tokens // 2] * 6, np.random.default_rng(seed)
    )
    return _plant_in_last(study, parts, seed, truth=True)


def planted_in_real(study: Study, seed: int) -> Figures:
    """Words planted into one of two slices that really differ, where real changes compete."""
    slices, random = (
        [study.corpus.slices[name] for name in study.apart],
        np.random.default_rng(seed),
    )
    tokens = min(study.tokens, *map(size, slices))
    return _plant_in_last(
        study, [random_parts(own, [tokens], random)[0] for own in slices], seed, False
    )


def dating(study: Study, seed: int) -> Figures:
    """Words planted into the corpus's own slices of time, from a random one on."""
    random, tokens = np.random.default_rng(seed), study.tokens // 2
    slices = {
        name: random_parts(documents, [tokens], random)[0]
        for name, documents in study.corpus.slices.items()
        if size(documents) >= tokens
    }
    names = list(slices)
    start = int(random.integers(1, len(names)))
    plan = planting.choose(list(slices.values()), random, study.planted)
    for name in names[start:]:
        slices[name] = planting.plant(slices[name], plan, random)
    targets = study.names(plan.targets)
    with study.run(slices, seed) as result:
        dated = result.words().set_index("word")["changed_at"].reindex(targets)
        steps = {b: result.words(a, b).set_index("word")["distance"] for a, b in pairwise(names)}
    raw = pd.DataFrame(steps).reindex(targets).fillna(0).idxmax(axis=1)
    right = (dated == names[start]).to_numpy(), (raw == names[start]).to_numpy()
    return {
        f"dated to the right slice, {strength:.0%} of uses changed": (
            right[0][plan.strengths == strength].mean(),
            right[1][plan.strengths == strength].mean(),
        )
        for strength in planting.STRENGTHS
    } | {"dated to a wrong slice": ((dated.notna() & ~right[0]).mean(), 1 - right[1].mean())}


def grouping(study: Study, seed: int) -> Figures:
    """Whether the corpus's own slices are closer within known groups, whatever their sizes."""

    def group(name: str) -> int:
        matches = [any(fnmatch(name, pattern) for pattern in own) for own in study.groups]
        return [*matches, True].index(True)

    def figures(measure: str, **settings: Any) -> tuple[float, float]:
        with study.run(study.corpus.slices, seed, **settings) as result:
            pairs, bias = result.distances, follows_size(result.distances, measure, result)
        across = pairs["a"].map(group) != pairs["b"].map(group)
        return auc(pairs[measure][across], pairs[measure][~across]), bias

    ours, raw = figures("divergence", until="distances"), figures("anchor", **_RAW)
    return {
        "AUC, across groups against within": (ours[0], raw[0]),
        "Spearman with the gap in log size": (ours[1], raw[1]),
    }


CHECKS = {
    check.__name__.replace("_", "-"): check
    for check in (
        unequal,
        thirty,
        coverage,
        many_small,
        planted,
        planted_in_six,
        planted_in_real,
        dating,
        grouping,
    )
}

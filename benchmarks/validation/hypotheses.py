"""Checks of studies, axes, contrasts, keyness and `nearest` on the corpora of docs/validation.md.

python -m benchmarks.validation.hypotheses DATA [--checks placebo] [--seeds 3]
"""

import contextlib
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import stats

import langvar
from benchmarks.validation.corpus import Corpus, Documents, load, random_parts, running
from benchmarks.validation.shifts import Figures, Setup, main, random_groups
from langvar.questions.contrasts import contrast
from langvar.questions.whole_slices import shift_between
from langvar.read.source import Source
from langvar.store.stored_run import StoredRun
from langvar.uses import TooFewUses
from langvar.uses import corpus as stored

GROUPS = [f"group{number}" for number in range(12)]
_TARGETS = 16


def _targets(result: langvar.Result, random: np.random.Generator) -> Iterator[str | list[str]]:
    """Words, phrases, patterns and lists in turn, from words with 200 uses or more."""
    words = result.shifts().query("count >= 200")["word"].sort_values().to_numpy()
    for number in range(_TARGETS):
        word, *others = random.choice(words, 3, replace=False)
        yield [word, f"* {word}", f"{word[:5]}*", [word, *others]][number % 4]


def _in_studies(result: langvar.Result, random: np.random.Generator, **control: str) -> dict:
    """Each question's p, for some targets."""
    common = result.shifts().nlargest(1500, "count")["word"].to_numpy()
    found: dict[str, list[float]] = {"targets": [], "axes": [], "contrasts of targets": []}
    for target in _targets(result, random):
        study, ends = result.study(target, **control), random.choice(common, (2, 4), replace=False)
        with contextlib.suppress(TooFewUses):
            found["targets"] += study.pairs["p"].tolist()
            found["axes"] += study.axis_pairs(*ends)["p"].tolist()
            sides = sorted({*study.pairs["a"], *study.pairs["b"]})
            for first, second in _pairs_of_pairs(sides, random, 40 * (len(sides) >= 4)):
                found["contrasts of targets"].append(study.contrast(first, second)["p"][0])
    return found


def _pairs_of_pairs(names: list[str], random: np.random.Generator, count: int) -> Iterator[tuple]:
    """Half of them share a slice."""
    for number in range(count):
        a, b, c, d = random.choice(names, 4, replace=False)
        yield (a, b), (a if number % 2 else c, d)


def _of_slices(result: langvar.Result, contrasts: Iterable[Sequence]) -> list[float]:
    """`result.contrast` of each, reading a pair of slices only once."""
    shift = cache(partial(shift_between, stored.Corpus(StoredRun.at(result.location))))
    return [contrast(*map(sorted, both), shift)["p"][0] for both in contrasts]


def _log_likelihood(result: langvar.Result, words: pd.DataFrame, a: str, b: str) -> np.ndarray:
    """The usual test's q, which takes every token to be independent."""
    sizes = result.slices.set_index("slice")["tokens"][[a, b]].to_numpy()[:, None]
    counts = words[["count_a", "count_b"]].to_numpy().T
    expected = counts.sum(axis=0) * sizes / sizes.sum()
    return stats.false_discovery_control(stats.power_divergence(counts, expected, lambda_=0).pvalue)


def _percent(values: object, level: float) -> float:
    return 100 * float(np.mean(np.asarray(values) <= level))


def placebo(setup: Setup) -> Figures:
    """Twelve random groups of units, between which nothing differs. Figures are in percent."""
    found = {}
    for name, spanning in [("UN", False), ("UN", True), ("Reddit", False), ("Congress", False)]:
        random = setup.random()
        with random_groups(setup, name, len(GROUPS), spanning) as result:
            p = _in_studies(result, random)
            p["contrasts of slices"] = _of_slices(result, _pairs_of_pairs(GROUPS, random, 200))
            tables = {pair: result.keyness(*pair) for pair in list(combinations(GROUPS, 2))[::11]}
            usual = [_log_likelihood(result, words, *pair) for pair, words in tables.items()]
        words, which = pd.concat(tables.values()), name + ", units in all groups" * spanning
        found |= {f"{kind}, p < 0.05: {which}": _percent(own, 0.05) for kind, own in p.items()}
        found[f"keyness, p < 0.05: {which}"] = _percent(words["p"], 0.05)
        found[f"keyness, q <= 0.1: {which}"] = _percent(words["q"], 0.1)
        found[f"log-likelihood, q <= 0.1: {which}"] = _percent(np.concatenate(usual), 0.1)
    return dict(sorted(found.items()))


def _two_groups(setup: Setup, shares: dict[str, float]) -> tuple[Corpus, dict, dict]:
    """UN decades as slices such as `A/1970s`. A country is in A in so large a share of cases."""
    corpus, random, slices, units = setup.corpus("UN"), setup.random(), {}, {}
    countries = sorted({unit for decade in shares for unit in corpus.units[decade]})
    luck = dict(zip(countries, random.random(len(countries)), strict=True))
    for decade, share in shares.items():
        for document, unit in zip(corpus.slices[decade], corpus.units[decade], strict=True):
            name = f"{'A' if luck[unit] < share else 'B'}/{decade}"
            slices.setdefault(name, []).append(document)
            units.setdefault(name, []).append(unit)
    return corpus, slices, units


def mix(setup: Setup) -> Figures:
    """Random groups of countries, one mostly early and one mostly late. In percent."""
    corpus, slices, units = _two_groups(setup, {"1970s": 0.85, "1990s": 0.5, "2010s": 0.15})
    found = {}
    for by, control in [("part", {}), ("part,decade", {"control_for": "decade"})]:
        with running(corpus.words, slices, units, by=by, **setup.settings) as result:
            p = _in_studies(result, setup.random(), **control)
            found |= {
                f"--by {by}: targets, p < 0.05": _percent(p["targets"], 0.05),
                f"--by {by}: axes, p < 0.05": _percent(p["axes"], 0.05),
                f"--by {by}: shifts, p < 0.05": _percent(result.shifts("A", "B")["p"], 0.05),
                f"--by {by}: shifts, q <= 0.1": _percent(result.shifts("A", "B")["q"], 0.1),
                f"--by {by}: keyness, q <= 0.1": _percent(result.keyness("A", "B")["q"], 0.1),
            }
    return found


def gaps(setup: Setup) -> Figures:
    """Two random groups of countries change alike between decades. In percent."""
    decades = ["1970s", "1980s", "1990s", "2000s", "2010s"]
    corpus, slices, units = _two_groups(setup, dict.fromkeys(decades, 0.5))
    steps = [[(f"{one}/{a}", f"{one}/{b}") for one in "AB"] for a, b in combinations(decades, 2)]
    with running(corpus.words, slices, units, by="part,decade", **setup.settings) as result:
        of_targets = []
        for study in map(result.study, _targets(result, setup.random())):
            with contextlib.suppress(TooFewUses):
                of_targets += [study.contrast(*both)["p"][0] for both in steps]
        of_slices = _of_slices(result, steps)
    return {
        "contrasts of targets, p < 0.05": _percent(of_targets, 0.05),
        "contrasts of slices, p < 0.05": _percent(of_slices, 0.05),
    }


def _with_phrase(
    documents: Documents, phrase: np.ndarray, donor: np.ndarray, random: np.random.Generator
) -> Documents:
    """Half of the donor's uses become the phrase."""
    documents = [document.copy() for document in documents]
    for own in documents:
        places = np.flatnonzero((own[:-1] == donor[0]) & (own[1:] == donor[1]))
        places = places[random.random(len(places)) < 0.5]
        own[places], own[places + 1] = phrase
    return documents


def planted(setup: Setup) -> Figures:
    """From the 2000s on, one group says `human rights` for half of its `climate change`."""
    decades = ["1980s", "1990s", "2000s", "2010s"]
    corpus, slices, units = _two_groups(setup, dict.fromkeys(decades, 0.5))
    ids = [[*map(corpus.words.index, one.split())] for one in ("human rights", "climate change")]
    for name in "B/2000s", "B/2010s":
        slices[name] = _with_phrase(slices[name], *np.array(ids), setup.random())
    with running(corpus.words, slices, units, by="part,decade", **setup.settings) as result:
        study = result.study("human rights")
        pairs = study.pairs.set_index(["a", "b"])
    gaps = [(f"A/{one}", f"B/{one}") for one in decades]
    found = {f"{key} in {a[2:]}": pairs.loc[(a, b), key] for key in ("shift", "p") for a, b in gaps}
    return found | {"p that the gap grew": study.contrast(gaps[-1], gaps[0])["p"][0]}


def nearest(setup: Setup) -> Figures:
    """Of each arXiv category, 20,000 tokens of abstracts are held out and then placed."""
    corpus, random = load([str(setup.data / "arxiv")], Source(by="category")), setup.random()
    held = {name: random_parts(own, [20_000], random)[0] for name, own in corpus.slices.items()}
    unseen = {document.tobytes() for own in held.values() for document in own}
    rest = {
        name: [document for document in own if document.tobytes() not in unseen]
        for name, own in corpus.slices.items()
    }
    words = np.array(corpus.words, object)
    with setup.run(corpus, rest) as result:
        right = [
            result.nearest([" ".join(words[ids]) for ids in own])["slice"][0] == name
            for name, own in held.items()
        ]
    return {"categories": len(right), "placed in their own": sum(right)}


if __name__ == "__main__":
    main(__doc__, [placebo, mix, gaps, planted, nearest])

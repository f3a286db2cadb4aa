"""Checks of context shift on the corpora of docs/validation.md. Each is a set of ordinary runs.

python -m benchmarks.validation.shifts DATA [--checks planted placebo] [--seeds 3]
"""

import argparse
import logging
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cache
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import langvar
from benchmarks.validation import planting
from benchmarks.validation.corpus import Corpus, Documents, load, random_parts, running, size
from benchmarks.validation.statistics import auc, follows_size
from langvar.read.source import Source

Figures = dict[str, float]
LABELLED = ("semeval-en", "semeval-de", "dwug-en", "nordiachange-1")
#: Each corpus's path, the field that slices it, and its unit.
CORPORA = {
    "UN": ("ungdc", "decade", "country"),
    "UN years": ("ungdc", "year", "country"),
    "Reddit": ("pushshift/RC_politics-extract.zst", "subreddit", "author"),
    "Congress": ("parlamint", "party", "speaker"),
}
#: The corpus, the number of groups, and whether each unit's documents are spread over them.
PLACEBOS = [
    ("UN", 2, False),
    ("UN", 5, False),
    ("UN", 30, False),
    ("UN", 5, True),
    ("UN", 30, True),
    ("Reddit", 2, False),
    ("Reddit", 30, False),
    ("Congress", 2, False),
    ("Congress", 10, False),
    ("Congress", 10, True),
]


@dataclass(frozen=True)
class Setup:
    data: Path
    seed: int
    cores: int | None

    @property
    def settings(self) -> dict[str, Any]:
        return {"analyses": "shifts", "seed": self.seed, "cores": self.cores}

    def random(self) -> np.random.Generator:
        return np.random.default_rng(self.seed)

    def corpus(self, name: str) -> Corpus:
        return _corpus(self.data, name)

    def run(
        self, corpus: Corpus, slices: dict[str, Documents], units: Any = None
    ) -> AbstractContextManager[langvar.Result]:
        return running(corpus.words, slices, units, **self.settings)

    def run_files(self, path: str, out: str, **settings: Any) -> langvar.Result:
        settings = self.settings | {"tokens.examples": False} | settings
        return langvar.run(self.data / path, out=out, **settings)


@cache
def _corpus(data: Path, name: str) -> Corpus:
    path, by, unit = CORPORA[name]
    return load([str(data / path)], Source(by=by, unit=unit))


def _named(parts: Sequence[Documents]) -> dict[str, Documents]:
    return {f"part{number}": part for number, part in enumerate(parts)}


def _covered(rows: pd.DataFrame, truth: pd.Series | float) -> float:
    return 100 * ((rows["low"] <= truth) & (truth <= rows["high"])).mean()


def labelled(setup: Setup) -> Figures:
    """Spearman's correlation with the degree of change that people gave."""
    found, missing = {}, 0
    for name in LABELLED:
        with tempfile.TemporaryDirectory() as out:
            settings = {"by": "period", "tokens.tokenizer": "whitespace"}
            result = setup.run_files(f"labelled/{name}.jsonl.zst", out, **settings)
            scores = result.evaluate(setup.data / f"labelled/{name}.gold.txt", measures="shift")
        spearman = scores.set_index("metric").loc["spearman"]
        found[name], missing = spearman["value"], missing + len(spearman["missing"])
    return found | {"mean": np.mean([*found.values()]), "gold words without a shift": missing}


def planted(setup: Setup) -> Figures:
    """Of 60 words with 30 to 300 uses, which take 25, 50 or 75% of them from another word."""
    corpus, random, found = setup.corpus("UN"), setup.random(), {}
    for first in (400_000, 3_000_000):
        parts = random_parts(corpus.documents, [first, 400_000], random)
        plan = planting.choose(parts, random, 60, uses=(30, 300))
        with setup.run(
            corpus, _named([parts[0], planting.plant(parts[1], plan, random)])
        ) as result:
            flagged = result.shifts().query("q <= 0.1")["word"]
        hits = flagged.isin([corpus.words[word] for word in plan.targets]).sum()
        found[f"found at q <= 0.1, {first / 1e6:g}M and 0.4M tokens"] = hits
        found[f"other words flagged, {first / 1e6:g}M and 0.4M tokens"] = len(flagged) - hits
    return found


def random_groups(setup: Setup, name: str, count: int, spanning: bool) -> Any:
    corpus, random = setup.corpus(name), np.random.default_rng([setup.seed, count])
    names = ["2010s"] if name == "UN" else list(corpus.slices)
    documents = [document for own in names for document in corpus.slices[own]]
    units = np.array([unit for own in names for unit in corpus.units[own]], np.uint64)
    distinct, numbers = np.unique(units, return_inverse=True)
    groups = random.permutation(len(distinct))[numbers] % count
    groups = np.where(spanning | (units == 0), random.integers(count, size=len(units)), groups)
    rows = {f"group{number}": np.flatnonzero(groups == number) for number in range(count)}
    slices = {group: [documents[row] for row in own] for group, own in rows.items()}
    return setup.run(corpus, slices, {group: units[own].tolist() for group, own in rows.items()})


def placebo(setup: Setup) -> Figures:
    """Random groups of units, between which nothing differs."""
    found, words, pairs = {}, [], []
    for name, count, spanning in PLACEBOS:
        with random_groups(setup, name, count, spanning) as result:
            words.append(result.shifts())
            pairs.append(result.slice_shifts.dropna())
        which = f"{name}, {count} groups{' that share units' if spanning else ''}"
        found[f"words flagged: {which}"] = (words[-1]["q"] <= 0.1).sum()
    flagged, word, pair = np.array([*found.values()]), pd.concat(words), pd.concat(pairs)
    return found | {
        "percent of runs with no word flagged": 100 * (flagged == 0).mean(),
        "percent of words flagged": 100 * flagged.sum() / len(word),
        "percent of words with p < 0.05": 100 * (word["p"] < 0.05).mean(),
        "percent of words with p < 0.001": 100 * (word["p"] < 0.001).mean(),
        "percent of words' intervals that hold 0": _covered(word, 0),
        "percent of pairs with p < 0.05": 100 * (pair["p"] < 0.05).mean(),
        "percent of pairs' intervals that hold 0": _covered(pair, 0),
    }


def sizes(setup: Setup) -> Figures:
    """Parts of the 1980s, of 0.25M to 4M tokens, in percent of the shift to the 2010s."""
    corpus, found = setup.corpus("UN"), {}
    for name, tokens in {"0.25M each": [0.25e6] * 16, "0.25M to 4M": [4e6, 1e6, 0.25e6]}.items():
        slices = _named(random_parts(corpus.slices["1980s"], tokens, setup.random()))
        with setup.run(corpus, slices | {"2010s": corpus.slices["2010s"]}) as result:
            pairs = result.slice_shifts
        is_gap = (pairs[["a", "b"]] == "2010s").any(axis=1)
        shares = 100 * pairs["shift"][~is_gap] / pairs["shift"][is_gap].mean()
        found |= {f"{name}: mean": shares.mean(), f"{name}: mean without sign": shares.abs().mean()}
    return found


def coverage(setup: Setup) -> Figures:
    """Intervals from twelfths of some decades, against the values from all of their text.

    All are slices of one run, since a shift is measured in that run's shared space.
    """
    corpus, random, slices = setup.corpus("UN"), setup.random(), {}
    decades, parts = ("1970s", "1990s", "2010s"), range(12)
    for decade in decades:
        documents = corpus.slices[decade]
        own = random_parts(documents, [size(documents) // len(parts)] * len(parts), random)
        slices |= {decade: documents} | {f"{decade}-{part}": own[part] for part in parts}
    words, pairs = [], []
    with setup.run(corpus, slices) as result:
        measured = result.slice_shifts
        measured = pd.concat([measured, measured.rename(columns={"a": "b", "b": "a"})])
        measured = measured.set_index(["a", "b"])
        for a, b in combinations(decades, 2):
            of_parts = measured.loc[[(f"{a}-{i}", f"{b}-{j}") for i in parts for j in parts]]
            pairs.append(_covered(of_parts, measured.loc[(a, b), "shift"]))
            truth = result.shifts(a, b).set_index("word")["shift"].rename("truth")
            for part in parts[:4]:
                own = result.shifts(f"{a}-{part}", f"{b}-{part}").join(truth, on="word").dropna()
                words.append(_covered(own, own["truth"]))
    return {"percent covered, words": np.mean(words), "percent covered, slices": np.mean(pairs)}


def families(setup: Setup) -> Figures:
    """Whether arXiv categories are closer within cs, maths with statistics, and the rest."""

    def family(name: str) -> int:
        return 0 if name.startswith("cs.") else 1 if name.startswith(("math.", "stat.")) else 2

    with tempfile.TemporaryDirectory() as out:
        result = setup.run_files("arxiv", out, **{"by": "category", "slices.exclude": ["cs.AR"]})
        pairs = result.slice_shifts
        across = pairs["a"].map(family) != pairs["b"].map(family)
        return {
            "AUC, across families against within": auc(
                *(pairs["shift"][o] for o in (across, ~across))
            ),
            "Spearman with the gap in log size": follows_size(pairs, "shift", result),
        }


def stability(setup: Setup) -> Figures:
    """Of the top 50 words of the UN decades, how many another seed has too."""

    def tops(unit: str) -> Iterator[set[str]]:
        for seed in (setup.seed, setup.seed + 1000):
            with tempfile.TemporaryDirectory() as out:
                result = setup.run_files("ungdc", out, by="decade", unit=unit, seed=seed)
                yield set(result.shifts()["word"][:50])

    return {f"unit {unit}": len(set.intersection(*tops(unit))) for unit in ("document", "country")}


def dating(setup: Setup) -> Figures:
    """Of 60 words that are planted from a random one of eight slices on, of 1M tokens each."""
    corpus, random = setup.corpus("UN"), setup.random()
    parts = random_parts(corpus.documents, [1_000_000] * 8, random)
    plan, start = planting.choose(parts, random, 60), int(random.integers(1, 8))
    parts[start:] = [planting.plant(part, plan, random) for part in parts[start:]]
    with setup.run(corpus, {str(2000 + number): own for number, own in enumerate(parts)}) as result:
        dates = pd.read_csv(f"{result.location}/tables/shift_dates.csv")
    own, year = (
        dates[dates["word"].isin([corpus.words[word] for word in plan.targets])],
        2000 + start,
    )
    return {
        "dated": len(own),
        "dated to that slice": (own["changed_at"] == year).sum(),
        "with that slice in their range": own.eval("changed_from <= @year <= changed_to").sum(),
    }


def main(description: str, functions: Sequence[Callable[[Setup], Figures]]) -> None:
    checks = {check.__name__: check for check in functions}
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path)
    parser.add_argument("--checks", nargs="+", choices=checks, default=list(checks))
    parser.add_argument("--seeds", type=int, default=3, help="runs seeds 1 to this")
    parser.add_argument("--cores", type=int)
    given = parser.parse_args()
    logging.getLogger("langvar").setLevel(logging.ERROR)
    for name in given.checks:
        print(f"\n{name}: {checks[name].__doc__.splitlines()[0]}", flush=True)
        setups = (Setup(given.data, seed, given.cores) for seed in range(1, given.seeds + 1))
        for figure, values in pd.DataFrame(map(checks[name], setups)).items():
            spread = f"{values.min():.3g} to {values.max():.3g}"
            print(f"  {figure:60}{values.mean():.3g} ({spread})", flush=True)


if __name__ == "__main__":
    main(__doc__, [labelled, planted, placebo, sizes, coverage, families, stability, dating])

"""Repeat the Global Anchor paper's findings, with its raw distance and with the corrected one.

python -m benchmarks.findings DATA
"""

import argparse
import logging
import tempfile
from collections.abc import Callable
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd

import langvar
from benchmarks.timing import print_machine, row
from benchmarks.validation.statistics import auc, follows_size
from langvar.measure.anchor import centred_rows, unit_rows
from langvar.measure.procrustes import rotation

#: Each method's job keys, and its distance.
METHODS = {"raw": ({"preset": "arxiv"}, "anchor"), "corrected": ({}, "divergence")}
FIELDS = {"cs": "cs", "math": "maths", "stat": "maths"}
#: Model-labelled, from the names alone.
THEMES = {
    "guns": "guns Firearms guncontrol",
    "parties and general politics": "politics uspolitics AmericanPolitics PoliticalDiscussion "
    "NeutralPolitics Liberal democrats Conservative Republican Libertarian The_Donald",
}

Results = dict[str, langvar.Result]


def both_methods(inputs: Path, by: str, folder: Path, **job: object) -> Results:
    return {
        method: langvar.run(inputs, by=by, out=folder / method, **keys, **job)
        for method, (keys, _) in METHODS.items()
    }


def ordered_pairs(results: Results, method: str) -> pd.DataFrame:
    """Each pair both ways round, among the slices that both methods compared."""
    names = set.intersection(*(set(result.slices["slice"]) for result in results.values()))
    pairs = results[method].distances.rename(columns={METHODS[method][1]: "distance"})
    pairs = pairs.loc[pairs["a"].isin(names) & pairs["b"].isin(names), ["a", "b", "distance"]]
    return pd.concat([pairs, pairs.rename(columns={"a": "b", "b": "a"})], ignore_index=True)


def side_by_side(results: Results, figures: Callable[[pd.DataFrame, langvar.Result], dict]) -> None:
    found = [figures(ordered_pairs(results, method), results[method]) for method in METHODS]
    row("Figure", *METHODS)
    for name in found[0]:
        row(name, *(f"{f[name]:.2f}" if isinstance(f[name], float) else f[name] for f in found))


def size_gap(pairs: pd.DataFrame, result: langvar.Result) -> dict[str, float]:
    return {"Spearman with the gap in log size": follows_size(pairs, "distance", result)}


def nearest(pairs: pd.DataFrame) -> pd.Series:
    return pairs.loc[pairs.groupby("a")["distance"].idxmin()].set_index("a")["b"]


def ratio(data: Path, folder: Path) -> None:
    """Alignment over anchor distance, on a million tokens from each of four UN decades."""
    row("Dimensions", "Anchors", "Unit rows", "Centred rows")
    for width in (100, 200, 400, 500):
        result = langvar.run(
            data / "ungdc",
            by="decade",
            preset="coha",
            out=folder,
            until="distances",
            slices={"include": ["1950s", "1970s", "1990s", "2010s"], "tokens": 1_000_000},
            train={"vector_size": width},
        )
        vectors = [result.vectors(name)[result.anchors] for name in result.slices["slice"]]
        cells = [_ratios([prepare(E) for E in vectors]) for prepare in (unit_rows, centred_rows)]
        row(width, len(result.anchors), *cells)


def _ratios(matrices: list[np.ndarray]) -> str:
    scaled = [E / np.linalg.norm(E, axis=0).mean() for E in matrices]
    ratios = [
        np.linalg.norm(E - F @ rotation(E.T @ F)) / langvar.anchor_distance(E, F, normalize=False)
        for E, F in combinations(scaled, 2)
    ]
    return f"{np.mean(ratios):.3f} ({min(ratios):.3f} to {max(ratios):.3f})"


def years(data: Path, folder: Path) -> None:
    """UN speeches by year."""

    def figures(pairs: pd.DataFrame, result: langvar.Result) -> dict:
        gaps = (pairs["a"].astype(int) - pairs["b"].astype(int)).abs()
        squares = pairs["distance"] ** (1 if result.summary["budget"] else 2)
        shares = squares.groupby(gaps).mean() / squares.mean()
        places = result.slices.astype({"slice": int})
        return {
            "Years compared": len(places),
            "Spearman with the gap in years": gaps.corr(pairs["distance"], "spearman"),
            **size_gap(pairs, result),
            **{f"Squared, {gap} apart, over the mean": shares[gap] for gap in (1, 10, 20, 40, 60)},
            "Spearman of the map's x with the year": places["x"].corr(places["slice"], "spearman"),
        }

    side_by_side(both_methods(data / "ungdc", "year", folder, until="distances"), figures)


def fields(data: Path, folder: Path) -> None:
    """arXiv categories but cs.AR, which is small and cross-listed."""

    def field(names: pd.Series) -> pd.Series:
        return names.str.partition(".")[0].map(FIELDS).fillna("sciences")

    def figures(pairs: pd.DataFrame, result: langvar.Result) -> dict:
        own, other, closest = field(pairs["a"]), field(pairs["b"]), nearest(pairs).reset_index()
        within = pairs["distance"][own == other]
        to_maths = pairs[(own == "cs") & (other == "maths")].groupby("a")["distance"].mean()
        alike = (field(closest["a"]) == field(closest["b"])).sum()
        return {
            "AUC, across fields against within": auc(pairs["distance"][own != other], within),
            "Nearest category is of the same field": f"{alike} of {len(closest)}",
            **size_gap(pairs, result),
            "Fields, most uniform first": ", ".join(within.groupby(own).mean().nsmallest().index),
            "cs categories nearest to maths": ", ".join(to_maths.nsmallest(3).index),
        }

    results = both_methods(data / "arxiv", "category", folder, slices={"exclude": ["cs.AR"]})
    side_by_side(results, figures)
    for group in ("cs.*", "math.*", "physics.*"):
        stable = (result.words(within=group, stable=True)["word"] for result in results.values())
        row(f"Most stable in {group}", *(", ".join(words[:10]) for words in stable))


def subreddits(data: Path, folder: Path) -> None:
    """The 19 subreddits of the politics extract."""
    theme = {name: theme for theme, names in THEMES.items() for name in names.split()}

    def figures(pairs: pd.DataFrame, result: langvar.Result) -> dict:
        same, closest = pairs["a"].map(theme) == pairs["b"].map(theme), nearest(pairs)
        themed = closest[closest.index.isin(theme)]
        alike = (themed.index.map(theme) == themed.map(theme)).sum()
        apart = pairs.groupby("a")["distance"].mean().nlargest(3).index
        return {
            "AUC, across themes against within": auc(pairs.distance[~same], pairs.distance[same]),
            "Nearest subreddit is of the same theme": f"{alike} of {len(themed)}",
            **size_gap(pairs, result),
            **{f"Nearest to {name}": closest[name] for name in THEMES["guns"].split()},
            "Farthest from the rest": ", ".join(apart),
        }

    inputs = data / "pushshift/RC_politics-extract.zst"
    side_by_side(both_methods(inputs, "subreddit", folder, until="distances"), figures)


def main() -> None:
    studies = {study.__name__: study for study in (ratio, years, fields, subreddits)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", choices=studies)
    given = parser.parse_args()
    logging.getLogger("langvar").setLevel(logging.ERROR)
    print_machine()
    for name in given.only or studies:
        print(f"\n{studies[name].__doc__}")
        with tempfile.TemporaryDirectory() as scratch:
            studies[name](given.data, Path(scratch))


if __name__ == "__main__":
    main()

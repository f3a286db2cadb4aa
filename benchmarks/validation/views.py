"""Checks of views and of regression on the corpora of docs/validation.md.

python -m benchmarks.validation.views DATA [--checks placebo] [--seeds 3]
"""

import contextlib
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

import langvar
from benchmarks.validation.defaults import records
from benchmarks.validation.shifts import Figures, Setup, main
from langvar.uses import TooFewUses

_FOLDER = tempfile.TemporaryDirectory()
#: Each corpus's path, its unit, and the fields to keep.
_CORPORA = {
    "UN": ("ungdc", "country", "country"),
    "Congress": ("parlamint", "speaker", "speaker,party"),
    "Reddit": ("pushshift/RC_politics-extract.zst", "author", "author"),
}
_TARGETS = 6
#: A draw's pairs pass or fail together, so they take many draws. The rest uses the last.
_DRAWS = 15


@cache
def run_of(data: Path, corpus: str, by: str) -> langvar.Result:
    """One for all the seeds, which draw the groups and the words."""
    path, unit, keep = _CORPORA[corpus]
    out = Path(_FOLDER.name, f"{corpus}-{by}")
    return langvar.run(data / path, by=by, unit=unit, keep=keep, analyses="shifts", out=out)


@cache
def units_of(data: Path, corpus: str) -> pd.DataFrame:
    """A row for each unit, to which a check adds what it draws."""
    path, unit, _ = _CORPORA[corpus]
    names = records(data, path if "." in path else f"{path}/*")[unit]
    return pd.DataFrame({unit: sorted(set(names) - {"[deleted]"})})


def words_of(result: langvar.Result, random: np.random.Generator, count: int) -> np.ndarray:
    words = result.shifts().query("500 <= count <= 30_000")["word"].sort_values()
    return random.choice(words, count, replace=False)


def _inside(view: pd.DataFrame, run: pd.DataFrame, keys: list[str]) -> float:
    both = run.merge(view[[*keys, "shift"]], on=keys, suffixes=("", "_in_view")).dropna(
        subset="low"
    )
    return 100 * both.eval("low <= shift_in_view <= high").mean()


def like_a_run(setup: Setup) -> Figures:
    """A view of a run by years, against a run that was made with the view's groups."""
    found = {}
    for corpus, by in ("UN", "decade"), ("Congress", "party"):
        view, run = run_of(setup.data, corpus, "year").view(by), run_of(setup.data, corpus, by)
        sizes = run.slices.merge(view.slices, on="slice")
        found |= {
            f"{corpus}: tokens in the run's slices": sizes["tokens_x"].sum(),
            f"{corpus}: tokens by which the view's differ": (sizes["tokens_x"] - sizes["tokens_y"])
            .abs()
            .sum(),
            f"{corpus}: percent of slices' shifts inside": _inside(
                view.slice_shifts, run.slice_shifts, ["a", "b"]
            ),
            f"{corpus}: percent of words' shifts inside": _inside(
                view.shifts(), run.shifts(), ["word"]
            ),
        }
    return found


def placebo(setup: Setup) -> Figures:
    """Twelve random groups of units, joined after the run. In percent."""
    found, random = {}, setup.random()
    for corpus, by in ("UN", "year"), ("Congress", "year"), ("Reddit", "subreddit"):
        result, table = run_of(setup.data, corpus, by), units_of(setup.data, corpus)
        where, pairs, of_targets = "year>=2010" if corpus == "UN" else None, [], []
        for _ in range(_DRAWS):
            groups = table.assign(group=random.permutation(len(table)) % 12)
            view = result.view("group", where, join=groups)
            pairs.append(view.slice_shifts["p"])
        for word in words_of(result, random, _TARGETS):
            with contextlib.suppress(TooFewUses):
                of_targets += view.study(word).pairs["p"].tolist()
        found |= {
            f"{corpus}: pairs of groups with p < 0.05": pd.concat(pairs) < 0.05,
            f"{corpus}: targets with p < 0.05": np.array(of_targets) < 0.05,
            f"{corpus}: words flagged, one against the rest": view.shifts("0", "rest")["q"] <= 0.1,
            f"{corpus}: key words, one against the rest": view.keyness("0", "rest")["q"] <= 0.1,
        }
    return {name: 100 * passed.mean() for name, passed in found.items()}


def regression(setup: Setup) -> Figures:
    """On the UN speeches since 1980: the percent of terms with p < 0.05."""
    result, random = run_of(setup.data, "UN", "year"), setup.random()
    table = units_of(setup.data, "UN")
    traits = {
        f"two{n}": random.random(len(table)) < share for n, share in enumerate([0.5, 0.3, 0.1])
    }
    traits |= {f"number{n}": random.normal(size=len(table)) for n in range(3)}
    traits |= {
        "five": random.choice([*"abcde"], len(table)),
        "skewed": random.lognormal(size=len(table)),
    }
    view = result.view(where="year>=1980", join=table.assign(**traits))
    speeches = records(setup.data, "ungdc/*")[["id", "year"]].drop_duplicates("id")
    years = speeches.pop("year").astype(int)
    view = view.view(join=speeches.assign(follower=years + random.normal(0, 8, len(years))))
    formulas = {
        "traits": " + ".join([*traits, "year"]),
        "alone": "follower",
        "beside": "follower + C(year)",
    }
    terms = pd.concat(
        study.regress(formula).assign(formula=name)
        for study in map(view.study, words_of(result, random, _TARGETS))
        for name, formula in formulas.items()
    ).dropna()
    terms = terms.assign(kind=terms["term"].str.extract("([a-z]+)")[0]).query("kind != 'year'")
    passing = (terms["p"] < 0.05).groupby([terms["formula"], terms["kind"]]).mean()
    traits_together = (terms.query("formula == 'traits'")["p"] < 0.05).mean()
    return {"all random traits": 100 * traits_together} | {
        f"{kind} ({formula})": 100 * share for (formula, kind), share in passing.items()
    }


if __name__ == "__main__":
    main(__doc__, [like_a_run, placebo, regression])

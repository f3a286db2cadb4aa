"""Checks that default settings give right answers, on the corpora of docs/validation.md.

python -m benchmarks.validation.defaults DATA [--checks ngrams] [--seeds 3]
"""

import json
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from itertools import combinations, permutations
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from backports import zstd

import langvar
from benchmarks.ngrams import write_5grams
from benchmarks.validation.corpus import Documents, random_parts
from benchmarks.validation.shifts import Figures, Setup, main
from langvar import columns
from langvar.read.cleaning.web import clean
from langvar.tokens.tokenizer import tokenize

_CATEGORIES = ("cs.CC", "cs.CL", "cs.CR", "cs.DB", "cs.DC", "cs.DS", "cs.IR", "cond-mat.quant-gas")
_REDDIT = "pushshift/RC_politics-extract.zst"


@cache
def records(data: Path, pattern: str) -> pd.DataFrame:
    """With all their fields."""
    files = sorted(data.glob(pattern))
    return pd.DataFrame(json.loads(line) for file in files for line in zstd.open(file, "rt"))


@contextmanager
def default_run(setup: Setup, inputs: Any, **settings: Any) -> Iterator[langvar.Result]:
    seeds = {"seed": setup.seed, "train.seed": setup.seed, "cores": setup.cores}
    with tempfile.TemporaryDirectory() as out:
        yield langvar.run(inputs, out=out, **seeds | {"tokens.examples": False} | settings)


def passing(result: langvar.Result) -> Figures:
    """The percent of pairs and of words that each test calls different."""
    pairs, words = result.slice_shifts.dropna(), result.shifts()
    key = pd.concat(result.keyness(a, b) for a, b in pairs[["a", "b"]].to_numpy()[::7])
    shares = {
        "pairs, by shift": pairs["p"] < 0.05,
        "words, by shift": words["q"] <= 0.1,
        "words, by keyness": key["q"] <= 0.1,
        "verdicts against their intervals": pd.concat(
            (rows["p"] < 0.05) != ((rows["low"] > 0) | (rows["high"] < 0) & (rows is key))
            for rows in (pairs, words, key)
        ),
    }
    if result.summary["budget"]:
        distances = result.distances.dropna(subset="chance")
        shares["pairs, by divergence"] = distances["divergence"] > distances["chance"]
        shares["words, by score"] = result.words()["q"].dropna() <= 0.1
    return {name: 100 * passed.mean() for name, passed in shares.items()}


def _of_5grams(setup: Setup, years: dict[int, Documents]) -> Figures:
    with tempfile.TemporaryDirectory() as folder:
        inputs = write_5grams(setup.corpus("UN").words, years, Path(folder))
        with default_run(setup, inputs, by="decade") as result:
            return passing(result)


def ngrams(setup: Setup) -> Figures:
    """UN speeches are dealt to 60 years at random, and counted as 5-grams. In percent."""
    parts = random_parts(setup.corpus("UN").documents, [40_000] * 60, setup.random())
    return _of_5grams(setup, dict(enumerate(parts, 1950)))


def real_ngrams(setup: Setup) -> Figures:
    """5-grams of the UN speeches of 1950 to 2009, with 40,000 tokens a year. In percent."""
    corpus, random = setup.corpus("UN years"), setup.random()
    years = {y: random_parts(corpus.slices[str(y)], [40_000], random)[0] for y in range(1950, 2010)}
    return _of_5grams(setup, years)


def _without_unit(setup: Setup, frame: pd.DataFrame, unit: str) -> Figures:
    """The unit's field gets a name that says nothing, and its values go to eight groups."""
    codes, values = pd.factorize(frame[unit])
    groups = setup.random().permutation(len(values))[codes] % 8
    frame = frame.rename(columns={unit: "f7"}).assign(group=[f"g{one}" for one in groups])
    with default_run(setup, frame, by="group") as result:
        found = 100 * (result.summary["unit"] == "f7")
        return {"runs that found the unit": found} | passing(result)


def countries(setup: Setup) -> Figures:
    """Random groups of UN countries, 1985 to 1994, with no --unit. In percent."""
    speeches = records(setup.data, "ungdc/*19[89]0s*").query("1985 <= year <= 1994")
    return _without_unit(setup, speeches, "country")


def authors(setup: Setup) -> Figures:
    """Random groups of Reddit authors, with no --unit. In percent."""
    comments = records(setup.data, _REDDIT).query("author not in ('[deleted]', 'AutoModerator')")
    return _without_unit(setup, comments, "author")


def speakers(setup: Setup) -> Figures:
    """Random groups of the Spanish Congress's speakers in 2020, with no --unit. In percent."""
    speeches = records(setup.data, "parlamint/*").query("date < '2021'")
    return _without_unit(setup, speeches, "speaker")


def capped(setup: Setup) -> Figures:
    """Eight random groups of abstracts, of which shift reads a fifth. In percent."""
    abstracts = pd.concat(records(setup.data, f"arxiv/{one}.*") for one in _CATEGORIES[1:4])
    abstracts = abstracts.drop_duplicates("id")[["text"]]
    frame = abstracts.assign(group=setup.random().integers(8, size=len(abstracts)))
    settings = {"by": "group", "analyses": "shifts", "shifts.tokens": 100_000}
    with default_run(setup, frame, **settings) as result:
        return {"words ranked (a count)": len(result.shifts())} | passing(result)


def short_documents(setup: Setup) -> Figures:
    """Words whose count in the documents under 30 tokens is not the plain count."""
    found = {}
    for name, pattern, field in ("Reddit", _REDDIT, "body"), ("Congress", "parlamint/*", "text"):
        frame = records(setup.data, pattern).rename(columns={field: "text"})
        frame = frame.drop_duplicates("id") if "id" in frame else frame
        frame = frame.filter(["id", "text"]).assign(side=np.arange(len(frame)) % 2)
        tokens = tokenize(clean(columns.strings(frame["text"].tolist())).text)
        owners = np.repeat(tokens.documents, np.diff(tokens.offsets))
        is_short = np.bincount(owners, minlength=len(frame)) < 30
        plain = Counter(tokens.words.take(tokens.ids[is_short[owners]]).to_pylist())
        with default_run(setup, frame[is_short], by="side", until="tokens") as result:
            counts = pd.read_parquet(f"{result.location}/tables/counts.parquet")
        counts = counts.groupby("word")["count"].sum().sub(pd.Series(plain), fill_value=0)
        found[f"{name}: of {len(plain):,} words"] = (counts != 0).sum()
    return found


def seeds(setup: Setup) -> Figures:
    """Shifts between slices with four seeds: the percent that lie in another seed's interval."""
    jobs = {
        "arXiv": ([setup.data / f"arxiv/{one}.jsonl.zst" for one in _CATEGORIES], "category"),
        "UN": (setup.data / "ungdc", "decade"),
        "Congress": (setup.data / "parlamint", "party"),
        "Reddit": (setup.data / _REDDIT, "subreddit"),
    }
    found = {}
    for name, (inputs, by) in jobs.items():
        tables = []
        with tempfile.TemporaryDirectory() as out:
            for seed in range(4 * setup.seed, 4 * setup.seed + 4):
                job = setup.settings | {"seed": seed, "shifts.min_count": 10**9}
                result = langvar.run(inputs, by=by, out=out, **job, tokens={"examples": False})
                tables.append(result.slice_shifts.set_index(["a", "b"]))
        both = pd.concat(a.assign(other=b["shift"]) for a, b in permutations(tables, 2)).dropna()
        found[f"{name}: inside"] = 100 * both.eval("low <= other <= high").mean()
        moves = pd.concat((a["shift"] - b["shift"]) ** 2 for a, b in combinations(tables, 2))
        needed = 2 * 1.96 * np.sqrt(moves.mean())
        found[f"{name}: width, over what the seeds alone need"] = (
            both.eval("high - low").mean() / needed
        )
    return found


if __name__ == "__main__":
    main(
        __doc__, [ngrams, real_ngrams, countries, authors, speakers, capped, short_documents, seeds]
    )

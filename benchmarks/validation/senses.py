"""Checks of senses and of the contextual model on the corpora of docs/validation.md.

python -m benchmarks.validation.senses DATA [--checks merged placebo] [--seeds 3]

`graded` and `people_with_model` download the default model, and need the extra `models`.
"""

import re
import tempfile
from collections import Counter
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import spearmanr
from sklearn.metrics import adjusted_rand_score

import langvar
from benchmarks.validation.defaults import records
from benchmarks.validation.shifts import Figures, Setup, main
from benchmarks.validation.views import run_of, units_of, words_of
from langvar.read.gold import read_gold

_FOLDER = tempfile.TemporaryDirectory()
#: The first word's share in each of two slices.
_MIXES = (0.15, 0.85), (0.15, 0.75), (0.5, 0.85), (0.3, 0.15), (0.7, 0.4)
_PAIRS, _USES = 20, (400, 3000)


def _merge(
    texts: pd.Series, parts: np.ndarray, pairs: np.ndarray, random: np.random.Generator
) -> list[str]:
    """Some uses of each pair become one new word. The first's end in a capital, which is folded."""
    pattern = re.compile(rf"(?<![\w-])(?:{'|'.join(pairs.ravel())})(?![\w'’-])")
    counts = [Counter(pattern.findall(" ".join(texts[parts == part]))) for part in (0, 1)]
    plans = {}
    for number, (first, second) in enumerate(pairs):
        for part, share in enumerate(_MIXES[number % len(_MIXES)]):
            size = min(counts[part][first] / share, counts[part][second] / (1 - share))
            for word, own, end in (first, share, "X"), (second, 1 - share, "x"):
                plans[part, word] = size * own / counts[part][word], f"merged{number}{end}"

    def merged(text: str, part: int) -> str:
        def new(found: re.Match[str]) -> str:
            chance, word = plans[part, found[0]]
            return word if random.random() < chance else found[0]

        return pattern.sub(new, text)

    return list(map(merged, texts, parts))


def merged(setup: Setup) -> Figures:
    """Pairs of words drawn at random from the UN speeches of 1990 to 2009, and made one."""
    random, speeches = setup.random(), records(setup.data, "ungdc/*")
    speeches = speeches[speeches["year"].astype(int).between(1990, 2009)]
    counts = pd.Series(
        Counter(re.findall(r"(?<![\w-])[a-z]{4,}(?![\w'’-])", " ".join(speeches["text"])))
    )
    pairs = random.choice(sorted(counts.index[counts.between(*_USES)]), (_PAIRS, 2), replace=False)
    parts = random.integers(2, size=len(speeches))
    rows = speeches[["country"]].assign(
        part=parts, text=_merge(speeches["text"], parts, pairs, random)
    )
    found: dict[str, list[float]] = {"error": [], "held": [], "accuracy": [], "split": []}
    with tempfile.TemporaryDirectory() as out:
        result = langvar.run(rows, by="part", unit="country", out=out, **setup.settings)
        for number in range(_PAIRS):
            study = result.study(f"merged{number}x")
            two, lines = study.senses(2), study.concordance()
            truth = lines["match"].str.contains(r"\dX").groupby(lines["slice"]).mean().to_numpy()
            shares = two.shares.query("sense == 1")["share"].to_numpy()
            is_first = (
                two.uses["sense"].eq(1) == two.uses["match"].str.contains(r"\dX")
            ).mean() > 0.5
            found["error"].append(np.abs((shares if is_first else 1 - shares) - truth).mean())
            sheet = two.sample(100)
            coded = study.senses(coded=sheet.assign(sense=sheet["match"].str.contains(r"\dX")))
            first = coded.shares[coded.shares["sense"].str.lower() == "true"]
            found["held"] += ((first["low"] <= truth) & (truth <= first["high"])).tolist()
            found["accuracy"].append(coded.accuracy)
            found["split"].append(len(study.senses().labels) > 1)
    whole = run_of(setup.data, "UN", "decade").view(where=["year>=1990", "year<2010"])
    alone = [len(whole.study(word).senses().labels) == 1 for word in pairs.ravel()]
    return {
        "mean error of a share, k=2": np.mean(found["error"]),
        "median error": np.median(found["error"]),
        "100 coded uses: percent of intervals that hold the truth": 100 * np.mean(found["held"]),
        "100 coded uses: accuracy": np.mean(found["accuracy"]),
        "percent of merged words that are split, with no k": 100 * np.mean(found["split"]),
        "percent of their unmerged words with one sense": 100 * np.mean(alone),
    }


def placebo(setup: Setup) -> Figures:
    """The percent of words that gain or lose a sense between random groups of units."""
    found, random = {}, setup.random()
    for corpus, by, groups in ("UN", "decade", 2), ("UN", "decade", 8), ("Reddit", "subreddit", 4):
        result, table = run_of(setup.data, corpus, by), units_of(setup.data, corpus)
        view = result.view(
            "group", join=table.assign(group=random.permutation(len(table)) % groups)
        )
        top = random.choice(result.shifts().query("count >= 100")["word"][:60], 12, replace=False)
        senses = [view.study(word).senses() for word in (*top, *words_of(result, random, 4))]
        split = [one for one in senses if len(one.labels) > 1]
        name = f"{corpus}, {groups} groups"
        found[f"{name}: of all words"] = 100 * np.mean([len(one.changes) > 0 for one in senses])
        found[f"{name}: of those with several senses"] = 100 * np.mean(
            [len(one.changes) > 0 for one in split]
        )
    return found


def labels(setup: Setup) -> Figures:
    """The senses of some words, to be read."""
    found = {}
    for corpus, by, words in (
        ("UN", "decade", "climate floor chains map peace security"),
        ("Reddit", "subreddit", "green"),
    ):
        for word in words.split():
            for _, label, count in (
                run_of(setup.data, corpus, by).study(word).senses().labels.to_numpy()
            ):
                found[f"{word}: {label}  "] = count
    return found


@cache
def _labelled(data: Path, name: str) -> tuple[langvar.Result, pd.DataFrame]:
    """A run on the graded uses as written, and those uses with their `id` and `form`."""
    uses = records(data, f"labelled/{name}.uses.jsonl.zst").reset_index(drop=True)
    forms = [
        text[start:end].lower() for text, start, end in uses[["text", "start", "end"]].to_numpy()
    ]
    uses = uses.assign(id=uses.index.astype(str), form=forms)
    # Some offsets are wrong. A form starts as its word does.
    uses = uses[uses["form"].str.isalpha() & (uses["form"].str[:2] == uses["word"].str[:2])]
    settings = {"by": "period", "keep": "word", "unit": "document", "tokens.duplicates": "keep"}
    rows, out = uses[["id", "period", "word", "text"]], Path(_FOLDER.name, name)
    return langvar.run(rows, out=out, analyses="shifts", **settings), uses


def _agreement(setup: Setup, step: int, model: bool) -> Figures:
    (result, uses), scores = _labelled(setup.data, "dwug-en"), []
    for word, own in list(uses[uses["sense"] >= 0].groupby("word"))[::step]:
        study = result.view(where=f"word={word}").study(own["form"].unique())
        lines = study.senses(model=model).uses.drop_duplicates("document", keep=False)
        both = lines.merge(own, left_on="document", right_on="id")
        given = both["sense_x"], np.zeros(len(both))
        scores.append([adjusted_rand_score(both["sense_y"], senses) for senses in given])
    ours, one = np.mean(scores, axis=0)
    return {"words": len(scores), "langvar": ours, "always one sense": one}


def people(setup: Setup) -> Figures:
    """The adjusted Rand index against people's senses on DWUG EN, as a mean over words."""
    return _agreement(setup, 1, False)


def people_with_model(setup: Setup) -> Figures:
    """The same with the default model, for every fourth word."""
    return _agreement(setup, 4, True)


def graded(setup: Setup) -> Figures:
    """Spearman's correlation of `graded` with the degree of change that people gave."""
    found = {}
    for name in "dwug-en", "nordiachange-1":
        result, uses = _labelled(setup.data, name)
        gold = pd.Series(read_gold(str(setup.data / f"labelled/{name}.gold.txt")))
        forms = uses.groupby("word")["form"].agg(lambda own: "|".join(sorted(set(own))))
        forms = forms[forms.index.isin(gold.index)]
        grades = result.shifts(words=forms, model=True).set_index("word")["graded"]
        found[name] = spearmanr(grades[forms], gold[forms.index])[0]
    return found | {"mean": np.mean([*found.values()])}


if __name__ == "__main__":
    main(__doc__, [merged, placebo, labels, people, people_with_model, graded])

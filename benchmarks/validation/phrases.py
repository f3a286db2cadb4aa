"""Checks of phrases and of partisanship on the corpora of docs/validation.md.

python -m benchmarks.validation.phrases DATA [--checks placebo] [--seeds 3]
"""

import numpy as np
import pandas as pd

from benchmarks.validation.shifts import Figures, Setup, main
from benchmarks.validation.views import run_of, units_of

_DEALS = 4


def expected(setup: Setup) -> Figures:
    """Uses of some phrases in the UN speeches. The last two must have none."""
    counts = run_of(setup.data, "UN", "decade").phrases.set_index("phrase")["count"]
    wanted = (
        "climate change",
        "cold war",
        "rule of law",
        "self-determination",
        "of the",
        "the united",
    )
    return {"phrases": len(counts)} | {phrase: counts.get(phrase, 0) for phrase in wanted}


def placebo(setup: Setup) -> Figures:
    """The percent of phrases at q <= 0.1 between two random groups of units."""
    found, random = {}, setup.random()
    for corpus, by in ("UN", "decade"), ("Congress", "year"), ("Reddit", "subreddit"):
        table = units_of(setup.data, corpus)
        table = table.assign(group=random.permutation(len(table)) % 2)
        view = run_of(setup.data, corpus, by).view("group", join=table)
        for name, ask in ("shift", view.shifts), ("keyness", view.keyness):
            found[f"{corpus}: by {name}"] = 100 * (ask("0", "1", phrases=True)["q"] <= 0.1).mean()
    return found


def random_sides(setup: Setup) -> Figures:
    """Partisanship in the Spanish Congress by year, with the speakers dealt to sides at random."""
    found, random = {}, setup.random()
    result, speakers = run_of(setup.data, "Congress", "year"), units_of(setup.data, "Congress")
    for sizes in (180, 180), (20, 200):
        rows = []
        for _ in range(_DEALS):
            sides = np.repeat(["a", "b", "neither"], [*sizes, len(speakers) - sum(sizes)])
            view = result.view("side,year", join=speakers.assign(side=random.permutation(sides)))
            rows.append(view.partisanship("a", "b", "year"))
        rows, name = pd.concat(rows), "{} and {} speakers".format(*sizes)
        away = (rows["partisanship"] - 0.5).abs()
        found |= {
            f"{name}: mean less 0.5": rows["partisanship"].mean() - 0.5,
            f"{name}: percent within 0.005 of 0.5": 100 * (away <= 0.005).mean(),
            f"{name}: percent of intervals that hold 0.5": 100
            * rows.eval("low <= 0.5 <= high").mean(),
            f"{name}: the placebo's largest error": (rows["placebo"] - 0.5).abs().max(),
        }
    return found


if __name__ == "__main__":
    main(__doc__, [expected, placebo, random_sides])

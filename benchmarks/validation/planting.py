"""Planting changes of meaning, and scoring how well a ranking finds them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from benchmarks.validation.corpus import Documents

STRENGTHS = (0.25, 0.5, 0.75)
_RARER_LOSS = 0.7


@dataclass(frozen=True)
class Plan:
    """Word ids. A target loses a share of its uses, and gains as many from its donor."""

    targets: np.ndarray
    donors: np.ndarray
    strengths: np.ndarray
    #: These only lose uses. Like the donors, they count as false when they are flagged.
    rarer: np.ndarray


def choose(
    slices: list[Documents],
    random: np.random.Generator,
    count: int,
    uses: tuple[int, int] = (60, 1500),
) -> Plan:
    """Targets at random among the words of middling use, each with a donor next in frequency.

    The last slice decides the frequency. The others need only have the word often enough to score.
    """
    tokens = [np.concatenate(documents) for documents in slices]
    *others, counts = (np.bincount(t, minlength=max(map(np.max, tokens)) + 1) for t in tokens)
    fits = (counts >= uses[0]) & (counts <= uses[1]) & (np.min(others, axis=0) >= uses[0] // 2)
    eligible = random.permutation(np.flatnonzero(fits))
    eligible = eligible[np.argsort(counts[eligible], kind="stable")]
    pairs = random.permutation(eligible[: len(eligible) // 2 * 2].reshape(-1, 2))
    if len(pairs) < 2 * count:
        raise SystemExit(f"Too few words have {uses[0]} to {uses[1]} uses to plant {count}.")
    strengths = np.resize(STRENGTHS, count)
    return Plan(pairs[:count, 0], pairs[:count, 1], strengths, pairs[count : 2 * count, 0])


def plant(documents: Documents, plan: Plan, random: np.random.Generator) -> Documents:
    original = np.concatenate(documents)
    tokens = original.copy()

    def uses(word: int) -> np.ndarray:
        return random.permutation(np.flatnonzero(original == word))

    for target, donor, strength in zip(plan.targets, plan.donors, plan.strengths, strict=True):
        own, given = uses(target), uses(donor)
        moved = min(round(strength * len(own)), len(given))
        tokens[own[:moved]] = -1
        tokens[given[:moved]] = target
    for word in plan.rarer:
        own = uses(word)
        tokens[own[: round(_RARER_LOSS * len(own))]] = -1
    ends = np.cumsum([len(document) for document in documents])
    return [document[document >= 0] for document in np.split(tokens, ends[:-1])]


def average_precision(words: pd.DataFrame, measure: str, planted: set[str]) -> float:
    """A planted word that has no score counts as never found."""
    hits = words.sort_values(measure, ascending=False)["word"].isin(planted).to_numpy()
    return float((np.cumsum(hits) / np.arange(1, len(hits) + 1))[hits].sum() / len(planted))


def flagged(words: pd.DataFrame, planted: set[str]) -> tuple[float, float]:
    """At q <= 0.1: the share of planted words found, and the false share of those flagged."""
    hits = words.loc[words["q"] <= 0.1, "word"].isin(planted)
    return float(hits.sum() / len(planted)), float((~hits).sum() / max(len(hits), 1))

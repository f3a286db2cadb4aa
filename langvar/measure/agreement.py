"""How well a measure agrees with gold values."""

from collections.abc import Callable

import numpy as np
from scipy.stats import rankdata

Metric = Callable[[np.ndarray, np.ndarray], float]
_RESAMPLES = 1000


def pearson(gold: np.ndarray, scores: np.ndarray) -> float:
    """NaN if either side is constant."""
    if not (np.ptp(gold) and np.ptp(scores)):
        return np.nan
    return float(np.corrcoef(gold, scores)[0, 1])


def spearman(gold: np.ndarray, scores: np.ndarray) -> float:
    return pearson(rankdata(gold), rankdata(scores))


def ndcg(gains: np.ndarray, scores: np.ndarray, rank: int) -> float:
    """Normalized discounted cumulative gain at a rank. Tied scores share their gains.

    >>> round(ndcg(np.array([0, 1]), np.array([9, 5]), 2), 4)  # 1 / log2(3)
    0.6309
    """
    discounts = 1 / np.log2(np.arange(len(gains)) + 2)
    discounts[rank:] = 0
    _, ties, sizes = np.unique(-scores, return_inverse=True, return_counts=True)
    ranked = np.repeat(np.bincount(ties, gains) / sizes, sizes)
    ideal = np.sort(gains)[::-1] @ discounts
    return float(ranked @ discounts / ideal) if ideal else np.nan


def interval(metric: Metric, gold: np.ndarray, scores: np.ndarray) -> tuple[float, float]:
    """The 95% percentile bootstrap interval over the words, the same in every call."""
    resamples = np.random.default_rng(0).integers(len(gold), size=(_RESAMPLES, len(gold)))
    values = np.array([metric(gold[words], scores[words]) for words in resamples])
    values = values[~np.isnan(values)]
    low, high = np.quantile(values, [0.025, 0.975]) if len(values) else (np.nan, np.nan)
    return low, high

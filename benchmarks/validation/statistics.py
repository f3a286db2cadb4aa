"""Figures that several benchmarks give."""

import numpy as np
import pandas as pd
from scipy.stats import mannwhitneyu

import langvar


def auc(higher: pd.Series, lower: pd.Series) -> float:
    """The chance that one of the first values is above one of the second."""
    return mannwhitneyu(higher, lower).statistic / len(higher) / len(lower)


def follows_size(pairs: pd.DataFrame, measure: str, result: langvar.Result) -> float:
    """Spearman's correlation between pairs' distances and their gaps in log size."""
    sizes = np.log(result.slices.set_index("slice")["tokens"])
    gaps = (pairs["a"].map(sizes) - pairs["b"].map(sizes)).abs()
    return gaps.corr(pairs[measure], "spearman")

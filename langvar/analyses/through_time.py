"""What a distance between slices says about time."""

from collections.abc import Mapping

import numpy as np
import pandas as pd


def time_findings(pairs: pd.DataFrame, when: Mapping[str, float], name: str) -> list[str]:
    """`pairs` has `a, b, value`, and whether each `differs`. `when` has the slices' years."""
    if len(when) < 4 or pairs["value"].nunique() < 2:
        return []
    starts, ends = (pairs[side].map(when) for side in "ab")
    years = (ends - starts).round(2)
    rho = np.corrcoef(years.rank(), pairs["value"].rank())[0, 1]
    verb = "grows with" if rho >= 0.5 else "does not clearly follow"
    sentence = f"{name} {verb} the gap in time (Spearman {rho:.2f})."
    times = np.sort([*when.values()])
    are_neighbours = times.searchsorted(ends) - times.searchsorted(starts) == 1
    if (rates := (pairs["value"] / years)[are_neighbours & pairs["differs"]]).empty:
        return [sentence]
    a, b = pairs.loc[rates.idxmax(), ["a", "b"]]
    return [f"{sentence} Change was fastest from {a} to {b}."]

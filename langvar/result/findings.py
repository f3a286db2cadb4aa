"""What a run found, in plain sentences. The command line and the report share them."""

import numpy as np
import pandas as pd

from langvar.result.result import Result


def main_measure(result: Result) -> str:
    """The distance to read: the corrected one, where the run has it."""
    return "divergence" if result.distances["divergence"].notna().any() else "anchor"


def findings(result: Result) -> list[str]:
    pairs, measure = result.distances, main_measure(result)
    return [*_extremes(pairs, measure), *_against_chance(pairs), *_time(result, measure)]


def _extremes(pairs: pd.DataFrame, measure: str) -> list[str]:
    def told(row: pd.Series, verb: str) -> str:
        return f"{row['a']} and {row['b']} {verb} ({measure} {row[measure]:.3g})."

    far, near = pairs.loc[pairs[measure].idxmax()], pairs.loc[pairs[measure].idxmin()]
    if len(pairs) == 1:
        return [told(far, "were compared")]
    return [told(far, "are furthest apart"), told(near, "are most alike")]


def _against_chance(pairs: pd.DataFrame) -> list[str]:
    if pairs["chance"].isna().all():
        return ["Controls were off, so these distances include noise and the effect of size."]
    above = int((pairs["divergence"] > pairs["chance"]).sum())
    if len(pairs) == 1:
        return [f"That is {'more' if above else 'no more'} than chance ({pairs['chance'][0]:.2g})."]
    return [
        f"{above:,} of {len(pairs):,} pairs differ by more than chance; "
        "about 5% would if nothing differed."
    ]


def _time(result: Result, measure: str) -> list[str]:
    times, pairs = result._catalog.times, result.distances
    if times is None or len(times) < 4 or pairs[measure].nunique() < 2:
        return []
    when = dict(zip(result._catalog.names, times, strict=True))
    gaps = (pairs["b"].map(when) - pairs["a"].map(when)).round(2)
    rho = np.corrcoef(gaps.rank(), pairs[measure].rank())[0, 1]
    verb = "grows with" if rho >= 0.5 else "does not clearly follow"
    return [f"Distance {verb} the gap in time (Spearman {rho:.2f})."]

"""The distances in plain sentences."""

import numpy as np
import pandas as pd

from langvar.analyses.wording import counted, figure
from langvar.store.stored_run import StoredRun


def findings(run: StoredRun) -> list[str]:
    if run.catalog.anchors is None:
        return []
    pairs = run.table("distances")
    return [*_against_chance(run, pairs), *_through_time(run, pairs)]


def _against_chance(run: StoredRun, pairs: pd.DataFrame) -> list[str]:
    if pairs["divergence"].isna().all():
        return ["There were no controls, so these distances include noise and the effect of size."]
    judged = pairs.dropna(subset="chance")
    if judged.empty:
        return []
    above = int((judged["divergence"] > judged["chance"]).sum())
    if len(pairs) == 1:
        level = figure(pairs["chance"][0])
        return [f"That is {'more' if above else 'no more'} than chance ({level}, {counted(run)})."]
    return [
        f"{above:,} of {len(judged):,} pairs differ by more than chance, {counted(run)}; "
        "about 5% would if nothing differed."
    ]


def _through_time(run: StoredRun, pairs: pd.DataFrame) -> list[str]:
    times, distances = run.catalog.times, pairs["divergence"].fillna(pairs["anchor"])
    if times is None or len(times) < 4 or distances.nunique() < 2:
        return []
    when = dict(zip(run.catalog.names, times, strict=True))
    gaps = (pairs["b"].map(when) - pairs["a"].map(when)).round(2)
    rho = np.corrcoef(gaps.rank(), distances.rank())[0, 1]
    verb = "grows with" if rho >= 0.5 else "does not clearly follow"
    found = [f"Distance {verb} the gap in time (Spearman {rho:.2f})."]
    real = run.table("changes").query("divergence > chance")
    if len(real):
        fastest = real.loc[real["rate"].idxmax()]
        found.append(f"Change was fastest from {fastest['a']} to {fastest['b']}.")
    return found

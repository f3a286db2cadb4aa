"""The distances in plain sentences."""

import pandas as pd

from langvar.analyses.through_time import time_findings
from langvar.analyses.wording import counted, figure
from langvar.design.budget import THIN_TOKENS
from langvar.store.stored_run import StoredRun

_TITLE = "Global Anchor method:"


def findings(run: StoredRun) -> list[str]:
    """Beside shift, they are one sentence with its own title."""
    if run.catalog.anchors is None:
        return []
    pairs = run.table("distances")
    if "shifts" in run.catalog.outputs and run.table("slice_shifts")["shift"].notna().any():
        return [
            f"{_TITLE} {sentence[0].lower()}{sentence[1:]}" for sentence in _verdict(run, pairs)
        ]
    distances = pairs.assign(value=pairs["divergence"].fillna(pairs["anchor"]))
    distances["differs"] = (pairs["divergence"] > pairs["chance"]) & has_verdict(run)
    when = dict(zip(run.catalog.names, run.catalog.times or (), strict=False))
    return [*_verdict(run, pairs), *time_findings(distances, when, "Distance")]


def has_verdict(run: StoredRun) -> bool:
    """Whether the slices' own models had enough text to be more than noise."""
    return (run.summary.budget or THIN_TOKENS) >= THIN_TOKENS


def _verdict(run: StoredRun, pairs: pd.DataFrame) -> list[str]:
    if pairs["divergence"].isna().all():
        return ["There were no controls, so its distances include noise and the effect of size."]
    if not has_verdict(run):
        return [
            f"There is no verdict, since each slice's model had only {run.summary.budget:,} tokens "
            f"and needs {THIN_TOKENS:,}."
        ]
    judged = pairs.dropna(subset="chance")
    if judged.empty:
        return []
    above = int((judged["divergence"] > judged["chance"]).sum())
    if len(pairs) == 1:
        value, level = (figure(pairs[name][0]) for name in ("divergence", "chance"))
        verdict = f"{'more' if above else 'no more'} than chance"
        return [f"The two models' divergence of {value} is {verdict} ({level}, {counted(run)})."]
    return [
        f"The models of {above:,} of {len(judged):,} pairs differ by more than chance "
        f"({counted(run)})."
    ]

"""The record of this analysis."""

from langvar.analyses.record import Analysis, Cost, Outcome, Workload
from langvar.analyses.senses import columns, findings
from langvar.embed.kinds import Models
from langvar.stages.context import Context
from langvar.store.catalog import Catalog
from langvar.uses.texts import TASK_BYTES

#: On one core, roughly, in seconds: two passes over a token, and finding the top words' senses.
_PASSES, _INDUCTION = 3e-8, 1.5


def _run(context: Context, catalog: Catalog, version: str) -> Outcome:
    from langvar.analyses.senses import stage  # Numba is slow to import.

    return stage.run(context, catalog, version)


def _estimate(workload: Workload) -> Cost:
    tokens = sum(min(size, workload.job.shifts.tokens) for size in workload.tokens.values())
    return Cost(_PASSES * tokens + _INDUCTION, max(len(workload.tokens), 2), TASK_BYTES)


SENSES = Analysis(
    name="senses",
    needs=Models.TOKENS,
    requires=("shifts",),
    in_presets=False,
    run=_run,
    estimate=_estimate,
    tables=columns.TABLES,
    findings=findings.findings,
    explain=findings.explain,
    methods="analyses/senses/methods.txt",
)

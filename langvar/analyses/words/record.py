"""The record of this analysis."""

from langvar.analyses.blocks import pair_cost
from langvar.analyses.record import Analysis, Cost, Workload
from langvar.analyses.words import columns, findings, stage
from langvar.embed.kinds import Models


def _estimate(workload: Workload) -> Cost:
    """With controls, a pair takes two products as wide as a model and one twice as wide."""
    budget, job = workload.design.budget, workload.job
    smallest, width = min(budget.tokens.values()), job.train.vector_size
    rows = workload.vectors(smallest) + workload.words_seen(smallest, job.words.min_count)
    products, models = (6, 4) if workload.design.pools else (1, 1)
    return pair_cost(len(budget.tokens), products * rows * width**2, 8 * models * rows * width)


WORDS = Analysis(
    name="words",
    needs=Models.SEPARATE,
    requires=("distances",),
    run=stage.run,
    estimate=_estimate,
    tables=(columns.WORDS_TABLE, columns.DATES_TABLE),
    word_measures=(columns.SCORE, columns.DISTANCE, *columns.ON_REQUEST),
    findings=findings.findings,
    yields_to="shifts",
    explain=findings.explain,
    rankings=findings.rankings,
    methods="analyses/words/methods.txt",
)

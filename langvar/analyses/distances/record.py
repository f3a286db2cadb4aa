"""The record of this analysis."""

from langvar.analyses.blocks import pair_cost
from langvar.analyses.distances import columns, findings, stage
from langvar.analyses.record import Analysis, Cost, Workload
from langvar.embed.kinds import Models


def _estimate(workload: Workload) -> Cost:
    """With controls, each pair of slices is also four pairs of halves."""
    budget, width = workload.design.budget, workload.job.train.vector_size
    anchors = workload.vectors(min(budget.tokens.values()))
    products = 5 if workload.design.pools else 1
    return pair_cost(len(budget.tokens), products * anchors * width**2, 8 * anchors * width)


DISTANCES = Analysis(
    name="distances",
    needs=Models.VECTORS,
    until="distances",
    stage="compare",
    run=stage.run,
    estimate=_estimate,
    tables=(columns.DISTANCES_TABLE, columns.CHANGES_TABLE),
    pair_measures=(columns.DIVERGENCE, columns.ANCHOR, columns.PROCRUSTES, columns.JSD),
    findings=findings.findings,
    methods="analyses/distances/methods.txt",
    references=(
        "Yin, Sachidananda and Prabhakar (2018). The Global Anchor Method for quantifying "
        "linguistic shifts and domain adaptation. NeurIPS.",
    ),
)

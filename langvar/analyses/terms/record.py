"""The record of this analysis."""

from langvar.analyses.record import Analysis, Cost, Workload
from langvar.analyses.terms import columns, findings, stage
from langvar.embed.kinds import Models

#: On one core, roughly: the candidate neighbours of a term in a slice that are weighed a second.
_CANDIDATES_A_SECOND = 5e7


def _estimate(workload: Workload) -> Cost:
    """At most `terms.count` terms come from each slice; about half of them are new."""
    design, count = workload.design, workload.job.terms.count
    slices, words = len(design.slices), workload.vectors(sum(design.budget.tokens.values()))
    terms = count * (slices + 1) // 2
    groups = 1 + design.shuffles_labels + len(design.pools)
    return Cost(
        seconds=groups * terms * slices * words / _CANDIDATES_A_SECOND,
        tasks=groups * -(-terms // stage.TERMS_A_TASK),
    )


TERMS = Analysis(
    name="terms",
    needs=Models.TERMS,
    requires=("distances",),
    until="distances",
    run=stage.run,
    estimate=_estimate,
    tables=columns.TABLES,
    pair_measures=(columns.MEAN_JACCARD, columns.FIELD_DISTANCE, columns.MEAN_COSINE),
    word_measures=(columns.JACCARD, columns.COSINE),
    findings=findings.findings,
    explain=findings.explain,
    rankings=findings.rankings,
    methods="analyses/terms/methods.txt",
    references=(
        "Zhou, Chen, Chang and Zaniolo (2018). Quantification and analysis of scientific language "
        "variation across research fields.",
    ),
)

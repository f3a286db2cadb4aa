"""The record of this analysis."""

from langvar.analyses.phrases import columns, findings, queries, stage
from langvar.analyses.record import Analysis, Cost, Workload
from langvar.embed.kinds import Models
from langvar.uses import phrase_search, space

#: On one core, roughly, in seconds: the search of a sampled token, and all the passes over one.
_SEARCH, _PASSES = 3e-7, 1e-7


def _estimate(workload: Workload) -> Cost:
    tokens = sum(workload.tokens.values())
    seconds = _SEARCH * min(tokens, space.SAMPLE_TOKENS) + _PASSES * tokens
    return Cost(seconds, max(len(workload.tokens), 2), phrase_search.MEMORY)


PHRASES = Analysis(
    name="phrases",
    needs=Models.TOKENS,
    requires=("shifts",),
    in_presets=False,
    quotes_text=True,
    run=stage.run,
    estimate=_estimate,
    tables=(columns.PHRASES_TABLE,),
    findings=findings.findings,
    explain=findings.explain,
    nearest=queries.usage_rows,
    rankings=findings.rankings,
    methods="analyses/phrases/methods.txt",
)

"""The record of this analysis."""

from langvar.analyses.record import Analysis, Cost, Workload
from langvar.analyses.shifts import borrowing, columns, findings, queries, scoring, stage
from langvar.embed.context_rows import CONTEXT_SIZE
from langvar.embed.kinds import Models
from langvar.measure.shift_means import FEWEST_FOLDS
from langvar.uses import profiles, space
from langvar.uses.sums import ENTRY_BYTES

# On one core, roughly, in seconds: training on a token, a pass over one, summing its context,
# the statistics of one word in one slice, and comparing two slices on one word.
_TRAINING, _PASS, _CONTEXT, _ENTRY, _COMPARISON = 2e-7, 3e-8, 5e-8, 6e-5, 3e-6
#: Bytes in the tables for a pair of slices, and for a word's course and nearest words in a slice.
_PAIR_BYTES, _USAGE_BYTES = 200, 50


def _estimate(workload: Workload) -> Cost:
    settings = workload.job.shifts
    sizes = [min(size, settings.tokens) for size in workload.tokens.values()]
    sizes = sorted(sizes, reverse=True)[: settings.slices]
    sample, pairs = sum(space.sample_sizes(sizes)), len(sizes) * (len(sizes) - 1) // 2
    ranked = workload.words_seen(sum(sizes), settings.min_count or workload.job.words.min_count)
    entries = sum(min(workload.words_seen(size, FEWEST_FOLDS), ranked) for size in sizes)
    blocks = scoring.block_count(entries)
    seconds = (
        _TRAINING * sample * space.epochs(sample)
        + sum(sizes) * (_PASS * (blocks + 1) + 2 * _CONTEXT)
        + _ENTRY * entries
        + _COMPARISON * pairs * profiles.compared_words(len(sizes))
    )
    return Cost(
        seconds,
        tasks=blocks,
        task_bytes=max(space.MEMORY, scoring.TASK_BYTES + ENTRY_BYTES * entries // blocks),
        storage_bytes=3 * CONTEXT_SIZE * workload.words_seen(sample, 3)
        + _PAIR_BYTES * (pairs + ranked)
        + _USAGE_BYTES * entries,
    )


SHIFTS = Analysis(
    name="shifts",
    needs=Models.TOKENS,
    in_presets=False,
    run=stage.run,
    estimate=_estimate,
    check=lambda job: job.shifts.space and borrowing.lender(job),
    tables=(
        columns.SHIFTS_TABLE,
        columns.SLICE_SHIFTS_TABLE,
        columns.DATES_TABLE,
        columns.VARIABLES_TABLE,
    ),
    pair_measures=(columns.SLICE_SHIFT,),
    word_measures=(columns.SHIFT,),
    findings=findings.findings,
    explain=findings.explain,
    nearest=queries.usage_rows,
    rankings=findings.rankings,
    methods="analyses/shifts/methods.txt",
    references=(
        "Rodriguez, Spirling and Stewart (2023). Embedding regression: models for "
        "context-specific description and inference. American Political Science Review 117(4).",
    ),
)

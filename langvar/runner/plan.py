"""Estimates for a job, from the start of a few of its inputs and a moment of timed work."""

import time
from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
from msgspec import structs

from langvar.analyses import registry
from langvar.analyses.record import Analysis, Cost, Workload
from langvar.design.experiment import Design, design
from langvar.embed.text import Chunk
from langvar.errors import LangvarError
from langvar.job import Job
from langvar.read import join_table
from langvar.read.batch import Batch, Tally
from langvar.read.discovery import discover
from langvar.read.files.groups import InputGroup
from langvar.read.reading import preview
from langvar.read.slicing.slicer import arrange
from langvar.runtime.cluster import CPU_COUNT
from langvar.stages import tokenize as tokenizing
from langvar.stages import train
from langvar.tokens import sorting
from langvar.tokens.tokenizer import Style, tokenize

_SAMPLE_BYTES, _MOST_INPUT_GROUPS = 48_000_000, 96
# Measured on the corpora in docs/performance.md: stored bytes a token and a row, and the time of
# sorting, storing and partitioning for each second of reading and tokenizing.
_TOKEN_BYTES, _ROW_BYTES, _AFTER_TOKENIZING = 1.7, 10, 1.0
# Heaps' law: distinct words grow as this power of the tokens.
_HEAPS = 0.55


@dataclass
class Estimate:
    formats: list[str]
    files: int
    input_bytes: int
    input_groups: int
    #: The share of the input's bytes that was read.
    sampled: float
    records: int
    tokens: dict[str, int]
    storage_bytes: int
    task_bytes: int
    #: By stage: core-seconds, and the tasks that share them.
    seconds: dict[str, float]
    tasks: dict[str, int]
    cores: int
    analyses: list[str] = field(default_factory=list)
    design: Design | None = None
    warnings: list[str] = field(default_factory=list)

    def add(self, stage: str, cost: Cost) -> None:
        self.seconds[stage], self.tasks[stage] = cost.seconds, cost.tasks
        self.storage_bytes += cost.storage_bytes
        self.task_bytes = max(self.task_bytes, cost.task_bytes)


@dataclass
class _Preview:
    """Totals over the input groups read, each scaled up to its whole input group."""

    tokens: Counter[str] = field(default_factory=Counter)
    records: float = 0
    rows: float = 0
    stored: float = 0
    seconds: float = 0
    bytes_read: float = 0
    #: The largest batch: its token ids, and its distinct words.
    text: Chunk | None = None
    distinct: int = 0

    def add(self, batches: list[Batch], style: Style, scale: float) -> None:
        for batch in batches:
            tokens = tokenize(batch.text, style)
            sizes = np.bincount(tokens.documents, np.diff(tokens.offsets), len(batch.text))
            self.rows += scale * len(sizes)
            self.stored += scale * len(tokens.ids)
            sums = np.bincount(batch.slice, sizes if batch.weight is None else sizes * batch.weight)
            self.tokens.update({batch.names[i]: int(scale * sums[i]) for i in np.flatnonzero(sums)})
            if len(tokens.ids) > (len(self.text.tokens) if self.text else 0):
                self.text, self.distinct = Chunk(tokens.ids, tokens.offsets), len(tokens.words)

    def distinct_words(self, tokens: int) -> int:
        assert self.text is not None
        return int(self.distinct * (tokens / len(self.text.tokens)) ** _HEAPS)


def estimate(job: Job) -> Estimate:
    """Writes nothing."""
    input_groups, warnings = discover(job.inputs, job.source, job.out)
    total = sum(input_group.size for input_group in input_groups)
    sample = _sample(job, input_groups, warnings)
    if sample.text is None:
        raise LangvarError(
            "The start of the inputs holds no text for these slices, so nothing can be "
            "estimated. Check --text, --by and --format, and slices.include and slices.exclude."
        )
    sizes = dict(sample.tokens.most_common(job.slices.top))
    share = sum(sizes.values()) / sample.tokens.total()
    stored = share * (_TOKEN_BYTES * sample.stored + _ROW_BYTES * sample.rows)
    seconds = {"count": sample.seconds / 2} if job.slices.top else {}
    seconds["tokenize"] = sample.seconds * (1 + share * _AFTER_TOKENIZING)
    found = Estimate(
        formats=sorted({input_group.format for input_group in input_groups}),
        files=len({location for input_group in input_groups for location in input_group.locations}),
        input_bytes=total,
        input_groups=len(input_groups),
        sampled=sample.bytes_read / total,
        records=round(sample.records),
        tokens={name: sizes[name] for name in arrange(sizes, job.source)[0]},
        storage_bytes=int(2 * stored),  # Once as parts, and once as slices.
        task_bytes=max(tokenizing.TASK_MEMORY, sorting.memory(max(sizes.values()))),
        seconds=seconds,
        tasks=dict.fromkeys(seconds, len(input_groups)),
        cores=job.cores or CPU_COUNT,
        warnings=warnings,
    )
    analyses = registry.of_job(job)
    if job.reaches("vectors"):
        try:
            _add_later_stages(found, job, analyses, sample, input_groups[0].weighted)
        except LangvarError as error:
            warnings.append(f"Going by the sample, the run would stop: {error}")
    return found


def _sample(job: Job, input_groups: list[InputGroup], warnings: list[str]) -> _Preview:
    """Input groups at even steps through the list stand for their neighbours."""
    sample, style = _Preview(), job.tokens.tokenizer
    groups = np.array_split(
        np.arange(len(input_groups)), min(len(input_groups), _MOST_INPUT_GROUPS)
    )
    tokenize(pa.array(["load the scanner before the clock starts"], pa.large_string()), style)
    source, _ = join_table.attach(job.source)
    preview(input_groups[0], source, Tally(), 1)
    for group in groups:
        input_group, tally = input_groups[group[len(group) // 2]], Tally()
        started = time.thread_time()
        batches, fraction = preview(input_group, source, tally, _SAMPLE_BYTES // len(groups))
        scale = sum(input_groups[number].size for number in group) / (input_group.size * fraction)
        sample.add(batches, style, scale)
        sample.seconds += scale * (time.thread_time() - started)
        sample.records += scale * tally.read
        sample.bytes_read += input_group.size * fraction
        warnings += [warning for warning in tally.warnings[:1] if len(warnings) < 10]
    return sample


def _add_later_stages(
    found: Estimate, job: Job, analyses: list[Analysis], sample: _Preview, weighted: bool
) -> None:
    plan = design(job.sizing, found.tokens, weighted) if registry.trains_models(job) else None
    assert sample.text is not None
    rate = _training_rate(job, sample.text)
    workload = Workload(job, found.tokens, weighted, plan, sample.distinct_words, rate)
    if plan:
        found.design = plan
        found.warnings += plan.budget.warnings
        found.add("train", _training_cost(workload))
    for analysis in analyses:
        found.analyses.append(analysis.name)
        found.add(analysis.name, analysis.estimate(workload))


def _training_cost(workload: Workload) -> Cost:
    settings, models = workload.job.train, workload.design.model_sizes()
    largest = workload.distinct_words(max(workload.tokens.values()))
    return Cost(
        seconds=sum(models) * workload.design.budget.epochs / workload.training_rate,
        tasks=len(models),
        task_bytes=train.memory(max(models), largest, workload.weighted, settings),
        storage_bytes=4 * settings.vector_size * sum(map(workload.vectors, models)),
    )


def _training_rate(job: Job, text: Chunk) -> float:
    """Tokens a second on one core of this machine, once the kernel is compiled."""
    engine = train.engine(job.train.engine)
    wanted = 100_000 if job.train.engine == "gensim" else 1_000_000
    offsets = text.offsets[: max(np.searchsorted(text.offsets, wanted), 2)]
    chunk = Chunk(text.tokens[: offsets[-1]], offsets)
    counts = np.bincount(chunk.tokens)
    epochs = min(-(-wanted // len(chunk.tokens)), 100)
    settings = structs.replace(job.train, epochs=epochs, min_count=1, threads=1)
    engine(lambda: [Chunk(chunk.tokens, offsets[:2])], counts, structs.replace(settings, epochs=1))
    started = time.process_time()
    engine(lambda: [chunk], counts, settings)
    return epochs * len(chunk.tokens) / (time.process_time() - started)

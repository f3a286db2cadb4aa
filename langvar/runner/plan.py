"""Estimates for a job, from the start of a few of its inputs and a moment of timed work."""

import math
import time
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from msgspec import structs

from langvar.analyses import registry
from langvar.analyses.record import Analysis, Cost, Workload
from langvar.design.experiment import Design, design
from langvar.embed.kinds import Models
from langvar.embed.text import Chunk
from langvar.errors import LangvarError
from langvar.job import Job
from langvar.read import join_table
from langvar.read.batch import Batch, Tally
from langvar.read.discovery import discover
from langvar.read.files.groups import InputGroup
from langvar.read.reading import preview
from langvar.read.slicing.slicer import arrange
from langvar.runner import requests, timing
from langvar.runtime.cluster import CPU_COUNT
from langvar.stages import controls, partition, train
from langvar.stages import tokenize as tokenizing
from langvar.stages.context import Context
from langvar.store.samples import HELD_TOKENS
from langvar.tokens import sorting
from langvar.tokens.settings import Tokenizer
from langvar.tokens.sizes import SliceSize
from langvar.tokens.tokenizer import tokenize

_SAMPLE_BYTES, _MOST_INPUT_GROUPS = 48_000_000, 96
# Measured on the corpora in docs/performance.md: stored bytes a token and a row, and the time of
# storing parts, and of partitioning, for each second of `_Preview.moving`.
_TOKEN_BYTES, _ROW_BYTES, _STORING, _PARTITIONING = 1.7, 18, 1.7, 3.5
#: Parts hold the ids of running text without compression, which takes so many bytes more a token.
_UNCOMPRESSED_BYTES = 0.6
#: What a row has beside its tokens and their marks, if no field is kept.
_METADATA_BYTES = 45
#: Raw text is stored in about this share of its bytes, of which a token has so many.
_TEXT_SHARE, _TEXT_BYTES = 0.45, 6
# Heaps' law: distinct words grow as this power of the tokens, or as they do in the sample.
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
    cores: int
    storage_bytes: int = 0
    task_bytes: int = 0
    #: The most that one task keeps in its worker's temporary folder.
    scratch_bytes: int = 0
    #: If the inputs and the run are on S3.
    requests: int = 0
    #: By stage: core-seconds, and the tasks that share them.
    seconds: dict[str, float] = field(default_factory=dict)
    tasks: dict[str, int] = field(default_factory=dict)
    analyses: list[str] = field(default_factory=list)
    design: Design | None = None
    warnings: list[str] = field(default_factory=list)
    #: What each task of the stages that are added from now on takes beside its own.
    common_bytes: int = Context.common_memory

    def add(self, stage: str, cost: Cost) -> None:
        self.seconds[stage], self.tasks[stage] = cost.seconds, cost.tasks
        self.storage_bytes += cost.storage_bytes
        self.task_bytes = max(self.task_bytes, self.common_bytes + cost.task_bytes)

    @property
    def wall_seconds(self) -> float:
        return sum(own / min(self.cores, self.tasks[name]) for name, own in self.seconds.items())


@dataclass
class _Preview:
    """Totals over the input groups read, each scaled up to its whole input group."""

    tokens: Counter[str] = field(default_factory=Counter)
    records: float = 0
    rows: float = 0
    stored: float = 0
    #: The seconds that all the inputs take on one core.
    reading: float = 0
    splitting: float = 0
    bytes_read: float = 0
    #: The largest batch: its token ids, and its distinct words.
    text: Chunk | None = None
    distinct: int = 0

    def add(self, batches: list[Batch], tokenizer: Tokenizer, scale: float) -> None:
        for batch in batches:
            tokens = tokenize(batch.text, tokenizer)
            sizes = np.bincount(tokens.documents, np.diff(tokens.offsets), len(batch.text))
            self.rows += scale * len(sizes)
            self.stored += scale * len(tokens.ids)
            sums = np.bincount(batch.slice, sizes if batch.weight is None else sizes * batch.weight)
            self.tokens.update({batch.names[i]: int(scale * sums[i]) for i in np.flatnonzero(sums)})
            if len(tokens.ids) > (len(self.text.tokens) if self.text else 0):
                self.text, self.distinct = Chunk(tokens.ids, tokens.offsets), len(tokens.words)

    @cached_property
    def _growth(self) -> float:
        assert self.text is not None
        in_half = len(np.unique(self.text.tokens[: len(self.text.tokens) // 2 + 1]))
        return min(max(math.log2(self.distinct / in_half), _HEAPS), 1)

    def distinct_words(self, tokens: int) -> int:
        assert self.text is not None
        return int(self.distinct * (tokens / len(self.text.tokens)) ** self._growth)

    @property
    def moving(self) -> float:
        """`splitting`, grown by what rows add to the bytes of their tokens. N-grams are short."""
        tokens, rows = math.ceil(self.stored), math.ceil(self.rows)
        return self.splitting * sorting.table_bytes(tokens, rows) / sorting.table_bytes(tokens, 0)

    def size_of(self, uses: int) -> SliceSize:
        share = uses / self.tokens.total()
        tokens, rows = math.ceil(share * self.stored), math.ceil(share * self.rows)
        return SliceSize(tokens, rows, uses, metadata_bytes=tokens // 4 + _METADATA_BYTES * rows)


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
    found = Estimate(
        formats=sorted({input_group.format for input_group in input_groups}),
        files=len({location for input_group in input_groups for location in input_group.locations}),
        input_bytes=total,
        input_groups=len(input_groups),
        sampled=sample.bytes_read / total,
        records=round(sample.records),
        tokens={name: sizes[name] for name in arrange(sizes, job.source)[0]},
        cores=job.cores or CPU_COUNT,
        warnings=warnings,
    )
    _add_ingest(found, job, sample, input_groups)
    analyses = registry.of_job(job)
    if job.reaches("vectors"):
        try:
            _add_later_stages(found, job, analyses, sample, input_groups[0].weighted)
        except LangvarError as error:
            warnings.append(f"Going by the sample, the run would stop: {error}")
    return found


def _sample(job: Job, input_groups: list[InputGroup], warnings: list[str]) -> _Preview:
    """Input groups at even steps through the list stand for their neighbours."""
    sample, tokenizer = _Preview(), job.tokenizer
    groups = np.array_split(
        np.arange(len(input_groups)), min(len(input_groups), _MOST_INPUT_GROUPS)
    )
    source = join_table.attach(job.source, input_groups)
    for group in groups:
        input_group, tally = input_groups[group[len(group) // 2]], Tally()
        batches, fraction = preview(input_group, source, tally, _SAMPLE_BYTES // len(groups))
        scale = sum(input_groups[number].size for number in group) / (input_group.size * fraction)
        sample.add(batches, tokenizer, scale)
        sample.records += scale * tally.read
        sample.bytes_read += input_group.size * fraction
        warnings += [warning for warning in tally.warnings[:1] if len(warnings) < 10]
    sample.reading, sample.splitting = timing.reading_and_splitting(input_groups, source, tokenizer)
    return sample


def _add_ingest(
    found: Estimate, job: Job, sample: _Preview, input_groups: list[InputGroup]
) -> None:
    weighted, share = input_groups[0].weighted, sum(found.tokens.values()) / sample.tokens.total()
    sizes = {name: sample.size_of(uses) for name, uses in found.tokens.items()}
    groups = partition.slice_groups(job, sizes, weighted)
    readings = tokenizing.readings(input_groups, found.cores)
    threads, memory = sum(one.threads for one in readings), max(one.memory for one in readings)
    stored = share * (_TOKEN_BYTES * sample.stored + _ROW_BYTES * sample.rows)
    kept = sum(one.sorted_bytes.sum() for one in groups) / sum(one.span.size for one in groups)
    in_parts = 0.0 if weighted else share * _UNCOMPRESSED_BYTES * sample.stored
    if job.tokens.examples and not weighted:  # The documents.
        in_parts += _TEXT_SHARE * _TEXT_BYTES * sum(size.tokens for size in sizes.values())

    if job.slices.top:
        found.add("count", Cost(sample.reading, threads, memory))
    seconds = sample.reading + share * (sample.splitting + _STORING * sample.moving)
    found.add("tokenize", Cost(seconds, threads, memory, int(stored + in_parts)))
    memory = max(
        partition.memory(one, sample.distinct_words(sum(size.tokens for size in one.sizes)))
        for one in groups
    )
    seconds = sample.moving * share * _PARTITIONING
    found.add("partition", Cost(seconds, len(groups), memory, int(kept * stored)))
    largest = max(size.tokens for size in sizes.values())
    found.common_bytes = partition.common_memory(sample.distinct_words(largest))
    found.scratch_bytes = max(sorting.scratch(int(one.sorted_bytes.sum())) for one in groups)
    found.requests = requests.of_reading(input_groups, 2 if job.slices.top else 1)
    found.requests += requests.of_partitioning(len(input_groups), [one.span for one in groups])


def _add_later_stages(
    found: Estimate, job: Job, analyses: list[Analysis], sample: _Preview, weighted: bool
) -> None:
    plan = design(job.sizing, found.tokens, weighted) if registry.trains_models(job) else None
    assert sample.text is not None
    rate = _training_rate(job, sample.text) if plan else math.nan
    workload = Workload(job, found.tokens, weighted, plan, sample.distinct_words, rate)
    if plan:
        found.design = plan
        found.warnings += plan.budget.warnings
        if plan.pools:
            _add_controls(found, plan, sample)
        found.add("train", _training_cost(workload))
        models = plan.model_sizes()
        passes = [1 if weighted or own <= HELD_TOKENS else plan.budget.epochs + 2 for own in models]
        found.requests += requests.of_models(models, passes, len(plan.slices))
    for analysis in analyses:
        found.analyses.append(analysis.name)
        found.add(analysis.name, analysis.estimate(workload))
        read = [min(own, job.shifts.tokens) for own in found.tokens.values()][: job.shifts.slices]
        read = read if analysis.needs == Models.TOKENS else []
        found.requests += requests.of_analysis(found.tasks[analysis.name], read)


def _add_controls(found: Estimate, plan: Design, sample: _Preview) -> None:
    """Pools are alike, and each is stored as a slice is."""
    shares = [
        (portion.tokens, sample.distinct_words(sample.size_of(found.tokens[name]).tokens))
        for name, portion in plan.pools[0].shares.items()
    ]
    tokens, pools = sum(own for own, _ in shares), len(plan.pools)
    rows = round(tokens * sample.rows / sample.stored)
    size, stored = sorting.table_bytes(tokens, rows), _TOKEN_BYTES * tokens + _ROW_BYTES * rows
    seconds = sample.moving * _PARTITIONING * tokens / sample.stored
    cost = Cost(pools * seconds, pools, controls.memory(shares, size), int(pools * stored))
    found.add("controls", cost)
    found.scratch_bytes = max(found.scratch_bytes, sorting.scratch(size))
    found.requests += pools * requests.of_slices(len(shares), tokens)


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

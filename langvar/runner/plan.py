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
from langvar.design.budget import divide, stored_budget
from langvar.design.experiment import Design, UnitSizes, design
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
from langvar.stages.ngrams import counts, merging
from langvar.stages.ngrams import stage as ngrams
from langvar.stages.ngrams.rates import MARGIN
from langvar.store.samples import HELD_TOKENS
from langvar.tokens import BINS, FOLD_SHIFT, FOLDS, sorting, thinning
from langvar.tokens.settings import Tokenizer
from langvar.tokens.sizes import SliceSize
from langvar.tokens.tokenizer import tokenize

_SAMPLE_BYTES, _MOST_INPUT_GROUPS = 48_000_000, 96
# Measured on the corpora in docs/performance.md: stored bytes a token and a row, and the time of
# storing parts, and of partitioning, for each second of `_Preview.moving`.
_TOKEN_BYTES, _ROW_BYTES, _STORING, _PARTITIONING = 1.7, 18, 1.7, 3.5
#: A row of a control slice is as above. These are of running text with its fields, and of n-grams.
_PASSAGE_BYTES, _NGRAM_BYTES = 42, 9
#: How many times as long those stages take on a cluster, with its scheduler and its processes.
_ON_A_CLUSTER = 1.6
#: For n-grams: the time of merging, and the bytes of a count in a matrix and in a vocabulary.
_MERGING, _CELL_BYTES, _WORD_BYTES = 3.0, 2, 6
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
    #: What is stored besides, until the n-grams of all files are merged.
    passing_bytes: int = 0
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
    counting: float = 0
    bytes_read: float = 0
    #: The largest batch: its token ids, and its distinct words.
    text: Chunk | None = None
    distinct: int = 0
    #: For n-grams, the folds that each slice has a year in.
    folds: dict[str, int] = field(default_factory=dict)

    def add(self, batches: list[Batch], tokenizer: Tokenizer, scale: float) -> None:
        for batch in batches:
            tokens = tokenize(batch.text, tokenizer)
            sizes = np.bincount(tokens.documents, np.diff(tokens.offsets), len(batch.text))
            self.rows += scale * len(sizes)
            self.stored += scale * len(tokens.ids)
            sums = np.bincount(batch.slice, sizes if batch.weight is None else sizes * batch.weight)
            self.tokens.update({batch.names[i]: int(scale * sums[i]) for i in np.flatnonzero(sums)})
            if batch.weight is not None and batch.unit is not None:
                self._note_folds(batch.names, batch.slice, batch.unit)
                tokens = tokenize(batch.text.unique(), tokenizer)  # As one year would have them.
            if len(tokens.ids) > (len(self.text.tokens) if self.text else 0):
                self.text, self.distinct = Chunk(tokens.ids, tokens.offsets), len(tokens.words)

    def _note_folds(self, names: list[str], codes: np.ndarray, units: np.ndarray) -> None:
        for cell in np.unique(codes * FOLDS + (units >> FOLD_SHIFT).astype(int)).tolist():
            name = names[cell // FOLDS]
            self.folds[name] = self.folds.get(name, 0) | 1 << cell % FOLDS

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
    is_sampled = partition.is_sampled(job, input_groups[0].weighted)
    (_add_sampling if is_sampled else _add_ingest)(found, job, sample, input_groups)
    if job.scheduler != "threads":
        found.seconds = {stage: _ON_A_CLUSTER * own for stage, own in found.seconds.items()}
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
    if partition.is_sampled(job, input_groups[0].weighted):
        sample.counting = timing.counting(input_groups, source, tokenizer)
    return sample


def _add_ingest(
    found: Estimate, job: Job, sample: _Preview, input_groups: list[InputGroup]
) -> None:
    weighted, share = input_groups[0].weighted, sum(found.tokens.values()) / sample.tokens.total()
    sizes = {name: sample.size_of(uses) for name, uses in found.tokens.items()}
    groups = partition.slice_groups(job, sizes, weighted)
    readings = tokenizing.readings(input_groups, found.cores)
    threads, memory = sum(one.threads for one in readings), max(one.memory for one in readings)
    row_bytes = _NGRAM_BYTES if weighted else _PASSAGE_BYTES
    stored = share * (_TOKEN_BYTES * sample.stored + row_bytes * sample.rows)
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
    found.add("partition", Cost(seconds, len(groups), memory, int(stored)))
    largest = max(size.tokens for size in sizes.values())
    found.common_bytes = partition.common_memory(sample.distinct_words(largest))
    found.scratch_bytes = max(sorting.scratch(one.span.size) for one in groups)
    found.requests = requests.of_reading(input_groups, 2 if job.slices.top else 1)
    found.requests += requests.of_partitioning(len(input_groups), [one.span for one in groups])


def _add_sampling(
    found: Estimate, job: Job, sample: _Preview, input_groups: list[InputGroup]
) -> None:
    """For n-grams, of which a sample is stored twice, and the word counts three times."""
    budget, sizes, words = stored_budget(job.sizing), {}, {}
    for name, uses in found.tokens.items():
        whole = sample.size_of(uses)
        # A record that is kept has a use or more.
        kept = min(thinning.rate(budget, uses) * uses / whole.tokens, 1)
        sizes[name] = SliceSize(math.ceil(kept * whole.tokens), math.ceil(kept * whole.rows), uses)
        words[name] = sample.distinct_words(whole.tokens)
    groups, bundles = partition.slice_groups(job, sizes, True), ngrams.bundled(input_groups)
    readings, most = tokenizing.readings(bundles, found.cores), max(words.values())
    threads = sum(min(one.threads, 2) for one in readings)
    memory = max(one.memory for one in readings)
    size, cells = sum(sizes.values(), SliceSize()), sum(words.values())
    stored = int(_TOKEN_BYTES * size.tokens + _NGRAM_BYTES * size.rows)
    moving = sample.moving * size.tokens / sample.stored

    if job.slices.top:
        found.add("count", Cost(sample.reading, threads, memory))
    found.add("tokenize", Cost(sample.counting + MARGIN * _STORING * moving, threads, memory))
    memory = max(counts.memory(len(sizes), most), *map(merging.memory, groups))
    found.add("merge", Cost(_MERGING * moving, len(groups), memory, stored + _CELL_BYTES * cells))
    seconds = _PARTITIONING * (moving + sample.moving * cells / sample.rows)
    memory = max(partition.memory(one, most) for one in groups)
    found.add("partition", Cost(seconds, len(groups), memory, stored + 2 * _WORD_BYTES * cells))
    spans, tasks = [one.span for one in groups], len(bundles)
    own_words = sample.distinct_words(math.ceil(sample.stored / len(sizes) / tasks))
    # The tasks' own parts, and any shuffled copy, are deleted before the slices are stored.
    copies = MARGIN * (1 + requests.is_shuffled(tasks, spans)) - 1
    found.passing_bytes = int(copies * stored) + _CELL_BYTES * tasks * len(sizes) * own_words
    found.common_bytes = partition.common_memory(most)
    found.scratch_bytes = max(sorting.scratch(span.size) for span in spans)
    found.requests = requests.of_reading(bundles, 2 if job.slices.top else 1)
    bands = math.ceil(len(sizes) / counts.band_width(most))
    found.requests += requests.of_partitioning(tasks, spans) + requests.of_merging(
        tasks, bands, spans
    )


def _units(sample: _Preview, tokens: dict[str, int]) -> UnitSizes:
    """Only slices of n-grams that have enough years give text to control slices."""
    names = [name for name in tokens if partition.has_years(SliceSize(folds=sample.folds[name]))]
    return UnitSizes({name: np.full(BINS, -(-tokens[name] // BINS)) for name in names}, False)


def _add_later_stages(
    found: Estimate, job: Job, analyses: list[Analysis], sample: _Preview, weighted: bool
) -> None:
    plan = None
    if registry.trains_models(job):
        units = _units(sample, divide(job.sizing, found.tokens)[0]) if weighted else None
        plan = design(job.sizing, found.tokens, weighted, units)
    assert sample.text is not None
    rate = _training_rate(job, sample.text) if plan else math.nan
    stored = found.tokens
    if partition.is_sampled(job, weighted):
        budget = stored_budget(job.sizing)
        stored = {name: round(own * thinning.rate(budget, own)) for name, own in stored.items()}
    workload = Workload(job, stored, weighted, plan, sample.distinct_words, rate)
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
        read = [min(own, job.shifts.tokens) for own in stored.values()][: job.shifts.slices]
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
    memory = controls.memory(shares, size, len(plan.pools[0].controls))
    found.add("controls", Cost(pools * seconds, pools, memory, int(pools * stored)))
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
    uses = np.bincount(chunk.tokens)
    epochs = min(-(-wanted // len(chunk.tokens)), 100)
    settings = structs.replace(job.train, epochs=epochs, min_count=1, threads=1)
    engine(lambda: [Chunk(chunk.tokens, offsets[:2])], uses, structs.replace(settings, epochs=1))
    started = time.process_time()
    engine(lambda: [chunk], uses, settings)
    return epochs * len(chunk.tokens) / (time.process_time() - started)

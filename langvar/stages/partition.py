"""Parts to slices: a bag of slices, each merged into key order under a vocabulary of its own."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import groupby

import numpy as np
import pyarrow as pa
from msgspec import Struct, structs

from langvar.code_version import code_version
from langvar.design.budget import check_slice_count, stored_budget
from langvar.errors import listing
from langvar.hashing import digest
from langvar.job import Job
from langvar.measure.shift_means import FEWEST_FOLDS
from langvar.runtime.worker import cancellable
from langvar.stages import shuffle
from langvar.stages.context import Context
from langvar.stages.shuffle import Span
from langvar.stages.tokenize import Index
from langvar.store import count_tables, outputs, parts
from langvar.store.folder import Folder
from langvar.store.outputs import SLICES, ensure, read_marker
from langvar.store.parts import Columns, PartReader, PartSet
from langvar.store.slice_writer import SliceWriter
from langvar.store.slices import StoredSlice
from langvar.store.summary import Template
from langvar.tokens import sorting, thinning, vocabulary, word_counts
from langvar.tokens.gather import take_strings
from langvar.tokens.settling import Policy, Settled
from langvar.tokens.sizes import SliceSize, most_words
from langvar.tokens.sorting import Sorter
from langvar.tokens.vocabulary import Vocabulary

# Neighbouring slices of under so many bytes share a task and its files, up to these limits.
_SMALL_BYTES = 5_000_000
_GROUP_BYTES, _GROUP_SLICES = 10_000_000, 10_000


@dataclass(frozen=True)
class _Partitioning:
    """All that decides the output, beside the parts themselves."""

    version: str
    policy: Policy
    columns: Columns
    #: Whether a template may be quoted.
    examples: bool


class SliceGroup(Struct):
    """One task's slices, in the order of their names."""

    names: list[str]
    sizes: list[SliceSize]
    #: The share of each one's uses that is kept.
    rates: list[float]
    digest: str = ""
    sources: list[PartSet] = []
    #: For a sample of n-grams, the folder of each one's word counts.
    counts: list[str] = []

    @property
    def span(self) -> Span:
        return Span(self.names[0], self.names[-1], sum(size.bytes for size in self.sizes))


class Partitioned(Struct):
    """One slice, and what was left out of it."""

    stored: StoredSlice
    duplicates: int
    near_duplicates: int
    near_duplicate_tokens: int
    #: Its largest family of near-duplicates, if it has one.
    template: Template | None
    #: Whether it was all one unit's, so that its documents are its units instead.
    ignores_unit: bool
    unitless_tokens: int


def run(
    context: Context, digests: list[str], index: Index, weighted: bool, columns: Columns
) -> list[Partitioned]:
    """Store every slice. `digests` are those of the tokenized input groups."""
    job = context.job
    if context.trains_models:
        uses = {name: size.uses for name, size in index.sizes.items()}
        check_slice_count(job.sizing, uses if job.slices.weights == "count" else index.tokens)
    weights = job.slices.weights if weighted else None
    policy = Policy(job.tokens.duplicates, weights, not job.unit, job.seed)
    settings = _Partitioning(code_version(__name__), policy, columns, job.tokens.examples)
    groups = slice_groups(job, index.sizes, weighted)
    for group in groups:
        origins = [index.origins[name] for name in group.names]
        group.digest = digest(settings, group.names, origins, group.rates)
        group.counts = [index.counts[name] for name in group.names if index.counts]

    sources = [index.parts[name] for name in digests]
    found: list[list[Partitioned] | None] = [None] * len(groups)
    if shuffle.is_needed(sources, [group.span for group in groups]):
        # A slice that is stored already must not cost a shuffle.
        found = context.map("partition", _find, [g.digest for g in groups], quiet=True)
    missing = [group for group, done in zip(groups, found, strict=True) if done is None]
    own_sources, shuffled = shuffle.run(
        context, sources, [group.span for group in missing], columns
    )
    work = [structs.replace(g, sources=own) for g, own in zip(missing, own_sources, strict=True)]
    work.sort(key=lambda group: -group.span.size)  # A large one that starts last would run alone.
    results = [(done, True) for done in found if done]
    if work:
        results += context.map("partition", partial(_ensure, settings), work, _memory, as_bag=True)
    context.keep("partition", [(done[0].stored.attempt_dir, reused) for done, reused in results])
    context.check_lock()
    outputs.discard(context.folder, shuffled)

    slices = sorted((one for done, _ in results for one in done), key=lambda one: one.stored.name)
    context.common_memory = common_memory(max(one.stored.distinct_words for one in slices))
    if thinned := [one for one in slices if one.stored.thinned]:
        for one in thinned:
            documents = max(index.distinct.get(one.stored.name, 0), one.stored.documents)
            one.stored = structs.replace(one.stored, documents=documents)
        names = listing([one.stored.name for one in thinned])
        context.progress.note(
            f"A random sample of twice slices.tokens is stored of {names}, and "
            "analyses of contexts read that. Word counts are of all the n-grams."
        )
    return slices


def common_memory(words: int) -> int:
    """What any later task may take beside its own, if the largest slice has so many words."""
    return 100_000_000 + vocabulary.READ_BYTES * words


def is_sampled(job: Job, weighted: bool) -> bool:
    """Damped weights and the duplicates of running text are known only in order: no thinning."""
    return weighted and job.slices.weights == "count"


def has_years(size: SliceSize) -> bool:
    """Whether a slice of n-grams has enough years to keep them apart as its units."""
    return size.folds.bit_count() >= FEWEST_FOLDS


def slice_groups(job: Job, sizes: Mapping[str, SliceSize], weighted: bool) -> list[SliceGroup]:
    budget = stored_budget(job.sizing) if is_sampled(job, weighted) else None
    groups, room = list[SliceGroup](), 0
    for name, size in sorted(sizes.items()):
        is_small = size.bytes < _SMALL_BYTES
        if not (is_small and room > 0 and len(groups[-1].names) < _GROUP_SLICES):
            groups.append(SliceGroup([], [], []))
            room = _GROUP_BYTES * is_small
        room -= size.bytes
        groups[-1].names.append(name)
        groups[-1].sizes.append(size)
        groups[-1].rates.append(thinning.rate(budget, size.uses) if budget else 1.0)
    return groups


def _memory(group: SliceGroup) -> int:
    return memory(group, *most_words(group.sizes))


def memory(group: SliceGroup, words: int, letters: int | None = None) -> int:
    """For a group with so many distinct words, of so many bytes in all."""
    held = group.span.size
    needed = sorting.memory(held) + vocabulary.memory(words, letters)
    if len(group.names) > 1:  # At worst, each token is a word of its slice alone.
        needed += 10 * held + 2000 * len(group.names)
    return needed


def _find(folder: Folder, name: str) -> list[Partitioned] | None:
    marker = read_marker(folder, f"{SLICES}/{name}", list[Partitioned])
    return marker.content if marker and folder.sizes(marker.attempt_dir) == marker.files else None


def _ensure(
    settings: _Partitioning, folder: Folder, group: SliceGroup
) -> tuple[list[Partitioned], bool]:
    make = partial(_store, settings, folder, group)
    marker, reused = ensure(folder, SLICES, group.digest, list[Partitioned], make)
    return marker.content, reused


def _store(
    settings: _Partitioning, folder: Folder, group: SliceGroup, attempt_dir: str
) -> list[Partitioned]:
    weighted, watched = settings.policy.weights is not None, cancellable()
    words = Vocabulary()
    by_year, rates = np.array([has_years(size) for size in group.sizes]), np.array(group.rates)
    rows = words.join(watched(_gather(folder, group, settings.columns)), len(group.names))
    with Sorter(np.array([size.bytes for size in group.sizes])) as sorter:
        settled = Settled(sorter, words, group.sizes, settings.policy)
        settled.take(rows, rates, by_year)
        settled.first_pass()
        with SliceWriter(folder, attempt_dir, group.names, words, weighted) as writer:
            sizes = np.array([size.tokens for size in group.sizes])
            has_units = not weighted or bool(by_year.any())
            slices = writer.write(watched(settled.tables()), sizes, has_units)
    for code in np.flatnonzero(weighted & ~by_year).tolist():
        slices[code] = structs.replace(slices[code], units=None, largest_unit=None)
    for code in np.flatnonzero(rates < 1).tolist():
        slices[code] = structs.replace(slices[code], thinned=True)
    templates: list[Template | None] = [None] * len(slices)
    for code, (documents, ids) in settled.templates.items():
        start = " ".join(words.text(ids).to_pylist()) if settings.examples else None
        templates[code] = Template(group.names[code], documents, start)
    return list(
        map(
            Partitioned,
            slices,
            settled.duplicates.tolist(),
            settled.near_duplicates.tolist(),
            settled.near_duplicate_tokens.tolist(),
            templates,
            settled.ignores_unit.tolist(),
            settled.unitless_tokens.tolist(),
        )
    )


def _gather(
    folder: Folder, group: SliceGroup, columns: Columns
) -> Iterator[tuple[pa.Table, pa.Array]]:
    """The group's passages, each table with its dictionary."""
    names = pa.array(group.names, pa.string())
    for source in group.sources:
        reader = PartReader(folder, source, group.names[0], group.names[-1], columns)
        for rows in reader.rows(parts.PASSAGES):
            table = rows.coded_by(names)
            yield table.select(word_counts.COLUMNS) if group.counts else table, rows.words
    for attempt_dir, codes in groupby(range(len(group.counts)), group.counts.__getitem__):
        code_of = {group.names[code]: code for code in codes}
        words, counts = count_tables.read(folder, attempt_dir, 0, list(code_of))
        for name, own in counts.items():
            used = np.flatnonzero(own)
            yield word_counts.as_rows(code_of[name], own[used]), take_strings(words, used)

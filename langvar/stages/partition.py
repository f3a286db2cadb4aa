"""Parts to slices: a bag of slices, each merged into key order under a vocabulary of its own."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa
from msgspec import Struct, structs

from langvar.code_version import code_version
from langvar.design.budget import check_slice_count
from langvar.errors import listing
from langvar.hashing import digest
from langvar.job import Job
from langvar.measure.shift_means import FEWEST_FOLDS
from langvar.runtime.worker import cancellable
from langvar.stages import shuffle
from langvar.stages.context import Context
from langvar.stages.shuffle import Span
from langvar.stages.tokenize import Index
from langvar.store import outputs, parts
from langvar.store.folder import Folder
from langvar.store.outputs import SLICES, ensure, read_marker
from langvar.store.parts import Columns, PartReader, PartSet
from langvar.store.slice_writer import SliceWriter
from langvar.store.slices import StoredSlice
from langvar.store.summary import Template
from langvar.tokens import sorting, thinning, vocabulary
from langvar.tokens.settling import Policy, Settled
from langvar.tokens.sizes import SliceSize, most_words
from langvar.tokens.sorting import Sorter
from langvar.tokens.thinning import Thinning
from langvar.tokens.vocabulary import Vocabulary

# Neighbouring slices of under so many bytes share a task and its files, up to these limits.
_SMALL_BYTES = 5_000_000
_GROUP_BYTES, _GROUP_SLICES = 10_000_000, 10_000
#: A slice of n-grams is thinned to twice its budget and so many tokens, which chance cannot undo.
_SPARE_TOKENS = 1000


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

    @property
    def span(self) -> Span:
        return Span(self.names[0], self.names[-1], sum(size.bytes for size in self.sizes))

    @property
    def sorted_bytes(self) -> np.ndarray:
        """What is left of each slice after thinning. A row that is kept has a use or more."""
        whole, mean_weight = np.array([(one.bytes, one.uses / one.tokens) for one in self.sizes]).T
        return np.ceil(whole * np.minimum(mean_weight * self.rates, 1))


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
    if thinned := [one.stored.name for one in slices if one.stored.thinned]:
        context.progress.note(
            f"A random sample of twice slices.tokens is stored of {listing(thinned)}, and "
            "analyses of contexts read that. Word counts are of all the n-grams."
        )
    return slices


def common_memory(words: int) -> int:
    """What any later task may take beside its own, if the largest slice has so many words."""
    return 100_000_000 + vocabulary.READ_BYTES * words


def slice_groups(job: Job, sizes: Mapping[str, SliceSize], weighted: bool) -> list[SliceGroup]:
    """Damped weights and the duplicates of running text are known only in order: no thinning."""
    budget = job.slices.tokens if weighted and job.slices.weights == "count" else None
    groups, room = list[SliceGroup](), 0
    for name, size in sorted(sizes.items()):
        is_small = size.bytes < _SMALL_BYTES
        if not (is_small and room > 0 and len(groups[-1].names) < _GROUP_SLICES):
            groups.append(SliceGroup([], [], []))
            room = _GROUP_BYTES * is_small
        room -= size.bytes
        groups[-1].names.append(name)
        groups[-1].sizes.append(size)
        groups[-1].rates.append(
            min((2 * budget + _SPARE_TOKENS) / size.uses, 1.0) if budget else 1.0
        )
    return groups


def _memory(group: SliceGroup) -> int:
    return memory(group, *most_words(group.sizes))


def memory(group: SliceGroup, words: int, letters: int | None = None) -> int:
    """For a group with so many distinct words, of so many bytes in all."""
    held = group.span.size
    needed = sorting.memory(held) + vocabulary.memory(words, letters)
    if len(group.names) > 1:  # At worst, each token is a word of its slice alone.
        needed += 10 * held + 2000 * len(group.names)
    return needed + (min(2 * held, thinning.MEMORY) if min(group.rates) < 1 else 0)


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
    has_years = np.array([size.folds.bit_count() >= FEWEST_FOLDS for size in group.sizes])
    thinner = Thinning(np.array(group.rates)) if min(group.rates) < 1 else None
    rows = words.join(watched(_gather(folder, group, settings.columns)), len(group.names))
    with Sorter(group.sorted_bytes) as sorter:
        settled = Settled(sorter, words, group.sizes, settings.policy)
        settled.take(rows, thinner, has_years)
        settled.first_pass()
        with SliceWriter(folder, attempt_dir, group.names, words, weighted) as writer:
            sizes = np.array([size.tokens for size in group.sizes])
            has_units = not weighted or bool(has_years.any())
            slices = writer.write(watched(settled.tables()), sizes, has_units)
    for code in np.flatnonzero(weighted & ~has_years).tolist():
        slices[code] = structs.replace(slices[code], units=None, largest_unit=None)
    if thinner:
        slices = [
            structs.replace(stored, documents=documents, thinned=True) if rate < 1 else stored
            for stored, documents, rate in zip(
                slices, thinner.documents(), group.rates, strict=True
            )
        ]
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
            yield rows.coded_by(names), rows.words

"""Parts to slices: a bag of slices, each merged into key order under a vocabulary of its own."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa
from msgspec import Struct

from langvar.code_version import code_version
from langvar.hashing import digest
from langvar.runtime.worker import cancellable
from langvar.stages.context import Context
from langvar.stages.tokenize import Index
from langvar.store.folder import Folder
from langvar.store.outputs import SLICES, ensure
from langvar.store.parts import Parts
from langvar.store.slices import SliceWriter, StoredSlice
from langvar.store.summary import Template
from langvar.tokens import passages, sorting
from langvar.tokens.examples import Examples
from langvar.tokens.settling import Policy, Settled
from langvar.tokens.sorting import Sorter
from langvar.tokens.tokenizer import word_hashes
from langvar.tokens.units import UnitTally

# Slices under this size share a task and its files, up to these limits.
_SMALL_TOKENS = 250_000
_GROUP_TOKENS = 2_000_000
_GROUP_SLICES = 1000
_EXAMPLE_WORDS = 25


@dataclass(frozen=True)
class _Partitioning:
    """All that decides the output, beside the parts themselves."""

    version: str
    policy: Policy
    seed: int


@dataclass(frozen=True)
class _SliceGroup:
    #: Tokens in the parts, by slice, in the order of the names.
    tokens: dict[str, int]
    digest: str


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


def run(context: Context, parts: list[str], index: Index, weighted: bool) -> list[Partitioned]:
    """Store every slice. `parts` are the digests of the tokenized input groups."""
    job = context.job
    policy = Policy(job.tokens.duplicates, job.slices.weights if weighted else None, not job.unit)
    settings = _Partitioning(code_version(__name__), policy, job.seed)
    groups = [
        _SliceGroup(
            {name: index.tokens[name] for name in names},
            digest(settings, [(name, index.origins[name]) for name in names]),
        )
        for names in _groups(index)
    ]
    task = partial(_ensure_group, settings, " ".join(parts))  # One string: Dask walks lists.
    outputs = context.map("partition", task, groups, _memory, as_bag=True)
    context.keep("partition", [(done[0].stored.attempt_dir, reused) for done, reused in outputs])
    return [one for done, _ in outputs for one in done]


def _memory(group: _SliceGroup) -> int:
    return sorting.memory(sum(group.tokens.values()))


def _groups(index: Index) -> Iterator[list[str]]:
    small: list[str] = []
    held = 0
    for name, tokens in sorted(index.tokens.items()):
        if tokens >= _SMALL_TOKENS:
            yield [name]
            continue
        small.append(name)
        held += tokens
        if held >= _GROUP_TOKENS or len(small) == _GROUP_SLICES:
            yield small
            small, held = [], 0
    if small:
        yield small


def _ensure_group(
    settings: _Partitioning, parts: str, folder: Folder, group: _SliceGroup
) -> tuple[list[Partitioned], bool]:
    def make(attempt_dir: str) -> list[Partitioned]:
        names = list(group.tokens)
        with contextlib.ExitStack() as stack:
            sorters = [stack.enter_context(Sorter(size)) for size in group.tokens.values()]
            words, examples = _gather(folder, parts.split(), names, sorters, settings.seed)
            writer, hashes = (
                stack.enter_context(SliceWriter(folder, attempt_dir)),
                word_hashes(words),
            )
            done = []
            for code, (name, sorter) in enumerate(zip(names, sorters, strict=True)):
                settled = Settled(sorter, hashes, settings.policy)
                done.append(_store(writer, name, settled, words, examples.get(code), settings))
        return done

    marker, reused = ensure(folder, SLICES, group.digest, list[Partitioned], make)
    return marker.content, reused


def _store(
    writer: SliceWriter,
    name: str,
    settled: Settled,
    words: pa.Array,
    examples: pa.Table | None,
    settings: _Partitioning,
) -> Partitioned:
    template = None
    if settled.families and settled.near_duplicates:
        documents, ids = settled.families.largest()
        start = " ".join(words.take(ids[:_EXAMPLE_WORDS]).to_pylist())
        template = Template(name, documents, start if examples else None)
        if examples:
            keys = passages.seeded_keys(passages.column(examples, "key"), settings.seed)
            examples = examples.filter(~settled.dropped_keys(keys))
    weighted, tables = settings.policy.weights is not None, cancellable()(settled.tables())
    units = None if weighted else UnitTally()
    return Partitioned(
        writer.add(name, tables, words, settled.counts, weighted, examples, units),
        settled.duplicates,
        settled.near_duplicates,
        settled.near_duplicate_tokens,
        template,
        settled.ignores_unit,
        settled.unitless_tokens,
    )


def _gather(
    folder: Folder, digests: list[str], names: list[str], sorters: list[Sorter], seed: int
) -> tuple[pa.Array, dict[int, pa.Table]]:
    """Hand each slice's rows to its sorter, with ids in one dictionary, and merge the examples."""
    words = pa.array([], pa.large_string())
    examples = Examples()
    held: list[tuple[pa.Table, pa.Array]] = []
    size = 0

    def hand_over() -> pa.Array:
        # Joining dictionaries costs as much as the largest, so it waits for several parts.
        joined, new_ids = passages.unify([words, *(dictionary for _, dictionary in held)])
        for (table, _), ids in zip(held, new_ids[1:], strict=True):
            for code, rows in passages.by_slice(passages.renumber(table, ids)):
                sorters[code].add(rows)
        held.clear()
        return joined

    for name in cancellable()(digests):
        parts = Parts(folder, name, names)
        for table, dictionary in parts.passages():
            held.append((passages.seeded(table, seed), dictionary))
            size += table.nbytes + dictionary.nbytes
            if size > 4 * sorting.BUCKET_TOKENS:
                words, size = hand_over(), 0
        for table in parts.examples():
            slices, keys = passages.column(table, "slice"), passages.column(table, "key")
            examples.add(slices, keys, table["text"].combine_chunks(), np.arange(len(table)))
    return hand_over(), dict(passages.by_slice(examples.table()))

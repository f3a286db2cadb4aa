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
from langvar.tokens import passages, sorting
from langvar.tokens.examples import Examples
from langvar.tokens.sorting import Sorter

# Slices under this size share a task and its files, up to these limits.
_SMALL_TOKENS = 250_000
_GROUP_TOKENS = 2_000_000
_GROUP_SLICES = 1000
# Halves get whole documents, unless one is over an eighth of its slice. It is then cut into
# blocks of a sixty-fourth.
_LONGEST_SHARE, _BLOCK_SHARE = 8, 64


@dataclass(frozen=True)
class _Policy:
    keep_duplicates: bool
    #: How n-grams are weighted; None for running text.
    weights: str | None


@dataclass(frozen=True)
class _SliceGroup:
    #: Tokens in the parts, by slice, in the order of the names.
    tokens: dict[str, int]
    digest: str


class _Partitioned(Struct):
    slices: list[StoredSlice]
    duplicates: int


def run(
    context: Context, input_groups: list[str], index: Index, weighted: bool
) -> tuple[list[StoredSlice], int]:
    """Store every slice. Also gives the number of duplicates dropped."""
    job = context.job
    policy = _Policy(job.tokens.duplicates == "keep", job.slices.weights if weighted else None)
    groups = [
        _SliceGroup(
            {name: index.tokens[name] for name in names},
            digest(code_version(__name__), policy, [(name, index.origins[name]) for name in names]),
        )
        for names in _groups(index)
    ]
    task = partial(_ensure_group, policy, " ".join(input_groups))  # One string: Dask walks lists.
    outputs = context.map("partition", task, groups, _memory, as_bag=True)
    context.keep("partition", [(done.slices[0].attempt_dir, reused) for done, reused in outputs])
    slices = [stored for done, _ in outputs for stored in done.slices]
    return slices, sum(done.duplicates for done, _ in outputs)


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
    policy: _Policy, input_groups: str, folder: Folder, group: _SliceGroup
) -> tuple[_Partitioned, bool]:
    def make(attempt_dir: str) -> _Partitioned:
        names = list(group.tokens)
        with contextlib.ExitStack() as stack:
            sorters = [stack.enter_context(Sorter(size)) for size in group.tokens.values()]
            words, examples = _gather(folder, input_groups.split(), names, sorters)
            writer = stack.enter_context(SliceWriter(folder, attempt_dir))
            done = _Partitioned([], 0)
            for code, (name, sorter) in enumerate(zip(names, sorters, strict=True)):
                counts, duplicates, tables = _settle(sorter, len(words), policy)
                weighted = policy.weights is not None
                done.slices.append(
                    writer.add(name, tables, words, counts, weighted, examples.get(code))
                )
                done.duplicates += duplicates
        return done

    marker, reused = ensure(folder, SLICES, group.digest, _Partitioned, make)
    return marker.content, reused


def _gather(
    folder: Folder, input_groups: list[str], names: list[str], sorters: list[Sorter]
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

    for input_group in cancellable()(input_groups):
        parts = Parts(folder, input_group, names)
        for table, dictionary in parts.passages():
            held.append((table, dictionary))
            size += table.nbytes + dictionary.nbytes
            if size > 4 * sorting.BUCKET_TOKENS:
                words, size = hand_over(), 0
        for table in parts.examples():
            slices, keys = passages.column(table, "slice"), passages.column(table, "key")
            examples.add(slices, keys, table["text"].combine_chunks(), np.arange(len(table)))
    return hand_over(), dict(passages.by_slice(examples.table()))


def _settle(
    sorter: Sorter, size: int, policy: _Policy
) -> tuple[np.ndarray, int, Iterator[pa.Table]]:
    """A slice's word counts, its duplicates dropped, and its final rows in key order."""
    counts = np.zeros(size, np.int64)
    copies = longest = 0
    is_text = policy.weights is None
    dropping = is_text and not policy.keep_duplicates
    for table in sorter:
        if is_text:
            first = passages.column(table, "passage") == 0
            copies += int((passages.column(table, "weight")[first] - 1).sum())
            longest = max(longest, int(passages.document_sizes(table).max()))
        counts += passages.word_counts(_weigh(table, "none") if dropping else table, size)
    total = int(counts.sum())

    def rekeyed() -> Iterator[pa.Table]:
        for table in sorter:
            table = passages.cut_long(table, total // _LONGEST_SHARE, total // _BLOCK_SHARE + 1)
            if dropping:
                yield _weigh(table, "none")
            else:
                yield from passages.spread_copies(table, sorting.BUCKET_TOKENS)

    def final() -> Iterator[pa.Table]:
        if longest > total // _LONGEST_SHARE or (copies and not dropping):
            with Sorter(total) as again:
                yield from again.filled(rekeyed())
        else:
            yield from (_weigh(table, policy.weights or "none") for table in sorter)

    return counts, copies if dropping else 0, cancellable()(final())


def _weigh(table: pa.Table, scheme: str) -> pa.Table:
    weights = passages.column(table, "weight")
    if scheme == "log":
        weights = np.rint(1 + np.log(weights)).astype(np.int64)
    elif scheme == "none":
        weights = np.ones_like(weights)
    return passages.replace(table, weight=weights)

"""Inputs to parts: a bag of input groups, each tokenized with dictionaries of its own."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import pyarrow as pa
from msgspec import structs

from langvar.code_version import code_version
from langvar.hashing import digest
from langvar.read import reading
from langvar.read.batch import Batch, Tally
from langvar.read.files.groups import InputGroup
from langvar.read.source import Source
from langvar.runtime.worker import cancellable, own_threads
from langvar.stages.context import Context
from langvar.store import parts
from langvar.store.folder import Folder
from langvar.store.outputs import PARTS, ensure
from langvar.store.parts import PartSet, PartWriter, Rows
from langvar.threads import map_ahead
from langvar.tokens import passages
from langvar.tokens.examples import Examples
from langvar.tokens.settings import Tokenizer
from langvar.tokens.sizes import SizeTally, SliceSize, sample_words
from langvar.tokens.titles import count_titles
from langvar.tokens.tokenizer import tokenize, tokenize_by_spelling

TASK_MEMORY, _THREAD_MEMORY = 700_000_000, 120_000_000
#: One thread decompresses, and it cannot feed more than so many others.
MOST_THREADS = 6
_MARKERS_A_TASK = 250


@dataclass(frozen=True)
class Settings:
    version: str
    source: Source
    tokenizer: Tokenizer
    examples: bool


@dataclass(frozen=True)
class Reading:
    """One task's input, and the cores that it may use."""

    input_group: InputGroup
    #: Its share of all the input.
    share: float
    #: None on a remote cluster, where the worker's own threads count.
    cores: int | None

    @property
    def threads(self) -> int:
        return self._threads_of(self.cores or own_threads())

    @property
    def memory(self) -> int:
        threads = self._threads_of(self.cores or MOST_THREADS)
        most = TASK_MEMORY + _THREAD_MEMORY * (threads - 1)
        return min(most, 50_000_000 + 100 * self.input_group.size) + self.input_group.window

    def _threads_of(self, cores: int) -> int:
        return min(max(math.ceil(cores * self.share), 1), MOST_THREADS)


def readings(input_groups: Sequence[InputGroup], cores: int | None) -> list[Reading]:
    """A large file is one task, so it gets its share of the cores as threads."""
    total = sum(input_group.size for input_group in input_groups)
    return [Reading(one, one.size / total, cores) for one in input_groups]


def local_cores(context: Context) -> int | None:
    is_local = context.cluster.client is None or context.job.scheduler == "processes"
    return context.cluster.threads if is_local else None


@dataclass
class Index:
    """What some input groups hold between them."""

    tally: Tally = field(default_factory=Tally)
    sizes: dict[str, SliceSize] = field(default_factory=dict)
    #: For each slice, the sum of the digests of the input groups that have some of it.
    origins: Counter[str] = field(default_factory=Counter)
    #: By the digest of each input group.
    parts: dict[str, PartSet] = field(default_factory=dict)

    @property
    def tokens(self) -> dict[str, int]:
        return {name: size.tokens for name, size in self.sizes.items()}

    def add(self, other: "Index") -> None:
        self.tally.add(other.tally)
        for name, size in other.sizes.items():
            self.sizes[name] = self.sizes[name] + size if name in self.sizes else size
        self.origins.update(other.origins)
        self.parts |= other.parts


def run(
    context: Context, input_groups: list[InputGroup], source: Source
) -> tuple[list[str], Index]:
    """Tokenize every input group. Gives the outputs' digests and their totals."""
    job = context.job
    examples = job.tokens.examples and not input_groups[0].weighted
    settings = Settings(code_version(__name__), source, job.tokenizer, examples)
    task, work = partial(_ensure, settings), readings(input_groups, local_cores(context))
    outputs = context.map("tokenize", task, work, lambda one: one.memory, as_bag=True)
    context.keep("tokenize", outputs)

    # Totals are summed on the cluster: input groups times slices is too much for the client.
    digests = [_digest(settings, input_group) for input_group in input_groups]
    shares = [digests[at : at + _MARKERS_A_TASK] for at in range(0, len(digests), _MARKERS_A_TASK)]
    index = Index()
    for share in context.map("index", _sum_markers, shares, as_bag=True, quiet=True):
        index.add(share)
    return digests, index


def _digest(settings: Settings, input_group: InputGroup) -> str:
    chosen = sorted(settings.source.chosen or ())
    source = structs.replace(settings.source, chosen=None)
    return digest(input_group, chosen, replace(settings, source=source))


def _sum_markers(folder: Folder, digests: list[str]) -> Index:
    index = Index()
    for name in digests:
        stored = parts.read_tokenized(folder, name)
        origins = Counter(dict.fromkeys(stored.slices, int(name[:12], 16)))
        index.add(Index(stored.tally, stored.slices, origins, {name: stored.parts}))
    return index


def _ensure(settings: Settings, folder: Folder, work: Reading) -> tuple[str, bool]:
    name, make = _digest(settings, work.input_group), partial(_store, settings, folder, work)
    marker, reused = ensure(folder, PARTS, name, parts.Tokenized, make)
    return marker.attempt_dir, reused


@dataclass(frozen=True)
class _TokenizedBatch:
    batch: Batch
    rows: Rows
    #: The rows of the batch that have words.
    documents: np.ndarray
    titles: pa.Table | None
    sampled_words: set[tuple[int, str]]
    looks_unsegmented: bool


def _tokenized(tokenizer: Tokenizer, numbered: tuple[int, Batch]) -> _TokenizedBatch:
    """All that can be done for a batch without the others, and so on any thread."""
    number, batch = numbered
    tokens, count = tokenize_by_spelling(batch.text, tokenizer), len(batch.slice)
    weights = np.ones(count, np.int64) if batch.weight is None else batch.weight
    units = np.zeros(count, np.uint64) if batch.unit is None else batch.unit
    table = passages.build(
        tokens.ids, tokens.offsets, tokens.documents, tokens.keys(), batch.slice, units, weights
    )
    titles = None if batch.title is None else tokenize(batch.title, tokenizer)
    return _TokenizedBatch(
        batch,
        Rows(table, pa.array(batch.names, pa.string()), tokens.words),
        tokens.documents[passages.column(table, "passage") == 0],
        None if titles is None else count_titles(titles, batch.slice),
        sample_words(tokens, passages.column(table, "slice")),
        number == 0 and tokens.look_unsegmented(),
    )


def _store(settings: Settings, folder: Folder, work: Reading, attempt_dir: str) -> parts.Tokenized:
    # The readers count on threads of their own, so what is counted here is kept apart.
    read, tally, threads = Tally(), Tally(), work.threads
    sizes, examples = SizeTally(), Examples()
    batches = enumerate(reading.read(work.input_group, settings.source, read, threads))
    tokenized = map_ahead(partial(_tokenized, settings.tokenizer), batches, threads)
    with PartWriter(folder, attempt_dir, overlaps=threads > 1) as writer:
        for one in cancellable()(tokenized):
            table, names = one.rows.table, one.rows.names
            tally.drop("no words", len(one.batch.slice) - len(one.documents))
            tally.count("no words", one.batch.names, np.delete(one.batch.slice, one.documents))
            if one.looks_unsegmented:
                tally.warn(
                    "Much of the text has no spaces between its words, so whole phrases count as "
                    "words. Split it into words first, with a segmenter for its language."
                )
            codes = sizes.add(table, one.batch.names, one.sampled_words)
            if settings.examples:
                keys = passages.column(table, "key")[passages.column(table, "passage") == 0]
                slices = codes[one.batch.slice[one.documents]]
                examples.add(slices, keys, one.batch.text, one.documents)
            if one.titles is not None:
                writer.add(parts.TITLES, Rows(one.titles, names))
            writer.add(parts.PASSAGES, one.rows)
        writer.add(parts.EXAMPLES, Rows(examples.table(), pa.array(list(sizes.codes), pa.string())))
        read.add(tally)
        return parts.Tokenized(read, sizes.sizes(), writer.finish())

"""Inputs to parts: a bag of input groups, each tokenized with dictionaries of its own."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import pyarrow as pa
from msgspec import structs

from langvar import columns
from langvar.code_version import code_version
from langvar.hashing import digest, seed_of
from langvar.read import reading, units
from langvar.read.batch import CANDIDATE, DAY, ID, KEPT, Batch, Tally
from langvar.read.files.groups import InputGroup
from langvar.read.source import Source
from langvar.runtime.worker import cancellable, own_threads
from langvar.stages.context import Context
from langvar.store import parts
from langvar.store.documents import DocumentFile, DocumentWriter
from langvar.store.folder import Folder
from langvar.store.outputs import PARTS, ensure
from langvar.store.part_writer import PartWriter
from langvar.store.parts import PartSet, Rows
from langvar.threads import relay
from langvar.tokens import SHORT_DOCUMENT, marks, passages
from langvar.tokens.gather import take_strings
from langvar.tokens.settings import Tokenizer
from langvar.tokens.sizes import SizeTally, SliceSize, sample_words
from langvar.tokens.titles import count_titles
from langvar.tokens.tokenizer import Tokens, TokenStream, tokenize, word_hashes

TASK_MEMORY, _THREAD_MEMORY = 700_000_000, 120_000_000
#: One thread each decompresses, parses, cleans, stores the text, tokenizes and writes.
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
    #: By the same: its files of documents, and the lines that it read.
    documents: dict[str, tuple[list[DocumentFile], int]] = field(default_factory=dict)
    #: For a sample of n-grams, by slice: the folder of all its word counts, and its distinct ones.
    counts: dict[str, str] = field(default_factory=dict)
    distinct: dict[str, int] = field(default_factory=dict)

    @property
    def tokens(self) -> dict[str, int]:
        return {name: size.tokens for name, size in self.sizes.items()}

    def add(self, other: "Index") -> None:
        self.tally.add(other.tally)
        for name, size in other.sizes.items():
            self.sizes[name] = self.sizes[name] + size if name in self.sizes else size
        self.origins.update(other.origins)
        self.parts |= other.parts
        self.documents |= other.documents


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
    digests = [_digest(settings, input_group) for input_group in input_groups]
    return digests, index_of(context, digests)


def index_of(context: Context, digests: list[str]) -> Index:
    """Totals are summed on the cluster: input groups times slices is too much for the client."""
    shares = [digests[at : at + _MARKERS_A_TASK] for at in range(0, len(digests), _MARKERS_A_TASK)]
    index = Index()
    for share in context.map("index", _sum_markers, shares, as_bag=True, quiet=True):
        index.add(share)
    return index


def _digest(settings: Settings, input_group: InputGroup) -> str:
    chosen = sorted(settings.source.chosen or ())
    source = structs.replace(settings.source, chosen=None)
    return digest(input_group, chosen, replace(settings, source=source))


def _sum_markers(folder: Folder, digests: list[str]) -> Index:
    index = Index()
    for name in digests:
        stored = parts.read_tokenized(folder, name)
        origins = Counter(dict.fromkeys(stored.slices, int(name[:12], 16)))
        documents = {name: (stored.documents, stored.tally.lines)}
        index.add(Index(stored.tally, stored.slices, origins, {name: stored.parts}, documents))
    return index


def _ensure(settings: Settings, folder: Folder, work: Reading) -> tuple[str, bool]:
    name, make = _digest(settings, work.input_group), partial(_store, settings, folder, work)
    marker, reused = ensure(folder, PARTS, name, parts.Tokenized, make)
    return marker.attempt_dir, reused


def _store(settings: Settings, folder: Folder, work: Reading, attempt_dir: str) -> parts.Tokenized:
    # The steps run at once, so each counts by itself.
    read, cleaned, source = Tally(), Tally(), settings.source
    first = seed_of(work.input_group)  # Numbers start at random, so that no two tasks' clash.
    with (
        PartWriter(folder, attempt_dir, overlaps=work.threads > 1) as writer,
        DocumentWriter(folder, attempt_dir, first, settings.examples) as documents,
    ):
        collector = _Collector(settings, writer, first)
        steps = partial(reading.clean, source, cleaned), documents.add, collector.add
        carriers = min(work.threads, 1 + len(steps))  # One reads while the others are in a step.
        batches = reading.read_raw(work.input_group, source, read, 1 + work.threads - carriers)
        relay(cancellable()(batches), steps, carriers)
        stored = writer.finish()
    if not settings.examples:
        cleaned.examples.clear()
    read.add(cleaned)
    read.add(collector.tally)
    return parts.Tokenized(read, collector.sizes.sizes(), stored, documents.files)


class _Collector:
    """Tokenizes one task's batches into its parts."""

    def __init__(self, settings: Settings, writer: PartWriter, first_number: int) -> None:
        self._next_number = first_number
        self._settings, self._writer = settings, writer
        self._stream = TokenStream(settings.tokenizer, writer.dictionary)
        self.tally, self.sizes = Tally(), SizeTally()

    def add(self, batch: Batch) -> None:
        settings, writer = self._settings, self._writer
        if self._stream.dictionary is not writer.dictionary:  # A new part has begun.
            self._stream = TokenStream(settings.tokenizer, writer.dictionary)
        tokens = self._stream.tokenize(batch.text)
        table, names = as_passages(batch, tokens), pa.array(batch.names, pa.string())
        if batch.weight is None:
            table = _with_metadata(table, batch, tokens, self._next_number)
            self._next_number += len(batch.slice)
        is_first = passages.column(table, "passage") == 0
        documents = tokens.documents[is_first]
        self.tally.drop("no words", len(batch.slice) - len(documents))
        self.tally.count("no words", batch.names, np.delete(batch.slice, documents))
        if not self.sizes.codes:  # A task's first batch stands for the rest.
            check_segmentation(tokens, settings.tokenizer, self.tally)
        sampled = sample_words(tokens, passages.column(table, "slice"))
        self.sizes.add(table, batch.names, sampled)
        if batch.title is not None:
            titles = count_titles(tokenize(batch.title, settings.tokenizer), batch.slice)
            writer.add(parts.TITLES, Rows(titles, names))
        writer.add(parts.PASSAGES, Rows(table, names))


def check_segmentation(tokens: Tokens, tokenizer: Tokenizer, tally: Tally) -> None:
    if tokenizer.style == "whitespace" and tokens.look_unsegmented():
        tally.warn(
            "Much of the text has no spaces between its words, so whole phrases count as "
            "words. Leave out tokens.tokenizer=whitespace, or split it into words first."
        )
    elif tokenizer.style == "words" and tokens.look_segmented_twice():
        tally.warn(
            "The text seems to have been split into words already, and some of those were split "
            "further. To keep its own words, give --set tokens.tokenizer=whitespace."
        )


def as_passages(batch: Batch, tokens: Tokens) -> pa.Table:
    count = len(batch.slice)
    weights = np.ones(count, np.int64) if batch.weight is None else batch.weight
    unit = np.zeros(count, np.uint64) if batch.unit is None else batch.unit
    keys, ngrams = tokens.keys(), batch.weight is not None
    own = marks.of_tokens(batch.text, tokens.places, tokens.offsets, ngrams)
    packed = marks.packed(own, tokens.offsets)
    if ngrams:  # Those that differ in punctuation stay apart.
        keys += word_hashes(packed)
    table = passages.build(
        tokens.ids, tokens.offsets, tokens.documents, keys, batch.slice, unit, weights
    )
    return table.append_column("marks", packed)


def _with_metadata(table: pa.Table, batch: Batch, tokens: Tokens, first_number: int) -> pa.Table:
    """For running text."""
    documents = tokens.documents
    starts = tokens.offsets[:-1] - tokens.offsets[documents.searchsorted(documents)]
    table = table.append_column("document", [documents.astype(np.uint64) + first_number])
    table = table.append_column("start", [starts.astype(np.int32)])
    ids = units.hashes(batch.metadata.get(ID, columns.blanks(len(batch.slice))))[documents]
    is_short = passages.document_sizes(table) < SHORT_DOCUMENT
    # Equal short documents get different keys from their ids, which spares sorting them twice.
    table = passages.replace(table, key=passages.column(table, "key") + ids * is_short)
    table = table.append_column("id", [ids]).append_column("is_short", [is_short])
    for name, values in batch.metadata.items():
        if name.startswith(CANDIDATE) or name == DAY:
            table = table.append_column(name, [values[documents]])
        elif name.startswith(KEPT):
            table = table.append_column(name, take_strings(values, documents))
    return table

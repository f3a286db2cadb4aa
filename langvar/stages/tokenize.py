"""Inputs to parts: a bag of input groups, each tokenized with dictionaries of its own."""

from collections import Counter
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import pyarrow as pa
from msgspec import structs

from langvar.code_version import code_version
from langvar.embed.kinds import Models
from langvar.hashing import digest
from langvar.read import reading
from langvar.read.batch import Batch, Tally
from langvar.read.files.groups import InputGroup
from langvar.read.source import Source
from langvar.runtime.worker import cancellable
from langvar.stages.context import Context
from langvar.store import parts
from langvar.store.folder import Folder
from langvar.store.outputs import PARTS, ensure, read_marker
from langvar.tokens import passages
from langvar.tokens.examples import Examples
from langvar.tokens.titles import TitleCounts
from langvar.tokens.tokenizer import Style, tokenize

#: A task holds this many tokens, and the dictionaries of their batches, before it writes a part.
PART_TOKENS = 12_000_000
TASK_MEMORY = 700_000_000
_MARKERS_A_TASK = 250


@dataclass(frozen=True)
class Settings:
    version: str
    source: Source
    style: Style
    examples: bool
    titles: bool


@dataclass
class Index:
    """What some input groups hold between them."""

    tally: Tally = field(default_factory=Tally)
    tokens: Counter[str] = field(default_factory=Counter)
    #: For each slice, the sum of the digests of the input groups that have some of it.
    origins: Counter[str] = field(default_factory=Counter)

    def add(self, other: "Index") -> None:
        self.tally.add(other.tally)
        self.tokens.update(other.tokens)
        self.origins.update(other.origins)


def run(
    context: Context, input_groups: list[InputGroup], source: Source
) -> tuple[list[str], Index]:
    """Tokenize every input group. Gives the outputs' digests and their totals."""
    job = context.job
    examples = job.tokens.examples and not input_groups[0].weighted
    titles = Models.TERMS in job.models and job.terms.words is None
    settings = Settings(code_version(__name__), source, job.tokens.tokenizer, examples, titles)
    task = partial(_ensure_input_group, settings)
    outputs = context.map("tokenize", task, input_groups, memory, as_bag=True)
    context.keep("tokenize", outputs)

    # Totals are summed on the cluster: input groups times slices is too much for the client.
    digests = [_digest(settings, input_group) for input_group in input_groups]
    shares = [digests[at : at + _MARKERS_A_TASK] for at in range(0, len(digests), _MARKERS_A_TASK)]
    index = Index()
    for share in context.map("index", _sum_markers, shares, as_bag=True, quiet=True):
        index.add(share)
    return digests, index


def memory(input_group: InputGroup) -> int:
    return min(TASK_MEMORY, 50_000_000 + 100 * input_group.size) + input_group.window


def _digest(settings: Settings, input_group: InputGroup) -> str:
    chosen = sorted(settings.source.chosen or ())
    source = structs.replace(settings.source, chosen=None)
    return digest(input_group, chosen, replace(settings, source=source))


def _sum_markers(folder: Folder, digests: list[str]) -> Index:
    index = Index()
    for name in digests:
        marker = read_marker(folder, f"{PARTS}/{name}", parts.Tokenized)
        assert marker is not None
        found = marker.content.slices
        origins = Counter(dict.fromkeys(found, int(name[:12], 16)))
        index.add(Index(marker.content.tally, Counter(found), origins))
    return index


def _ensure_input_group(
    settings: Settings, folder: Folder, input_group: InputGroup
) -> tuple[str, bool]:
    def make(attempt_dir: str) -> parts.Tokenized:
        writer = _PartWriter(folder, attempt_dir, settings)
        for batch in cancellable()(reading.read(input_group, settings.source, writer.tally)):
            writer.add(batch)
        return writer.finish()

    marker, reused = ensure(folder, PARTS, _digest(settings, input_group), parts.Tokenized, make)
    return marker.attempt_dir, reused


class _PartWriter:
    def __init__(self, folder: Folder, attempt_dir: str, settings: Settings) -> None:
        self.folder, self.attempt_dir, self.settings = folder, attempt_dir, settings
        self.tally = Tally()
        self.codes: dict[str, int] = {}
        self.tables: list[pa.Table] = []
        self.dictionaries: list[pa.Array] = []
        self.held = 0
        self.examples, self.titles = Examples(), TitleCounts()
        self.parts: list[parts.Ranges] = []
        self.stored: Counter[str] = Counter()

    def add(self, batch: Batch) -> None:
        tokens = tokenize(batch.text, self.settings.style)
        keys = tokens.keys()
        codes = [self.codes.setdefault(name, len(self.codes)) for name in batch.names]
        slices = np.array(codes, np.int32)[batch.slice]
        weights = np.ones(len(slices), np.int64) if batch.weight is None else batch.weight
        units = np.zeros(len(slices), np.uint64) if batch.unit is None else batch.unit
        table = passages.build(
            tokens.ids, tokens.offsets, tokens.documents, keys, slices, units, weights
        )
        first = passages.column(table, "passage") == 0
        documents = tokens.documents[first]
        self.tally.drop("no words", len(slices) - len(documents))
        if not len(documents):
            return
        if self.settings.examples:
            self.examples.add(slices[documents], keys[first], batch.text, documents)
        if self.settings.titles and batch.title is not None:
            self.titles.add(tokenize(batch.title, self.settings.style), slices)
        if not self.tables and tokens.look_unsegmented():
            self.tally.warn(
                "Much of the text has no spaces between its words, so whole phrases count as "
                "words. Split it into words first, with a segmenter for its language."
            )
        self.tables.append(table)
        self.dictionaries.append(tokens.words)
        self.held += (table.nbytes + tokens.words.nbytes) // 4
        if self.held >= PART_TOKENS:
            self._flush()

    def _flush(self) -> None:
        words, new_ids = passages.unify(self.dictionaries)
        table = pa.concat_tables(map(passages.renumber, self.tables, new_ids))
        self.tables, self.dictionaries, self.held = [], [], 0
        ranges, stored = parts.write_part(
            self.folder, self.attempt_dir, len(self.parts), table, words, list(self.codes)
        )
        self.parts.append(ranges)
        self.stored.update(stored)

    def finish(self) -> parts.Tokenized:
        if self.tables:
            self._flush()
        sample = self.examples.table()
        names = list(self.codes)
        examples = parts.write_by_slice(
            self.folder, self.attempt_dir, parts.EXAMPLES, sample, names
        )
        titles = parts.write_by_slice(
            self.folder, self.attempt_dir, parts.TITLES, self.titles.table(), names
        )
        return parts.Tokenized(self.tally, dict(self.stored), self.parts, examples, titles)

"""One task's files of n-grams: counting all their words, and keeping the records that are drawn."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pyarrow as pa
from msgspec import structs

from langvar.hashing import digest
from langvar.read import reading
from langvar.read.batch import Batch, Tally
from langvar.read.source import Source
from langvar.read.state import ReadState
from langvar.runtime.worker import cancellable
from langvar.stages.tokenize import Reading, as_passages, check_segmentation
from langvar.store import count_tables, parquet
from langvar.store.folder import Folder
from langvar.store.outputs import PARTS, Marker, ensure
from langvar.store.part_writer import PartWriter
from langvar.store.parts import PASSAGES, Rows, Tokenized
from langvar.threads import relay
from langvar.tokens import FOLD_SHIFT, FOLDS, passages, thinning, word_counts
from langvar.tokens.dictionary import Dictionary
from langvar.tokens.distinct import LowestKeys
from langvar.tokens.settings import Tokenizer
from langvar.tokens.sizes import SizeTally, SliceSize, counted_sizes
from langvar.tokens.tokenizer import TokenStream
from langvar.tokens.word_counts import CountMatrix

LOWEST_KEYS = "keys.parquet"
_WORDS_A_GRAM = 5

#: By slice, the share of its uses to keep. A first reading keeps all of one that is not named.
Rates = dict[str, float]


@dataclass(frozen=True)
class Sampling:
    """All that decides the stored sample, beside the files."""

    version: str
    source: Source
    tokenizer: Tokenizer
    budget: int


class Scanned(Tokenized):
    """The marker of one task."""

    rates: Rates
    records: int
    #: Its tables of counts.
    tables: int


@dataclass(frozen=True)
class Scan:
    """What the client is told of one task."""

    digest: str
    attempt_dir: str
    reused: bool
    rates: Rates
    records: int
    tables: int


def scan(sampling: Sampling, rates: Rates, folder: Folder, work: Reading) -> Scan:
    """Any rates lead to the same sample, so what was stored at other rates is used as it is."""
    make = partial(_store, sampling, rates, None, folder, work)
    return _told(*ensure(folder, PARTS, digest(sampling, work.input_group), Scanned, make))


def make_up(sampling: Sampling, rates: Rates, folder: Folder, item: tuple[Reading, Scan]) -> Scan:
    """Read the files again, for the records that `rates` draw and the first reading left out."""
    work, first = item
    make = partial(_store, sampling, rates, first.rates, folder, work)
    return _told(*ensure(folder, PARTS, digest(first.attempt_dir, rates), Scanned, make))


def _told(marker: Marker[Scanned], reused: bool) -> Scan:
    own = marker.content
    return Scan(marker.digest, marker.attempt_dir, reused, own.rates, own.records, own.tables)


def _store(
    sampling: Sampling,
    rates: Rates,
    earlier: Rates | None,
    folder: Folder,
    work: Reading,
    attempt_dir: str,
) -> Scanned:
    tally = Tally()
    with PartWriter(folder, attempt_dir) as writer:
        write_counts = partial(count_tables.write, folder, attempt_dir)
        sampler = Sampler(sampling, rates, earlier, partial(writer.add, PASSAGES), write_counts)
        batches = reading.read_ngrams(work.input_group, ReadState(sampling.source, tally))
        relay(cancellable()(batches), [sampler.add], min(work.threads, 2))
        sizes, stored = sampler.finish(), writer.finish()
    if earlier is not None:  # The first reading has counted the records.
        return Scanned(Tally(), sizes, stored, [], rates, 0, 0)
    lowest = sampler.lowest.table(pa.array(sampler.names, pa.string()))
    parquet.write(folder, f"{attempt_dir}/{LOWEST_KEYS}", lowest)
    tally.add(sampler.tally)
    return Scanned(tally, sizes, stored, [], rates, sampler.lowest.records, sampler.tables)


class Sampler:
    """With `earlier` rates it counts nothing, and leaves out the records that those drew."""

    def __init__(
        self,
        sampling: Sampling,
        rates: Rates,
        earlier: Rates | None,
        write_rows: Callable[[Rows], None],
        write_counts: Callable[[int, pa.Array, list[str], np.ndarray], None],
    ) -> None:
        self._sampling, self._rates, self._earlier = sampling, rates, earlier
        self._write_rows, self._write_counts = write_rows, write_counts
        self.names: list[str] = []
        self.lowest, self.tally, self.tables = LowestKeys(), Tally(), 0
        self._kept, self._sizes = SizeTally(), defaultdict[str, SliceSize](SliceSize)
        self._uses, self._folds = np.zeros(0, np.int64), set[int]()
        self._start_counts()

    def add(self, batch: Batch) -> None:
        """For batches of one input group, whose slices keep their codes."""
        self.names = batch.names
        for piece in _pieces(batch):
            self._add_piece(piece)
            words = len(self._stream.dictionary)
            if words > word_counts.MOST_WORDS or words * len(self.names) > word_counts.MOST_CELLS:
                self._store_counts()

    def finish(self) -> dict[str, SliceSize]:
        """Their `uses` and `folds` are those of all the n-grams, and the rest of what is stored."""
        self._store_counts()
        for name, size in self._kept.sizes().items():
            self._sizes[name] += structs.replace(size, uses=0)
        for code, fold in (divmod(cell, FOLDS) for cell in self._folds):
            self._sizes[self.names[code]].folds |= 1 << fold
        return {name: size for name, size in self._sizes.items() if size.tokens}

    def _start_counts(self) -> None:
        self._stream = TokenStream(self._sampling.tokenizer, Dictionary())
        self._counts = CountMatrix()

    def _store_counts(self) -> None:
        if (counts := self._counts.counts).size:
            words, names = (
                self._stream.dictionary.words[: len(counts)],
                self.names[: counts.shape[1]],
            )
            self._write_counts(self.tables, words, names, counts)
            self.tables += 1
            for name, size in zip(names, counted_sizes(words, counts), strict=True):
                self._sizes[name] += size
        self._start_counts()

    def _add_piece(self, batch: Batch) -> None:
        grams, codes, weights, units = batch.grams, batch.slice, batch.weight, batch.unit
        assert grams is not None and weights is not None and units is not None
        tokens, ones = self._stream.tokenize(batch.text), np.ones(len(batch.text), np.int64)
        if not self.lowest.records and self._earlier is None:
            check_segmentation(tokens, self._sampling.tokenizer, self.tally)
        table = as_passages(Batch([], ones, batch.text, weight=ones), tokens)
        # An n-gram is one passage, but for those that have no words or hold a break.
        firsts = tokens.documents.searchsorted(np.arange(len(batch.text) + 1))
        lengths = np.diff(firsts)
        if not lengths.all():
            rows = np.flatnonzero(lengths[grams])
            self.tally.drop("no words", len(grams) - len(rows))
            grams, codes, weights, units = grams[rows], codes[rows], weights[rows], units[rows]
        if not len(grams):
            return
        keys = passages.column(table, "key").take(firsts[:-1], mode="clip")[grams]
        if self._earlier is None:
            uses = self._counts.add(tokens, grams, codes, weights, len(self.names))
            rates = np.minimum(self._by_code(self._rates), self._highest_rates(uses))
            self.lowest.add(codes, keys, units)
            self._note_folds(codes, units)
            is_kept = thinning.draw(keys + units, weights, codes, rates) > 0
        else:
            now, before = (
                thinning.draw(keys + units, weights, codes, self._by_code(own)) > 0
                for own in (self._earlier | self._rates, self._earlier)
            )
            is_kept = now & ~before
        kept = np.flatnonzero(is_kept)
        kept = np.repeat(kept, lengths[grams[kept]])
        rows = firsts[grams[kept]] + np.arange(len(kept)) - kept.searchsorted(kept)
        table = passages.replace(
            table.take(rows), slice=codes[kept], unit=units[kept], weight=weights[kept]
        )
        if len(table):
            table, words = passages.compacted(table, tokens.words)
            self._kept.add(table, self.names, set())
            self._write_rows(Rows(table, pa.array(self.names, pa.string()), words))

    def _by_code(self, rates: Rates) -> np.ndarray:
        return np.array([rates.get(name, 1.0) for name in self.names])

    def _highest_rates(self, more_uses: np.ndarray) -> np.ndarray:
        """A slice has at least the tokens that this task has seen, however low the guess was."""
        self._uses = np.pad(self._uses, (0, len(more_uses) - len(self._uses))) + more_uses
        return np.array([thinning.rate(self._sampling.budget, own) for own in self._uses.tolist()])

    def _note_folds(self, codes: np.ndarray, units: np.ndarray) -> None:
        seen = np.zeros(len(self.names) * FOLDS, bool)
        seen[codes * FOLDS + (units >> FOLD_SHIFT).view(np.int64)] = True
        self._folds.update(np.flatnonzero(seen).tolist())


def _pieces(batch: Batch) -> Iterator[Batch]:
    """With so few n-grams each that their counts fit in memory, even if every word is new."""
    assert batch.grams is not None and batch.weight is not None
    step = max(word_counts.MOST_CELLS // (_WORDS_A_GRAM * max(len(batch.names), 1)), 1)
    for first in range(0, len(batch.text), step):
        rows = slice(*batch.grams.searchsorted([first, first + step]))
        yield replace(
            batch,
            slice=batch.slice[rows],
            text=batch.text[first : first + step],
            weight=batch.weight[rows],
            metadata={name: values[rows] for name, values in batch.metadata.items()},
            grams=batch.grams[rows] - first,
        )

"""Samples of a stored slice: the text that one model trains on.

Key order is a shuffle, so a run of tokens in that order is a random sample of whole documents
(but for the two at its ends).
"""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
import pyarrow as pa
from msgspec import Struct

from langvar.design.experiment import Portion
from langvar.embed.text import Chunk, Text
from langvar.hashing import rekey, seed_of
from langvar.store.folder import Folder
from langvar.store.slices import StoredSlice, read_row_groups
from langvar.tokens import passages

#: A sample up to this size is read once and held; a larger one is streamed in every epoch.
HELD_TOKENS = 16_000_000
_CHUNK_ROWS = 200_000

Tables = Callable[[], Iterable[pa.Table]]


class Sample(Struct, frozen=True):
    slice: StoredSlice
    portion: Portion

    @property
    def tokens(self) -> int:
        return self.portion.tokens

    @property
    def identity(self) -> tuple[str, int, int, int]:
        """What decides the sample's text."""
        return self.slice.content, self.portion.size, self.portion.first, self.portion.count


def read_sample(folder: Folder, sample: Sample) -> Iterator[pa.Table]:
    """The sample's passages. N-grams come with the weights that were drawn for them."""
    return _draw(folder, sample) if sample.slice.weighted else _cut(folder, sample)


def _cut(folder: Folder, sample: Sample) -> Iterator[pa.Table]:
    row_groups = sample.slice.row_groups
    start = sample.portion.first * sample.portion.size
    stop = start + sample.tokens
    bounds = np.cumsum([0] + [row_group.tokens for row_group in row_groups])
    first, last = np.searchsorted(bounds, start, "right") - 1, np.searchsorted(bounds, stop)
    tables = read_row_groups(folder, sample.slice, row_groups[first:last])
    for table, before in zip(tables, bounds[first:], strict=False):
        yield passages.token_range(table, start - before, stop - before)


def _draw(folder: Folder, sample: Sample) -> Iterator[pa.Table]:
    """Divide each n-gram's count at random, the same way for every sample."""
    stored = sample.slice
    usable = stored.usable
    for number, table in enumerate(read_row_groups(folder, stored, stored.row_groups)):
        random = np.random.default_rng(seed_of(stored.content, number))
        left = passages.column(table, "weight").copy()
        drawn = np.zeros_like(left)
        for part in range(sample.portion.first + sample.portion.count):
            room = max(usable - part * sample.portion.size, sample.portion.size)
            dealt = random.binomial(left, sample.portion.size / room)
            left -= dealt
            if part >= sample.portion.first:
                drawn += dealt
        if drawn.any():
            yield passages.replace(table, weight=drawn).filter(drawn > 0)


def as_tables(folder: Folder, sample: Sample) -> Tables:
    """The sample in the order of training, with at least the columns `key` and `tokens`."""
    if sample.slice.weighted:
        return _shuffled(folder, sample)
    return lambda: read_sample(folder, sample)


def as_text(folder: Folder, sample: Sample) -> Text:
    """The sample as a trainer reads it."""
    tables = as_tables(folder, sample)

    def stream() -> Iterator[Chunk]:
        return (Chunk(*passages.flat(table)) for table in tables())

    return held_if_small(stream, sample.tokens)


def held_if_small(text: Text, tokens: int) -> Text:
    if tokens > HELD_TOKENS:
        return text
    held = list(text())
    return lambda: held


def _shuffled(folder: Folder, sample: Sample) -> Tables:
    """N-grams are held, each once, and a shuffled index spreads their uses over the epoch."""
    tables = [table.select(["weight", "tokens"]) for table in read_sample(folder, sample)]
    if not tables:
        return list
    weights = np.concatenate([passages.column(table, "weight") for table in tables])
    order = np.repeat(np.arange(len(weights), dtype=np.int32), weights)
    np.random.default_rng(seed_of(sample.identity)).shuffle(order)
    firsts = np.cumsum([0] + [len(table) for table in tables])
    tables = [table.select(["tokens"]) for table in tables]

    def chunk(start: int) -> pa.Table:
        rows = order[start : start + _CHUNK_ROWS]
        # Taking from each table in turn saves joining them, which would double the memory.
        ranks = np.argsort(rows, kind="stable")
        ordered = rows[ranks]
        picks = np.split(ordered, np.searchsorted(ordered, firsts[1:-1]))
        taken = [t.take(p - f) for t, p, f in zip(tables, picks, firsts, strict=False)]
        keys = rekey(np.arange(start, start + len(rows), dtype=np.uint64), seed_of(sample.identity))
        return pa.concat_tables(taken).take(np.argsort(ranks)).append_column("key", [keys])

    return lambda: map(chunk, range(0, len(order), _CHUNK_ROWS))

"""Samples of a stored slice: the text that one model trains on.

Key order is a shuffle, so a run of tokens in that order is a random sample of whole documents
(but for those at its ends).
"""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
import pyarrow as pa
from msgspec import Struct

from langvar.design.portions import ByUnit, Portion, Stretch
from langvar.embed.text import Chunk, Text
from langvar.hashing import rekey, seed_of
from langvar.store.folder import Folder
from langvar.store.slices import StoredSlice, read_row_groups, read_unit_profiles
from langvar.tokens import BINS, passages
from langvar.tokens.units import bins_of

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
    def identity(self) -> tuple[str, Portion]:
        """What decides the sample's text."""
        return self.slice.content, self.portion


def read_sample(folder: Folder, sample: Sample) -> Iterator[pa.Table]:
    """The sample's passages. N-grams come with the weights that were drawn for them."""
    if isinstance(sample.portion, ByUnit):
        draw = _by_year if sample.slice.weighted else _by_unit
        return draw(folder, sample.slice, sample.portion)
    return (_by_weight if sample.slice.weighted else _cut)(folder, sample.slice, sample.portion)


def _by_unit(folder: Folder, stored: StoredSlice, portion: ByUnit) -> Iterator[pa.Table]:
    """Each row's `slice` is the number of its draw."""
    from langvar.tokens.gather import thin_evenly

    rates = np.array([draw.rates for draw in portion.draws])
    draw_of_bin, rate_of_bin, owed = rates.argmax(axis=0), rates.max(axis=0), np.zeros(BINS)
    wanted = np.array([draw.tokens for draw in portion.draws])
    for table in read_row_groups(folder, stored, stored.row_groups):
        bins, sizes = bins_of(table), passages.lengths(table)
        draws, taken = draw_of_bin[bins], sizes * thin_evenly(bins, sizes, rate_of_bin, owed)
        for number in range(len(wanted)):
            own = draws == number
            taken[own] = np.diff(np.minimum(np.cumsum(taken[own]), wanted[number]), prepend=0)
            wanted[number] -= taken[own].sum()
        if taken.any():
            yield passages.starts_of(passages.replace(table, slice=draws.astype(np.int32)), taken)
        if not wanted.any():
            return


def _by_year(folder: Folder, stored: StoredSlice, portion: ByUnit) -> Iterator[pa.Table]:
    """As `_by_unit`, for n-grams: each use in a draw's bins is taken or left at random."""
    (profile,) = read_unit_profiles(folder, [stored])
    chances = [
        np.minimum(draw.rates * draw.tokens / max(draw.rates @ profile["bin_tokens"], 1), 1)
        for draw in portion.draws
    ]
    for number, table in enumerate(read_row_groups(folder, stored, stored.row_groups)):
        bins, weights = bins_of(table), passages.column(table, "weight")
        drawn, draws = np.zeros_like(weights), np.zeros(len(table), np.int32)
        for index, (draw, chance) in enumerate(zip(portion.draws, chances, strict=True)):
            own = chance[bins] > 0
            random = np.random.default_rng(seed_of(stored.content, number, draw))
            drawn[own], draws[own] = random.binomial(weights[own], chance[bins[own]]), index
        if drawn.any():
            yield passages.replace(table, slice=draws, weight=drawn).filter(drawn > 0)


def _cut(folder: Folder, stored: StoredSlice, stretch: Stretch) -> Iterator[pa.Table]:
    start = stretch.first * stretch.size
    stop = start + stretch.tokens
    bounds = np.cumsum([0] + [row_group.tokens for row_group in stored.row_groups])
    first, last = np.searchsorted(bounds, start, "right") - 1, np.searchsorted(bounds, stop)
    tables = read_row_groups(folder, stored, stored.row_groups[first:last])
    for table, before in zip(tables, bounds[first:], strict=False):
        yield passages.token_range(table, start - before, stop - before)


def _by_weight(folder: Folder, stored: StoredSlice, stretch: Stretch) -> Iterator[pa.Table]:
    """Divide each n-gram's count at random, in the same way for every stretch of one size."""
    usable = stored.usable
    for number, table in enumerate(read_row_groups(folder, stored, stored.row_groups)):
        random = np.random.default_rng(seed_of(stored.content, number))
        left = passages.column(table, "weight").copy()
        drawn = np.zeros_like(left)
        for length in range(stretch.first + stretch.count):
            room = max(usable - length * stretch.size, stretch.size)
            share = random.binomial(left, stretch.size / room)
            left -= share
            if length >= stretch.first:
                drawn += share
        if drawn.any():
            yield passages.replace(table, weight=drawn).filter(drawn > 0)


def as_tables(folder: Folder, sample: Sample) -> Tables:
    """The sample in the order of training, with at least the columns `key`, `unit` and `tokens`."""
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
    # Only the labels of a joint model's control need the years, and it draws by unit.
    kept = ["unit", "tokens"] if isinstance(sample.portion, ByUnit) else ["tokens"]
    tables = [table.select(["weight", *kept]) for table in read_sample(folder, sample)]
    if not tables:
        return list
    weights = np.concatenate([passages.column(table, "weight") for table in tables])
    order = np.repeat(np.arange(len(weights), dtype=np.int32), weights)
    np.random.default_rng(seed_of(sample.identity)).shuffle(order)
    firsts = np.cumsum([0] + [len(table) for table in tables])
    tables = [table.select(kept) for table in tables]

    def chunk(start: int) -> pa.Table:
        rows = order[start : start + _CHUNK_ROWS]
        # Taking from each table in turn saves joining them, which would double the memory.
        ranks = np.argsort(rows, kind="stable")
        ordered = rows[ranks]
        picks = np.split(ordered, np.searchsorted(ordered, firsts[1:-1]))
        taken = [t.take(p - f) for t, p, f in zip(tables, picks, firsts, strict=False)]
        keys = rekey(np.arange(start, start + len(rows), dtype=np.uint64), seed_of(sample.identity))
        table = pa.concat_tables(taken).take(np.argsort(ranks)).append_column("key", [keys])
        return table if "unit" in kept else table.append_column("unit", [keys])

    return lambda: map(chunk, range(0, len(order), _CHUNK_ROWS))

"""Reading an input group as batches of documents."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import groupby, pairwise
from typing import Any

import numpy as np
import pyarrow as pa
from msgspec import structs

from langvar import columns
from langvar.read import detection, editions, opening
from langvar.read.batch import UNIT, Batch, Tally
from langvar.read.files.groups import FileRange, InputGroup
from langvar.read.files.member import Member
from langvar.read.format import Format
from langvar.read.source import Source
from langvar.read.state import ReadState
from langvar.read.unusable import Unusable

#: A batch holds between one and two times this many bytes of text, where the input allows.
BATCH = 4 << 20
_NGRAM_RECORDS = 300_000

#: Documents before cleaning, and the format that they came in.
RawBatch = tuple[Format, Batch]


def read(input_group: InputGroup, source: Source, tally: Tally) -> Iterator[Batch]:
    """The wanted documents of an input group, cleaned. Every record is counted in `tally`."""
    return map(partial(clean, source, tally), read_raw(input_group, source, tally))


def read_raw(
    input_group: InputGroup, source: Source, tally: Tally, threads: int = 1
) -> Iterator[RawBatch]:
    """The first half of `read`. Another thread may do the second."""
    return _in_even_batches(input_group, ReadState(source, tally, threads=threads))


def clean(source: Source, tally: Tally, raw: RawBatch) -> Batch:
    from langvar.read.cleaning import batches  # Numba is slow to import.

    format, batch = raw
    return batch if format.weighted else batches.clean(batch, format, source, tally)


def measure(input_group: InputGroup, source: Source, threads: int = 1) -> dict[str, int]:
    """The bytes of text in each slice before cleaning, times their counts for n-grams."""
    state = ReadState(source, Tally(), threads=threads)
    amounts: Counter[str] = Counter()
    for _, batch in _uncleaned(input_group, state):
        sizes = columns.sizes(batch.text).astype(np.float64)
        used, inverse = np.unique(batch.slice, return_inverse=True)
        sums = np.bincount(inverse, sizes if batch.weight is None else sizes * batch.weight)
        for index, amount in zip(used.tolist(), sums.tolist(), strict=True):
            amounts[batch.names[index]] += int(amount)
    return dict(amounts)


def preview(
    input_group: InputGroup, source: Source, tally: Tally, limit: int
) -> tuple[list[Batch], float]:
    """The documents in about the first `limit` bytes of content, and their share of the group."""
    state = ReadState(source, tally, limit)
    batches = [clean(source, tally, raw) for raw in _in_even_batches(input_group, state)]
    return batches, min(state.consumed / input_group.size, 1.0) if state.stopped else 1.0


def start_of(input_group: InputGroup, source: Source, tally: Tally, limit: int) -> list[Batch]:
    """As `preview`, but without cleaning."""
    return [batch for _, batch in _uncleaned(input_group, ReadState(source, tally, limit))]


def read_ngrams(input_group: InputGroup, state: ReadState) -> Iterator[Batch]:
    """Batches with `grams`, in which a slice has the same code throughout."""
    waiting: list[Batch] = []
    for _, batch in _as_read(input_group, state):
        waiting.append(batch)
        if sum(len(one.slice) + len(one.text) for one in waiting) >= _NGRAM_RECORDS:
            yield _joined_ngrams(waiting)
            waiting = []
    if waiting:
        yield _joined_ngrams(waiting)


def _joined_ngrams(batches: list[Batch]) -> Batch:
    firsts = np.cumsum([0] + [len(one.text) for one in batches])
    rows = [
        (one.slice, one.weight, one.unit, one.grams + at)
        for one, at in zip(batches, firsts, strict=False)
    ]
    codes, weights, units, grams = map(np.concatenate, zip(*rows, strict=True))
    text = pa.concat_arrays([one.text for one in batches])
    return Batch(list(batches[0].names), codes, text, None, weights, {UNIT: units}, grams=grams)


def _uncleaned(input_group: InputGroup, state: ReadState) -> Iterator[RawBatch]:
    """With a text for every record."""
    for format, batch in _as_read(input_group, state):
        if batch.grams is not None:
            batch = replace(batch, text=columns.take(batch.text, batch.grams), grams=None)
        yield format, batch


def _as_read(input_group: InputGroup, state: ReadState) -> Iterator[RawBatch]:
    for file_range in input_group.file_ranges:
        if state.enough():
            break
        try:
            for member in editions.without_repeats(opening.members(file_range, state), state):
                yield from _detect_and_read(member, input_group, state)
        except OSError as error:
            raise opening.unreadable(file_range.location, error) from error
    state.finish()


def _detect_and_read(
    member: Member, input_group: InputGroup, state: ReadState
) -> Iterator[RawBatch]:
    format = None if member.empty else detection.detect(member, state.source)
    if format is None:
        if not member.cut:  # It is reported as damaged, or a sample ends inside it.
            why = "empty" if member.empty else detection.UNKNOWN
            state.note(member, f"Passed over ({why}): {{}}.")
    elif format.weighted != input_group.weighted:
        raise detection.mixture(member.path, input_group.label)
    else:
        try:
            for batch in read_member(member, format, state):
                yield format, batch
        except Unusable as error:
            if error.passed is None:
                raise
            state.note(member, f"Passed over ({error.passed}): {{}}.")


def read_member(member: Member, format: Format, state: ReadState) -> Iterator[Batch]:
    member.first_date_order = cache(
        partial(_first_date_order, member.file_range, member.path, format, state.source)
    )
    yield from format.read(member, state)
    state.tally.lines += member.lines
    if guess := member.decoder.guess:
        remedy = "give the encoding with --set read.encoding=NAME"
        state.note(member, f"Not UTF-8, so read as {guess}: {{}}. If that is wrong, {remedy}.")


def _first_date_order(file_range: FileRange, path: str, format: Format, source: Source) -> set[str]:
    """Read by years, which need no order. Every range of a file comes to the same answer."""
    options = structs.replace(source.options, max_bad=1)
    span = 1 if any(source.alone(one).timed for one in source.variables) else None
    state = ReadState(structs.replace(source, span=span, edges=(), options=options), Tally())
    whole = structs.replace(file_range, start=0, stop=None)
    for member in opening.members(whole, state):
        if member.path == path and any(member.date_orders for _ in format.read(member, state)):
            return member.date_orders
    return set()


def _in_even_batches(input_group: InputGroup, state: ReadState) -> Iterator[RawBatch]:
    alike = groupby(_uncleaned(input_group, state), key=lambda pair: (pair[0], pair[1].has_quotes))
    for (format, _), pairs in alike:
        for batch in _resized(batch for _, batch in pairs):
            yield format, batch


def _resized(batches: Iterable[Batch]) -> Iterator[Batch]:
    waiting: list[Batch] = []
    size = 0
    for batch in batches:
        ends = columns.offsets_of(batch.text)
        # What fits is not cut, so that a batch of the right size need not be copied.
        step = 2 * BATCH if size + ends[-1] - ends[0] <= 2 * BATCH else BATCH // 2
        cuts = np.searchsorted(ends[:-1], np.arange(ends[0], ends[-1], step)).tolist()
        for start, stop in pairwise(dict.fromkeys([*cuts, len(batch.text)])):
            waiting.append(_rows(batch, slice(start, stop)))
            size += ends[stop] - ends[start]
            if size >= BATCH:
                yield _joined(waiting)
                waiting, size = [], 0
    if waiting:
        yield _joined(waiting)


def _rows(batch: Batch, rows: slice) -> Batch:
    title = None if batch.title is None else batch.title[rows]
    weight = None if batch.weight is None else batch.weight[rows]
    metadata = {name: values[rows] for name, values in batch.metadata.items()}
    text, codes = batch.text[rows], batch.slice[rows]
    return replace(batch, slice=codes, text=text, title=title, weight=weight, metadata=metadata)


def _joined(batches: list[Batch]) -> Batch:
    """One batch that names only the slices that it holds."""
    codes = np.concatenate([b.slice for b in batches])
    is_used = np.bincount(codes) > 0
    titles = [columns.blanks(len(b.text)) if b.title is None else b.title for b in batches]
    weights = [b.weight for b in batches if b.weight is not None]
    examples = {name: values for b in batches for name, values in b.metadata.items()}
    return Batch(
        names=[batches[0].names[index] for index in np.flatnonzero(is_used).tolist()],
        slice=np.cumsum(is_used, dtype=np.int32).take(codes) - 1,
        text=pa.concat_arrays([b.text for b in batches]) if batches[1:] else batches[0].text,
        title=pa.concat_arrays(titles) if any(b.title is not None for b in batches) else None,
        weight=np.concatenate(weights) if weights else None,
        metadata={name: _joined_column(batches, name, one) for name, one in examples.items()},
        has_quotes=batches[0].has_quotes,
    )


def _joined_column(batches: list[Batch], name: str, example: Any) -> Any:
    """Of their metadata. A batch that lacks the column has no values in it."""
    is_text = isinstance(example, pa.Array)
    empty = columns.blanks if is_text else partial(np.zeros, dtype=example.dtype)
    parts = [b.metadata[name] if name in b.metadata else empty(len(b.text)) for b in batches]
    return pa.concat_arrays(parts) if is_text else np.concatenate(parts)

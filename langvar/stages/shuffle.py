"""Regrouping parts until each partitioning task has only a few of them to read.

If every task read from every part, requests would grow as files times slices. So a round cuts the
slices into bands, and joins each band's rows from many parts into a few. Most runs need no round,
and a round serves some fifty times as many tasks as none.
"""

import math
from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from langvar.code_version import code_version
from langvar.hashing import digest
from langvar.runtime.worker import cancellable
from langvar.stages.context import Context
from langvar.store import parts
from langvar.store.folder import Folder
from langvar.store.outputs import SHUFFLE, ensure
from langvar.store.part_writer import PartWriter
from langvar.store.parts import Columns, PartReader, PartSet

MEMORY = 550_000_000
#: A task joins about so many parts' worth of rows.
_PARTS_A_TASK = 4


class Span(NamedTuple):
    """The slices from one name to another, and the bytes in memory of their passages."""

    first: str
    last: str
    size: int


@dataclass(frozen=True)
class _Band:
    spans: list[Span]
    #: The sets of parts that have rows for them.
    sources: list[PartSet]


@dataclass(frozen=True)
class _Merge:
    span: Span
    sources: list[PartSet]


def is_needed(sources: list[PartSet], spans: list[Span]) -> bool:
    """Whether a task for each span would fetch less than two blocks a request."""
    reads = sum(
        one.count * len(own) for one, own in zip(sources, _overlaps(sources, spans), strict=True)
    )
    return reads > _affordable_reads(sources) + 2 * sum(one.count for one in sources)


def _affordable_reads(sources: list[PartSet]) -> int:
    return sum(one.size for one in sources) // (2 * parts.BLOCK_BYTES)


def run(
    context: Context, sources: list[PartSet], spans: list[Span], columns: Columns
) -> tuple[list[list[PartSet]], list[str]]:
    """For each span, in order, the parts to read. Also the folders to discard afterwards."""
    found: dict[Span, list[PartSet]] = {}
    waiting, made = [_Band(spans, sources)], list[str]()
    while True:
        merges: list[tuple[list[Span], list[_Merge]]] = []
        for band in waiting:
            if is_needed(band.sources, band.spans):
                merges += [(own.spans, _merges(own)) for own in _narrower(band, is_first=not made)]
            else:
                found.update(zip(band.spans, _by_span(band.sources, band.spans), strict=True))
        if not merges:
            return [found[span] for span in spans], made
        work = [merge for _, own in merges for merge in own]
        merged = context.map(
            "shuffle", partial(_ensure_merged, columns), work, _memory, as_bag=True
        )
        made += [one.attempt_dir for one in merged]
        results = iter(merged)
        waiting = [_Band(own_spans, [next(results) for _ in own]) for own_spans, own in merges]


def _overlaps(sources: list[PartSet], spans: list[Span]) -> list[range]:
    """For each source, the spans that it may have rows for."""
    firsts, lasts = [span.first for span in spans], [span.last for span in spans]
    return [range(bisect_left(lasts, one.first), bisect_right(firsts, one.last)) for one in sources]


def _by_span(sources: list[PartSet], spans: list[Span]) -> list[list[PartSet]]:
    found: list[list[PartSet]] = [[] for _ in spans]
    for source, numbers in zip(sources, _overlaps(sources, spans), strict=True):
        for number in numbers:
            found[number].append(source)
    return found


def _whole(spans: list[Span]) -> Span:
    return Span(spans[0].first, spans[-1].last, sum(span.size for span in spans))


def bands(sources: list[PartSet], spans: list[Span], is_first: bool) -> list[list[Span]]:
    """As few as need no further round, unless these parts are too small to be read so often.

    A first round may only join small parts. Later ones must divide, so that they end.
    """
    spans_a_band = max(parts.PART_BYTES // (4 * parts.BLOCK_BYTES), 1)
    affordable = _affordable_reads(sources) // sum(one.count for one in sources)
    count = max(min(math.ceil(len(spans) / spans_a_band), affordable), 1 if is_first else 2)
    cuts = [len(spans) * number // count for number in range(count + 1)]
    return [spans[start:stop] for start, stop in pairwise(cuts)]


def task_count(size: int) -> int:
    """The tasks that join a band of so many bytes."""
    return math.ceil(size / (_PARTS_A_TASK * parts.PART_BYTES))


def _narrower(band: _Band, is_first: bool) -> list[_Band]:
    spans = bands(band.sources, band.spans, is_first)
    return list(map(_Band, spans, _by_span(band.sources, list(map(_whole, spans)))))


def _merges(band: _Band) -> list[_Merge]:
    span, sizes = _whole(band.spans), np.array([one.size for one in band.sources])
    tasks = ((np.cumsum(sizes) - sizes) * (task_count(span.size) / sizes.sum())).astype(int)
    shares: dict[int, list[PartSet]] = {}
    for task, source in zip(tasks.tolist(), band.sources, strict=True):
        shares.setdefault(task, []).append(source)
    return [_Merge(span, own) for own in shares.values()]


def _memory(merge: _Merge) -> int:
    return min(MEMORY, 60_000_000 + 40 * sum(one.size for one in merge.sources))


def _ensure_merged(columns: Columns, folder: Folder, merge: _Merge) -> PartSet:
    first, last, _ = merge.span

    def make(attempt_dir: str) -> PartSet:
        with PartWriter(folder, attempt_dir) as writer:
            for source in cancellable()(merge.sources):
                reader = PartReader(folder, source, first, last, columns)
                for rows in reader.rows(parts.PASSAGES):
                    writer.add(parts.PASSAGES, rows)
            return writer.finish()

    name = digest(code_version(__name__), first, last, merge.sources, columns)
    return ensure(folder, SHUFFLE, name, PartSet, make)[0].content

"""Control slices: the slices' documents pooled and shuffled anew, so that nothing differs.

A deal is stored as one slice. Its cells are the halves of the control slices.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from langvar.hashing import digest, rekey, seed_of
from langvar.runtime.worker import cancellable
from langvar.stages import partition
from langvar.stages.context import Context
from langvar.stages.design import Design
from langvar.store.folder import Folder
from langvar.store.outputs import CONTROLS, ensure
from langvar.store.samples import Sample, read_sample
from langvar.store.slices import SliceWriter, StoredSlice, read_vocabulary
from langvar.tokens import passages
from langvar.tokens.sorting import Sorter


@dataclass(frozen=True)
class _Deal:
    number: int
    #: An equal share of every slice.
    shares: list[Sample]


def run(context: Context, slices: list[StoredSlice], design: Design) -> list[StoredSlice]:
    """One pool for each deal, with the text for all its control slices."""
    deals = []
    for number, controls in enumerate(design.deals):
        share = -(-controls * design.tokens[slices[0].name] // len(slices))
        deals.append(_Deal(number, [Sample(stored, share) for stored in slices]))
    outputs = context.map("controls", _ensure_pool, deals, _memory)
    context.keep("controls", [(pool.home, reused) for pool, reused in outputs])
    return [pool for pool, _ in outputs]


def _memory(deal: _Deal) -> int:
    return partition.memory(sum(share.tokens for share in deal.shares))


def _ensure_pool(folder: Folder, deal: _Deal) -> tuple[StoredSlice, bool]:
    def make(home: str) -> StoredSlice:
        words, counts = pa.array([], pa.large_string()), np.zeros(0, np.int64)
        with Sorter(sum(share.tokens for share in deal.shares)) as sorter:
            for position, share in enumerate(deal.shares):
                own = read_vocabulary(folder, share.slice)["word"].combine_chunks()
                words, (_, new_ids) = passages.unify([words, own])
                counts = np.pad(counts, (0, len(words) - len(counts)))
                for table in _rekeyed(folder, share, seed_of(deal.number, position)):
                    table = passages.renumber(table, new_ids)
                    counts += passages.word_counts(table, len(words))
                    sorter.add(table)
            with SliceWriter(folder, home) as writer:
                return writer.add("controls", sorter, words, counts, deal.shares[0].slice.weighted)

    name = digest(deal.number, [share.identity for share in deal.shares])
    marker, reused = ensure(folder, CONTROLS, name, StoredSlice, make)
    return marker.content, reused


def _rekeyed(folder: Folder, share: Sample, salt: int) -> Iterator[pa.Table]:
    for table in cancellable()(read_sample(folder, share)):
        keys = rekey(passages.column(table, "key"), salt)
        yield passages.replace(table, slice=np.zeros(len(table), np.int32), key=keys)

"""Joining the n-grams that all tasks kept of some slices, trimmed to the exact rates."""

from functools import partial

import numpy as np
import pyarrow as pa
from msgspec import structs

from langvar.read.batch import Tally
from langvar.runtime.worker import cancellable
from langvar.stages import shuffle
from langvar.stages.partition import SliceGroup
from langvar.store.folder import Folder
from langvar.store.outputs import PARTS, ensure
from langvar.store.part_writer import PartWriter
from langvar.store.parts import PASSAGES, PartReader, Rows, Tokenized
from langvar.tokens import passages, thinning, word_counts
from langvar.tokens.sizes import SizeTally, SliceSize, most_words


def memory(group: SliceGroup) -> int:
    return min(shuffle.MEMORY, 60_000_000 + 40 * group.span.size)


def merge(folder: Folder, group: SliceGroup) -> tuple[str, bool]:
    marker, reused = ensure(folder, PARTS, group.digest, Tokenized, partial(_store, folder, group))
    return marker.attempt_dir, reused


def _store(folder: Folder, group: SliceGroup, attempt_dir: str) -> Tokenized:
    names, rates, tally = pa.array(group.names, pa.string()), np.array(group.rates), SizeTally()
    with PartWriter(folder, attempt_dir) as writer:
        for source in cancellable()(group.sources):
            for rows in PartReader(folder, source, group.names[0], group.names[-1]).rows(PASSAGES):
                table = rows.coded_by(names).select(word_counts.COLUMNS)
                if len(table := passages.only(table, thinning.draw_rows(table, rates) > 0)):
                    tally.add(table, group.names, set())
                    writer.add(PASSAGES, Rows(table, names, rows.words))
        stored = writer.finish()
    kept = tally.sizes()
    sizes = {
        name: _with_counts(kept.get(name, SliceSize()), whole)
        for name, whole in zip(group.names, group.sizes, strict=True)
    }
    return Tokenized(Tally(), sizes, stored, [])


def _with_counts(kept: SliceSize, whole: SliceSize) -> SliceSize:
    """What partitioning will hold: the n-grams that are kept, and a row for each word's count."""
    words, _ = most_words([whole])
    rows = {"tokens": kept.tokens + words, "rows": kept.rows + words}
    return structs.replace(whole, metadata_bytes=kept.metadata_bytes, **rows)

"""A bounded sample of each slice's raw text: the documents with the lowest keys."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from langvar import columns
from langvar.tokens import passages
from langvar.tokens.gather import copy_runs, with_room

#: Bytes of text kept for a slice, and for all the slices of one task.
SLICE_BYTES = 4_000_000
TASK_BYTES = 32_000_000
_DOCUMENT_CHARACTERS = 250_000
_ROW_BYTES = 16
_ALL = np.iinfo(np.uint64).max


class Examples:
    """Collects documents in any order and ends with the same sample."""

    def __init__(self) -> None:
        self._slices, self._keys = [np.zeros(0, np.int32)], [np.zeros(0, np.uint64)]
        #: The documents' sizes, and their bytes from end to end.
        self._sizes, self._text, self._used = [np.zeros(0, np.int64)], np.empty(0, np.uint8), 0
        #: By slice code: no document with a key from here up can be in the sample.
        self._limits = np.empty(0, np.uint64)

    def add(self, slices: np.ndarray, keys: np.ndarray, text: pa.Array, rows: np.ndarray) -> None:
        """Offer `text[rows]`, whose slice codes and keys are given."""
        missing = int(slices.max(initial=-1)) + 1 - len(self._limits)
        self._limits = np.append(self._limits, np.full(max(missing, 0), _ALL, np.uint64))
        wanted = np.flatnonzero(keys < self._limits[slices])
        rows = rows[wanted]
        if columns.sizes(text)[rows].max(initial=0) > _DOCUMENT_CHARACTERS:
            text = pc.utf8_slice_codeunits(text, 0, _DOCUMENT_CHARACTERS)
        starts, sizes = columns.bounds_of(text)[rows], columns.sizes(text)[rows]
        added = int(sizes.sum())
        # Untouched pages cost nothing, so the usual room is taken at once.
        self._text = with_room(self._text, self._used, max(added, 3 * TASK_BYTES - self._used))
        copy_runs(columns.bytes_of(text), starts, sizes, self._text[self._used :])
        self._slices.append(slices[wanted].astype(np.int32))
        self._keys.append(keys[wanted])
        self._sizes.append(sizes)
        self._used += added
        if self._used > 2 * TASK_BYTES:
            self.thinned()

    def thinned(self) -> pa.Table:
        """The sample so far, in no order. It needs no memory, and holds until the next `add`."""
        held = self._held()
        kept = _taken(held, np.sort(self._sample(held)), self._text)
        self._slices, self._keys = [kept["slice"].to_numpy()], [kept["key"].to_numpy()]
        self._sizes = [columns.sizes(kept["text"].chunk(0))]
        self._used = int(self._sizes[0].sum())
        return kept

    def table(self) -> pa.Table:
        """The sample so far, by slice and key."""
        held = self._held()
        return _taken(held, self._sample(held), np.empty(self._used, np.uint8))

    def _held(self) -> pa.Table:
        offsets = np.append(0, np.cumsum(np.concatenate(self._sizes)))
        slices, keys = np.concatenate(self._slices), np.concatenate(self._keys)
        text = columns.from_bytes(self._text[: self._used], offsets)
        return pa.table({"slice": slices, "key": keys, "text": text})

    def _sample(self, held: pa.Table) -> np.ndarray:
        """The rows to keep, by slice and key. The others lower the limits."""
        order = passages.key_order(held, ["text"])
        slices, keys = held["slice"].to_numpy()[order], held["key"].to_numpy()[order]
        distinct = passages.run_starts(slices, keys)
        order, slices, keys = order[distinct], slices[distinct], keys[distinct]

        sizes = np.concatenate(self._sizes)[order] + _ROW_BYTES
        before, firsts = np.cumsum(sizes) - sizes, passages.run_starts(slices)
        before -= np.repeat(before[firsts], np.diff(firsts, append=len(order)))
        depth = SLICE_BYTES
        if sizes[before < depth].sum() > TASK_BYTES:  # Take equally deep from every slice.
            shallow = np.argsort(before)
            fitting = np.searchsorted(np.cumsum(sizes[shallow]), TASK_BYTES, "right")
            depth = max(before[shallow[fitting]], 1)
        kept = before < depth
        np.minimum.at(self._limits, slices[~kept], keys[~kept])
        return order[kept]


def _taken(held: pa.Table, rows: np.ndarray, room: np.ndarray) -> pa.Table:
    """`held.take(rows)`, with the text in `room`. For ascending rows, that may be where it lies."""
    text = held["text"].chunk(0)
    starts, sizes = columns.bounds_of(text)[rows], columns.sizes(text)[rows]
    offsets = copy_runs(columns.bytes_of(text), starts, sizes, room)
    taken = held.drop_columns("text").take(rows)
    return taken.append_column("text", columns.from_bytes(room[: offsets[-1]], offsets))

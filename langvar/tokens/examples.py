"""A bounded sample of each slice's raw text: the documents with the lowest keys."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from langvar.tokens import passages

#: Bytes of text kept for a slice, and for all the slices of one task.
SLICE_BYTES = 4_000_000
TASK_BYTES = 32_000_000
_DOCUMENT_CHARACTERS = 250_000
_ROW_BYTES = 16
_ALL = np.iinfo(np.uint64).max

SCHEMA = pa.schema({"slice": pa.int32(), "key": pa.uint64(), "text": pa.large_string()})


class Examples:
    """Collects documents in any order and ends with the same sample."""

    def __init__(self) -> None:
        self._held = [SCHEMA.empty_table()]
        self._added = 0
        #: By slice code: no document with a key from here up can be in the sample.
        self._limits = np.empty(0, np.uint64)

    def add(self, slices: np.ndarray, keys: np.ndarray, text: pa.Array, rows: np.ndarray) -> None:
        """Offer `text[rows]`, whose slice codes and keys are given."""
        missing = int(slices.max(initial=-1)) + 1 - len(self._limits)
        self._limits = np.append(self._limits, np.full(max(missing, 0), _ALL, np.uint64))
        wanted = keys < self._limits[slices]
        if np.count_nonzero(wanted) < len(text):
            text = text.take(rows[wanted])
        if (pc.max(pc.binary_length(text)).as_py() or 0) > _DOCUMENT_CHARACTERS:
            text = pc.utf8_slice_codeunits(text, 0, _DOCUMENT_CHARACTERS)
        self._held.append(pa.table([slices[wanted], keys[wanted], text], schema=SCHEMA))
        self._added += text.nbytes
        if self._added > 2 * TASK_BYTES:
            self.table()

    def table(self) -> pa.Table:
        """The sample so far, by slice and key."""
        table, self._held = pa.concat_tables(self._held).combine_chunks(), []
        order = passages.key_order(table, ["text"])
        slices, keys = table["slice"].to_numpy()[order], table["key"].to_numpy()[order]
        distinct = np.ones(len(order), bool)
        distinct[1:] = (keys[1:] != keys[:-1]) | (slices[1:] != slices[:-1])
        order, slices, keys = order[distinct], slices[distinct], keys[distinct]

        sizes = pc.binary_length(table["text"]).to_numpy()[order] + _ROW_BYTES
        before = np.cumsum(sizes) - sizes
        before -= before[np.searchsorted(slices, slices)]
        depth = SLICE_BYTES
        if sizes[before < depth].sum() > TASK_BYTES:  # Take equally deep from every slice.
            shallow = np.argsort(before)
            fitting = np.searchsorted(np.cumsum(sizes[shallow]), TASK_BYTES, "right")
            depth = max(before[shallow[fitting]], 1)
        kept = before < depth
        np.minimum.at(self._limits, slices[~kept], keys[~kept])
        self._held, self._added = [table.take(order[kept])], 0
        return self._held[0]

"""The part of a stored slice that is read: all of it, up to the cap."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec import Struct

from langvar.design.portions import Stretch
from langvar.store.folder import Folder
from langvar.store.samples import Sample, read_sample
from langvar.store.slices import ROW_GROUP_TOKENS, StoredSlice, read_row_groups, read_vocabularies


class CappedSlice(Struct, frozen=True):
    """Rows are stored in a random order, so the first of them are a sample."""

    stored: StoredSlice
    cap: int

    @property
    def name(self) -> str:
        return self.stored.name

    @property
    def identity(self) -> tuple[str, int]:
        """What decides the text."""
        return self.stored.content, self.tokens

    @property
    def _row_groups(self) -> int:
        """N-grams cost what their rows do, whatever their counts, so the cap is on the rows."""
        return -(-self.cap // ROW_GROUP_TOKENS)

    @property
    def tokens(self) -> int:
        if self.stored.weighted:
            return sum(group.tokens for group in self.stored.row_groups[: self._row_groups])
        return min(self.stored.usable, self.cap)

    @property
    def share(self) -> float:
        return self.tokens / self.stored.usable

    def tables(self, folder: Folder) -> Iterator[pa.Table]:
        if self.stored.weighted:
            return read_row_groups(folder, self.stored, self.stored.row_groups[: self._row_groups])
        return read_sample(folder, Sample(self.stored, Stretch(self.tokens)))


def vocabularies(
    folder: Folder, texts: Sequence[CappedSlice]
) -> Iterator[tuple[pa.Array, np.ndarray]]:
    """Each slice's words by token id, and the uses that its capped text should have of each."""
    tables = read_vocabularies(folder, (text.stored for text in texts))
    for text, table in zip(texts, tables, strict=True):
        share = text.tokens / text.stored.tokens if text.stored.thinned else text.share
        uses = np.rint(table["count"].to_numpy() * share).astype(np.int64)
        yield table["word"].combine_chunks(), uses


def positions(words: pa.Array, among: pa.Array) -> np.ndarray:
    """Where each word is, or -1."""
    return pc.index_in(words, among).fill_null(-1).to_numpy()

"""The documents as they were written, with what cites them. They are stored once, in input order.

A document's number is its file's `first` plus its row. Its time, unit and kept fields are not here,
but go with its passages, so that a question can regroup the text without reading any of this.
"""

import contextlib
from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np
import pyarrow as pa
from msgspec import Struct

from langvar import columns
from langvar.read.batch import FILE, ID, LINE, Batch
from langvar.store import parquet
from langvar.store.folder import Folder

#: Reading one document costs a row group, and opening a file costs a little for each of those.
_ROW_GROUP_BYTES, _FILE_BYTES = 1_000_000, 500_000_000
_CITATION_BYTES = 20
#: How the names of the files start, with the text and without.
WITH_TEXT, _WITHOUT_TEXT = "documents", "citations"


class DocumentFile(Struct, frozen=True, array_like=True, gc=False):
    attempt_dir: str
    name: str
    first: int
    #: For a later range of an input file: the lines of the ranges before it.
    lines_before: int = 0


class DocumentWriter(contextlib.ExitStack):
    def __init__(self, folder: Folder, attempt_dir: str, first: int, with_text: bool) -> None:
        super().__init__()
        self._folder, self._attempt_dir, self._with_text = folder, attempt_dir, with_text
        self._next, self._room = first, 0
        self.files: list[DocumentFile] = []

    def add(self, batch: Batch) -> Batch:
        """Hands the batch on. N-grams are no documents."""
        if batch.weight is not None:
            return batch
        count = len(batch.text)
        cells = {name: batch.metadata.get(name, columns.blanks(count)) for name in (ID, FILE)}
        cells[LINE] = batch.metadata.get(LINE, np.zeros(count, np.int64))
        table = pa.table(cells | {"text": batch.text} if self._with_text else cells)
        ends = np.cumsum(columns.sizes(batch.text) * self._with_text + _CITATION_BYTES)
        if self._room <= 0:
            self._append, self._room = self._new_file(), _FILE_BYTES
        cuts = np.flatnonzero(np.diff(ends // _ROW_GROUP_BYTES, prepend=-1))
        for start, stop in pairwise([*cuts.tolist(), count]):
            self._append(table[start:stop])
        self._next, self._room = self._next + count, self._room - int(ends[-1])
        return batch

    def _new_file(self) -> Callable[[pa.Table], int]:
        self.close()
        name = f"{WITH_TEXT if self._with_text else _WITHOUT_TEXT}-{len(self.files)}.parquet"
        self.files.append(DocumentFile(self._attempt_dir, name, self._next))
        return self.enter_context(parquet.writing(self._folder, f"{self._attempt_dir}/{name}"))


def read_documents(folder: Folder, file: DocumentFile, numbers: np.ndarray) -> Iterator[pa.Table]:
    """`document`, which cites it, and `text`, for ascending numbers that the file has."""
    import pyarrow.compute as pc

    rows = (numbers - np.uint64(file.first)).astype(np.int64)
    for table in parquet.read_rows(folder, file.attempt_dir, file.name, rows):
        lines = pc.add(table[LINE], file.lines_before).cast(pa.large_string())
        places = pc.binary_join_element_wise(table[FILE], lines, pa.scalar(":", pa.large_string()))
        places = pc.if_else(pc.equal(table[LINE], 0), table[FILE], places)
        cited = pc.if_else(pc.equal(table[ID], ""), places, table[ID])
        yield pa.table({"document": cited, "text": table["text"]})

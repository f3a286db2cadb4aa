"""`tables/`: each table as exact Parquet, and as CSV for spreadsheets."""

import csv
import io
import os
from collections.abc import Iterable
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.parquet as pq

from langvar.errors import LangvarError, UnreadableRun
from langvar.store import parquet
from langvar.store.folder import Folder
from langvar.store.slices import StoredSlice, read_counts
from langvar.store.summary import remedy

if TYPE_CHECKING:
    import pandas as pd

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def _cell(value: object) -> object:
    if isinstance(value, str) and value.lstrip(" ").startswith(_FORMULA_STARTS):
        return "'" + value
    return None if value != value else value  # NaN was not computed, and stays empty.


def to_csv(table: pa.Table, has_header: bool = True) -> str:
    """CSV in which no text cell can be taken for a formula."""
    text = io.StringIO()
    writer = csv.writer(text)
    if has_header:
        writer.writerow(map(_cell, table.column_names))
    columns = [map(_cell, column.to_pylist()) for column in table.columns]
    writer.writerows(zip(*columns, strict=True))
    return text.getvalue()


def write_sheet(file: str, sheet: "pd.DataFrame") -> None:
    """A file of the user's, to be filled in. It never replaces one, which may hold their work."""
    if not file.lower().endswith(".csv"):
        raise LangvarError(f"A sheet is written as CSV, which {file} is not. End it in .csv.")
    try:  # Without the mark at its start, Excel does not read it as UTF-8.
        with open(os.path.expanduser(file), "x", encoding="utf-8-sig", newline="") as stream:
            stream.write(to_csv(pa.Table.from_pandas(sheet, preserve_index=False)))
    except OSError as error:
        raise LangvarError(f"Cannot write {file}: {error.strerror}. Give another path.") from None


def write_table(folder: Folder, name: str, table: pa.Table) -> None:
    parquet.write(folder, f"tables/{name}.parquet", table)
    folder.write(f"tables/{name}.csv", to_csv(table).encode())


def write_counts(folder: Folder, slices: Iterable[StoredSlice]) -> None:
    """`tables/counts.parquet`, a few slices at a time."""
    with parquet.writing(folder, "tables/counts.parquet") as append:
        for counts in read_counts(folder, slices):
            append(counts)


def read_table(folder: Folder, name: str) -> pa.Table:
    file = f"tables/{name}.parquet"
    try:
        with folder.open(file) as stream:
            return pq.ParquetFile(stream, page_checksum_verification=True).read()
    except (OSError, pa.ArrowInvalid) as error:
        raise UnreadableRun(f"Cannot read {folder.url(file)} ({error}). {remedy(folder)}") from None

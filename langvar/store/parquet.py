"""Parquet files with checksums, written and read a row group at a time."""

import contextlib
import re
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from langvar.store.folder import Folder
from langvar.store.outputs import checked

#: Columns of few distinct values, and numbers whose high bytes are much alike.
_REPEATING = re.compile(r"(slice|weight|file|day|kept:.*)\Z")
_SPLIT = ("tokens.list.element", "document", "line")


@contextlib.contextmanager
def writing(folder: Folder, name: str) -> Iterator[Callable[[pa.Table], int]]:
    """Gives a function that appends a table as one row group and returns the group's number."""
    with contextlib.ExitStack() as stack:
        writers: list[pq.ParquetWriter] = []
        groups = 0

        def append(table: pa.Table) -> int:
            nonlocal groups
            if not writers:
                stream = stack.enter_context(folder.replacing(name))
                writer = pq.ParquetWriter(
                    stream,
                    table.schema,
                    compression="zstd",
                    compression_level=1,
                    use_dictionary=list(filter(_REPEATING.match, table.column_names)),
                    column_encoding=dict.fromkeys(_SPLIT, "BYTE_STREAM_SPLIT"),
                    write_statistics=["slice"],
                    write_page_checksum=True,
                )
                writers.append(stack.enter_context(writer))
            writers[0].write_table(table, row_group_size=max(len(table), 1))
            groups += 1
            return groups - 1

        yield append


def write(folder: Folder, name: str, table: pa.Table) -> None:
    with writing(folder, name) as append:
        append(table)


def read_groups(
    folder: Folder,
    attempt_dir: str,
    name: str,
    groups: Iterable[int] | None = None,
    columns: Sequence[str] | None = None,
) -> Iterator[pa.Table]:
    """Row groups of an output's file, in the order given; all of them by default."""
    with _opened(folder, attempt_dir, name) as file:
        for group in range(file.num_row_groups) if groups is None else groups:
            yield _row_group(file, group, columns)


def read_rows(folder: Folder, attempt_dir: str, name: str, rows: np.ndarray) -> Iterator[pa.Table]:
    """Some rows in ascending order, a row group at a time."""
    with _opened(folder, attempt_dir, name) as file:
        sizes = [file.metadata.row_group(at).num_rows for at in range(file.num_row_groups)]
        starts = np.cumsum([0, *sizes])
        cuts = rows.searchsorted(starts)
        for group in np.flatnonzero(np.diff(cuts)).tolist():
            own = rows[cuts[group] : cuts[group + 1]] - starts[group]
            yield _row_group(file, group, None).take(own)


@contextlib.contextmanager
def _opened(folder: Folder, attempt_dir: str, name: str) -> Iterator[pq.ParquetFile]:
    with (
        checked(folder, attempt_dir, pa.ArrowInvalid),
        folder.open(f"{attempt_dir}/{name}") as stream,
    ):
        with _as_invalid():
            file = pq.ParquetFile(stream, page_checksum_verification=True)
        yield file


def _row_group(file: pq.ParquetFile, group: int, columns: Sequence[str] | None) -> pa.Table:
    with _as_invalid():
        return file.read_row_group(group, columns, use_threads=False)


def read(folder: Folder, attempt_dir: str, name: str) -> pa.Table:
    return pa.concat_tables(read_groups(folder, attempt_dir, name))


@contextlib.contextmanager
def _as_invalid() -> Iterator[None]:
    """Arrow reports a bad checksum or header as a bare OSError; the system's have a number."""
    try:
        yield
    except OSError as error:
        if type(error) is OSError and error.errno is None:
            raise pa.ArrowInvalid(str(error).strip()) from None
        raise

"""Parquet files with checksums, written and read a row group at a time."""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Sequence

import pyarrow as pa
import pyarrow.parquet as pq

from langvar.store.folder import Folder
from langvar.store.outputs import checked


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
                    use_dictionary=["slice", "weight"],
                    column_encoding={"tokens.list.element": "BYTE_STREAM_SPLIT"},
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
    with (
        checked(folder, attempt_dir, pa.ArrowInvalid),
        folder.open(f"{attempt_dir}/{name}") as stream,
    ):
        with _as_invalid():
            file = pq.ParquetFile(stream, page_checksum_verification=True)
        for group in range(file.num_row_groups) if groups is None else groups:
            with _as_invalid():
                table = file.read_row_group(group, columns, use_threads=False)
            yield table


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

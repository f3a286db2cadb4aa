"""`inputs/`: records or vectors that came from memory, kept so that `job.toml` repeats the run."""

import contextlib
import hashlib
import re
import secrets
from collections.abc import Collection
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from langvar.read.vectors import Vectors, usable
from langvar.store.folder import Folder
from langvar.store.summary import Summary, check_usable, write_summary

INPUTS = "inputs"
_OWN_FILE = re.compile(rf"{INPUTS}/[0-9a-f]{{20}}(/part\.\d+)?\.parquet")
_SLICE = b"langvar.slice"


def _make_run(folder: Folder) -> None:
    if check_usable(folder) is None:
        write_summary(folder, Summary())


def store_input(folder: Folder, table: pa.Table) -> str:
    """Write a table into the run's folder, and give its location."""
    _make_run(folder)
    sink = pa.BufferOutputStream()
    pq.write_table(table, sink, compression="zstd", row_group_size=100_000)
    content = sink.getvalue().to_pybytes()
    name = hashlib.blake2b(content, digest_size=10).hexdigest() + ".parquet"
    if name not in folder.children(INPUTS):  # Writing it again would make it look changed.
        folder.write(f"{INPUTS}/{name}", content)
    return folder.url(f"{INPUTS}/{name}")


def new_input_folder(folder: Folder) -> str:
    """A place for an input that its owner writes in parts."""
    _make_run(folder)
    return folder.url(f"{INPUTS}/{secrets.token_hex(10)}")


def stored_input(folder: Folder, location: str) -> str | None:
    """The name in the run of the stored input that `location` is, or is a part of."""
    inside = location.removeprefix(folder.url(f"{INPUTS}/"))
    return f"{INPUTS}/{inside.partition('/')[0]}" if inside != location else None


def own_files(folder: Folder) -> set[str]:
    """Only names that langvar made: a user may keep files of their own here."""
    return set(filter(_OWN_FILE.fullmatch, folder.sizes_in(INPUTS)))


def remove_texts(folder: Folder, but: Collection[str] = ()) -> None:
    """Delete the copies of DataFrames. Vectors hold no text, and stay."""

    def holds_text(name: str) -> bool:
        with folder.open(name) as stream, contextlib.suppress(pa.ArrowInvalid):
            return not _holds_vectors(stream)
        return True

    folder.remove_files(
        [name for name in own_files(folder) if name not in but and holds_text(name)]
    )


def store_vectors(folder: Folder, name: str, words: list[str], matrix: np.ndarray) -> str:
    """The slice's name goes inside the file, since a name never becomes a path."""
    rows = pa.FixedSizeListArray.from_arrays(matrix.astype(np.float32).ravel(), matrix.shape[1])
    table = pa.table({"word": words, "vector": rows}, metadata={_SLICE: name})
    return store_input(folder, table)


def _holds_vectors(stream: IO[bytes]) -> bool:
    is_parquet = stream.read(5) == b"PAR1\x15"
    found = is_parquet and _SLICE in (pq.read_schema(stream).metadata or ())
    stream.seek(0)
    return found


def read_stored_vectors(stream: IO[bytes]) -> tuple[str, Vectors] | None:
    """What `store_vectors` wrote. Any other stream is left at its start."""
    if not _holds_vectors(stream):
        return None
    table = pq.ParquetFile(stream).read()
    name = table.schema.metadata[_SLICE].decode()
    matrix = table["vector"].combine_chunks().flatten().to_numpy().reshape(len(table), -1)
    return name, usable(table["word"].to_pylist(), matrix, name)

"""`inputs/`: records or vectors that came from memory, kept so that `job.toml` repeats the run."""

import hashlib
import secrets
from collections.abc import Sequence
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from langvar.read.vectors import Vectors, usable
from langvar.store.folder import Folder
from langvar.store.summary import Summary, check_usable, write_summary

_INPUTS = "inputs"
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
    if name not in folder.children(_INPUTS):  # Writing it again would make it look changed.
        folder.write(f"{_INPUTS}/{name}", content)
    return folder.url(f"{_INPUTS}/{name}")


def new_input_folder(folder: Folder) -> str:
    """A place for an input that its owner writes in parts."""
    _make_run(folder)
    return folder.url(f"{_INPUTS}/{secrets.token_hex(10)}")


def is_stored_input(folder: Folder, location: str) -> bool:
    return location.startswith(folder.url(_INPUTS) + "/")


def remove_inputs(folder: Folder, but: Sequence[str]) -> None:
    """Only names that langvar made are removed: a user may keep files of their own here."""
    for name in folder.children(_INPUTS):
        stem = name.removesuffix(".parquet")
        is_own = len(stem) == 20 and set(stem) <= set("0123456789abcdef")
        if is_own and folder.url(f"{_INPUTS}/{name}") not in but:
            folder.remove(f"{_INPUTS}/{name}")


def store_vectors(folder: Folder, name: str, words: list[str], matrix: np.ndarray) -> str:
    """The slice's name goes inside the file, since a name never becomes a path."""
    rows = pa.FixedSizeListArray.from_arrays(matrix.astype(np.float32).ravel(), matrix.shape[1])
    table = pa.table({"word": words, "vector": rows}, metadata={_SLICE: name})
    return store_input(folder, table)


def read_stored_vectors(stream: IO[bytes]) -> tuple[str, Vectors] | None:
    """What `store_vectors` wrote. Any other stream is left at its start."""
    is_parquet = stream.read(5) == b"PAR1\x15"
    stream.seek(0)
    if not is_parquet or _SLICE not in (pq.read_schema(stream).metadata or ()):
        stream.seek(0)
        return None
    table = pq.ParquetFile(stream).read()
    name = table.schema.metadata[_SLICE].decode()
    matrix = table["vector"].combine_chunks().flatten().to_numpy().reshape(len(table), -1)
    return name, usable(table["word"].to_pylist(), matrix, name)

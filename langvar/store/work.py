"""Files in an analysis's own folder: its tables, and arrays that one task leaves for another."""

import zipfile
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa

from langvar.store import parquet
from langvar.store.folder import Folder
from langvar.store.outputs import checked

_PASSING = "passing"


def save_table(folder: Folder, attempt_dir: str, name: str, table: pa.Table) -> None:
    parquet.write(folder, f"{attempt_dir}/{name}.parquet", table)


def load_table(folder: Folder, attempt_dir: str, name: str) -> pa.Table:
    return parquet.read(folder, attempt_dir, f"{name}.parquet")


def save_parts(folder: Folder, attempt_dir: str, name: str, parts: Iterable[pa.Table]) -> None:
    """A table that is too large to hold at once."""
    with parquet.writing(folder, f"{attempt_dir}/{name}.parquet") as append:
        for part in parts:
            append(part)


def load_parts(folder: Folder, attempt_dir: str, name: str) -> Iterator[pa.Table]:
    return parquet.read_groups(folder, attempt_dir, f"{name}.parquet")


def leave_arrays(folder: Folder, attempt_dir: str, name: str, arrays: Mapping[str, Any]) -> None:
    """Store a task's large result for a later task, so that it need not pass the client."""
    with folder.replacing(f"{attempt_dir}/{_PASSING}/{name}.npz") as file:
        np.savez(file, **arrays)  # NumPy 2.1 would store `allow_pickle` as one more array.


def take_arrays(folder: Folder, attempt_dir: str, name: str) -> dict[str, np.ndarray]:
    with (
        checked(folder, attempt_dir, zipfile.BadZipFile),
        folder.open(f"{attempt_dir}/{_PASSING}/{name}.npz") as file,
    ):
        return dict(np.load(file, allow_pickle=False))


def leave_table(folder: Folder, attempt_dir: str, name: str, table: pa.Table) -> None:
    save_table(folder, attempt_dir, f"{_PASSING}/{name}", table)


def take_table(folder: Folder, attempt_dir: str, name: str) -> pa.Table:
    return load_table(folder, attempt_dir, f"{_PASSING}/{name}")


def clear_passing(folder: Folder, attempt_dir: str) -> None:
    """Remove all that tasks left for one another, once no task needs it."""
    folder.remove(f"{attempt_dir}/{_PASSING}")


def pack_texts(texts: list[str]) -> np.ndarray:
    """Texts of any lengths as one array of bytes, which needs no pickle."""
    return np.frombuffer(msgspec.json.encode(texts), np.uint8)


def unpack_texts(packed: np.ndarray) -> list[str]:
    return msgspec.json.decode(packed.tobytes())

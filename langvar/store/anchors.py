"""The stored list of anchors."""

import pyarrow as pa

from langvar.store import parquet
from langvar.store.folder import Folder

_FILE = "anchors.parquet"


def write_anchors(folder: Folder, attempt_dir: str, table: pa.Table) -> None:
    """`word`: those of every main model. `halves`: whether every half has it too."""
    parquet.write(folder, f"{attempt_dir}/{_FILE}", table)


def read_anchors(folder: Folder, attempt_dir: str, halves: bool = False) -> pa.Array:
    table = parquet.read(folder, attempt_dir, _FILE)
    words = table["word"].filter(table["halves"]) if halves else table["word"]
    return words.combine_chunks().cast(pa.large_string())

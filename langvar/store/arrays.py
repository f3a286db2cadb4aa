"""Zarr v3 groups that xarray opens, and whose damage shows."""

import asyncio
from collections.abc import Mapping
from typing import Any

import numpy as np
import zarr
from zarr.buffer.cpu import Buffer
from zarr.codecs import Crc32cCodec, ZstdCodec
from zarr.storage import MemoryStore

from langvar.store.folder import Folder

_CHUNK_BYTES = 16_000_000
_STRINGS = np.dtypes.StringDType()

#: Dimension names and values.
Variable = tuple[tuple[str, ...], np.ndarray]


def strings(values: list[str]) -> np.ndarray:
    return np.array(values, _STRINGS)


class _Reader(MemoryStore):
    """Reads an array's files through the folder, and so with its connections and retries."""

    def __init__(self, folder: Folder, name: str) -> None:
        super().__init__(read_only=True)
        self._folder, self._name = folder, name

    async def get(self, key: str, prototype: Any = None, byte_range: Any = None) -> Any:
        assert byte_range is None, "Only sharded arrays are read in ranges."
        content = await asyncio.to_thread(self._folder.read, f"{self._name}/{key}")
        return None if content is None else Buffer.from_bytes(content)


def write_group(
    folder: Folder, name: str, variables: Mapping[str, Variable], attributes: dict[str, Any]
) -> None:
    """Write arrays into a group, replacing any of the same names and leaving the rest."""
    # Zarr encodes into memory, a chunk at a time. On S3 it would probe for every file it writes.
    encoded: dict[str, Any] = {}

    def flush(keep: str | None) -> None:
        for key in sorted(encoded.keys() - {keep}):
            folder.write(f"{name}/{key}", encoded.pop(key).to_bytes())

    group = zarr.create_group(MemoryStore(encoded), attributes=attributes)
    for key, (dimensions, values) in variables.items():
        rows = max(min(_CHUNK_BYTES // max(values[:1].nbytes, 1), len(values)), 1)
        is_float = values.dtype.kind == "f"
        array = group.create_array(
            key,
            shape=values.shape,
            dtype=str if values.dtype == _STRINGS else values.dtype,
            chunks=(rows, *values.shape[1:]),
            compressors=[Crc32cCodec()] if is_float else [ZstdCodec(level=1), Crc32cCodec()],
            # A missing chunk reads as the fill value, so it must be one that data never has.
            fill_value=np.nan if is_float else None,
            dimension_names=dimensions,
            config={"write_empty_chunks": True},
        )
        for start in range(0, len(values), rows):
            array[start : start + rows] = values[start : start + rows]
            flush(keep="zarr.json")
    flush(keep=None)


def open_array(folder: Folder, name: str) -> Any:
    return zarr.open_array(_Reader(folder, name), mode="r", zarr_format=3)

"""Zarr v3 groups that xarray opens, and whose damage shows."""

from collections.abc import Mapping
from typing import Any, Literal

import msgspec
import numcodecs
import numpy as np

from langvar.store.folder import Folder

_CHUNK_BYTES = 16_000_000
_STRINGS = np.dtypes.StringDType()

#: Dimension names and values.
Variable = tuple[tuple[str, ...], np.ndarray]


class _Grid(msgspec.Struct):
    configuration: dict[Literal["chunk_shape"], list[int]]


class _Layout(msgspec.Struct):
    shape: list[int]
    data_type: Literal["string", "int64", "float32", "float64"]
    chunk_grid: _Grid


def strings(values: list[str]) -> np.ndarray:
    return np.array(values, _STRINGS)


def write_group(
    folder: Folder, name: str, variables: Mapping[str, Variable], attributes: dict[str, Any]
) -> None:
    """Write arrays into a group, replacing any of the same names and leaving the rest."""
    import zarr
    from zarr.codecs import Crc32cCodec, ZstdCodec
    from zarr.storage import MemoryStore

    # Zarr encodes into memory, a chunk at a time. On S3 it would probe for every file it writes.
    encoded: dict[str, Any] = {}

    def flush(keep: str | None) -> None:
        for key in sorted(encoded.keys() - {keep}):
            folder.write(f"{name}/{key}", encoded.pop(key).to_bytes())

    group = zarr.create_group(MemoryStore(encoded), zarr_format=3, attributes=attributes)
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


def read_array(folder: Folder, name: str, rows: int | None = None) -> np.ndarray:
    """The first rows of an array that `write_group` stored. Damage is a ValueError or RuntimeError.

    A run reads its small models thousands of times, and Zarr's own reader would take most of that
    time, with the GIL held. It would also read a missing chunk as the fill value.
    """

    def content(key: str) -> bytes:
        if (found := folder.read(f"{name}/{key}")) is None:
            raise ValueError(f"{name.rpartition('/')[2]}/{key} is missing")
        return found

    layout = msgspec.json.decode(content("zarr.json"), type=_Layout)
    shape, kind = layout.chunk_grid.configuration["chunk_shape"], layout.data_type
    wanted = layout.shape[0] if rows is None else min(rows, layout.shape[0])
    chunks = []
    for number in range(-(-wanted // shape[0])):
        values = numcodecs.CRC32C().decode(content(f"c/{number}" + "/0" * (len(shape) - 1)))
        if not kind.startswith("float"):
            values = numcodecs.Zstd().decode(values)
        if kind == "string":
            values = numcodecs.VLenUTF8().decode(values)
        else:
            values = np.frombuffer(values, np.dtype(kind).newbyteorder("<"))
        chunks.append(values.reshape(shape)[: wanted - number * shape[0]])
    return np.concatenate(chunks)

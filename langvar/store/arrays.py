"""Zarr v3 groups that xarray opens, and whose damage shows."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import zarr
from zarr.codecs import Crc32cCodec, ZstdCodec

from langvar.filesystem import s3_options
from langvar.store.folder import Folder

_CHUNK_BYTES = 16_000_000
_STRINGS = np.dtypes.StringDType()

#: Dimension names and values.
Variable = tuple[tuple[str, ...], np.ndarray]


def strings(values: list[str]) -> np.ndarray:
    return np.array(values, _STRINGS)


def _store(folder: Folder, name: str, read_only: bool) -> Any:
    if folder.is_local:
        return zarr.storage.LocalStore(folder.url(name), read_only=read_only)
    return zarr.storage.FsspecStore.from_url(folder.url(name), s3_options(), read_only=read_only)


def write_group(
    folder: Folder, name: str, variables: Mapping[str, Variable], attributes: dict[str, Any]
) -> None:
    """Write arrays into a group, replacing any of the same names and leaving the rest."""
    store = _store(folder, name, read_only=False)
    for key, (dimensions, values) in variables.items():
        rows = _CHUNK_BYTES // max(values[:1].nbytes, 1)
        is_float = values.dtype.kind == "f"
        array = zarr.create_array(
            store,
            name=key,
            shape=values.shape,
            dtype=str if values.dtype == _STRINGS else values.dtype,
            chunks=(max(min(rows, len(values)), 1), *values.shape[1:]),
            compressors=[Crc32cCodec()] if is_float else [ZstdCodec(level=1), Crc32cCodec()],
            # A missing chunk reads as the fill value, so it must be one that data never has.
            fill_value=np.nan if is_float else None,
            dimension_names=dimensions,
            overwrite=True,
            config={"write_empty_chunks": True},
        )
        array[...] = values
    zarr.open_group(store, mode="a").attrs.put(attributes)


def open_array(folder: Folder, name: str) -> Any:
    return zarr.open_array(_store(folder, name, read_only=True), mode="r", zarr_format=3)

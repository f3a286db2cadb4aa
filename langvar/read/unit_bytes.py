"""The compiled loop that hashes the names of units."""

import re
from typing import Any

import numpy as np
import pyarrow as pa

from langvar import columns, hashing
from langvar.jit import kernel, read_only, step

#: Bytes that are left alone wherever they stand when a name is brought into its one spelling.
_PLAIN = np.array([bool(re.fullmatch(rb"[\w\[\]-]", bytes([byte]))) for byte in range(256)])
_scramble = step(hashing.scramble)


def hash_names(text: pa.Array) -> tuple[np.ndarray, bool]:
    """Mix each byte with its position, sum over each string, and mix again.

    Also tells whether all the bytes are plain.
    """
    data, bounds = read_only(columns.bytes_of(text), np.uint8), columns.bounds_of(text)
    sums = np.empty(len(text), np.uint64)
    is_plain = _sum_bytes(data, bounds, sums)
    return hashing.rekey(sums, 0), is_plain


@kernel
def _sum_bytes(data: Any, bounds: Any, sums: Any) -> bool:
    is_plain = True
    for row in range(len(sums)):
        total = np.uint64(0)
        for position in range(bounds[row + 1] - bounds[row]):
            byte = data[np.uint64(bounds[row] + position)]
            total += _scramble(np.uint64((position << 8 | byte) + 1) * hashing.STEP)
            is_plain &= _PLAIN[byte]
        sums[row] = total
    return is_plain

"""Writing UTF-8 from compiled code."""

import numpy as np

from langvar.jit import step


@step
def encode(data: np.ndarray, out: int, code: int) -> int:
    """Write a character at `out`, and give the position after it."""
    if code < 0x80:
        data[out] = code
        return out + 1
    more = 1 if code < 0x800 else 2 if code < 0x10000 else 3
    data[out] = (0xFF80 >> more & 0xFF) | code >> 6 * more
    for index in range(1, more + 1):
        data[out + index] = 0x80 | (code >> 6 * (more - index) & 0x3F)
    return out + more + 1

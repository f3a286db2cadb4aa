"""Reading UTF-8 from compiled code."""

from typing import Any

import numpy as np

from langvar.jit import step


@step
def character(data: Any, at: int) -> tuple[Any, int]:
    """The code point at `at`, and the place after it."""
    point: Any = np.int64(data[np.uint64(at)])
    length = 1
    if point >= 0x80:
        length = 2 + (point >= 0xE0) + (point >= 0xF0)
        point &= 0x7F >> length
        for extra in range(1, length):
            point = point << 6 | data[np.uint64(at + extra)] & 0x3F
    return np.uint64(point), at + length


@step
def previous(data: Any, at: int) -> int:
    """Where the character before `at` starts."""
    at -= 1
    while data[at] & 0xC0 == 0x80:
        at -= 1
    return at

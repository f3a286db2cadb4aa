"""Recognizing letters and known names from compiled code."""

from collections.abc import Iterable

import numpy as np

from langvar.jit import step

_BASE = 0x100000001B3


def hashes(names: Iterable[str]) -> np.ndarray:
    """What `hash_of` gives for each name."""
    sums = (sum(b * _BASE**n for n, b in enumerate(name.encode()[::-1])) for name in names)
    return np.array([total % 2**64 for total in sums], np.uint64).view(np.int64)


def known(names: str) -> np.ndarray:
    """Names with spaces between them, as `is_in` takes them."""
    return np.sort(hashes(names.split()))


@step
def hash_of(data: np.ndarray, start: int, stop: int, case: int, before: int) -> int:
    """A hash of some bytes, going on from `before`. A `case` of 0x20 ignores ASCII's case."""
    for at in range(start, stop):
        byte = data[np.uint64(at)]
        before = before * _BASE + (byte | case if byte < 0x80 else byte)
    return before


@step
def index_of(names: np.ndarray, name: int) -> int:
    """Where a hash is among sorted ones, or -1."""
    low, high = 0, len(names)
    while low < high:
        middle = (low + high) // 2
        if names[middle] < name:
            low = middle + 1
        else:
            high = middle
    return low if low < len(names) and names[low] == name else -1


@step
def is_in(names: np.ndarray, data: np.ndarray, start: int, stop: int) -> bool:
    """Whether some bytes are one of the `known` names, in either letter case."""
    return index_of(names, hash_of(data, start, stop, 0x20, 0)) >= 0


@step
def starts(data: np.ndarray, at: int, stop: int, word: np.ndarray) -> bool:
    """Whether a word is at `at`, in either letter case."""
    if at + len(word) > stop:
        return False
    for index in range(len(word)):
        byte = data[at + index]
        if (byte | 0x20 if is_letter(byte) else byte) != word[index]:
            return False
    return True


def word(text: str) -> np.ndarray:
    """Lower-case text as `starts` takes it."""
    return np.frombuffer(text.encode(), np.uint8)


@step
def is_letter(byte: int) -> bool:
    return bool(np.uint8((byte | 0x20) - 0x61) < 26)


@step
def is_digit(byte: int) -> bool:
    return bool(np.uint8(byte - 0x30) < 10)


@step
def name_end(data: np.ndarray, at: int, stop: int) -> int:
    """The end of a run of ASCII letters and digits."""
    while at < stop and (is_letter(data[at]) or is_digit(data[at])):
        at += 1
    return at

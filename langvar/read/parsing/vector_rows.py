"""The compiled loop that reads lines of a word and its numbers, several times as fast as Arrow."""

from typing import Any

import numpy as np

from langvar.jit import kernel

_NEWLINE, _RETURN, _SPACE, _PLUS, _MINUS, _POINT, _ZERO, _E = b"\n\r +-.0e"
#: Float32 keeps far fewer digits than this.
_FULL = 10**17
_MOST_POWER = 99
_POWERS = 10.0 ** np.arange(-_MOST_POWER, _MOST_POWER + 1)


def regular_rows(block: bytes, width: int) -> tuple[list[bytes], np.ndarray] | None:
    """For whole lines. None unless each is a word and decimals between single spaces.

    >>> regular_rows(b"a 1.5 -2e1 \\n", 2)
    ([b'a'], array([[  1.5, -20. ]], dtype=float32))
    """
    most = len(block) // (2 * width) + 1
    words, matrix = np.empty((most, 2), np.int64), np.empty((most, width), np.float32)
    if not (rows := _parse(np.frombuffer(block, np.uint8), _POWERS, words, matrix)):
        return None
    return [block[start:stop] for start, stop in words[:rows].tolist()], matrix[:rows]


@kernel
def _parse(data: Any, powers: Any, words: Any, matrix: Any) -> int:
    """Gives the number of rows, or 0 at anything irregular."""
    at, one, row = np.uint64(0), np.uint64(1), 0
    while at < len(data):
        words[row, 0] = at
        while data[at] > _SPACE:
            at += one
        words[row, 1] = at
        for column in range(matrix.shape[1]):
            if data[at] != _SPACE:
                return 0
            sign: Any = 1 - 2 * (data[at + one] == _MINUS)
            at += one + np.uint64(sign < 0)
            number: Any = 0
            digits = power = decimals = 0
            while True:
                digit: Any = np.int64(data[at]) - _ZERO
                if np.uint64(digit) > 9:
                    if data[at] != _POINT or decimals:
                        break
                    decimals = 1
                elif number < _FULL:
                    number, digits, power = 10 * number + digit, digits + 1, power - decimals
                else:
                    power += 1 - decimals
                at += one
            if data[at] | 0x20 == _E:
                direction = 1 - 2 * (data[at + one] == _MINUS)
                at += one + np.uint64(direction < 0 or data[at + one] == _PLUS)
                start = at
                exponent: Any = 0
                while np.uint64(np.int64(data[at]) - _ZERO) <= 9 and exponent <= _MOST_POWER:
                    digit = np.int64(data[at]) - _ZERO
                    exponent, at = 10 * exponent + digit, at + one
                power, digits = power + direction * exponent, digits if at > start else 0
            if not digits or power > _MOST_POWER or power < -_MOST_POWER:
                return 0
            matrix[row, column] = sign * number * powers[np.uint64(power + _MOST_POWER)]
        while data[at] == _SPACE or data[at] == _RETURN:
            at += one
        if data[at] != _NEWLINE:
            return 0
        at, row = at + one, row + 1
    return row

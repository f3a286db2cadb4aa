"""Passing quickly over the text between the bytes that a compiled pass cares about."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from langvar.jit import intrinsic, move, pointer, step

#: The bytes that are looked at together. As many must be readable after the text's end.
WIDTH = 16
_BYTES = ir.VectorType(ir.IntType(8), WIDTH)


def any_of(wanted: bytes) -> int:
    """Up to eight ASCII characters, as `find` takes them."""
    return int.from_bytes(wanted.ljust(8, wanted[:1]))


@step
def find(data: np.ndarray, at: int, stop: int, wanted: int) -> int:
    """The place of the next wanted byte, or `stop`."""
    while at < stop:
        passed = _unwanted(data, at, wanted)
        at += passed
        if passed < WIDTH:
            break
    return min(at, stop)


@step
def copy_until(data: np.ndarray, at: int, stop: int, out: int, wanted: int) -> tuple[int, int]:
    """Move the text up to the next wanted byte back to `out`. Gives the new `at` and `out`."""
    end = find(data, at, stop, wanted)
    if out < at:
        move(data, out, data, at, end - at)
    return end, out + end - at


@intrinsic
def _unwanted(_: Any, data: Any, at: Any, wanted: Any) -> Any:
    """How many of the WIDTH bytes from `at` precede a wanted one."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        loaded = builder.load(pointer(context, builder, data, args[0], args[1], _BYTES), align=1)
        eight = builder.bitcast(args[2], ir.VectorType(ir.IntType(8), 8))
        found = ir.Constant(ir.VectorType(ir.IntType(1), WIDTH), None)
        for index in range(8):
            lanes = ir.Constant(ir.VectorType(ir.IntType(32), WIDTH), [index] * WIDTH)
            same = builder.icmp_unsigned("==", loaded, builder.shuffle_vector(eight, eight, lanes))
            found = builder.or_(found, same)
        count = builder.cttz(builder.bitcast(found, ir.IntType(WIDTH)), ir.IntType(1)(0))
        return builder.zext(count, ir.IntType(64))

    return types.int64(data, types.intp, types.int64), emit

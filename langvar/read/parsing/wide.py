"""Looking at many bytes at once from compiled code."""

from functools import reduce
from typing import Any

from llvmlite import ir
from numba import types

from langvar.jit import intrinsic, pointer

WIDTH = 32
_BYTES = ir.VectorType(ir.IntType(8), WIDTH)


def _load(context: Any, builder: Any, signature: Any, data: Any, at: Any) -> Any:
    return builder.load(pointer(context, builder, signature.args[0], data, at, _BYTES), align=1)


def _count_before(builder: Any, found: Any) -> Any:
    count = builder.cttz(builder.bitcast(found, ir.IntType(WIDTH)), ir.IntType(1)(0))
    return builder.zext(count, ir.IntType(64))


@intrinsic
def plain_bytes(_: Any, data: Any, at: Any) -> Any:
    """How many of the WIDTH bytes from `at` precede a quote, backslash or control character."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        loaded = _load(context, builder, signature, *args)
        quote, backslash, control = (
            builder.icmp_unsigned(test, loaded, ir.Constant(_BYTES, [ord(character)] * WIDTH))
            for test, character in (("==", '"'), ("==", "\\"), ("<", " "))
        )
        return _count_before(builder, builder.or_(builder.or_(quote, backslash), control))

    return types.int64(data, types.intp), emit


@intrinsic
def equal_bytes(_: Any, data: Any, at: Any, other: Any) -> Any:
    """How many of the WIDTH bytes from `at` are as those from `other`, before one differs."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first, second = (_load(context, builder, signature, args[0], at) for at in args[1:])
        return _count_before(builder, builder.icmp_unsigned("!=", first, second))

    return types.int64(data, types.intp, types.intp), emit


@intrinsic
def bytes_before(_: Any, data: Any, at: Any, a: Any, b: Any, c: Any, d: Any) -> Any:
    """How many of the WIDTH bytes from `at` precede any of four values."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        loaded, found = _load(context, builder, signature, *args[:2]), []
        for value in args[2:]:
            first = builder.insert_element(_BYTES(None), value, ir.IntType(32)(0))
            each = builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), WIDTH)(None))
            found.append(builder.icmp_unsigned("==", loaded, each))
        return _count_before(builder, reduce(builder.or_, found))

    return types.int64(data, types.intp, *[types.uint8] * 4), emit

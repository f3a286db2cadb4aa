"""What Numba cannot say: a hint to the cache, and steps on many hashes at once."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from langvar.jit import intrinsic, pointer

LANES, BUCKET = 16, 8
_INT, _LONG = ir.IntType(32), ir.IntType(64)
_VECTOR = ir.VectorType(_INT, LANES)


def _repeated(builder: Any, value: Any, vector: Any) -> Any:
    first = builder.insert_element(vector(ir.Undefined), value, _INT(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INT, vector.count)(None))


@intrinsic
def prefetch(_: Any, array: Any, at: Any) -> Any:
    """Start to fetch `array[at]` from memory, without waiting for it."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = pointer(context, builder, array, *args)
        kind = ir.FunctionType(ir.VoidType(), [address.type, _INT, _INT, _INT])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, _INT(0), _INT(3), _INT(1)])

    return types.void(array, types.uint64), emit


@intrinsic
def lower(_: Any, least: Any, factors: Any, value: Any) -> Any:
    """`least[:] = minimum(least, factors * value)`, for LANES of uint32."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        own, others = (
            pointer(context, builder, kind, array, _INT(0), _VECTOR)
            for kind, array in zip((least, factors), args, strict=False)
        )
        repeated = _repeated(builder, args[2], _VECTOR)
        old, new = builder.load(own, align=4), builder.mul(builder.load(others, align=4), repeated)
        builder.store(builder.select(builder.icmp_unsigned("<", new, old), new, old), own, align=4)

    return types.void(least, factors, types.uint32), emit


@intrinsic
def equal_low_bytes(_: Any, values: Any, low_bytes: Any) -> Any:
    """`sum(values % 256 == low_bytes)`, for LANES of uint32 and of uint8."""
    vector = ir.VectorType(ir.IntType(8), LANES)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        wide = builder.load(pointer(context, builder, values, args[0], _INT(0), _VECTOR), align=4)
        low = builder.load(pointer(context, builder, low_bytes, args[1], _INT(0), vector), align=1)
        same = builder.icmp_unsigned("==", builder.trunc(wide, vector), low)
        return builder.zext(builder.ctpop(builder.bitcast(same, ir.IntType(LANES))), _LONG)

    return types.int64(values, low_bytes), emit


@intrinsic
def first_free_or_same(_: Any, slots: Any, at: Any, ignored: Any, wanted: Any) -> Any:
    """Which of BUCKET uint64 from `at` is first 0, or `wanted` once the `ignored` bits are set.

    BUCKET if none is.
    """
    vector = ir.VectorType(_LONG, BUCKET)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        loaded = builder.load(pointer(context, builder, slots, args[0], args[1], vector), align=8)
        ignored, wanted = (_repeated(builder, value, vector) for value in args[2:])
        is_same = builder.icmp_unsigned("==", builder.or_(loaded, ignored), wanted)
        found = builder.or_(is_same, builder.icmp_unsigned("==", loaded, vector(None)))
        first = builder.cttz(builder.bitcast(found, ir.IntType(BUCKET)), ir.IntType(1)(0))
        return builder.zext(first, _LONG)

    return types.int64(slots, types.uint64, types.uint64, types.uint64), emit

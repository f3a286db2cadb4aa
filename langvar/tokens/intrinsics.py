"""Two things that Numba cannot say: a hint to the cache, and one step on many hashes at once."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from langvar.jit import intrinsic

LANES = 16
_INT = ir.IntType(32)
_VECTOR = ir.VectorType(_INT, LANES)


def _address(context: Any, builder: Any, kind: Any, array: Any, at: Any, of: Any) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [at]), of.as_pointer())


@intrinsic
def prefetch(_: Any, array: Any, at: Any) -> Any:
    """Start to fetch `array[at]` from memory, without waiting for it."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = _address(context, builder, array, args[0], args[1], ir.IntType(8))
        kind = ir.FunctionType(ir.VoidType(), [address.type, _INT, _INT, _INT])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, _INT(0), _INT(3), _INT(1)])

    return types.void(array, types.uint64), emit


@intrinsic
def lower(_: Any, least: Any, factors: Any, value: Any) -> Any:
    """`least[:] = minimum(least, factors * value)`, for LANES of uint32."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        own, others = (
            _address(context, builder, kind, array, _INT(0), _VECTOR)
            for kind, array in zip((least, factors), args, strict=False)
        )
        first = builder.insert_element(_VECTOR(ir.Undefined), args[2], _INT(0))
        repeated = builder.shuffle_vector(first, first, _VECTOR([0] * LANES))
        old, new = builder.load(own, align=4), builder.mul(builder.load(others, align=4), repeated)
        builder.store(builder.select(builder.icmp_unsigned("<", new, old), new, old), own, align=4)

    return types.void(least, factors, types.uint32), emit

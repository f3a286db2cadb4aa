"""Looking at many bytes at once from compiled code."""

from typing import Any

from llvmlite import ir
from numba import types

from langvar.jit import intrinsic

WIDTH = 16
_BYTES = ir.VectorType(ir.IntType(8), WIDTH)


@intrinsic
def plain_bytes(_: Any, data: Any, at: Any) -> Any:
    """How many of the WIDTH bytes from `at` precede a quote, backslash or control character."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        array = context.make_array(signature.args[0])(context, builder, args[0])
        address = builder.bitcast(builder.gep(array.data, [args[1]]), _BYTES.as_pointer())
        loaded = builder.load(address, align=1)
        quote, backslash, control = (
            builder.icmp_unsigned(test, loaded, ir.Constant(_BYTES, [ord(character)] * WIDTH))
            for test, character in (("==", '"'), ("==", "\\"), ("<", " "))
        )
        found = builder.or_(builder.or_(quote, backslash), control)
        count = builder.cttz(builder.bitcast(found, ir.IntType(WIDTH)), ir.IntType(1)(0))
        return builder.zext(count, ir.IntType(64))

    return types.int64(data, types.intp), emit

"""A register of float32 values, as a Numba type: sixteen with AVX-512, and otherwise eight.

LLVM lowers these to whatever the host has (AVX2, NEON), so installing needs no C compiler.
Offsets count float32 elements from the start of a flat array, and nothing is bounds-checked.
"""

from typing import Any

from llvmlite import binding, ir
from numba import config, types
from numba.core import cgutils
from numba.extending import models, register_model

from langvar.jit import intrinsic, pointer


def _has_avx512() -> bool:
    """Whether Numba compiles for it. Its cache is kept apart for each set of features."""
    given = getattr(config, "CPU_FEATURES", None)
    if given is not None:
        return "+avx512f" in given
    try:
        return bool(binding.get_host_cpu_features().get("avx512f"))
    except RuntimeError:  # LLVM cannot tell on some processors, none of which has it.
        return False


LANES = 16 if _has_avx512() else 8
#: The float32 values in a cache line.
LINE = 16
_INT = ir.IntType(32)
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_FAST = ("fast",)


def padded(count: int) -> int:
    """`count` rounded up to whole registers."""
    return -(-count // LANES) * LANES


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


Lanes = _LanesType()


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


def _shuffle(builder: Any, a: Any, b: Any, picks: list[int]) -> Any:
    return builder.shuffle_vector(a, b, ir.Constant(ir.VectorType(_INT, LANES), picks))


@intrinsic
def load(_: Any, array: Any, offset: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(pointer(context, builder, array, args[0], args[1], _VECTOR), align=4)

    return Lanes(array, types.intp), emit


@intrinsic
def store(_: Any, array: Any, offset: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], pointer(context, builder, array, args[0], args[1], _VECTOR), align=4)

    return types.void(array, types.intp, Lanes), emit


@intrinsic
def prefetch(_: Any, array: Any, offset: Any) -> Any:
    """Start to bring an element's cache line in, for writing."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = pointer(context, builder, array, *args)
        kind = ir.FunctionType(ir.VoidType(), [address.type, _INT, _INT, _INT])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, _INT(1), _INT(3), _INT(1)])

    return types.void(array, types.intp), emit


@intrinsic
def splat(_: Any, value: Any) -> Any:
    """One number in every lane."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        single = builder.insert_element(ir.Constant(_VECTOR, None), args[0], _INT(0))
        return _shuffle(builder, single, single, [0] * LANES)

    return Lanes(types.float32), emit


@intrinsic
def add_product(_: Any, total: Any, a: Any, b: Any) -> Any:
    """`total + a * b`, fused where the processor can."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.fadd(args[0], builder.fmul(*args[1:], flags=_FAST), flags=_FAST)

    return Lanes(Lanes, Lanes, Lanes), emit


@intrinsic(prefer_literal=True)
def registers(_: Any, count: Any) -> Any:
    """Zeroed Lanes, as many as `count` padded. Constant indices keep them out of memory."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        size = padded(count.literal_value)
        first = cgutils.alloca_once(builder, ir.ArrayType(_VECTOR, size))
        first = builder.bitcast(first, _VECTOR.as_pointer())
        for index in range(size):
            builder.store(ir.Constant(_VECTOR, None), builder.gep(first, [_INT(index)]))
        return first

    return types.CPointer(Lanes)(count), emit


def _rounds() -> list[tuple[list[int], list[int]]]:
    """Shuffles that add pairs of lanes while they merge pairs of registers, until one is left.

    The first two stay within groups of four lanes, which is cheapest, and the rest move groups.
    """

    def within(picks: tuple[int, ...]) -> list[int]:
        return [group + pick for group in range(0, LANES, 4) for pick in picks]

    singles, doubles = within((0, LANES, 1, LANES + 1)), within((0, 1, LANES, LANES + 1))
    groups = [group + lane for group in range(0, 2 * LANES, 8) for lane in range(4)]
    steps = [(singles, 2), (doubles, 2), *[(groups, 4)] * (LANES // 8)]
    return [(low, [pick + step for pick in low]) for low, step in steps]


@intrinsic
def totals(_: Any, sums: Any, first: Any) -> Any:
    """Lane k holds the sum of the lanes of `sums[first + k]`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        start = builder.gep(args[0], [args[1]])
        values = [builder.load(builder.gep(start, [_INT(k)])) for k in range(LANES)]
        for low, high in _rounds():
            values = [
                builder.fadd(_shuffle(builder, a, b, low), _shuffle(builder, a, b, high))
                for a, b in zip(values[::2], values[1::2], strict=True)
            ]
        return values[0]

    return Lanes(sums, types.intp), emit


@intrinsic
def gradient(_: Any, score: Any, first: Any, stride: Any, rate: Any) -> Any:
    """`rate * (label - sigmoid(score))`. Counting from `first`, each `stride`th label is 1.

    The sigmoid is (1 + tanh(score / 2)) / 2 with the [5/4] Pade approximant of tanh, cut off
    where that reaches 1. It is within 0.0007 of the true one.
    """

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def full(value: float) -> Any:
            return ir.Constant(_VECTOR, [value] * LANES)

        def polynomial(x: Any, *coefficients: float) -> Any:
            value = full(coefficients[0])
            for coefficient in coefficients[1:]:
                value = builder.fmul(value, x, flags=_FAST)
                value = builder.fadd(value, full(coefficient), flags=_FAST)
            return value

        x = args[0]
        for beyond, limit in ((">", full(7.29)), ("<", full(-7.29))):
            x = builder.select(builder.fcmp_ordered(beyond, x, limit, flags=_FAST), limit, x)
        square = builder.fmul(x, x)
        above = builder.fmul(x, polynomial(square, 1, 420, 15120))
        centred = builder.fdiv(above, polynomial(square, 60, 6720, 60480))  # sigmoid - 1/2
        label = full(-0.5)
        for lane in range(LANES):  # The arguments are constants, so this folds into one.
            place = builder.urem(builder.add(args[1], _INT(lane)), args[2])
            positive = builder.icmp_unsigned("==", place, _INT(0))
            value = builder.select(positive, ir.FloatType()(0.5), ir.FloatType()(-0.5))
            label = builder.insert_element(label, value, _INT(lane))
        return builder.fmul(builder.fsub(label, centred), args[3])

    return Lanes(Lanes, types.int32, types.int32, Lanes), emit


@intrinsic
def add(_: Any, a: Any, b: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.fadd(*args, flags=_FAST)

    return Lanes(Lanes, Lanes), emit


@intrinsic(prefer_literal=True)
def indices(_: Any, count: Any) -> Any:
    """Room on the stack for a constant number of offsets."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        integer = context.get_value_type(types.intp)
        slots = cgutils.alloca_once(builder, ir.ArrayType(integer, count.literal_value))
        return builder.bitcast(slots, integer.as_pointer())

    return types.CPointer(types.intp)(count), emit

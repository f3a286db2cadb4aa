"""How langvar compiles its hot loops."""

import logging
import os
import pickle
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

import numpy as np
from llvmlite import ir
from numba import __version__ as numba_version
from numba import extending, njit, types
from numba.core import cgutils
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.registry import CPUDispatcher

from langvar import compiling
from langvar.code_version import code_version

_CACHE_LINE = 64
_BYTE = ir.IntType(8)

# Compile time counts in every first run. Kernels allocate nothing, so they go without Numba's
# reference counting.
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "fastmath": True,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "_nrt": False,
}

# Kernels call an intrinsic without its first argument, which Numba's annotations do not express.
intrinsic: Any = extending.intrinsic


def read_only(values: np.ndarray, kind: type) -> np.ndarray:
    """An array as kernels take it: one that is writable or strided would compile them anew."""
    view: np.ndarray = np.ascontiguousarray(values, kind).view()
    view.flags.writeable = False
    return view


def aligned_zeros(rows: int, width: int, kind: type = np.float32) -> np.ndarray:
    """A matrix that starts on a cache line, so that no load straddles two."""
    size = rows * width * np.dtype(kind).itemsize
    memory = np.zeros(size + _CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % _CACHE_LINE
    return memory[start : start + size].view(kind).reshape(rows, width)


def pointer(context: Any, builder: Any, kind: Any, array: Any, at: Any, to: Any = _BYTE) -> Any:
    """In an intrinsic, the address of `array[at]`, where a value of LLVM's type `to` is to be.

    `kind` is Numba's type of the array.
    """
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [at]), to.as_pointer())


@intrinsic
def move(_: Any, target: Any, out: Any, source: Any, at: Any, size: Any) -> Any:
    """In a kernel, `target[out:out + size] = source[at:at + size]`. These bytes may overlap."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        to = pointer(context, builder, target, *args[:2])
        start = pointer(context, builder, source, *args[2:4])
        cgutils.raw_memmove(builder, to, start, args[4], 1)
        return context.get_dummy_value()

    return types.none(target, types.intp, source, types.intp, types.intp), emit


class _CacheFiles(IndexDataCacheFile):
    """A kernel's stored forms, in a folder that other machines may write to at the same time."""

    def save(self, key: Any, data: Any) -> None:
        super().save(key, (key, data))

    def load(self, key: Any) -> Any:
        try:
            stored = super().load(key)
        except (EOFError, pickle.UnpicklingError):  # Cut short, so begin anew.
            self.flush()
            return None
        # Two writers can give one file's name to code for different processors or arguments.
        return stored[1] if stored and stored[0] == key else None


class _Cache(FunctionCache):
    """A cache that fails costs the time to compile, and never the task that called the kernel."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        stamp = self._impl.locator.get_source_stamp()
        name = f"{self._impl.filename_base}.{numba_version}"  # Environments may share the folder.
        self._cache_file = _CacheFiles(self.cache_path, name, stamp)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """Numba's own first imports its compiler and SciPy, which stored kernels do not need."""
        with suppress(OSError):
            if stored := self._load_overload(sig, target_context):
                return stored
            compiling.announce(self._py_func.__module__)
            return self._load_overload(sig, target_context)

    def save_overload(self, sig: Any, data: Any) -> None:
        try:
            self._save_overload(sig, data)
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            _warn_once(getattr(error, "strerror", None) or "its files are damaged")


@cache
def _warn_once(cause: str) -> None:
    logging.getLogger("langvar").warning(
        "Compiled code cannot be kept in %s (%s), so each run compiles it anew. Set "
        "NUMBA_CACHE_DIR to a folder of your own on a local disk with room.",
        os.environ.get("NUMBA_CACHE_DIR", "Numba's usual folder"),
        cause,
    )


class _Kernel(CPUDispatcher):
    def enable_caching(self) -> None:
        with suppress(RuntimeError):  # Numba found no writable folder for its cache.
            self._cache = _Cache(self.py_func)


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a loop that Python calls. It releases the GIL and is cached on disk if possible."""
    # Numba's cache watches only the function's own file, and outlives an upgrade. Its files go by
    # this name, so a change to any module that the kernel's module imports compiles it anew.
    function.__qualname__ += f"_{code_version(function.__module__)[:8]}"
    compiled = _Kernel(function, targetoptions=_OPTIONS | {"nopython": True})
    compiled.enable_caching()
    return compiled


def step(function: Callable[..., Any]) -> Any:
    """Compile a function that only kernels call. LLVM inlines it: passing arrays is costly."""
    options: dict[str, Any] = {"forceinline": True, "no_cpython_wrapper": True, **_OPTIONS}
    return njit(**options)(function)


def inline(function: Callable[..., Any]) -> Any:
    """Paste a function into the kernels that call it, so that their constants stay constant."""
    return njit(inline="always", **_OPTIONS)(function)

"""How langvar compiles its hot loops."""

import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numba import extending, njit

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


@cache
def _revision(folder: Path) -> int:
    files = [Path(__file__), *sorted(folder.glob("*.py"))]
    return zlib.crc32(b"".join(file.read_bytes() for file in files))


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a loop that Python calls. It releases the GIL and is cached on disk if possible."""
    # Numba's cache watches only the function's own file, and outlives an upgrade. Its files go by
    # this name, so a change to any code in the same folder now compiles the kernel anew.
    function.__qualname__ += f"_{_revision(Path(function.__code__.co_filename).parent):08x}"
    try:
        return njit(cache=True, **_OPTIONS)(function)
    except RuntimeError:  # Numba found no writable folder for its cache.
        return njit(**_OPTIONS)(function)


def step(function: Callable[..., Any]) -> Any:
    """Compile a function that only kernels call. LLVM inlines it: passing arrays is costly."""
    options: dict[str, Any] = {"forceinline": True, "no_cpython_wrapper": True, **_OPTIONS}
    return njit(**options)(function)


def inline(function: Callable[..., Any]) -> Any:
    """Paste a function into the kernels that call it, so that their constants stay constant."""
    return njit(inline="always", **_OPTIONS)(function)

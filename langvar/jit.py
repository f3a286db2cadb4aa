"""How langvar compiles its hot loops."""

from collections.abc import Callable
from typing import Any

from numba import njit

# Compile time counts in every first run. Kernels allocate nothing, so they go without Numba's
# reference counting.
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "fastmath": True,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "_nrt": False,
}


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a loop that Python calls. It releases the GIL and is cached on disk if possible."""
    try:
        return njit(cache=True, **_OPTIONS)(function)
    except RuntimeError:  # Numba found no writable folder for its cache.
        return njit(**_OPTIONS)(function)


def step(function: Callable[..., Any]) -> Any:
    """Compile a function that only kernels call, so it needs no entry point for Python."""
    options: dict[str, Any] = {"forceinline": True, "no_cpython_wrapper": True, **_OPTIONS}
    return njit(**options)(function)


def inline(function: Callable[..., Any]) -> Any:
    """Paste a function into the kernels that call it, so that their constants stay constant."""
    return njit(inline="always", **_OPTIONS)(function)

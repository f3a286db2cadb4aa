"""Word that a kernel is about to be compiled, for a run that may have it compiled elsewhere."""

import contextlib
from collections.abc import Callable, Iterator

_listeners: list[Callable[[str], None]] = []


@contextlib.contextmanager
def listening(listener: Callable[[str], None]) -> Iterator[None]:
    """It gets the kernel's module, in the thread that needs it. Numba lets in one at a time."""
    _listeners.append(listener)
    try:
        yield
    finally:
        _listeners.remove(listener)


def announce(module: str) -> None:
    for listener in _listeners.copy():
        listener(module)

"""Word that a kernel has to be compiled, for a run that wants to say so or to get ahead of it."""

import contextlib
from collections.abc import Callable, Iterator

_waiting: list[Callable[[], None]] = []


@contextlib.contextmanager
def at_first_compilation(action: Callable[[], None]) -> Iterator[None]:
    """`action` is called once at most, in whichever thread of this process compiles first."""
    _waiting.append(action)
    try:
        yield
    finally:
        if action in _waiting:
            _waiting.remove(action)


def announce() -> None:
    while _waiting:
        _waiting.pop()()

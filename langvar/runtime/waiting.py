"""Waiting for local tasks so that Ctrl-C always ends the wait.

Python raises KeyboardInterrupt when its main thread next runs. A wait with no time limit, such as
Dask's, misses one that comes just before it, and a Future's lock stays held if one comes inside
it. So the main thread leaves all that to another, and waits only on a queue that is written in C.
"""

import _thread
import contextlib
import queue
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

Own = TypeVar("Own")
T = TypeVar("T")

_WAKE_SECONDS = 0.2


def interruptibly(work: Callable[[], T], cancel: Callable[[], None]) -> T:
    """The result of `work`. On Ctrl-C, calls `cancel` and lets the work end first."""
    return meanwhile(lambda: None, work, cancel)[1]


def meanwhile(
    here: Callable[[], Own], work: Callable[[], T], cancel: Callable[[], None]
) -> tuple[Own, T]:
    """The same, while this thread calls `here`. If that fails, `work` is cancelled too."""
    outcome: Future[T] = Future()
    wake: queue.SimpleQueue[None] = queue.SimpleQueue()
    busy, is_started = None, False

    def run() -> None:
        nonlocal busy
        busy = True
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)
        busy = False
        wake.put(None)

    def wait() -> None:
        while busy is not False:
            with contextlib.suppress(queue.Empty):
                wake.get(timeout=_WAKE_SECONDS)

    try:
        _thread.start_new_thread(run, ())  # `Thread.start` waits on such a lock.
        is_started = True
        own = here()
        wait()
    except BaseException:
        cancel()
        if is_started or busy:  # Work that has not begun will find itself cancelled.
            wait()
        raise
    return own, outcome.result()

"""What a task needs from the process that it runs in: memory, and word of cancellation."""

import contextlib
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from typing import Any, TypeVar

import psutil

#: Dask pauses a worker at 80% of its memory, and a model inside a task cannot spill.
USABLE_SHARE = 0.7

T = TypeVar("T")

_current = threading.local()
_freed = threading.Condition()
_reserved: list[int] = []

#: Stages of this process's own threads that were interrupted.
abandoned: set[str] = set()


def _dask_worker() -> Any:
    if distributed := sys.modules.get("distributed"):
        with contextlib.suppress(ValueError):
            return distributed.get_worker()
    return None


def memory_limit() -> int:
    """The bytes that this process's tasks may hold between them."""
    worker = _dask_worker()
    limit = worker.memory_manager.memory_limit if worker else None
    return int(USABLE_SHARE * (limit or _machine_memory()))


def _machine_memory() -> int:
    with contextlib.suppress(OSError, ValueError), open("/sys/fs/cgroup/memory.max") as container:
        return min(int(container.read()), psutil.virtual_memory().total)
    return psutil.virtual_memory().total


def run_task(function: Callable[[Any], T], stage: str, work: tuple[Any, int]) -> T:
    """Wait until the item's memory is free in this process, then call `function` on it."""
    item, memory = work
    _current.stage = stage
    limit = memory_limit()
    with _freed:
        _freed.wait_for(lambda: not _reserved or sum(_reserved) + memory <= limit)
        _reserved.append(memory)
    try:
        _stop_if_cancelled(stage, None)
        return function(item)
    finally:
        with _freed:
            _reserved.remove(memory)
            _freed.notify_all()


def _stop_if_cancelled(stage: str | None, task: Any) -> None:
    if stage in abandoned or (task is not None and task.state == "cancelled"):
        raise CancelledError


def cancellable() -> Callable[[Iterable[T]], Iterator[T]]:
    """Wraps this task's long loops, in any thread, so that they end when it is cancelled."""
    stage, worker = getattr(_current, "stage", None), _dask_worker()
    task = worker.state.tasks.get(worker.get_current_task()) if worker else None

    def watched(steps: Iterable[T]) -> Iterator[T]:
        for step in steps:
            _stop_if_cancelled(stage, task)
            yield step

    return watched

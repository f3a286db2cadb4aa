"""What a task needs from the process that it runs in: memory, and word of cancellation."""

import contextlib
import pickle
import runpy
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeVar

import pyarrow as pa
from threadpoolctl import threadpool_limits

from langvar.errors import LangvarError

#: Dask pauses a worker at 80% of its memory, and a model inside a task cannot spill.
USABLE_SHARE = 0.7

T = TypeVar("T")

_current = threading.local()
_changed = threading.Condition()
_reserved: list[int] = []
_waiting: deque[object] = deque()

#: Stages that this process started, and no longer wants.
abandoned: set[str] = set()


class TooLarge:
    """What a task gives instead of its result on a worker with too little memory for it."""


def dask_worker() -> Any:
    if distributed := sys.modules.get("distributed"):
        with contextlib.suppress(ValueError):
            return distributed.get_worker()
    return None


def label(address: str, name: object) -> str:
    return address if name == address else f"{name} ({address})"


def stage_name(stage: str) -> str:
    """Without the random ending that tells one `map` from another."""
    return stage.rpartition("-")[0]


def memory_limit() -> int:
    """The bytes that this process's tasks may hold between them."""
    worker = dask_worker()
    limit = worker.memory_manager.memory_limit if worker else None
    return int(USABLE_SHARE * (limit or machine_memory()))


def own_threads() -> int:
    """The threads of the Dask worker that runs this task. 1 if there is none."""
    worker = dask_worker()
    return worker.state.nthreads if worker else 1


@cache
def machine_memory() -> int:
    """The bytes that this machine, its container and the process's limits allow."""
    # This one file is enough. Importing `distributed` would delay each run on threads.
    package = find_spec("distributed")
    assert package and package.origin
    return runpy.run_path(str(Path(package.origin).with_name("system.py")))["MEMORY_LIMIT"]


def run_task(function: Callable[[Any], T], stage: str, work: tuple[Any, int]) -> T:
    """Wait until the item's memory is free in this process, then call `function` on it."""
    item, memory = work
    _current.stage = stage
    with _reserving(memory):
        stop_if_cancelled(stage, _dask_task())
        try:
            return function(item)
        except MemoryError:
            raise _out_of_memory(stage) from None


def _out_of_memory(stage: str) -> LangvarError:
    where, remedy = "This machine", "Give fewer --cores"
    if worker := dask_worker():
        where, remedy = f"Worker {label(worker.address, worker.name)}", "Give it fewer threads"
    return LangvarError(
        f"{where} ran out of memory in the {stage_name(stage)} stage. {remedy} or more memory, or "
        "lower slices.tokens or train.vector_size, and run it again. Finished work is kept."
    )


def run_partition(
    function: Callable[[Any], Any], stage: str, partition: Iterable[tuple[bytes, int]]
) -> list[Any]:
    """`run_task` on a cluster. A partition holds one pickled item, and gives one result."""
    ((item, memory),) = partition
    limit = dask_worker().memory_manager.memory_limit
    if limit and memory > USABLE_SHARE * limit:
        return [TooLarge()]
    threadpool_limits(1)  # Only a nanny sees to this, and threads would change the last digits.
    pa.set_cpu_count(1)
    return [run_task(function, stage, (pickle.loads(item), memory))]


@contextlib.contextmanager
def _reserving(memory: int) -> Iterator[None]:
    """Tasks take turns, so that small ones cannot keep a large one waiting for ever."""
    limit, turn = memory_limit(), object()

    def fits() -> bool:
        return _waiting[0] is turn and (not _reserved or sum(_reserved) + memory <= limit)

    with _changed:
        _waiting.append(turn)
        _changed.wait_for(fits)
        _waiting.popleft()
        _reserved.append(memory)
        _changed.notify_all()
    try:
        yield
    finally:
        with _changed:
            _reserved.remove(memory)
            _changed.notify_all()


def _dask_task() -> Any:
    worker = dask_worker()
    return worker.state.tasks.get(worker.get_current_task()) if worker else None


def stop_if_cancelled(stage: str | None, task: Any = None) -> None:
    if stage in abandoned or (task is not None and task.state == "cancelled"):
        raise CancelledError


def cancellable() -> Callable[[Iterable[T]], Iterator[T]]:
    """Wraps this task's long loops, in any thread, so that they end when it is cancelled."""
    stage, task = getattr(_current, "stage", None), _dask_task()

    def watched(steps: Iterable[T]) -> Iterator[T]:
        for step in steps:
            stop_if_cancelled(stage, task)
            yield step

    return watched

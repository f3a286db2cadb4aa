"""The same tasks on threads, on local processes or on a remote cluster."""

import contextlib
import copy
import secrets
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from functools import partial
from typing import Any, TypeVar

import dask.bag
import dask.threaded
import pyarrow as pa
from dask.system import CPU_COUNT
from dask.utils import format_bytes
from threadpoolctl import threadpool_limits

from langvar.errors import LangvarError
from langvar.runtime import worker
from langvar.runtime.preflight import Needs
from langvar.runtime.progress import Progress
from langvar.runtime.waiting import interruptibly

Item = TypeVar("Item")
T = TypeVar("T")


class Cluster:
    """Maps functions over small descriptors. With no client, tasks run on `threads` threads."""

    def __init__(self, client: Any, threads: int, progress: Progress | None = None) -> None:
        self.client, self.threads = client, threads
        self._free_threads = threading.Semaphore(threads)
        self._stage, self._is_abandoned = "", False
        self._remote = None
        if client is not None:
            from langvar.runtime.remote import Remote  # `distributed` is slow to import.

            self._remote = Remote(client, (progress or Progress()).note)

    def admit(self, needs: Needs) -> None:
        """Wait for a first worker, and check every worker, now and when it joins."""
        if self._remote:
            self._remote.admit(needs)

    @property
    def runs_several(self) -> bool:
        """Whether it may run two tasks at once."""
        return self.client is not None or self.threads > 1

    def second_lane(self) -> "Cluster":
        """For another thread to map with, on the same threads or workers."""
        return copy.copy(self)

    def abandon(self) -> None:
        """From any thread: end this lane's `map`, and refuse later ones."""
        self._is_abandoned = True
        worker.abandoned.add(self._stage)

    @contextlib.contextmanager
    def sharing_cores(self, threads_a_task: int) -> Iterator[None]:
        """Run fewer local tasks at once while each has threads of its own."""
        threads, self.threads = self.threads, max(self.threads // threads_a_task, 1)
        try:
            yield
        finally:
            self.threads = threads

    def map(
        self,
        name: str,
        function: Callable[[Item], T],
        items: Sequence[Item],
        memory: Callable[[Item], int],
        advance: Callable[[], None],
        as_bag: bool = False,
    ) -> list[T]:
        """A task an item, started in their order. `as_bag` gives a scheduler one graph of all."""
        stage = self._stage = f"{name}-{secrets.token_hex(4)}"
        if self._is_abandoned:
            raise CancelledError
        work = [(item, memory(item)) for item in items]
        if not work:
            return []
        if self._remote:
            return self._remote.map(stage, function, work, advance, as_bag)
        _check_memory(name, max(memory for _, memory in work))
        abandon, counting = partial(worker.abandoned.add, stage), threading.Lock()

        def task(item: tuple[Item, int]) -> T:
            with self._free_threads:
                result = worker.run_task(function, stage, item)
            with counting:
                advance()
            return result

        def on_threads() -> list[T]:
            with ThreadPoolExecutor(self.threads) as pool:
                try:
                    return _in_order(task, work, pool)
                except BaseException:
                    abandon()
                    raise

        return interruptibly(on_threads, abandon)


class _NextItem:
    """Dask promises no order among independent tasks, so each takes the next item."""

    def __init__(self, task: Callable[[Any], Any], work: list[Any]) -> None:
        self._task, self._waiting = task, enumerate(work)

    def __call__(self, _: int) -> tuple[int, Any]:
        position, item = next(self._waiting)
        return position, self._task(item)

    def __dask_tokenize__(self) -> int:
        """Dask would hash and search the items themselves."""
        return id(self)


def _in_order(task: Callable[[Item], T], work: list[Item], pool: ThreadPoolExecutor) -> list[T]:
    bag = dask.bag.range(len(work), npartitions=len(work)).map(_NextItem(task, work))
    # `compute` would use any client that the caller has set as the default.
    partitions = dask.threaded.get(dict(bag.dask), bag.__dask_keys__(), pool=pool)
    results = dict(result for (result,) in partitions)
    return [results[position] for position in range(len(work))]


def _check_memory(stage: str, task: int) -> None:
    if task > (memory := worker.machine_memory()):
        raise LangvarError(
            f"A task of the {stage} stage needs {format_bytes(task)} of memory, and this machine "
            f"has {format_bytes(memory)}. Run the same command on a larger one, or lower "
            "slices.tokens or train.vector_size."
        )


@contextlib.contextmanager
def connect(
    scheduler: str, cores: int | None, client: Any = None, progress: Progress | None = None
) -> Iterator[Cluster]:
    """Tasks are the parallelism, so BLAS and Arrow get one thread each meanwhile."""
    cores = cores or CPU_COUNT
    with contextlib.ExitStack() as stack:
        stack.enter_context(threadpool_limits(1))
        stack.callback(pa.set_cpu_count, pa.cpu_count())
        pa.set_cpu_count(1)
        if client is not None or scheduler != "threads":
            from langvar.runtime.clients import open_client

            client = stack.enter_context(open_client(scheduler, cores, client))
        else:  # Fresh memory is slow to touch. This way, Arrow and NumPy reuse each other's.
            stack.callback(pa.set_memory_pool, pa.default_memory_pool())
            pa.set_memory_pool(pa.system_memory_pool())
        yield Cluster(client, cores, progress)

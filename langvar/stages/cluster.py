"""The same Dask graphs on threads, on local processes or on a remote cluster."""

import contextlib
import logging
import secrets
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, TypeVar

import dask
import dask.bag
import pyarrow as pa
from dask.system import CPU_COUNT
from threadpoolctl import threadpool_limits

from langvar.errors import LangvarError
from langvar.stages import worker

Item = TypeVar("Item")
T = TypeVar("T")

_CONNECT_SECONDS = 15


class Cluster:
    """Maps functions over small descriptors. With no client, tasks run on `threads` threads."""

    def __init__(self, client: Any, threads: int) -> None:
        self.client, self.threads = client, threads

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
        """A task an item. Tasks that are not a bag's start in the order of their items."""
        stage = f"{name}-{secrets.token_hex(4)}"
        task = partial(worker.run_task, function, stage)
        work = [(item, memory(item)) for item in items]
        if not work:
            return []
        if as_bag:
            bag = dask.bag.from_sequence(work, partition_size=1).map(task)
            parts = self._compute(stage, bag.to_delayed(), advance)
            return [result for part in parts for result in part]
        # Dask starts independent tasks in descending order of their keys.
        graph = [
            dask.delayed(partial(task, one), name=stage)(dask_key_name=(stage, f"{rank:07}"))
            for rank, one in zip(range(len(work), 0, -1), work, strict=True)
        ]
        return self._compute(stage, graph, advance)

    def _compute(self, stage: str, graph: list[Any], advance: Callable[[], None]) -> list[Any]:
        if self.client is not None:
            return _on_client(self.client, graph, advance)
        wanted = {task.key for task in graph}

        def ended(key: Any, *_: Any) -> None:
            if key in wanted:
                advance()

        with ThreadPoolExecutor(self.threads) as pool:
            try:
                callbacks = [(None, None, None, ended, None)]
                return list(
                    dask.compute(*graph, scheduler="threads", pool=pool, callbacks=callbacks)
                )
            except BaseException:
                worker.abandoned.add(stage)
                raise


def _on_client(client: Any, graph: list[Any], advance: Callable[[], None]) -> list[Any]:
    from distributed import KilledWorker, as_completed

    futures = client.compute(graph)
    try:
        results = {}
        for future, result in as_completed(futures, with_results=True, loop=client.loop):
            results[future.key] = result
            advance()
        return [results[future.key] for future in futures]
    except KilledWorker as error:
        raise LangvarError(
            f"Workers kept dying during one task, last {error.last_worker.address}; most likely "
            "they ran out of memory. Give them more, and run the same command to continue."
        ) from None
    finally:
        with contextlib.suppress(Exception):  # The scheduler may be what failed.
            client.cancel(futures)


@contextlib.contextmanager
def connect(scheduler: str, cores: int | None, client: Any = None) -> Iterator[Cluster]:
    """Tasks are the parallelism, so BLAS and Arrow get one thread each meanwhile."""
    cores = cores or CPU_COUNT
    with contextlib.ExitStack() as stack:
        stack.enter_context(threadpool_limits(1))
        stack.callback(pa.set_cpu_count, pa.cpu_count())
        pa.set_cpu_count(1)
        if client is None and scheduler != "threads":
            client = _start_client(scheduler, cores, stack)
        yield Cluster(client, cores)


def _start_client(scheduler: str, cores: int, stack: contextlib.ExitStack) -> Any:
    from distributed import Client, LocalCluster

    if scheduler == "processes":
        local = LocalCluster(
            n_workers=cores,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
            silence_logs=logging.CRITICAL,
        )
        return stack.enter_context(Client(stack.enter_context(local), set_as_default=False))
    where = {"scheduler_file" if scheduler.endswith(".json") else "address": scheduler}
    try:
        return stack.enter_context(Client(**where, timeout=_CONNECT_SECONDS, set_as_default=False))
    except (OSError, ValueError) as error:
        raise LangvarError(
            f"Cannot reach a Dask scheduler at {scheduler} ({error}). "
            "Check the address, or use --scheduler threads."
        ) from None

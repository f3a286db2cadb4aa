"""One stage's tasks on a cluster whose workers differ, come and go."""

import bisect
import contextlib
import operator
import pickle
import queue
import time
from collections import Counter
from collections.abc import Callable
from itertools import islice
from typing import Any

import cloudpickle
from dask.bag import Bag
from dask.task_spec import Task
from dask.utils import format_bytes
from distributed import Future, futures_of

from langvar.errors import listing
from langvar.runtime import worker
from langvar.runtime.watch import Worker, workers_of

POLL_SECONDS = 2.0
#: A stage in which no task ends says so this often.
QUIET_SECONDS = 300
#: As many as Dask gives a task whose workers die.
_MOST_ATTEMPTS = 4


class KeptDyingError(Exception):
    """A task has outlived too many workers. Holds the last one's address."""


def worker_size(task: int) -> str:
    return format_bytes(int(task / worker.USABLE_SHARE))


class Dispatch:
    """Dask places the tasks. One that proves too large for its worker is then placed by name."""

    def __init__(
        self,
        client: Any,
        note: Callable[[str], None],
        name: str,
        function: Callable[[Any], Any],
        work: list[tuple[bytes, int]],
    ) -> None:
        self._client, self._note = client, note
        self._name, self._work = name, work
        # Only the worker opens the function, and Dask is given no bytecode. So the scheduler needs
        # no langvar, and a worker without it, or with another Python, fails instead of crashing.
        self._function = Task(None, pickle.loads, cloudpickle.dumps(function))
        self._ended: queue.SimpleQueue[Future] = queue.SimpleQueue()
        #: The tasks that Dask has, and their positions in `work`.
        self._out: dict[Future, int] = {}
        self._too_large: list[int] = []
        self._pinned: dict[Future, str] = {}
        self._attempts: Counter[int] = Counter()
        self._stalled = False
        self._fetch_seconds = 5
        self._last_news = time.monotonic()

    def results(self, as_bag: bool, advance: Callable[[], None]) -> list[Any]:
        for position, future in enumerate(self._submit(as_bag)):
            self._watch(future, position)
        results: dict[int, Any] = {}
        while len(results) < len(self._work):
            worker.stop_if_cancelled(self._name)
            ended = self._next()
            if ended:
                position, (result,) = ended
                if isinstance(result, worker.TooLarge):
                    bisect.insort(self._too_large, position)
                else:
                    results[position] = result
                    self._last_news = time.monotonic()
                    advance()
            if not ended or self._too_large:
                workers = workers_of(self._client)
                self._place(workers)
                self._break_silence(workers, len(self._work) - len(results))
        return [results[position] for position in range(len(self._work))]

    def close(self) -> None:
        if self._out and self._client.status == "running":
            with contextlib.suppress(OSError):  # The scheduler may be what failed.
                self._client.cancel(list(self._out))

    def _submit(self, as_bag: bool) -> list[Future]:
        keys: list[Any] = [(self._name, position) for position in range(len(self._work))]
        partitions = [(one,) for one in self._work]
        if not as_bag:  # `map` gives earlier items the higher priority.
            functions = [self._function] * len(keys)
            return self._client.map(operator.call, functions, partitions, key=keys)
        keys.sort(key=str, reverse=True)  # Dask starts a graph's independent tasks in this order.
        # `from_sequence` and `map_partitions` would give the scheduler two tasks an item.
        graph = {
            key: Task(key, operator.call, self._function, one)
            for key, one in zip(keys, partitions, strict=True)
        }
        bag = self._client.persist(Bag(graph, self._name, len(keys)), optimize_graph=False)
        futures = {future.key: future for future in futures_of(bag)}
        return [futures[key] for key in keys]

    def _watch(self, future: Future, position: int) -> None:
        self._out[future] = position
        future.add_done_callback(self._ended.put)

    def _next(self) -> tuple[int, list[Any]] | None:
        """The next task to end: its position and its result. None if there is none for now."""
        try:
            future = self._ended.get(timeout=POLL_SECONDS)
        except queue.Empty:
            return None
        if future not in self._out:
            return None
        try:
            result = future.result(timeout=self._fetch_seconds)
        except TimeoutError:
            if future.status == "error":
                raise
            # Its worker left with the result, and Dask makes it again; or the result is large.
            self._fetch_seconds *= 2
            future.add_done_callback(self._ended.put)
            return None
        self._pinned.pop(future, None)
        position = self._out.pop(future)
        future.release()
        return position, result

    def _place(self, workers: list[Worker]) -> None:
        """Give free threads of large workers the tasks that need them, and say if none can."""
        present = {one.address for one in workers}
        for future in [future for future, at in self._pinned.items() if at not in present]:
            del self._pinned[future]
            bisect.insort(self._too_large, self._out.pop(future))
            future.cancel()
        busy = Counter(self._pinned.values())
        for one in workers:
            fitting = (
                position for position in self._too_large if one.fits(self._work[position][1])
            )
            for position in list(islice(fitting, one.threads - busy[one.address])):
                self._too_large.remove(position)
                self._pin(position, one.address)
        stalled = not workers or not self._out
        if stalled and not self._stalled:
            sizes = [self._work[position][1] for position in self._too_large]
            size = f" with {worker_size(min(sizes))} of memory" if sizes else ""
            self._note(f"Waiting for a worker{size} to join the scheduler.")
        self._stalled = stalled

    def _break_silence(self, workers: list[Worker], left: int) -> None:
        """A task can hang, as on a lost mount, while its worker still answers."""
        if time.monotonic() - self._last_news > QUIET_SECONDS:
            self._last_news = time.monotonic()
            busy = listing([one.label for one in workers if one.is_busy], 5) or "no worker"
            self._note(f"{worker.stage_name(self._name)}: {left:,} to go. At work: {busy}.")

    def _pin(self, position: int, address: str) -> None:
        self._attempts[position] += 1
        if self._attempts[position] > _MOST_ATTEMPTS:
            raise KeptDyingError(address)
        key = (self._name, position, self._attempts[position])
        work = (self._work[position],)
        future = self._client.submit(
            operator.call, self._function, work, key=key, workers=[address], priority=1
        )
        self._pinned[future] = address
        self._watch(future, position)

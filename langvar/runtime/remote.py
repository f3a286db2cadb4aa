"""A Dask client as the stages use it: workers checked first, and failures explained."""

import contextlib
import pickle
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from dask.utils import format_bytes
from distributed import KilledWorker
from distributed.client import FutureCancelledError

from langvar.errors import LangvarError
from langvar.runtime import preflight, worker
from langvar.runtime.dispatch import Dispatch, KeptDyingError, worker_size
from langvar.runtime.preflight import Needs
from langvar.runtime.watch import Watch, Worker, workers_of


class Remote:
    def __init__(self, client: Any, note: Callable[[str], None]) -> None:
        self.client, self.note = client, note
        self.needs: Needs | None = None
        self._watch = Watch(client, note)

    def admit(self, needs: Needs) -> None:
        with self._watch.running(), self._explained():
            self._check(needs, self._wait_for_workers())
        self.needs = needs

    def _check(self, needs: Needs, workers: list[Worker]) -> None:
        preflight.check(self.client, needs, {one.address: one.label for one in workers})

    def map(
        self,
        stage: str,
        function: Callable[[Any], Any],
        work: Sequence[tuple[Any, int]],
        advance: Callable[[], None],
        as_bag: bool,
    ) -> list[Any]:
        if self.needs:
            function = partial(preflight.call_if_fit, self.needs, function)
        task = partial(worker.run_partition, function, stage)
        pickled = [(pickle.dumps(item), memory) for item, memory in work]
        largest = max(memory for _, memory in work)
        with self._watch.running(), self._explained():
            _check_memory(stage, largest, self._wait_for_workers(stage))
            running = Dispatch(self.client, self.note, stage, task, pickled)
            try:
                return running.results(as_bag, advance)
            except KilledWorker as error:
                raise self._kept_dying(stage, largest, error.last_worker.address) from None
            except KeptDyingError as error:
                raise self._kept_dying(stage, largest, str(error)) from None
            finally:
                running.close()

    def _kept_dying(self, stage: str, memory: int, address: str) -> LangvarError:
        where = f"during one task of the {worker.stage_name(stage)} stage, such as {address}"
        if address in self._watch.frozen:
            return LangvarError(
                f"Workers kept falling silent {where}. If they are only slow or short of memory, "
                "set DASK_LANGVAR__WORKER_TIMEOUT=10m, and run the same command to continue."
            )
        more = f"well over {worker_size(memory)}" if memory else "more"
        return LangvarError(
            f"Workers kept dying {where}; most likely they ran out of memory. Give them {more}, "
            "or fewer threads each, and run the same command to continue."
        )

    def _wait_for_workers(self, stage: str | None = None) -> list[Worker]:
        if not (workers := workers_of(self.client)):
            self.note("Waiting for a first worker to join the scheduler.")
            demand = self.client.submit(int, pure=False)  # An adaptive cluster grows for a task.
            try:
                while not (workers := workers_of(self.client)):
                    worker.stop_if_cancelled(stage)
                    time.sleep(0.25)
            finally:
                demand.release()
        return workers

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except LangvarError:
            raise
        except Exception as error:
            workers = None
            if not isinstance(error, FutureCancelledError):
                with contextlib.suppress(OSError):
                    workers = workers_of(self.client)
            if workers is None:
                raise LangvarError(
                    "The Dask scheduler went away, or dropped this run's tasks. Finished work is "
                    "kept: when it is back, run the same command to continue."
                ) from None
            if self.needs and isinstance(error, ImportError | AttributeError | TypeError):
                self._check(
                    self.needs, workers
                )  # A newcomer may have no langvar, or another Python.
            raise


def _check_memory(stage: str, task: int, workers: list[Worker]) -> None:
    if not any(one.fits(task) for one in workers):
        largest = max(workers, key=lambda one: one.memory or 0)
        raise LangvarError(
            f"A task of the {worker.stage_name(stage)} stage needs a worker with "
            f"{worker_size(task)} of memory, and the largest, {largest.label}, has "
            f"{format_bytes(largest.memory or 0)}. Give a worker more (--memory-limit of `dask "
            "worker`, or fewer --cores with --scheduler processes), and run the same command again."
        )

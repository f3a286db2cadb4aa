"""Watching a cluster while a run waits for it: who has frozen, paused or left.

Dask takes five to ten minutes to give up on a frozen worker, and tells only its own log.
"""

import contextlib
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import dask
from dask.utils import format_bytes, parse_timedelta

from langvar.runtime import worker

#: A worker that is silent for this long is removed. It is named after a quarter of that.
TIMEOUT_KEY, _TIMEOUT = "langvar.worker-timeout", "60s"
_LOOKS_A_TIMEOUT = 30


@dataclass(frozen=True)
class Worker:
    address: str
    label: str
    threads: int
    #: Its memory limit, if it has one, and the bytes that it holds.
    memory: int | None
    held: int
    #: The time of its last heartbeat, by the scheduler's clock.
    last_seen: float
    is_paused: bool
    is_busy: bool

    def fits(self, task: int) -> bool:
        return not self.memory or task <= worker.USABLE_SHARE * self.memory

    @property
    def memory_use(self) -> str:
        limit = f" of its {format_bytes(self.memory)}" if self.memory else ""
        return f"{format_bytes(self.held)}{limit}"


def workers_of(client: Any, timeout: float | None = None) -> list[Worker]:
    if client.status != "running":
        raise ConnectionError("the connection is closed")
    found = client.sync(client.scheduler.identity, n_workers=-1, callback_timeout=timeout)
    return [
        Worker(
            address,
            worker.label(address, info["name"]),
            info["nthreads"],
            info["memory_limit"],
            info["metrics"].get("memory", 0),
            info["last_seen"],
            is_paused=info["status"] == "paused",
            is_busy=bool(info["metrics"].get("task_counts", {}).get("executing")),
        )
        for address, info in found["workers"].items()
    ]


class Watch:
    """Says what happens to workers, and removes frozen ones so that their tasks go elsewhere."""

    def __init__(self, client: Any, note: Callable[[str], None]) -> None:
        self._client, self._note = client, note
        self.timeout: float = parse_timedelta(dask.config.get(TIMEOUT_KEY, _TIMEOUT))
        #: The addresses of the workers that were removed for their silence.
        self.frozen: set[str] = set()
        #: By address: the worker at its last heartbeat, and when that was noticed here.
        self._heard: dict[str, tuple[Worker, float]] = {}
        self._named_silent: set[str] = set()
        self._named_paused: set[str] = set()
        self._looking = threading.Lock()
        self._last_look = 0.0

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        """In a thread of its own, since any call to Dask may be the one that waits."""
        ended = threading.Event()
        threading.Thread(target=self._look_until, args=(ended,), daemon=True).start()
        try:
            yield
        finally:
            ended.set()

    def _look_until(self, ended: threading.Event) -> None:
        while not ended.is_set():
            with self._looking:
                try:
                    workers = workers_of(self._client, self.timeout)
                    if not ended.is_set():
                        self._look(workers)
                except TimeoutError:
                    if not ended.is_set():
                        self._note(f"The scheduler has not answered for {self.timeout:g} s.")
                except Exception as error:
                    # The run itself reports a scheduler that is gone, and may close the client.
                    if self._client.status == "running" and not isinstance(error, OSError):
                        raise
            ended.wait(self.timeout / _LOOKS_A_TIMEOUT)

    def _look(self, workers: list[Worker]) -> None:
        now = time.monotonic()
        if now - self._last_look > self.timeout / 4:  # The scheduler or this process stood still.
            self._heard = {address: (one, now) for address, (one, _) in self._heard.items()}
        self._last_look = now
        for address in self._heard.keys() - {one.address for one in workers}:
            gone, _ = self._heard.pop(address)
            if address not in self.frozen:
                self._note(
                    f"Worker {gone.label} has left or was killed, and its tasks go to others. "
                    f"It last held {gone.memory_use} of memory."
                )
        frozen = []
        for one in workers:
            last, since = self._heard.get(one.address, (None, now))
            if last is None or last.last_seen != one.last_seen:
                self._hear(one, now)
            elif now - since > self.timeout:
                frozen.append(one)
            elif now - since > self.timeout / 4 and one.address not in self._named_silent:
                self._named_silent.add(one.address)
                self._note(
                    f"Worker {one.label} has been silent for {now - since:.0f} s. "
                    f"After {self.timeout:g} s the run goes on without it."
                )
        if frozen:
            self._remove(frozen)

    def _hear(self, one: Worker, now: float) -> None:
        self._heard[one.address] = one, now
        self._named_silent.discard(one.address)
        if one.is_paused and one.address not in self._named_paused:
            self._named_paused.add(one.address)
            self._note(f"Worker {one.label} has paused, since it holds {one.memory_use} of memory.")

    def _remove(self, workers: list[Worker]) -> None:
        """As the scheduler would, later: a nanny that still answers starts a new worker."""
        for one in workers:
            if one.address not in self.frozen:
                self.frozen.add(one.address)
                self._note(f"Going on without worker {one.label}, which does not answer.")
        self._client.sync(
            self._client.scheduler.restart_workers,
            workers=[one.address for one in workers],
            timeout=self.timeout / 6,
            wait_for_workers=False,
            on_error="return",
            stimulus_id=f"langvar-frozen-{time.time()}",
        )

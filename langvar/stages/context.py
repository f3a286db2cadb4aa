"""What every stage of a run shares."""

import contextlib
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

from langvar.job import Job
from langvar.runtime.cluster import Cluster
from langvar.runtime.progress import Progress
from langvar.store.folder import Folder
from langvar.store.outputs import Marker, ensure
from langvar.store.run import Summary

Item = TypeVar("Item")
T = TypeVar("T")


def _little(_: object) -> int:
    return 0


@dataclass
class Context:
    job: Job
    folder: Folder
    cluster: Cluster
    progress: Progress
    summary: Summary = field(default_factory=Summary)
    #: Every stored output that this run uses.
    homes: set[str] = field(default_factory=set)
    #: Raises if the run no longer holds its folder.
    check_lock: Callable[[], None] = lambda: None

    def warn(self, message: str) -> None:
        if message not in self.summary.warnings:
            self.summary.warnings.append(message)
            self.progress.warn(message)

    @contextlib.contextmanager
    def timed(self, stage: str) -> Iterator[None]:
        started, seconds = time.perf_counter(), self.summary.seconds
        yield
        self.check_lock()
        seconds[stage] = round(seconds.get(stage, 0) + time.perf_counter() - started, 3)

    def map(
        self,
        stage: str,
        function: Callable[[Folder, Item], T],
        items: Sequence[Item],
        memory: Callable[[Item], int] = _little,
        as_bag: bool = False,
        quiet: bool = False,
    ) -> list[T]:
        """Run `function(folder, item)` for every item on the cluster."""
        task = partial(function, self.folder)
        if quiet:
            return self.cluster.map(stage, task, items, memory, lambda: None, as_bag)
        self.progress.start(stage, len(items))
        try:
            return self.cluster.map(stage, task, items, memory, self.progress.advance, as_bag)
        finally:
            self.progress.stop()

    def keep(self, stage: str, outputs: Sequence[tuple[str, bool]]) -> None:
        """Note a stage's outputs: each one's home, and whether it was stored already."""
        self.homes.update(home for home, _ in outputs)
        reused = sum(found for _, found in outputs)
        counts = self.summary.tasks.setdefault(stage, {"run": 0, "reused": 0})
        counts["run"] += len(outputs) - reused
        counts["reused"] += reused
        if reused == len(outputs) > 0:
            self.progress.note(f"{stage}: up to date")
        elif reused:
            self.progress.note(
                f"{stage}: reused {reused:,} of {len(outputs):,}; the rest were new or stale"
            )

    def ensure(
        self, stage: str, kind: str, digest: str, content: Any, make: Callable[[str], T]
    ) -> Marker[T]:
        """One output that the client puts together from its tasks' results."""
        marker, reused = ensure(self.folder, kind, digest, content, make)
        self.keep(stage, [(marker.home, reused)])
        return marker

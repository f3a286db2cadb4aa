"""What every stage of a run shares."""

import contextlib
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from msgspec import structs

from langvar.job import Job
from langvar.runtime.progress import Progress
from langvar.runtime.waiting import meanwhile
from langvar.store.folder import Folder
from langvar.store.outputs import Marker, ensure
from langvar.store.summary import Summary

if TYPE_CHECKING:  # Reading a result imports the analyses, and needs no Dask.
    from langvar.runtime.cluster import Cluster

Item = TypeVar("Item")
T = TypeVar("T")


def _call(folder: Folder, function: Callable[[Folder], T]) -> T:
    return function(folder)


def _no_memory(_: object) -> int:
    return 0


@dataclass(frozen=True)
class WordLists:
    """The user's word lists. They are read before any work, so that a bad one fails early."""

    anchors: list[str] | None = None
    terms: list[str] | None = None
    stop_words: list[str] | None = None


@dataclass
class Context:
    job: Job
    folder: Folder
    cluster: "Cluster"
    progress: Progress
    lists: WordLists = field(default_factory=WordLists)
    summary: Summary = field(default_factory=Summary)
    #: Every stored output that this run uses.
    used_dirs: set[str] = field(default_factory=set)
    #: Raises if the run no longer holds its folder.
    check_lock: Callable[[], None] = lambda: None
    #: Whether slices get models of their own, which limits their number.
    trains_models: bool = False
    has_shifts: bool = False
    #: Bytes that every task reserves beside its own, for buffers and for reading a vocabulary.
    common_memory: int = 30_000_000

    def warn(self, message: str) -> None:
        if message not in self.summary.warnings:
            self.summary.warnings.append(message)
            self.progress.warn(message)

    def note(self, message: str) -> None:
        """For the report alone: something that asks for no action."""
        if message not in self.summary.notes:
            self.summary.notes.append(message)

    def about_models(self, message: str) -> None:
        """About the slices' own models, which only add to a run that has shifts."""
        (self.note if self.has_shifts else self.warn)(message)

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
        memory: Callable[[Item], int] = _no_memory,
        as_bag: bool = False,
        quiet: bool = False,
    ) -> list[T]:
        """Run `function(folder, item)` for every item on the cluster."""
        task = partial(function, self.folder)

        def reserved(item: Item) -> int:
            return self.common_memory + memory(item)

        if quiet:
            return self.cluster.map(stage, task, items, reserved, lambda: None, as_bag)
        with self.progress.stage(stage, len(items)) as advance:
            return self.cluster.map(stage, task, items, reserved, advance, as_bag)

    def overlap(
        self, first: Callable[["Context"], T], second: Callable[["Context"], T]
    ) -> tuple[T, T]:
        """Run two chains of stages at once, so that each takes the cores that the other leaves.

        Results, warnings and errors are as if `second` had run after `first`.
        """
        lists = structs.replace(self.summary, warnings=[], notes=[])
        beside = replace(self, cluster=self.cluster.second_lane(), summary=lists)
        results = meanwhile(partial(first, self), partial(second, beside), beside.cluster.abandon)
        self.summary.warnings[:] = dict.fromkeys(self.summary.warnings + lists.warnings)
        self.summary.notes[:] = dict.fromkeys(self.summary.notes + lists.notes)
        return results

    def quietly(
        self, stage: str, function: Callable[[Folder, Item], T], items: Sequence[Item], memory: int
    ) -> list[T]:
        """`map` for short tasks of one size, which show no progress."""
        return self.map(stage, function, items, lambda _: memory, quiet=True)

    def call(self, stage: str, function: Callable[[Folder], T], memory: int = 0) -> T:
        """Run `function(folder)` on the cluster, as one task that shows no progress."""
        return self.quietly(stage, _call, [function], memory)[0]

    def keep(self, stage: str, outputs: Sequence[tuple[str, bool]]) -> None:
        """Note a stage's outputs: each one's attempt folder, and whether it was stored already."""
        self.used_dirs.update(attempt_dir for attempt_dir, _ in outputs)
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
        """One output that the client has several tasks make."""
        marker, reused = ensure(self.folder, kind, digest, content, make)
        self.keep(stage, [(marker.attempt_dir, reused)])
        return marker

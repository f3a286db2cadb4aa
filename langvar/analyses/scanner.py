"""Reading a finished run's tokens again, on this machine's threads or on a cluster."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from langvar.store.folder import Folder
from langvar.store.stored_run import StoredRun

Item = TypeVar("Item")
T = TypeVar("T")


@dataclass(frozen=True)
class Scanner:
    run: StoredRun
    #: A `distributed.Client`, or what a job's `scheduler` may be. None is threads.
    client: Any = None

    def map(
        self, name: str, function: Callable[[Folder, Item], T], items: Sequence[Item], memory: int
    ) -> list[T]:
        """Run `function(folder, item)` for every item. Nothing is written."""
        from langvar.runtime.cluster import connect  # Reading a result's tables needs no Dask.
        from langvar.runtime.preflight import needs_to_read

        is_named = self.client is None or isinstance(self.client, str)
        scheduler, client = (self.client or "threads", None) if is_named else ("", self.client)
        with connect(scheduler, None, client) as cluster:
            cluster.admit(needs_to_read(self.run.folder))
            task = partial(function, self.run.folder)
            return cluster.map(name, task, items, lambda _: memory, lambda: None)

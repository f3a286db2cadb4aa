"""A finished run's text in groups: what every question is asked of."""

import copy
import fnmatch
import logging
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any, Self, TypeVar

import pandas as pd

from langvar.errors import LangvarError, listing
from langvar.measure.shift_means import Centres
from langvar.read.slicing.variables import Timeline, Variable, both, timelines
from langvar.store.folder import Folder
from langvar.store.stored_run import StoredRun
from langvar.store.summary import JOB
from langvar.uses import profiles
from langvar.uses.fields import DocumentFields, OfSlice
from langvar.uses.selection import Selection
from langvar.uses.space import Space, read_space
from langvar.uses.state import read_centres, space_dir, state_of
from langvar.uses.texts import Text
from langvar.uses.vocabulary import spread_of_words

Item = TypeVar("Item")
T = TypeVar("T")
#: `Corpus.map`, or the like in a run that is not yet finished.
RunTasks = Callable[[str, Callable[[Folder, Any], Any], Sequence[Any], int], list[Any]]


def in_this_task(folder: Folder) -> RunTasks:
    """For work that is itself a task: its items are taken one after another."""
    return lambda name, function, items, memory: [function(folder, item) for item in items]


class Corpus:
    """Its groups are the run's own slices."""

    #: Whether its groups are others, for which the run has stored no table.
    is_regrouped = False

    def __init__(self, run: StoredRun, client: Any = None) -> None:
        """`client` is a `distributed.Client`, or what a job's `scheduler` may be."""
        self.run, self.client = run, client
        #: The one or two variables that make the groups, and what intervals count.
        self.by, self.unit = run.catalog.variables, run.unit
        self.fields = DocumentFields(run)
        self.selection = Selection(tuple(OfSlice(one.name, one.level_of) for one in self.by))

    def on(self, client: Any) -> Self:
        """The same corpus, read on another cluster if one is given."""
        other = copy.copy(self)
        other.client = self.client if client is None else client
        return other

    def map(
        self,
        name: str,
        function: Callable[[Folder, Item], T],
        items: Sequence[Item],
        memory: int,
        advance: Callable[[], None] = lambda: None,
    ) -> list[T]:
        """Run `function(folder, item)` for every item, and `advance` after each."""
        from langvar.runtime.cluster import connect  # Reading a result's tables needs no Dask.
        from langvar.runtime.preflight import needs_to_read

        is_named = self.client is None or isinstance(self.client, str)
        scheduler, client = (self.client or "threads", None) if is_named else ("", self.client)
        with connect(scheduler, None, client) as cluster:
            cluster.admit(needs_to_read(self.run.folder))
            task = partial(function, self.run.folder)
            return cluster.map(name, task, items, lambda _: memory, advance)

    @cached_property
    def texts(self) -> dict[str, Text]:
        """By name, in display order."""
        return {stored.name: Text.of(stored) for stored in self.run.catalog.slices}

    @property
    def variables(self) -> list[Variable]:
        """Both, if there are two, and otherwise none."""
        return both(self.by)

    @cached_property
    def compared(self) -> list[str]:
        """The groups that have shifts."""
        return state_of(self.run).names

    @property
    def timelines(self) -> dict[str, Timeline]:
        return timelines(self.by, self.compared)

    def capped(self, names: Sequence[str]) -> list[Text]:
        """As much of these groups as shifts read."""
        cap = state_of(self.run).cap
        return [self.texts[name].capped(cap) for name in names]

    @cached_property
    def space(self) -> Space:
        return read_space(self.run.folder, space_dir(self.run))

    @cached_property
    def common(self) -> profiles.CommonWords:
        """Those of the run's own slices."""
        state, folder = state_of(self.run), self.run.folder
        if state.common:
            return state.common
        spread = spread_of_words(folder, Corpus(self.run).capped(state.names))
        return profiles.common_words(folder, space_dir(self.run), spread, len(state.names))

    def centres(self, names: Sequence[str]) -> Centres:
        state = state_of(self.run)
        assert state.centres_dir is not None
        numbers = pd.Index(state.names).get_indexer(names)
        return read_centres(self.run.folder, state.centres_dir).of(numbers)

    def require_text(self, what: str) -> None:
        """Refuse to give `what` from a run whose tokens will not do."""
        run = self.run
        if run.catalog.imported:
            raise LangvarError(f"This run has only imported vectors, and {what} needs the text.")
        if run.summary.format_version == 1:
            raise LangvarError(
                f"This run is of format 1, which stored no units, and {what} needs them. To add "
                f"them, with its inputs in place: langvar run {run.folder.url(JOB)}"
            )
        if not self.is_regrouped and (
            partly := [one.name for one in run.catalog.slices if one.usable < one.tokens]
        ):
            logging.getLogger("langvar").warning(
                "The n-grams of %s were sampled or damped (slices.tokens, slices.weights), so "
                "these counts are too. tables/counts.parquet has each word's full count.",
                listing(partly, 3),
            )

    def require_times(self) -> None:
        has_times = self.run.catalog.times is not None and not self.is_regrouped
        if not (has_times or any(one.times for one in self.by)):
            raise LangvarError("These slices are not times. Slice with --by year, decade or month.")

    def slice_name(self, given: object, names: list[str]) -> str:
        """The one of `names` that the user means."""
        return self.run.slice_name(given, names)

    def choose(
        self, names: list[str], a: str | None, b: str | None, within: str | Sequence[str] | None
    ) -> list[str] | None:
        """The pair or the group of `names` that is asked for, in their order; None for all."""
        if a is None and b is None and not within:
            return None
        if not within:
            if a is None or b is None or str(a) == str(b):
                raise LangvarError("Name two different slices, or none to rank over them all.")
            return sorted((self.slice_name(one, names) for one in (a, b)), key=names.index)
        if a is not None or b is not None:
            raise LangvarError("Give either two slices or a group, not both.")
        chosen = set()
        for pattern in [within] if isinstance(within, str) else map(str, within):
            matches = [] if pattern in names else fnmatch.filter(names, pattern)
            chosen.update(matches or [self.slice_name(pattern, names)])
        if len(chosen) < 2:
            raise LangvarError(f"That group holds only {chosen.pop()}. It needs two slices.")
        return [name for name in names if name in chosen]

"""A finished run as it is stored. Results, findings and the report all read through this."""

from functools import cached_property

import pandas as pd

from langvar.errors import LangvarError, listing, suggest
from langvar.filesystem import absolute
from langvar.job import Until, reaches
from langvar.read.slicing.variables import Timeline, Variable, both, timelines
from langvar.store.catalog import Trained, read_catalog
from langvar.store.documents import WITH_TEXT
from langvar.store.folder import Folder
from langvar.store.pinned import PinnedFolder
from langvar.store.summary import JOB, Summary, finished_summary, read_job
from langvar.store.tables import read_table


class StoredRun:
    def __init__(self, folder: Folder, summary: Summary) -> None:
        self.folder, self.summary = folder, summary
        self.catalog = read_catalog(folder, summary)
        #: The job's settings as written. Empty if the user has removed its file.
        self.job = read_job(folder)
        self._tables: dict[str, pd.DataFrame] = {}

    @classmethod
    def at(cls, location: str) -> "StoredRun":
        """The run that is there now. It never gives anything of a later one."""
        folder = PinnedFolder.at(absolute(location))
        run = cls(folder, finished_summary(Folder(folder.location)))
        run.check_unchanged()
        return run

    def check_unchanged(self) -> None:
        """Refuse to go on if a rerun has replaced this run, or has begun to."""
        if isinstance(self.folder, PinnedFolder):  # Otherwise the reader holds the folder's lock.
            self.folder.check_unchanged()

    @property
    def variables(self) -> list[Variable]:
        """Both, if the run is sliced by two, and otherwise none."""
        return both(self.catalog.variables)

    def timelines(self, names: list[str]) -> dict[str, Timeline]:
        return timelines(self.catalog.variables, names)

    @property
    def unit(self) -> str:
        """What intervals and tests take to be independent."""
        return self.summary.unit or ("n-gram" if self.has_ngrams else "document")  # Up to format 3.

    @property
    def has_ngrams(self) -> bool:
        return any(text.weighted for text in self.catalog.slices[:1])

    @property
    def has_sentences(self) -> bool:
        """Whether it has text as written: its documents or, up to format 3, a sample of them."""
        if documents := self.catalog.documents:
            return any(file.name.startswith(WITH_TEXT) for file in documents.files[:1])
        return any(text.examples is not None for text in self.catalog.slices)

    @cached_property
    def shows_text(self) -> bool:
        """False with `tokens.examples=false`: nothing may then show a run of a document's words.

        N-grams never have sentences, so only their job can tell.
        """
        return self.has_sentences or self.job.get("tokens", {}).get("examples") is True

    def table(self, name: str) -> pd.DataFrame:
        """A published table, as a copy that the caller may change."""
        if name not in self._tables:
            try:
                table = read_table(self.folder, name)
            finally:
                self.check_unchanged()
            self._tables[name] = table.to_pandas()
        return self._tables[name].copy()

    def require(self, point: Until | None, what: str) -> None:
        """Refuse to give `what` if the run stopped before `point`."""
        until = self.summary.until
        if not reaches(until, point):
            raise LangvarError(
                f"This run stopped at --until {until}, so it has no {what}. Run it again without "
                f"--until (or without that line in {self.folder.url(JOB)}); finished work is kept."
            )

    def require_analysis(self, name: str, what: str) -> None:
        """Refuse to give `what` if the job left out the analysis that it comes from."""
        if name not in self.catalog.outputs:
            names = ",".join([*self.catalog.outputs, name])
            raise LangvarError(
                f"This run has no {what}. To add that: langvar run {self.folder.url(JOB)} "
                f"--set analyses={names}"
            )

    def trained(self, name: str) -> Trained:
        if not self.catalog.trained:
            self.require_analysis("distances", "vectors for each slice")
        names = self.catalog.names
        return self.catalog.trained[names.index(self.slice_name(name, names))]

    def slice_name(self, given: object, names: list[str]) -> str:
        """The one of `names` that the user means."""
        name = str(given)
        if name in names:
            return name
        if names != self.catalog.names and any(text.name == name for text in self.catalog.slices):
            raise LangvarError(
                f"{name} has too few units or too little text for this, as the run's warnings say."
            )
        if name in self.summary.set_aside:
            raise LangvarError(
                f"{name} was set aside for its size. Lower slices.min_tokens to compare it."
            )
        raise no_such_slice(name, names)


def no_such_slice(name: str, names: list[str]) -> LangvarError:
    return LangvarError(
        f"There is no slice {name!r}.{suggest(name, names)} The slices are {listing(names)}."
    )

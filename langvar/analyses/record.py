"""An analysis is one record. The pipeline, `plan`, `evaluate` and the report loop over them."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa

from langvar.analyses.declarations import PairMeasure, Table, WordMeasure
from langvar.analyses.rankings import Ranking
from langvar.code_version import code_version
from langvar.design.experiment import Design
from langvar.embed.kinds import Models
from langvar.job import Job, Until
from langvar.stages.context import Context
from langvar.store.catalog import Catalog, Output
from langvar.store.stored_run import StoredRun


@dataclass(frozen=True)
class Outcome:
    """What an analysis hands to the publishing stage."""

    output: Output
    #: Slice-by-slice matrices for `distances.zarr`.
    matrices: Mapping[str, np.ndarray] = field(default_factory=dict)
    #: Distances to draw the map of the slices from. Those that name their `slices` are preferred.
    mapped: np.ndarray | None = None
    #: The slices of `mapped`, if they need not be those that have models.
    slices: list[str] | None = None


@dataclass(frozen=True)
class Workload:
    """What `langvar plan` expects of a job."""

    job: Job
    #: By slice, compared or not.
    tokens: Mapping[str, int]
    weighted: bool
    #: None for a job that trains no model for each slice.
    planned: Design | None
    #: The distinct words in so many tokens.
    distinct_words: Callable[[int], int]
    #: Tokens a second on one core, with the job's `[train]` settings.
    training_rate: float

    @property
    def design(self) -> Design:
        assert self.planned is not None
        return self.planned

    def words_seen(self, tokens: int, times: int) -> int:
        """In real text, a minimum count cuts the distinct words by about its square root."""
        return int(self.distinct_words(tokens) / math.sqrt(times))

    def vectors(self, tokens: int) -> int:
        """The rows of a model that is trained on so many tokens."""
        return self.words_seen(tokens, self.job.train.min_count)


@dataclass(frozen=True)
class Cost:
    #: Core-seconds, and the tasks that share them.
    seconds: float
    tasks: int
    task_bytes: int = 0
    storage_bytes: int = 0


@dataclass(frozen=True)
class WordAccount:
    """What an analysis has to say about one word, in `langvar explain`."""

    sentences: list[str] = field(default_factory=list)
    #: By heading.
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)


#: Given some words, how many nearest words to find for each, and whether it may read all the text
#: for them, this gives `word, slice, neighbours`, and the `count` of uses that those come from.
Nearest = Callable[[StoredRun, Sequence[str], int, bool], pa.Table]


@dataclass(frozen=True, kw_only=True)
class Analysis:
    name: str
    needs: Models
    #: Analyses that run whenever this one does.
    requires: tuple[str, ...] = ()
    #: Whether a preset runs it without being asked.
    in_presets: bool = True
    #: Whether its tables hold runs of words, which `tokens.examples=false` forbids.
    quotes_text: bool = False
    #: Whether it has anything to say about a job that does not name it.
    suits: Callable[[Job], bool] = lambda job: True
    #: The earliest `until` that includes it; None if only a whole run does.
    until: Until | None = None
    #: Its name in the summary's timings, if that is not `name`.
    stage: str | None = None
    #: Does the work as tasks. It is given `version`, which must enter each of its digests.
    run: Callable[[Context, Catalog, str], Outcome]
    estimate: Callable[[Workload], Cost]
    #: Refuses settings that will not do, before any work.
    check: Callable[[Job], object] | None = None

    tables: tuple[Table, ...]
    pair_measures: tuple[PairMeasure, ...] = ()
    word_measures: tuple[WordMeasure, ...] = ()

    #: Plain sentences, which the command line and the report show.
    findings: Callable[[StoredRun], list[str]]
    #: An analysis that answers the same question better. Where it ran, this one tells no findings.
    yields_to: str | None = None
    explain: Callable[[StoredRun, str], WordAccount] | None = None
    nearest: Nearest | None = None
    #: Its lists of words or terms in the report, the main one first.
    rankings: Callable[[StoredRun], list[Ranking]] | None = None
    #: A Jinja template, as a path in the package, with its sentences for the methods paragraph.
    methods: str | None = None
    references: tuple[str, ...] = ()

    @property
    def needs_models(self) -> bool:
        """Whether it takes a model for each slice."""
        return self.needs != Models.TOKENS

    @property
    def version(self) -> str:
        """Changes with any code that `run` uses."""
        return code_version(self.run.__module__)

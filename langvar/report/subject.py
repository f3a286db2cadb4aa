"""What a page is about: a run's own slices, or the groups of a view of it."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from langvar.analyses import registry
from langvar.analyses.declarations import PairMeasure
from langvar.analyses.distances.columns import ANCHOR, DIVERGENCE, PROCRUSTES
from langvar.analyses.distances.findings import has_verdict
from langvar.analyses.rankings import Ranking, word_findings
from langvar.analyses.shifts import queries
from langvar.analyses.shifts.columns import SLICE_SHIFT
from langvar.analyses.shifts.findings import ranking_of
from langvar.analyses.wording import counted
from langvar.errors import LangvarError
from langvar.result import pairs
from langvar.result.explain import described
from langvar.result.findings import extremes, findings
from langvar.store.stored_run import StoredRun
from langvar.uses.corpus import Corpus

#: The start of a full path or a URL. A message about a file stays off the page, which is shared:
#: the file's name may be a unit, and so may the keys that a joined table lacks.
_PATH = re.compile(r"(?:^|\s)(?:\w+:)?/\S")
#: What the Global Anchor method gives: distances between slices, and the key of a ranking.
_ANCHOR_MEASURES, _ANCHOR_RANKING = (DIVERGENCE, ANCHOR, PROCRUSTES), "words"
_NEEDS_IN_A_VIEW = "enough uses, by enough units, in two of these groups"


@dataclass(frozen=True, kw_only=True)
class Subject:
    corpus: Corpus
    #: Every slice that some analysis has, in the run's order, and their tokens unless imported.
    names: list[str]
    tokens: dict[str, int]
    #: The one to read first comes first. `tables` has the table of each, by its name.
    measures: list[PairMeasure]
    tables: dict[str, pd.DataFrame]
    #: An analysis's list over all slices has its name as a key, and any others a number too.
    rankings: dict[str, Ranking]
    findings: list[str]
    warnings: list[str]
    notes: list[str]

    def square(self, measure: PairMeasure, column: str, names: list[str]) -> np.ndarray:
        """A column of the measure's table, as a matrix over these slices. Its diagonal is NaN."""
        return pairs.as_square(self.tables[measure.table], column, names)

    def is_in_anchor_block(self, part: PairMeasure | str) -> bool:
        """For a measure or a ranking's key. Where shift leads, that method has its own block."""
        return SLICE_SHIFT in self.measures and part in (*_ANCHOR_MEASURES, _ANCHOR_RANKING)

    def gives_no_verdict(self, measure: PairMeasure) -> bool:
        """True for divergence, where the models had too little text to be more than noise."""
        return measure == DIVERGENCE and not has_verdict(self.corpus.run)


def of_run(run: StoredRun) -> Subject:
    tokens = {text.name: text.tokens for text in described(run.catalog)}
    measures = pairs.measures(run)
    rankings = {
        f"{analysis.name}-{number}" if ranking.variable else analysis.name: ranking
        for analysis in registry.of_run(run)
        if analysis.rankings
        for number, ranking in enumerate(analysis.rankings(run), 1)
    }
    if (words := rankings.get(_ANCHOR_RANKING)) and not has_verdict(run):
        of_pairs = None if words.pairs is None else words.pairs.assign(q=np.nan)
        rankings[_ANCHOR_RANKING] = replace(
            words, table=words.table.assign(q=np.nan), pairs=of_pairs
        )
    return Subject(
        corpus=Corpus(run),
        names=list(tokens) or run.catalog.names,
        tokens=tokens,
        measures=measures,
        tables={measure.table: run.table(measure.table) for measure in measures},
        rankings=rankings,
        findings=findings(run),
        warnings=_without_paths(run.summary.warnings, "Warnings"),
        notes=_without_paths(run.summary.notes, "Notes"),
    )


def of_view(corpus: Corpus) -> Subject:
    """It has shifts alone, which take a scan of its tokens."""
    from langvar.questions.whole_slices import pairs_among  # Numba is slow to import.

    between, words = pairs_among(corpus, None, None, None), queries.table(corpus)
    if between["shift"].isna().all():
        raise LangvarError("These groups have too few words in common for a shift. Use wider ones.")
    no_pairs = pd.DataFrame(columns=["a", "b", "word", "value"])
    ranking = replace(ranking_of(corpus.run, words), pairs=no_pairs, needs=_NEEDS_IN_A_VIEW)
    of_words = word_findings(words, counted(corpus), "shift") if len(words) else []
    return Subject(
        corpus=corpus,
        names=corpus.compared,
        tokens={name: corpus.texts[name].tokens for name in corpus.compared},
        measures=[SLICE_SHIFT],
        tables={SLICE_SHIFT.table: between},
        rankings={"shifts": ranking},
        findings=[*extremes(between, SLICE_SHIFT), *of_words],
        warnings=[],
        notes=[],
    )


def _without_paths(messages: list[str], kind: str) -> list[str]:
    kept = [text for text in messages if not _PATH.search(text)]
    if hidden := len(messages) - len(kept):
        kept.append(
            f"{kind} about files ({hidden}) are only in the run's summary.json, since they can "
            "name people."
        )
    return kept

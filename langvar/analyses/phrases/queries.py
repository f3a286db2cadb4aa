"""Questions about a finished run's phrases."""

import shlex
from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from langvar.analyses.phrases.columns import PHRASES_TABLE
from langvar.analyses.phrases.search import find_phrases, published
from langvar.analyses.shifts import queries
from langvar.errors import LangvarError
from langvar.store import work
from langvar.store.stored_run import StoredRun
from langvar.store.summary import JOB
from langvar.uses import comparisons
from langvar.uses.comparisons import Comparison
from langvar.uses.corpus import Corpus
from langvar.uses.phrase_counts import count_phrases
from langvar.uses.state import state_of


def stored(run: StoredRun, name: str) -> pa.Table:
    return work.load_table(run.folder, run.catalog.outputs["phrases"].attempt_dir, name)


def require_phrases(run: StoredRun) -> None:
    job = shlex.quote(run.folder.url(JOB))
    if not run.shows_text:
        raise LangvarError(
            "This run was made with tokens.examples=false, so it shows no run of words from its "
            f"text. To get phrases: langvar run {job} --set tokens.examples=true"
        )
    if run.summary.format_version < 4:
        raise LangvarError(
            f"This run is of format {run.summary.format_version}, which did not keep the "
            f"punctuation that phrases need. To add it, with its inputs in place: langvar run {job}"
        )


def phrases_of(corpus: Corpus) -> pa.Table:
    """`word` and `parts`: the run's own or, for a part of its documents, those found there."""
    run, selection = corpus.run, corpus.selection
    corpus.require_text("a phrase")
    require_phrases(run)
    if "phrases" in run.catalog.outputs and not (selection.where or selection.mentions):
        return stored(run, "found")
    texts = list(corpus.texts.values())
    return find_phrases(corpus.map, run.catalog.tokenizer, texts, run.catalog.min_count).phrases


def ranked(corpus: Corpus, comparison: Comparison) -> pd.DataFrame:
    """The columns of `Result.shifts`."""
    run, is_whole = corpus.run, comparison.slices == corpus.compared and not comparison.within
    if is_whole and not corpus.is_regrouped and "phrases" in run.catalog.outputs:
        rows = stored(run, "ranking").to_pandas()
        rows.attrs = comparisons.described(corpus, comparison)
        return rows
    whole, capped = (
        [corpus.texts[name] for name in comparison.slices],
        corpus.capped(comparison.slices),
    )
    read = np.array([part.tokens / text.tokens for part, text in zip(capped, whole, strict=True)])
    spread = count_phrases(corpus.map, phrases_of(corpus), whole).spread(read)
    return queries.scored(corpus, comparison, spread, state_of(run).rule)


def table(corpus: Corpus) -> pd.DataFrame:
    """`tables/phrases.csv`, or the like for other groups or a run without it."""
    if not corpus.is_regrouped and "phrases" in corpus.run.catalog.outputs:
        return corpus.run.table(PHRASES_TABLE.name)
    found = count_phrases(corpus.map, phrases_of(corpus), list(corpus.texts.values()))
    return published(found.with_totals(), ranked(corpus, comparisons.of_slices(corpus.compared)))


def usage_rows(run: StoredRun, words: Sequence[str], neighbours: int, may_scan: bool) -> pa.Table:
    """As for words. Only the top phrases have any."""
    rows = stored(run, "usage")
    rows = rows.filter(pc.is_in(rows["word"], pa.array(words, pa.large_string())))
    return queries.with_slice_names(run, rows, neighbours)

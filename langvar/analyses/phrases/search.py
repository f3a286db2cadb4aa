"""Finding the phrases of some texts: candidates from a sample, and then their exact counts."""

from collections.abc import Sequence
from functools import partial

import pandas as pd
import pyarrow as pa

from langvar.analyses.phrases.columns import PHRASES_TABLE
from langvar.measure.shift_means import FEWEST_FOLDS
from langvar.tokens.settings import Tokenizer
from langvar.uses import phrase_search
from langvar.uses.corpus import RunTasks
from langvar.uses.phrase_counts import PhraseCounts, count_phrases
from langvar.uses.texts import Text


def find_phrases(
    run_tasks: RunTasks, tokenizer: Tokenizer, texts: Sequence[Text], least: int
) -> PhraseCounts:
    search = partial(phrase_search.candidates, tokenizer)
    (candidates,) = run_tasks("phrases", search, [texts], phrase_search.MEMORY)
    return established(count_phrases(run_tasks, candidates, texts), texts, least)


def established(found: PhraseCounts, texts: Sequence[Text], least: int) -> PhraseCounts:
    """Those with `least` uses by enough units. Who wrote an n-gram is not known."""
    folds = 0 if texts[0].pieces[0].stored.weighted else FEWEST_FOLDS
    return found.only((found.counts.sum(axis=1) >= least) & (found.folds >= folds))


def published(totals: pa.Table, ranking: pd.DataFrame) -> pd.DataFrame:
    """The ranked phrases in their order, and then the others by their counts."""
    rows = totals.select(["word", "count"]).to_pandas().query("count > 0")
    rows = rows.merge(ranking.drop(columns="count").reset_index(), "left", "word")
    rows = rows.sort_values(["index", "count", "word"], ascending=[True, False, True])
    return rows.rename(columns={"word": "phrase"})[[*PHRASES_TABLE.columns]].reset_index(drop=True)

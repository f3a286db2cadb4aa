"""Finding the phrases of some texts: candidates from a sample, and then their exact counts."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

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
    """Those with `least` uses by enough units."""
    search = partial(phrase_search.candidates, tokenizer)
    (candidates,) = run_tasks("phrases", search, [texts], phrase_search.MEMORY)
    found = count_phrases(run_tasks, candidates, texts)
    has_units = not texts[0].pieces[0].stored.weighted
    return found.only(
        (found.counts.sum(axis=1) >= least) & (found.folds >= FEWEST_FOLDS * has_units)
    )


def published(found: PhraseCounts, ranking: pd.DataFrame) -> pd.DataFrame:
    """The ranked phrases in their order, and then the others by their counts."""
    totals = found.counts.sum(axis=1).astype(np.int64)
    rows = pd.DataFrame({"word": found.phrases["word"].to_pandas(), "count": totals})
    rows = rows[totals > 0].merge(ranking.drop(columns="count").reset_index(), "left", "word")
    rows = rows.sort_values(["index", "count", "word"], ascending=[True, False, True])
    return rows.rename(columns={"word": "phrase"})[[*PHRASES_TABLE.columns]].reset_index(drop=True)

"""Shifts between whole slices that no table holds."""

from collections.abc import Sequence
from functools import partial
from itertools import combinations_with_replacement
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from langvar.embed.context_rows import WIDE_SIZE
from langvar.errors import LangvarError
from langvar.measure.shift import Shift
from langvar.measure.shift_means import FEWEST_FOLDS, Means, stacked
from langvar.measure.shift_slices import Profiles, slice_shifts
from langvar.store.folder import Folder
from langvar.uses import profiles
from langvar.uses.comparisons import are_levels, between
from langvar.uses.corpus import Corpus
from langvar.uses.regrouping import Side, pooled
from langvar.uses.space import read_space
from langvar.uses.state import space_dir, state_of
from langvar.uses.sums import word_means
from langvar.uses.texts import TASK_BYTES, Text, shares_by_text

_GROUPS_A_SHARE = 50


def shift_between(corpus: Corpus, a: Side, b: Side) -> Shift:
    """For two slices, the value is that of `slice_shifts`."""
    corpus, a, b = pooled(corpus, a, b)
    space, comparison = space_dir(corpus.run), between(corpus, corpus.compared, a, b)
    words = pa.array(corpus.common.words[: corpus.common.compared], pa.large_string())
    shares = shares_by_text(corpus.capped(comparison.slices), len(words))
    done = corpus.map("contrast", partial(_means, space, words), shares, TASK_BYTES)
    sides = comparison.of_sides(stacked([means for share in done for means in share]))
    found, shared = slice_shifts(*(Profiles.of(sides.pick(slice(None), n)) for n in (0, 1)))
    if not shared.item():
        raise LangvarError(
            f"No common word is used by {FEWEST_FOLDS} units in both {a} and {b}, so they "
            "have no shift. Use wider slices, or add text."
        )
    return found


def shifts_of_pairs(corpus: Corpus, pairs: Sequence[Sequence[Text]]) -> pd.DataFrame:
    """`shift, low, high` for each two texts."""
    space, cap = space_dir(corpus.run), state_of(corpus.run).cap
    words = pa.array(corpus.common.words[: corpus.common.compared], pa.large_string())
    work = [[text.capped(cap) for text in pair] for pair in pairs]
    done = corpus.map("slice shifts", partial(_shift, space, words), work, TASK_BYTES)
    return pd.DataFrame(done, columns=["shift", "low", "high"])


def _shift(space_dir: str, words: pa.Array, folder: Folder, pair: list[Text]) -> np.ndarray:
    found, shared = slice_shifts(*map(Profiles.of, _means(space_dir, words, folder, pair)))
    return np.where(shared.item(), np.ravel([found.value, *found.interval()]), np.nan)


def pairs_among(corpus: Corpus, a: Any, b: Any, within: str | Sequence[str] | None) -> pd.DataFrame:
    """For a view, each task reads the groups of two shares."""
    corpus, a, b = pooled(corpus, a, b)
    state = state_of(corpus.run)
    if a is not None and b is not None and are_levels(corpus, a, b):
        found = shift_between(corpus, a, b)
        values = np.ravel([found.value, *found.interval(), found.p()])
        return profiles.pairs_table([a, b], np.array([0, 1, *values])[:, None]).to_pandas()
    names = corpus.choose(corpus.compared, a, b, within) or corpus.compared
    if not corpus.is_regrouped:
        pairs = corpus.run.table("slice_shifts")
        return pairs[pairs[["a", "b"]].isin(names).all(axis=1)]
    compared = corpus.common.compared
    common = profiles.CommonWords(corpus.common.words[:compared], compared)
    texts = [corpus.texts[name].capped(state.cap) for name in names]
    shares = [
        (at, texts[at : at + _GROUPS_A_SHARE]) for at in range(0, len(texts), _GROUPS_A_SHARE)
    ]
    task, work = (
        partial(_pairs, space_dir(corpus.run), common),
        combinations_with_replacement(shares, 2),
    )
    done = corpus.map("slice shifts", task, list(work), 3 * TASK_BYTES)
    return profiles.pairs_table(names, np.hstack(done)).to_pandas()


def _pairs(
    space: str,
    common: profiles.CommonWords,
    folder: Folder,
    shares: Sequence[tuple[int, list[Text]]],
) -> np.ndarray:
    found = {
        at: profiles.describe(space, common, folder, own)[1] for at, own in dict(shares).items()
    }
    return profiles.pairs_between(*((at, found[at]) for at, _ in shares))


def _means(space_dir: str, words: pa.Array, folder: Folder, texts: list[Text]) -> list[Means]:
    found = word_means(folder, read_space(folder, space_dir), texts, words)
    return [means.first(WIDE_SIZE) for means in found]

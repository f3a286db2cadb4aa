"""Which words one side uses more than the other: in all their text, or around a target."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from langvar.analyses.phrases import queries as phrase_queries
from langvar.analyses.rankings import passes
from langvar.analyses.shifts import queries
from langvar.embed.context_rows import REACH
from langvar.measure.rates import log_ratios
from langvar.measure.shift_means import FEWEST_FOLDS
from langvar.measure.significance import benjamini_hochberg
from langvar.measure.strata import common_weights
from langvar.store.folder import Folder
from langvar.tokens import FOLDS
from langvar.uses import TooFewUses
from langvar.uses.comparisons import Comparison, between, described
from langvar.uses.corpus import Corpus
from langvar.uses.matching import Matcher, within
from langvar.uses.phrase_list import PhraseList
from langvar.uses.regrouping import Side, pooled
from langvar.uses.scan import StoredPassages, scan
from langvar.uses.target import Target
from langvar.uses.texts import TASK_BYTES, Text, extents, shares_by_slice
from langvar.uses.vocabulary import frequent_words, positions

#: Each task returns a count for every word and fold, so both are limited.
_MOST_WORDS, _MOST_TASKS = 200_000, 12
_FEWEST_USES_NEARBY = 10
#: Gives some passages' counts by word and fold. A last row makes each fold's sum its tokens.
_Count = Callable[[StoredPassages], np.ndarray]


def keyness(
    corpus: Corpus, a: Side, b: Side, control_for: str | None, of_phrases: bool = False
) -> pd.DataFrame:
    corpus.require_text("keyness")
    phrases = phrase_queries.phrases_of(corpus) if of_phrases else None
    corpus, a, b = pooled(corpus, a, b, control_for)
    comparison = between(corpus, list(corpus.texts), a, b, control_for)
    sizes = {name: corpus.texts[name].tokens for name in comparison.slices}
    return _ranked(corpus, comparison, sizes, None, corpus.run.catalog.min_count, phrases)


def contexts(
    corpus: Corpus, comparison: Comparison, target: Target, uses: Mapping[str, float]
) -> pd.DataFrame:
    """Keyness among the tokens within `REACH` of the target, which has `uses` in each slice."""
    return _ranked(corpus, comparison, uses, target, _FEWEST_USES_NEARBY)


def _ranked(
    corpus: Corpus,
    comparison: Comparison,
    sizes: Mapping[str, float],
    target: Target | None,
    least: int,
    phrases: pa.Table | None = None,
) -> pd.DataFrame:
    by_stratum = np.zeros((2, comparison.stratum_of.max() + 1))
    cells = comparison.side_of, comparison.stratum_of
    by_stratum[cells] = [sizes[name] for name in comparison.slices]
    weight_of = dict(zip(comparison.slices, common_weights(by_stratum)[cells], strict=True))
    side_of = dict(zip(comparison.slices, comparison.side_of, strict=True))
    texts = [corpus.texts[name] for name in comparison.slices if weight_of[name]]
    slices = [piece.stored for piece in extents(texts)]
    if phrases is None:
        words = frequent_words(corpus.run.folder, slices, least)[:_MOST_WORDS]
        counter = partial(_of_words, words, target)
    else:
        words = phrases["word"].combine_chunks()
        counter = partial(_of_phrases, PhraseList(phrases["parts"].to_pylist()))

    task = partial(_count, counter, ["marks"] * (phrases is not None), weight_of, side_of)
    counts, plain = np.zeros((2, len(words) + 1, FOLDS)), np.zeros((2, len(words) + 1), np.int64)
    for share in corpus.map("keyness", task, shares_by_slice(texts, _MOST_TASKS), TASK_BYTES):
        for side, (weighted, own) in share.items():
            counts[side] += weighted
            plain[side] += own

    tokens = counts.sum(axis=1)
    for name, folds in zip(comparison.sides, np.count_nonzero(tokens, axis=1), strict=True):
        if folds < FEWEST_FOLDS:
            what = f"uses of {target}" if target else "text"
            raise TooFewUses(
                f"{name} has {what} from too few units to judge chance by. That takes "
                f"{FEWEST_FOLDS} or more. Use wider slices, or a smaller --unit."
            )
    (kept,) = np.nonzero(plain[:, :-1].sum(axis=0) >= least)
    ratios = log_ratios(counts[:, kept], tokens)
    table = pd.DataFrame(
        {
            "word": words.take(kept).to_pandas(),
            "log_ratio": ratios.value,
            "low": ratios.low,
            "high": ratios.high,
            "p": ratios.p,
            "q": benjamini_hochberg(ratios.p),
            "count_a": plain[0, kept],
            "count_b": plain[1, kept],
        }
    )
    if not all(text.is_testable for text in texts):
        table[["low", "high", "p", "q"]] = np.nan
    table.attrs = described(corpus, comparison)
    surely = np.clip(0, ratios.low, ratios.high)
    return table.iloc[np.lexsort((-ratios.value, -surely))].reset_index(drop=True)


def _count(
    counter: Callable[[pa.Array], _Count],
    columns: list[str],
    weight_of: Mapping[str, float],
    side_of: Mapping[str, int],
    folder: Folder,
    texts: list[Text],
) -> dict[int, tuple[np.ndarray, np.ndarray]]:
    """By side: weighted counts by word and fold, and plain ones."""
    found: dict[int, Any] = {}
    for known, parts in scan(folder, texts, columns):
        count = counter(known)
        for number, rows in (one for whole in parts for one in whole.by_text()):
            counts, name = count(rows), texts[number].name
            weighted, plain = found.get(side_of[name], (0, 0))
            found[side_of[name]] = (
                weighted + weight_of[name] * counts,
                plain + counts.sum(axis=1).astype(np.int64),
            )
    return found


def _of_words(words: pa.Array, target: Target | None, known: pa.Array) -> _Count:
    size, matcher = len(words) + 1, target and Matcher(target, known)
    places = positions(known, words).astype(np.int64) % size

    def count(rows: StoredPassages) -> np.ndarray:
        lengths, counted = np.diff(rows.offsets), _near(matcher, rows) if matcher else slice(None)
        cells = places[rows.ids[counted]] * FOLDS + np.repeat(rows.folds, lengths)[counted]
        repeats = np.repeat(rows.repeats, lengths)[counted] if rows.stored.weighted else None
        return np.bincount(cells, repeats, size * FOLDS).reshape(size, FOLDS)

    return count


def _of_phrases(phrases: PhraseList, known: pa.Array) -> _Count:
    find, size = phrases.finder(known), len(phrases) + 1

    def count(rows: StoredPassages) -> np.ndarray:
        found, numbers = find(rows)
        cells, uses = numbers * FOLDS + rows.folds[found.rows], rows.repeats[found.rows]
        counts = np.bincount(cells, uses * rows.is_counted(found), size * FOLDS).reshape(size, -1)
        tokens = np.bincount(rows.folds, np.diff(rows.offsets) * rows.repeats, FOLDS)
        return np.vstack([counts[:-1], tokens - counts.sum(axis=0)])

    return count


def _near(matcher: Matcher, rows: StoredPassages) -> np.ndarray:
    """Which tokens are within reach of a use, and are no part of one."""
    found = matcher.find(rows.ids, rows.offsets, rows.run_ends)
    starts = np.maximum(found.starts - REACH, rows.offsets[found.rows])
    stops = np.minimum(found.stops + REACH, rows.offsets[found.rows + 1])
    return within(starts, stops, len(rows.ids)) & ~found.covered(len(rows.ids))


def beside_shifts(
    corpus: Corpus, a: Side, b: Side, control_for: str | None, of_phrases: bool = False
) -> pd.DataFrame:
    """The words that have both measures, in the order of their shifts and with its columns.

    It adds the `log_ratio` and its `keyness_q`, and the other columns that the figure takes.
    """
    asked = corpus, a, b, None, control_for
    shifts = (
        phrase_queries.ranked(*queries.compared(*asked)) if of_phrases else queries.table(*asked)
    )
    keys = keyness(corpus, a, b, control_for, of_phrases)
    named, keys = (
        keys.attrs,
        keys[["word", "log_ratio"]].assign(
            keyness_q=keys["q"],
            is_key=passes(keys),
            least_log_ratio=np.clip(
                0, *(keys[end].fillna(keys["log_ratio"]) for end in ("low", "high"))
            ),
        ),
    )
    words = shifts.merge(keys, on="word")
    words.attrs = named
    return words.assign(is_shifted=passes(words), least_shift=words["low"].fillna(words["shift"]))

"""Which words one side uses more than the other: in all their text, or around a target."""

from collections.abc import Mapping
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from langvar.analyses.comparisons import Comparison, between
from langvar.analyses.rankings import passes
from langvar.analyses.scanner import Scanner
from langvar.analyses.shifts import queries
from langvar.analyses.shifts.text import positions
from langvar.embed.context_rows import REACH
from langvar.hypotheses import TooFewUses
from langvar.hypotheses.stored_text import (
    TASK_BYTES,
    StoredPassages,
    read_rows,
    shares_of_tasks,
    stored_slices,
)
from langvar.hypotheses.target import Matcher, Target, within
from langvar.measure.rates import log_ratios
from langvar.measure.shift_means import FEWEST_FOLDS
from langvar.measure.significance import benjamini_hochberg
from langvar.measure.strata import common_weights
from langvar.store.folder import Folder
from langvar.store.slices import StoredSlice, read_vocabularies
from langvar.tokens import FOLDS

#: Each task returns a count for every word and fold, so both are limited.
_MOST_WORDS, _MOST_TASKS = 200_000, 8
_FEWEST_USES_NEARBY = 10


def keyness(scanner: Scanner, a: str, b: str, control_for: str | None) -> pd.DataFrame:
    stored = stored_slices(scanner.run, "keyness")
    comparison = between(scanner.run, list(stored), a, b, control_for)
    sizes = {name: stored[name].usable for name in comparison.slices}
    return _ranked(scanner, comparison, sizes, None, scanner.run.catalog.min_count)


def contexts(
    scanner: Scanner, comparison: Comparison, target: Target, uses: Mapping[str, float]
) -> pd.DataFrame:
    """Keyness among the tokens within `REACH` of the target, which has `uses` in each slice."""
    return _ranked(scanner, comparison, uses, target, _FEWEST_USES_NEARBY)


def _ranked(
    scanner: Scanner,
    comparison: Comparison,
    sizes: Mapping[str, float],
    target: Target | None,
    least: int,
) -> pd.DataFrame:
    by_stratum = np.zeros((2, comparison.stratum_of.max() + 1))
    cells = comparison.side_of, comparison.stratum_of
    by_stratum[cells] = [sizes[name] for name in comparison.slices]
    weight_of = dict(zip(comparison.slices, common_weights(by_stratum)[cells], strict=True))
    side_of = dict(zip(comparison.slices, comparison.side_of, strict=True))
    slices = [text for text in scanner.run.catalog.slices if weight_of.get(text.name)]
    words = frequent_words(scanner.run.folder, slices, least)

    sides = [[text for text in slices if side_of[text.name] == side] for side in (0, 1)]
    shares = [share for side in sides if side for share in shares_of_tasks(side, _MOST_TASKS)]
    task = partial(_count_words, words, target, weight_of)
    counts, plain = np.zeros((2, len(words) + 1, FOLDS)), np.zeros((2, len(words) + 1), np.int64)
    for share, found in zip(shares, scanner.map("keyness", task, shares, TASK_BYTES), strict=True):
        counts[side_of[share[0].name]] += found[0]
        plain[side_of[share[0].name]] += found[1]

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
    if not all(text.is_testable for text in slices):
        table[["low", "high", "p", "q"]] = np.nan
    surely = np.clip(0, ratios.low, ratios.high)
    return table.iloc[np.lexsort((-ratios.value, -surely))].reset_index(drop=True)


def frequent_words(folder: Folder, slices: list[StoredSlice], least: int) -> pa.Array:
    """Those with `least` uses in these slices together, the most used first."""
    totals = pa.table({"word": pa.array([], pa.large_string()), "count": pa.array([], pa.int64())})
    held: list[pa.Table] = []
    for number, vocabulary in enumerate(read_vocabularies(folder, slices), 1):
        held.append(vocabulary.select(totals.column_names))
        if sum(map(len, held)) > len(totals) or number == len(slices):
            groups = pa.concat_tables([totals, *held]).group_by("word", use_threads=False)
            totals, held = groups.aggregate([("count", "sum")]), []
            totals = totals.rename_columns({"count_sum": "count"})
    totals = totals.filter(pc.field("count") >= least)
    totals = totals.sort_by([("count", "descending"), ("word", "ascending")])
    return totals["word"][:_MOST_WORDS].combine_chunks()


def _count_words(
    words: pa.Array,
    target: Target | None,
    weight_of: Mapping[str, float],
    folder: Folder,
    slices: list[StoredSlice],
) -> tuple[np.ndarray, np.ndarray]:
    """Weighted counts by word and fold, and plain ones by word. A last row has all other words."""
    weighted, plain = np.zeros((len(words) + 1, FOLDS)), np.zeros(len(words) + 1, np.int64)
    for stored, vocabulary in zip(slices, read_vocabularies(folder, slices), strict=True):
        known = vocabulary["word"].combine_chunks()
        places = positions(known, words).astype(np.int64) % len(plain)
        matcher = target and Matcher(target, known)
        for rows in read_rows(folder, stored):
            lengths = np.diff(rows.offsets)
            counted = _near(matcher, rows) if matcher else slice(None)
            cells = places[rows.ids[counted]] * FOLDS + np.repeat(rows.folds, lengths)[counted]
            repeats = np.repeat(rows.repeats, lengths)[counted] if stored.weighted else None
            counts = np.bincount(cells, repeats, weighted.size).reshape(weighted.shape)
            weighted += weight_of[stored.name] * counts
            plain += counts.sum(axis=1).astype(np.int64)
    return weighted, plain


def _near(matcher: Matcher, rows: StoredPassages) -> np.ndarray:
    """Which tokens are within reach of a use, and are no part of one."""
    found = matcher.find(rows.ids, rows.offsets, rows.run_ends)
    starts = np.maximum(found.starts - REACH, rows.offsets[found.rows])
    stops = np.minimum(found.stops + REACH, rows.offsets[found.rows + 1])
    return within(starts, stops, len(rows.ids)) & ~found.covered(len(rows.ids))


def beside_shifts(scanner: Scanner, a: str, b: str, control_for: str | None) -> pd.DataFrame:
    """The words that have both measures, in the order of their shifts and with its columns.

    It adds the `log_ratio` and its `keyness_q`, and the other columns that the figure takes.
    """
    shifts = queries.table(scanner, a, b, None, control_for)
    keys = keyness(scanner, a, b, control_for)
    keys = keys[["word", "log_ratio"]].assign(
        keyness_q=keys["q"],
        is_key=passes(keys),
        least_log_ratio=np.clip(
            0, *(keys[end].fillna(keys["log_ratio"]) for end in ("low", "high"))
        ),
    )
    words = shifts.merge(keys, on="word")
    return words.assign(is_shifted=passes(words), least_shift=words["low"].fillna(words["shift"]))

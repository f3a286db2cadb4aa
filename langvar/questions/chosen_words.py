"""Shifts for the user's own list of words."""

import logging
import os
import re
from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyarrow as pa

from langvar.analyses.shifts import queries
from langvar.embed.context_rows import WIDE_SIZE
from langvar.errors import LangvarError, listing
from langvar.measure.shift_pairs import pair_shifts, products_of
from langvar.measure.significance import benjamini_hochberg
from langvar.questions.target_means import TargetMeans, shift_columns
from langvar.read.wordlists import read_text
from langvar.store.stored_run import StoredRun
from langvar.uses.comparisons import Comparison
from langvar.uses.corpus import Corpus
from langvar.uses.state import space_dir
from langvar.uses.target import Target, parse
from langvar.uses.target_uses import count_uses

#: A file, or the words themselves.
Words = str | os.PathLike[str] | Iterable[str]
#: What follows a word in a file of labelled words.
_SCORES = re.compile(r"(?:\s*[\t,;]\s*[-+]?[\d.]+)+\s*$|(?: +[-+]?\d*\.\d+)+\s*$")


def targets_of(run: StoredRun, words: Words) -> dict[str, Target]:
    """By the name that each has in a table. A bar pools forms, as in ``attack|attacks``."""
    if isinstance(words, str | os.PathLike):
        rows = [row for row in read_text(os.fspath(words)).splitlines() if row.strip()]
        has_scores = [bool(_SCORES.search(row)) for row in rows]
        has_header = len(rows) > 1 and not has_scores[0] and all(has_scores[1:])
        lines = (_SCORES.sub("", row) for row in rows[has_header:])
        words = [item for line in lines for item in re.split(r"[\t;]|,(?!\d)", line)]
    items = filter(None, (str(item).strip().strip('"') for item in words))
    parsed = {item: parse(run, item.split("|")) for item in items}
    if not parsed:
        raise LangvarError("The list of words is empty. Give a word or a phrase on each line.")
    return {target.word or item: target for item, target in parsed.items()}


def top_targets(run: StoredRun, ranking: pd.DataFrame, count: int) -> dict[str, Target]:
    return {word: parse(run, [word]) for word in ranking["word"][:count]}


def table(corpus: Corpus, comparison: Comparison, targets: dict[str, Target]) -> pd.DataFrame:
    """Every target has a row, and `q` is for this list. The plain words take one scan together."""
    plain = pa.array([name for name, one in targets.items() if one.word], pa.large_string())
    found = queries.ranked(corpus, comparison, plain)
    others = [_row(corpus, comparison, name, one) for name, one in targets.items() if not one.word]
    others += [{"word": name} for name in plain.to_pylist() if name not in set(found["word"])]
    rows = pd.concat([own for own in (found, pd.DataFrame(others)) if len(own)])
    rows = rows.reindex(columns=found.columns).astype({"slices": "Int64", "count": "Int64"})
    if lacking := rows["word"][rows["shift"].isna()].tolist():
        message = "No shift for %s: too few units use that in two of these slices."
        logging.getLogger("langvar").warning(message, listing(lacking))
    rows["q"] = benjamini_hochberg(rows["p"].to_numpy(float))
    rows = rows.sort_values(["low", "shift"], ascending=False, kind="stable", ignore_index=True)
    rows.attrs = found.attrs
    return rows


def _row(corpus: Corpus, comparison: Comparison, name: str, target: Target) -> dict[str, object]:
    uses, _ = count_uses(corpus, target, space_dir(corpus.run), False)
    means = TargetMeans.of(corpus, target, uses, None).of_sides(comparison)
    if (is_present := means.weight[0] > 0).sum() < 2:
        return {"word": name}
    wide = means.first(WIDE_SIZE)
    a, b = divmod(int(pair_shifts(wide, products_of(wide))[1].argmax()), len(is_present))
    counts = np.array([uses[one].counts.sum() for one in comparison.slices])
    return {
        "word": name,
        **{column: float(values[0]) for column, values in shift_columns(means).items()},
        "slices": is_present.sum(),
        "count": int(counts[is_present[comparison.side_of]].sum()),
        **dict(zip("ab", (comparison.sides[side] for side in sorted((a, b))), strict=True)),
    }

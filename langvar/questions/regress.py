"""A target's contexts, regressed on its documents' fields. `measure.regression` has the method.

One scan finds the values that its uses have, and a second sums their contexts.
"""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial, reduce

import numpy as np
import pandas as pd
import pyarrow as pa

from langvar.embed.context_rows import CONTEXT_SIZE
from langvar.embed.contexts import ContextSums
from langvar.errors import LangvarError, listing
from langvar.hashing import rekey
from langvar.measure import regression
from langvar.measure.regression import FoldSums
from langvar.measure.shift_means import FEWEST_FOLDS, divide
from langvar.questions.formula import RegressionDesign, parse_formula
from langvar.questions.target_means import shift_columns
from langvar.store.folder import Folder
from langvar.tokens import FOLDS, passages
from langvar.tokens.gather import places_of
from langvar.uses import TooFewUses, windows
from langvar.uses.corpus import Corpus
from langvar.uses.fields import DocumentField
from langvar.uses.matching import Matcher, Matches
from langvar.uses.regrouping import as_one
from langvar.uses.scan import StoredPassages, scan
from langvar.uses.selection import Label, combined
from langvar.uses.space import Space, read_space
from langvar.uses.state import space_dir
from langvar.uses.target import Target
from langvar.uses.target_uses import as_one_word, target_lookup
from langvar.uses.texts import TASK_BYTES, Text, shares_by_slice
from langvar.uses.vocabulary import positions

#: The centres are fitted to about this many uses of common words.
_CENTRE_USES = 400_000
_ROWS_AT_ONCE = 10_000
#: Each task returns sums that grow with the square of the coefficients.
_MOST_TASKS = 16
_log = logging.getLogger("langvar")


def regress(corpus: Corpus, target: Target, formula: str) -> pd.DataFrame:
    design, space = parse_formula(formula), space_dir(corpus.run)
    fields = [corpus.fields[one.field] for one in design.covariates]
    (text,) = (whole := as_one(corpus)).texts.values()
    shares = shares_by_slice([text], _MOST_TASKS)
    done = corpus.map("regress", partial(_tally, target, fields), shares, TASK_BYTES)
    keys = list(range(len(fields)))
    uses = pd.concat(done).groupby([*keys, "fold"], as_index=False).sum()

    design, lacks = design.fitted(uses[keys], uses["weight"].to_numpy())
    if lacking := [
        f"{uses['count'][own].sum():,} lack a {name}" for name, own in lacks.items() if own.any()
    ]:
        _log.warning(
            "Of %s uses, %s. They are left out.", f"{uses['count'].sum():,}", listing(lacking)
        )
    uses = uses[~lacks.any(axis=1)]
    products = reduce(np.add, (x.T @ (w * x) for x, w, _ in _rows(design, uses)))
    inverse, is_told_apart = regression.inverse_of(products)
    sizes, is_used, has_folds = _support(design, uses, inverse)
    _check_told_apart(design, is_told_apart | ~is_used)

    common = pa.array(corpus.common.words, pa.large_string())
    scanning = _Scanning(target, fields, design, inverse, space, common, _CENTRE_USES / text.tokens)
    (sums, of_common), *others = corpus.map("regress", scanning.sum, shares, 2 * TASK_BYTES)
    for more, more_common in others:
        sums += more
        of_common += more_common
    means = regression.coefficient_means(sums, sizes, of_common, text.is_testable)
    known = np.flatnonzero(is_told_apart & has_folds & means.weight.all(axis=1))
    if not len(known := known[known > 0]):
        raise TooFewUses(
            f"Too few units use {target} for this regression. A term takes {FEWEST_FOLDS} or "
            "more at each of its two levels. Pool it with other words, or use wider levels."
        )
    table = pd.DataFrame({"term": [name for _, name in design.columns]})
    table = table.join(pd.DataFrame(shift_columns(means.pick(known)), known, dtype=float))
    table.attrs["unit"] = whole.unit
    return table[1:].reset_index(drop=True)


def _rows(design: RegressionDesign, uses: pd.DataFrame) -> Iterator[tuple[np.ndarray, ...]]:
    """Some rows of the design matrix at a time, with their weights as a column, and their folds."""
    for start in range(0, len(uses), _ROWS_AT_ONCE):
        own = uses[start : start + _ROWS_AT_ONCE]
        labels = own[list(range(len(design.covariates)))].to_numpy().tolist()
        yield design.matrix(labels), own[["weight"]].to_numpy(), own["fold"].to_numpy()


def _support(
    design: RegressionDesign, uses: pd.DataFrame, inverse: np.ndarray
) -> tuple[np.ndarray, ...]:
    """The effective uses of each side; and for each column, whether any or enough folds have it."""
    sums, squares = np.zeros((2, 2 * len(inverse)))
    in_fold = np.zeros((FOLDS, len(inverse)), bool)
    for x, w, folds in _rows(design, uses):
        sides = regression.sides_of(x, inverse)
        sums, squares = sums + (w * sides).sum(axis=0), squares + (w * sides**2).sum(axis=0)
        np.logical_or.at(in_fold, folds, x != 0)
    has_folds = in_fold.sum(axis=0) >= FEWEST_FOLDS
    for at, one in enumerate(design.covariates):
        if one.levels and uses["fold"][uses[at] == one.levels[0]].nunique() < FEWEST_FOLDS:
            has_folds &= [one.name not in term.split(":") for term, _ in design.columns]
    return divide(sums**2, squares), in_fold.max(axis=0), has_folds


def _check_told_apart(design: RegressionDesign, is_fine: np.ndarray) -> None:
    columns = pd.DataFrame(design.columns, columns=["term", "name"]).assign(is_fine=is_fine)[1:]
    confused = columns[~columns["is_fine"]]
    if not columns.groupby("term")["is_fine"].any().all():
        raise LangvarError(
            f"{' and '.join(confused['term'].unique())} cannot be told apart: in these uses, one "
            "follows from the others. Leave one of them out."
        )
    if len(confused):
        _log.warning("These cannot be told apart, and are empty: %s.", listing([*confused["name"]]))


def _labels(
    fields: Sequence[DocumentField], part: StoredPassages, rows: np.ndarray
) -> tuple[np.ndarray, list[Label]]:
    kept = np.bincount(rows, minlength=len(part.table)) > 0
    codes, labels = combined([one.values(part.table, part.stored) for one in fields], kept)
    return codes[rows], labels


def _columns(fields: Sequence[DocumentField]) -> list[str]:
    return [name for one in fields for name in one.columns]


def _tally(
    target: Target, fields: Sequence[DocumentField], folder: Folder, texts: list[Text]
) -> pd.DataFrame:
    """The `count` and `weight` of the uses, by `fold` and by the value of each field."""
    keys, found = [*range(len(fields)), "fold"], []
    for words, parts in scan(folder, texts, _columns(fields)):
        matcher = Matcher(target, words)
        for part in parts:
            matches = matcher.find(part.ids, part.offsets, part.run_ends)
            rows, counts = np.unique(matches.rows[part.is_counted(matches)], return_counts=True)
            codes, labels = _labels(fields, part, rows)
            own = pd.DataFrame(labels, columns=keys[:-1], dtype=object).take(codes)
            repeats = part.repeats[rows]
            own = own.assign(
                fold=part.folds[rows], count=repeats * counts, weight=repeats * counts**0.5
            )
            found.append(own.groupby(keys, as_index=False).sum())
    return pd.concat(found).groupby(keys, as_index=False).sum()


@dataclass(frozen=True)
class _Scanning:
    target: Target
    fields: Sequence[DocumentField]
    design: RegressionDesign
    inverse: np.ndarray
    space_dir: str
    common: pa.Array
    #: The uses of common words to take for each token.
    rate: float

    def sum(self, folder: Folder, texts: list[Text]) -> tuple[FoldSums, FoldSums]:
        """For the target, and for the common words."""
        space, size = read_space(folder, self.space_dir), len(self.inverse)
        sums, common = (FoldSums.zeros(FOLDS, n * size, size, CONTEXT_SIZE) for n in (2, 1))
        for words, parts in scan(folder, texts, _columns(self.fields)):
            matcher, lookup = Matcher(self.target, words), target_lookup(space, words, self.target)
            is_common = positions(words, self.common) >= 0
            for part in parts:
                found = matcher.find(part.ids, part.offsets, part.run_ends)
                if len(rows := np.unique(found.rows)):
                    own = ContextSums(space.rows, 1, len(rows))
                    own.add(as_one_word(part, found, np.arange(len(rows)), len(words)), *lookup)
                    self._add(sums, part, rows, own.weights, own.sums[:, 0], True)
                self._add(common, part, *self._of_common(space, part, lookup[0], is_common), False)
        return sums, common

    def _add(
        self,
        sums: FoldSums,
        part: StoredPassages,
        rows: np.ndarray,
        weights: np.ndarray,
        contexts: np.ndarray,
        by_side: bool,
    ) -> None:
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            own = slice(start, start + _ROWS_AT_ONCE)
            codes, labels = _labels(self.fields, part, rows[own])
            x = self.design.matrix(labels)[codes]
            x[np.isnan(x).any(axis=1)] = 0
            t = regression.sides_of(x, self.inverse) if by_side else x
            sums.add(part.folds[rows[own]], t, weights[own] * x, contexts[own])

    def _of_common(
        self, space: Space, part: StoredPassages, row_of: np.ndarray, is_common: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """A sample of their uses, in which each word weighs alike: passages, weights, contexts.

        A context is measured from its word's own mean, as in `centre_of`.
        """
        starts = places_of(is_common, part.ids).astype(np.int64)
        rows = np.searchsorted(part.offsets, starts, "right") - 1
        uses = Matches(starts, starts + 1, rows)
        starts, _, rows = uses.pick(part.is_counted(uses))
        ids, size = part.ids[starts], passages.uses(part.table).sum()
        _, pairs, seen = np.unique(rows << 32 | ids, return_inverse=True, return_counts=True)
        repeats = part.repeats[rows] / np.sqrt(seen[pairs])
        counts = np.bincount(ids, repeats)[ids]
        chances = np.minimum(self.rate * size / len(self.common) * repeats / counts, 1)
        keys = passages.column(part.table, "key")[rows]
        drawn = rekey(keys, starts - part.offsets[rows]) / 2.0**64 < chances
        weights = (size * repeats / (counts + 1) / chances)[drawn, None]
        starts, rows, own = starts[drawn], rows[drawn], row_of[ids[drawn]]
        around = windows.windows(part.ids, part.offsets, starts, starts + 1, rows)
        found = windows.contexts(space.rows, np.where(around < 0, -1, row_of[around]), own)
        overall = space.means[positions(self.common, space.words)].mean(axis=0)
        return rows, weights, weights * (found - space.means[own] + overall)

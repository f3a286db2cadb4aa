"""A target's centred mean contexts: for each slice or level, and in pairs."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pandas as pd

from langvar.embed.context_rows import WIDE_SIZE
from langvar.errors import listing
from langvar.measure.estimates import position
from langvar.measure.shift import shift
from langvar.measure.shift_means import FEWEST_FOLDS, Means, centred, means_of
from langvar.measure.shift_pairs import pair_shifts, products_of
from langvar.measure.shift_significance import p_values
from langvar.read.slicing.variables import Variable
from langvar.uses import TooFewUses, comparisons
from langvar.uses.comparisons import Comparison
from langvar.uses.corpus import Corpus
from langvar.uses.courses import COURSE, course_of, line_numbers
from langvar.uses.state import space_dir
from langvar.uses.target import Target
from langvar.uses.target_uses import SliceUses

_PAIRS_AT_ONCE = 128
#: Gives columns from means of shape (pairs, 2).
Measure = Callable[[Means], dict[str, np.ndarray]]


def shift_columns(pairs: Means) -> dict[str, np.ndarray]:
    found = shift(pairs.first(WIDE_SIZE))
    low, high = found.interval()
    return {"shift": found.value, "low": low, "high": high, "p": p_values(pairs, found)}


@dataclass(frozen=True)
class TargetMeans:
    corpus: Corpus
    target: Target
    uses: Mapping[str, SliceUses]
    #: The slices that have a centre, and the target's means in them, of shape (1, slices).
    names: list[str]
    cells: Means
    #: The variable whose levels are the sides, and the one controlled for. None for slices.
    variables: tuple[Variable, Variable] | None

    @classmethod
    def of(
        cls,
        corpus: Corpus,
        target: Target,
        uses: Mapping[str, SliceUses],
        variables: tuple[Variable, Variable] | None,
    ) -> "TargetMeans":
        space_dir(corpus.run)
        names = corpus.compared
        sums = np.stack([uses[name].sums for name in names], axis=1)[:, None]
        weights = np.stack([uses[name].weights for name in names], axis=1)[:, None]
        is_testable = np.array([uses[name].is_testable for name in names])
        cells = centred(means_of(sums, weights, is_testable), corpus.centres(names).of(np.newaxis))
        return cls(corpus, target, uses, names, cells, variables)

    def uncontrolled(self) -> "TargetMeans":
        return replace(self, variables=None)

    def by_side(self) -> tuple[Comparison, Means]:
        """Every slice or level, and means of shape (sides,)."""
        comparison = comparisons.of_slices(self.names)
        if self.variables:
            comparison = comparisons.of_levels(
                *self.variables, self.variables[0].levels, self.names
            )
        means = self.of_sides(comparison).pick(0)
        if not means.weight.any():
            raise self._too_few(self.names)
        return comparison, means

    def positions(self, axis: np.ndarray) -> pd.DataFrame:
        comparison, means = self.by_side()
        found = position(means.first(WIDE_SIZE), axis)
        values = np.where(means.weight > 0, [found.value, *found.interval()], np.nan).clip(-1, 1)
        columns = dict(zip(("position", "low", "high"), values.astype(float), strict=True))
        return pd.DataFrame({"slice": comparison.sides, **columns})

    def course(self) -> pd.DataFrame:
        """`slice, count` and `COURSE`, one timeline after another."""
        lines, wide = (
            np.array(line_numbers(self.corpus.timelines, self.names)),
            self.cells.first(WIDE_SIZE),
        )
        values = course_of(wide, pair_shifts(wide, products_of(wide))[0], lines[None])[:, 0]
        counts = [int(self.uses[name].counts.sum()) for name in self.names]
        rows = pd.DataFrame({"slice": self.names, "count": counts})
        rows[list(COURSE)] = values.T.astype(float)
        return rows.iloc[np.argsort(lines, kind="stable")].reset_index(drop=True)

    def between(self, a: str, b: str) -> Means:
        """Of shape (1, 2), for two slices or two levels."""
        control_for = self.variables and self.variables[1].name
        comparison = comparisons.between(self.corpus, self.names, a, b, control_for)
        means = self.of_sides(comparison)
        if not means.weight.all():
            raise self._too_few(comparison.slices)
        return means

    def by_pair(self, measure: Measure, pairs: list[tuple[str, str]] | None = None) -> pd.DataFrame:
        """`a, b` and the measure, for these pairs of slices or all, if they have enough uses."""
        batches = self._of_levels() if self.variables and pairs is None else self._of_slices(pairs)
        rows = [
            pd.DataFrame(sides, columns=["a", "b"]).join(pd.DataFrame(measure(means), dtype=float))
            for sides, means in batches
        ]
        if not rows:
            raise self._too_few([name for pair in pairs or () for name in pair] or self.names)
        return pd.concat(rows, ignore_index=True)

    def _of_slices(
        self, pairs: list[tuple[str, str]] | None
    ) -> Iterator[tuple[list[tuple[str, str]], Means]]:
        number = {self.names[at]: at for at in np.flatnonzero(self.cells.weight[0])}
        wanted = combinations(number, 2) if pairs is None else pairs
        known = [(a, b) for a, b in wanted if a in number and b in number]
        for start in range(0, len(known), _PAIRS_AT_ONCE):
            batch = known[start : start + _PAIRS_AT_ONCE]
            yield batch, self.cells.pick(0, np.array([[number[a], number[b]] for a, b in batch]))

    def _of_levels(self) -> Iterator[tuple[list[tuple[str, str]], Means]]:
        assert self.variables
        variable, other = self.variables
        names = [self.names[at] for at in np.flatnonzero(self.cells.weight[0])]
        used = {variable.level_of[name] for name in names}
        for a, b in combinations([level for level in variable.levels if level in used], 2):
            means = self.of_sides(comparisons.of_levels(variable, other, [a, b], names))
            if means.weight.all():
                yield [(a, b)], means

    def of_sides(self, comparison: Comparison) -> Means:
        numbers = pd.Index(self.names).get_indexer(comparison.slices)
        return comparison.of_sides(self.cells.pick(slice(None), numbers))

    def _too_few(self, names: list[str]) -> TooFewUses:
        ordered = sorted(dict.fromkeys(names), key=lambda name: -self.uses[name].units)
        uses = [self.uses[name] for name in ordered]
        if not any(own.weights.any() for own in uses) and all(own.counts.any() for own in uses):
            return TooFewUses(
                f"{self.target} leaves no known word around its uses, so they have no context. To "
                "compare whole slices, give no target."
            )
        units = listing([f"{self.uses[name].units:,} in {name}" for name in ordered], 6)
        return TooFewUses(
            f"Too few units use {self.target} to compare its contexts: {units}. That takes "
            f"{FEWEST_FOLDS} or more, in different folds, in each of two slices. Pool it with "
            "other words or use a pattern, or run again with wider slices."
        )

"""The object that `Result.study` returns."""

import logging
from collections import Counter
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from langvar.analyses import comparisons
from langvar.analyses.scanner import Scanner
from langvar.analyses.shifts.space import Space, read_space
from langvar.analyses.shifts.state import space_dir, state_of
from langvar.analyses.shifts.usage import Candidates
from langvar.embed.context_rows import WIDE
from langvar.errors import LangvarError
from langvar.hypotheses import axes, contrasts, frequency, keyness, uses
from langvar.hypotheses.axes import Pole
from langvar.hypotheses.concordance import concordance
from langvar.hypotheses.contrasts import Pair, columns_of
from langvar.hypotheses.stored_text import stored_slices
from langvar.hypotheses.target import Target, as_asked, fits, parse, unused
from langvar.hypotheses.target_means import TargetMeans, shift_columns
from langvar.measure.estimates import position_difference
from langvar.measure.shift import shift

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


class Study:
    """One target in a finished run, from all its uses. Get one from `Result.study`.

    `low` and `high` bound a 95% interval. No `p` is corrected for other targets or pairs. With
    `control_for`, the levels of the run's other variable take the place of slices in `slices`,
    `pairs`, `neighbours` and the axes.
    """

    def __init__(self, scanner: Scanner, target: Target, control_for: str | None) -> None:
        run = scanner.run
        self._scanner, self._run, self._target = scanner, run, target
        self._stored = stored_slices(run, "a study")
        self._control_for = control_for
        self._variables = None
        if control_for is not None:
            self._variables = comparisons.compared_and_controlled(run, control_for)
        space = state_of(run).space_dir if "shifts" in run.catalog.outputs else None
        self._uses = uses.scan(scanner, target, space, keeps_units=bool(self._variables))
        forms = list({form for own in self._uses.values() for form in own.forms})
        if missing := unused(run, target, forms):
            if not forms:
                raise LangvarError(missing)
            logging.getLogger("langvar").warning("%s", missing)

    def __repr__(self) -> str:
        return f"<langvar study of {self._target}: {self.forms['count'].sum():,} uses>"

    @cached_property
    def forms(self) -> pd.DataFrame:
        """What the target matched, most used first: `form, count`.

        With ``tokens.examples=false``, a phrase is given as it was asked for, with its patterns.
        """
        counts: Counter[str] = Counter()
        for own in self._uses.values():
            forms = list(own.forms)
            shown = forms if self._run.shows_text else as_asked(self._target, forms)
            for form, count in zip(shown, own.forms.values(), strict=True):
                counts[form] += count
        rows = sorted(counts.items(), key=lambda item: (-item[1], item[0]))
        return pd.DataFrame(rows, columns=["form", "count"])

    @cached_property
    def slices(self) -> pd.DataFrame:
        """A row a slice: `slice, count`, the `units` that use it, and `per_million, low, high`."""
        if self._variables:
            return frequency.by_level(self._uses, *self._variables)
        return frequency.by_slice(self._uses)

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """A row for each pair of slices that both use it enough: `a, b, shift, low, high, p`."""
        return self._means.by_pair(shift_columns)

    def neighbours(self, count: int = 10) -> pd.DataFrame:
        """The words whose contexts are most like the target's: `slice, neighbours`."""
        candidates, (sides, means) = Candidates(self._space), self._means.by_side()
        allowed = np.zeros((len(sides.sides), len(candidates.words)), bool)
        for name, side in zip(sides.slices, sides.side_of, strict=True):
            allowed[side] |= self._uses[name].in_use
        for token in {token for phrase in self._target.phrases for token in phrase}:
            allowed &= ~fits(token, candidates.words)
        allowed &= means.weight[:, None] > 0
        found = [
            candidates.nearest(mean[None], own, max(count, 0))[0].as_py()
            for mean, own in zip(means.mean, allowed, strict=True)
        ]
        return pd.DataFrame({"slice": sides.sides, "neighbours": found})

    def axis(self, first: Pole, second: Pole) -> pd.DataFrame:
        """Where it stands between two lists of words: `slice, position, low, high`.

        The position is a cosine, and positive is towards `first`. It is empty in a slice with too
        few uses.
        """
        return self._means.positions(self._direction(first, second))

    def axis_pairs(self, first: Pole, second: Pole) -> pd.DataFrame:
        """The position in `a` less that in `b`: `a, b, difference, low, high, p`."""
        direction = self._direction(first, second)
        return self._means.by_pair(
            lambda pairs: columns_of(
                position_difference(pairs.first(WIDE), direction), "difference"
            )
        )

    def contrast(self, first: Pair, second: Pair) -> pd.DataFrame:
        """Its shift in the first pair less that in the second: `difference, low, high, p`."""
        return contrasts.contrast(
            first, second, lambda a, b: shift(self._means.between(a, b).first(WIDE))
        )

    def contexts(self, a: str, b: str) -> pd.DataFrame:
        """The words within ten tokens of it, with the columns and the order of `Result.keyness`."""
        comparison = comparisons.between(self._run, list(self._stored), a, b, self._control_for)
        counts = {name: own.counts.sum() for name, own in self._uses.items()}
        return keyness.contexts(self._scanner, comparison, self._target, counts)

    def concordance(self, slice: str | None = None, *, limit: int | None = None) -> pd.DataFrame:
        """Its uses in a slice, in a level, or everywhere: `slice, left, match, right, source`.

        A run keeps only a sample of its text as written. Those uses come first, with the `source`
        ``text``, and the others have ``tokens``. `limit` takes so many from each slice, at random.
        """
        names = list(self._stored)
        if slice is not None:
            names = comparisons.slices_named(self._run, names, slice, self._control_for)
        used = [self._stored[name] for name in names if self._uses[name].units]
        return concordance(self._scanner, self._target, used, limit)

    def plot(
        self, a: str | None = None, b: str | None = None, *, ax: "Axes | None" = None
    ) -> "Figure":
        """Its shift with its interval, as a matplotlib Figure.

        With groups and times, that is the gap between the groups `a` and `b` over time: by default
        between the group that uses it most and each of the next three. With times alone, it is the
        shift from the slice `a`, by default the first. Otherwise the pairs are listed.
        """
        from langvar.hypotheses import figures

        return figures.shifts(self._run, self._means, a, b, ax)

    def plot_axis(self, first: Pole, second: Pole, *, ax: "Axes | None" = None) -> "Figure":
        """Its position on an `axis` with its interval, over time if there is one."""
        from langvar.hypotheses import figures

        ends = [str(parse(self._run, pole)) for pole in (first, second)]
        return figures.positions(self._run, self._means, self._direction(first, second), ends, ax)

    @cached_property
    def _space(self) -> Space:
        return read_space(self._run.folder, space_dir(self._run))

    @cached_property
    def _means(self) -> TargetMeans:
        return TargetMeans.of(self._run, self._target, self._uses, self._variables)

    def _direction(self, first: Pole, second: Pole) -> np.ndarray:
        return axes.direction(self._run, self._space, first, second)

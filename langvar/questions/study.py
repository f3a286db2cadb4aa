"""The object that `Result.study` returns."""

import logging
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from langvar.embed.context_rows import WIDE_SIZE
from langvar.errors import LangvarError
from langvar.measure.estimates import position_difference
from langvar.measure.shift import LIMIT, Shift, shift
from langvar.measure.shift_means import FEWEST_FOLDS
from langvar.questions import axes, contrasts, frequency, keyness
from langvar.questions.axes import Pole
from langvar.questions.concordance import Concordance
from langvar.questions.contrasts import Pair, columns_of
from langvar.questions.target_means import TargetMeans, shift_columns
from langvar.read.slicing.variables import group_and_time
from langvar.uses import TooFewUses, comparisons
from langvar.uses.corpus import Corpus
from langvar.uses.neighbours import Candidates
from langvar.uses.regrouping import REST, Side, members, pooled
from langvar.uses.state import state_of
from langvar.uses.target import Target, as_asked, fits, parse, unused
from langvar.uses.target_uses import count_uses
from langvar.uses.texts import Text
from langvar.uses.vocabulary import well_used

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from langvar.questions.contextual import Model
    from langvar.questions.senses import Seeds, Senses


class Study:
    """One target in a finished run, from all its uses. Get one from `Result.study`.

    `low` and `high` bound a 95% interval. No `p` is corrected for other targets or pairs. With
    `control_for`, the levels of the run's other variable take the place of slices in `slices`,
    `pairs`, `neighbours` and the axes.
    """

    def __init__(self, corpus: Corpus, target: Target, control_for: str | None) -> None:
        corpus.require_text("a study")
        self._corpus, self._run, self._target = corpus, corpus.run, target
        self._control_for, self._variables = control_for, None
        self._pooled: dict[tuple[str, str], Self] = {}
        if control_for is not None:
            self._variables = comparisons.compared_and_controlled(corpus, control_for)
        space = state_of(self._run).space_dir if "shifts" in self._run.catalog.outputs else None
        self._uses, self._forms = count_uses(corpus, target, space, bool(self._variables))
        if missing := unused(self._run, target, list(self._forms)):
            if not self._forms:
                raise LangvarError(missing)
            logging.getLogger("langvar").warning("%s", missing)

    def __repr__(self) -> str:
        return f"<langvar study of {self._target}: {self.forms['count'].sum():,} uses>"

    @property
    def unit(self) -> str:
        """What its intervals and tests take to be independent, such as ``author``."""
        return self._corpus.unit

    @cached_property
    def forms(self) -> pd.DataFrame:
        """What the target matched, most used first: `form, count`.

        With ``tokens.examples=false``, a phrase is given as it was asked for, with its patterns.
        """
        counts, forms = Counter[str](), list(self._forms)
        shown = forms if self._run.shows_text else as_asked(self._target, forms)
        for form, count in zip(shown, self._forms.values(), strict=True):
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

    def between(
        self, a: Side | None = None, b: Side | None = None, *, axis: tuple[Pole, Pole] | None = None
    ) -> pd.DataFrame:
        """The rows of `pairs`, or of `axis_pairs`, for two slices or two levels.

        With two variables and no names, those whose slices differ in the group alone.
        """
        study, a, b = self._with_sides(a, b)
        if study is not self:
            return study.between(a, b, axis=axis)
        corpus, pairs = self._corpus, self.axis_pairs(*axis) if axis else self.pairs
        variables = not self._variables and (group_and_time(corpus.variables) or corpus.variables)
        if a is None and b is None:
            if variables and len(own := comparisons.sharing(pairs, variables[1])):
                order = own[["a", "b"]].map(variables[0].level_of.get).sort_values(["a", "b"])
                return own.loc[order.index]
            return pairs
        sides = comparisons.between(corpus, list(corpus.texts), a, b, self._control_for)
        if variables and sides.within:
            variable, other = comparisons.variable_with(corpus, sides.sides)
            rows = comparisons.gaps_between(pairs, variable, other, *sides.sides)
        else:
            rows = pairs[pairs[["a", "b"]].isin(sides.sides).all(axis=1)]
        if rows.empty:
            raise TooFewUses(
                f"A shift takes {FEWEST_FOLDS} units or more that use the target in a slice, for "
                f"both {a} and {b}. Pool it with other words, or use wider slices."
            )
        return rows

    def slices_of(self, a: Side, b: Side) -> list[list[str]]:
        """The names in `slices` that each of two sides stands for."""
        names, variables = (
            self.slices["slice"].tolist(),
            [] if self._variables else self._corpus.variables,
        )
        sides = [set(members(self._corpus, side)) for side in (a, b)]
        found = [
            [name for name in names if side & {name, *(one.level_of[name] for one in variables)}]
            for side in sides
        ]
        rest = [name for name in names if name not in (*found[0], *found[1])]
        return [own if side else rest for side, own in zip(sides, found, strict=True)]

    @cached_property
    def surest_pair(self) -> tuple[str, str]:
        """The two of `between()` that differ most surely."""
        pairs = self.between()
        return tuple(pairs.loc[pairs["low"].fillna(pairs["shift"] - LIMIT).idxmax(), ["a", "b"]])

    @cached_property
    def course(self) -> pd.DataFrame:
        """Its shift from the slice before and from the first, for slices in time order.

        `slice, count, from_previous, shift, low, high`. With two variables, each group has its own.
        """
        self._corpus.require_times()
        return self._means.course()

    def neighbours(self, count: int = 10) -> pd.DataFrame:
        """The words whose contexts are most like the target's: `slice, neighbours`."""
        corpus = self._corpus
        candidates, (sides, means) = Candidates(corpus.space), self._means.by_side()
        allowed = np.zeros((len(sides.sides), len(candidates.words)), bool)
        in_use = well_used(self._run.folder, [corpus.texts[name] for name in sides.slices])
        for (words, _), side in zip(in_use, sides.side_of, strict=True):
            allowed[side] |= corpus.space.has_among(words)
        allowed &= ~fits((token for one in self._target.phrases for token in one), candidates.words)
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
                position_difference(pairs.first(WIDE_SIZE), direction), "difference"
            )
        )

    def contrast(self, first: Pair, second: Pair) -> pd.DataFrame:
        """Its shift in the first pair less that in the second: `difference, low, high, p`."""

        def shift_of(*sides: Side) -> Shift:
            study, a, b = self._with_sides(*sides)
            return shift(study._means.between(a, b).first(WIDE_SIZE))

        return contrasts.contrast(first, second, shift_of)

    def contexts(self, a: Side, b: Side) -> pd.DataFrame:
        """The words within ten tokens of it, with the columns and the order of `Result.keyness`."""
        study, a, b = self._with_sides(a, b)
        if study is not self:
            return study.contexts(a, b)
        comparison = comparisons.between(self._corpus, list(self._uses), a, b, self._control_for)
        return keyness.contexts(self._corpus, comparison, self._target, self._counts)

    def regress(self, formula: str) -> pd.DataFrame:
        """What each field adds to its contexts, with the others held constant.

        Parameters
        ----------
        formula
            Kept fields, the run's variables or the time, as in ``"party + gender + age"``. A field
            of numbers is taken as one, unless it is written ``C(year)``. ``C(party, "PP")`` sets
            the reference level, ``a * b`` adds an interaction, and ``log(age)`` a logarithm.

        Returns
        -------
        `term, shift, low, high, p`: a row for each level against the most used one, and for one
        standard deviation of each number. A level that few units use has no values.
        """
        from langvar.questions.regress import regress

        return regress(self._corpus, self._target, formula)

    def concordance(self, slice: Side | None = None, *, limit: int | None = None) -> pd.DataFrame:
        """Its uses as written: in a slice, a level or a list of them, or everywhere.

        `slice, left, match, right, source`, then the `document`'s id, its `date` and its kept
        fields. `limit` takes so many from each slice, at random. The `source` is ``text``, or
        ``tokens`` for n-grams and for most lines of a run of format 3.
        """
        lines = Concordance(self._corpus, self._target)
        return lines.whole(self._texts_of(slice), self._counts, limit).drop(columns="order")

    def iter_concordance(
        self, slice: Side | None = None, *, limit: int | None = None
    ) -> Iterator[pd.DataFrame]:
        """The lines of `concordance` in parts, so that they need not all fit in memory."""
        lines = Concordance(self._corpus, self._target)
        frames = lines.frames(self._texts_of(slice), self._counts, limit)
        return (rows.drop(columns="order") for rows in frames)

    def senses(
        self,
        k: int | None = None,
        *,
        seeds: "Seeds | None" = None,
        coded: Any = None,
        model: "Model | None" = None,
    ) -> "Senses":
        """What it means in each slice: its senses, with their labels and shares.

        Parameters
        ----------
        k
            The number of senses. By default there are as many as its uses clearly show, or one.
        seeds
            Your own senses, each named by a few words that go with it, as in
            ``{"weather": "warming, carbon", "mood": "trust, political"}``.
        coded
            A sheet from `Senses.sample` with its `sense` filled in, as a file or a DataFrame. The
            other uses are classified from it, and the shares are corrected for the errors.
        model
            Use a contextual model's vectors, for a sample of the uses: True for the default model,
            a name on the Hugging Face hub, or a folder. It needs the extra ``models``.
        """
        from langvar.questions.senses import Senses

        counts = {name: own.counts for name, own in self._uses.items()}
        return Senses(self._corpus, self._target, counts, k, seeds, coded, model)

    def plot(
        self, a: Side | None = None, b: Side | None = None, *, ax: "Axes | None" = None
    ) -> "Figure":
        """Its shift with its interval, as a matplotlib Figure.

        With groups and times, that is the gap between the groups `a` and `b` over time: by default
        between the group that uses it most and each of the next three. With times alone, it is the
        shift from the slice `a`, by default the first. Otherwise the pairs are listed. For just one
        pair, its shift is the title of the context words that tell the two apart.
        """
        from langvar.questions import figures

        study, a, b = self._with_sides(a, b)
        if a is not None and b is not None and not figures.are_groups(study._corpus, a, b):
            return figures.pair(
                str(self._target), study._means.between(a, b), study.contexts(a, b), ax
            )
        return figures.shifts(study._means, a, b, ax)

    def plot_axis(self, first: Pole, second: Pole, *, ax: "Axes | None" = None) -> "Figure":
        """Its position on an `axis` with its interval, over time if there is one."""
        from langvar.questions import figures

        ends = [str(parse(self._run, pole)) for pole in (first, second)]
        return figures.positions(self._means, self._direction(first, second), ends, ax)

    def _texts_of(self, slice: Side | None) -> list[Text]:
        """Those that use the target."""
        corpus, names = self._corpus, list(self._uses)
        if slice is not None:
            given = members(corpus, slice) or [REST]
            named = [
                comparisons.slices_named(corpus, names, one, self._control_for) for one in given
            ]
            names = [name for name in names if any(name in own for own in named)]
        return [corpus.texts[name] for name in names if self._uses[name].units]

    def _with_sides(self, a: Side | None, b: Side | None) -> tuple[Self, Any, Any]:
        """A study in which each side is one slice or level, and their names there."""
        corpus, a, b = pooled(self._corpus, a, b, self._control_for)
        if corpus is self._corpus:
            return self, a, b
        if (a, b) not in self._pooled:
            control_for = self._control_for if corpus.variables else None
            self._pooled[a, b] = type(self)(corpus, self._target, control_for)
        return self._pooled[a, b], a, b

    @property
    def _counts(self) -> dict[str, float]:
        return {name: own.counts.sum() for name, own in self._uses.items()}

    @cached_property
    def _means(self) -> TargetMeans:
        return TargetMeans.of(self._corpus, self._target, self._uses, self._variables)

    def _direction(self, first: Pole, second: Pole) -> np.ndarray:
        return axes.direction(self._run, self._corpus.space, first, second)

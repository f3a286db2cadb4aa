"""The gap between two sides, over time or any other variable: partisanship, and shift."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from langvar.analyses.partisanship import tasks
from langvar.analyses.partisanship.features import KINDS, Features
from langvar.analyses.phrases.queries import phrases_of, require_phrases
from langvar.errors import LangvarError, listing
from langvar.questions.whole_slices import shifts_of_pairs
from langvar.read.slicing.variables import Variable
from langvar.uses import comparisons
from langvar.uses.corpus import Corpus
from langvar.uses.function_words import COMMONEST, function_words
from langvar.uses.regrouping import REST, Side, joined, members, viewed
from langvar.uses.texts import extents
from langvar.uses.vocabulary import frequent_words, is_ordinary

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_PHRASES_A_SIDE, _SPELLED_WORDS = 50, 200_000


class Gap:
    def __init__(self, corpus: Corpus, a: Side, b: Side, over: str | None, features: str) -> None:
        corpus.require_text("partisanship")
        if features not in KINDS:
            raise LangvarError(f"features cannot be {features!r}. Choose from {listing(KINDS)}.")
        if corpus.run.has_ngrams:
            raise LangvarError("Partisanship needs each speaker's own counts, which n-grams lack.")
        given = [members(corpus, side) for side in (a, b)]
        self._sides = [" + ".join(side) or REST for side in given]
        self._features = Features(features, phrases_of(corpus) if features == "phrases" else None)
        self._corpus, self._over = _with_variable(corpus, given, over)
        sides, level_of = _slices_of(self._corpus, given), self._over.level_of if self._over else {}
        self._levels = {}
        for level in self._over.levels if self._over else ["all"]:
            texts = [
                [self._corpus.texts[name] for name in side if level_of.get(name, level) == level]
                for side in sides
            ]
            if all(texts):
                self._levels[level] = tasks.Level(*texts)
        if not self._levels:
            raise LangvarError(
                f"No {over} has text from both {' and '.join(self._sides)}. Give --over another "
                "variable, or leave it out."
            )
        self._found = tasks.measure(self._corpus.map, self._features, self._levels)
        if self._found.table["partisanship"].isna().all():
            raise LangvarError(
                f"Partisanship takes two units or more on each side (by {self._corpus.unit}) that "
                f"share some {features}. Use wider sides or levels, or a smaller --unit."
            )

    @property
    def table(self) -> pd.DataFrame:
        rows = self._found.table.copy()
        rows.attrs = {"sides": self._sides, "unit": self._corpus.unit}
        return rows

    @cached_property
    def phrases(self) -> pd.DataFrame:
        run, leaders = self._corpus.run, self._found.leaders.query("contribution > 0")
        if self._features.kind == "bigrams" and not run.shows_text:
            require_phrases(run)
        stored = [piece.stored for piece in extents(list(self._corpus.texts.values()))]
        words = frequent_words(run.folder, stored, 2)[:_SPELLED_WORDS]
        stop_words = function_words(run.catalog.tokenizer, words[:COMMONEST].to_pylist())
        tokens = self._features.tokens(leaders.index.to_numpy(np.uint64), words)
        rows = leaders.assign(
            side=np.where(leaders["lean"] > 0, *self._sides),
            phrase=[" ".join(own) if own and stop_words.isdisjoint(own) else "" for own in tokens],
        )
        rows = rows[is_ordinary(rows["phrase"])].groupby("side").head(_PHRASES_A_SIDE)
        rows = rows.sort_values("lean", key=lambda lean: lean <= 0, kind="stable")
        rows = rows[["side", "phrase", "contribution", "count_a", "count_b"]]
        return rows.astype({"count_a": int, "count_b": int}).reset_index(drop=True)

    def plot(self) -> "Figure":
        from langvar.plots import estimates

        table = self._found.table.set_index("level")
        pairs = [[joined(list(side)) for side in level] for level in self._levels.values()]
        shifts = shifts_of_pairs(self._corpus, pairs).set_axis(table.index)
        times = self._over and self._over.times
        levels = self._over.levels if self._over and times else table.index.tolist()
        return estimates.gap(levels, times or None, table, shifts, " and ".join(self._sides))


def _with_variable(
    corpus: Corpus, sides: list[list[str]], over: str | None
) -> tuple[Corpus, Variable | None]:
    """A corpus whose groups are each on one side and at one level."""
    if over is None:
        return corpus, None
    named = [name for side in sides for name in side]
    of_sides = corpus.by[0]
    if corpus.variables and named:
        of_sides = comparisons.variable_with(corpus, named)[0]
    if of_sides.name.casefold() == over.strip().casefold():
        raise LangvarError(f"The sides are levels of {over}, so --over needs another variable.")
    for one in corpus.variables:
        if one.name.casefold() == over.strip().casefold():
            return corpus, one
    corpus = viewed(corpus, [of_sides.name, over], None, None, None)
    return corpus, corpus.by[1]


def _slices_of(corpus: Corpus, sides: list[list[str]]) -> list[list[str]]:
    names = list(corpus.texts)
    found = [
        [name for one in side for name in comparisons.slices_named(corpus, names, one)]
        for side in sides
    ]
    named = [*found[0], *found[1]]
    if not named or len(set(named)) < len(named):
        raise LangvarError("Name two sides that share no slice. One of them may be the rest.")
    if len(named) == len(names) and not all(sides):
        raise LangvarError(f"Nothing is left beside {listing(named)} to be the rest.")
    return [own or [name for name in names if name not in named] for own in found]

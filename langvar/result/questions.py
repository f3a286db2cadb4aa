"""The questions that can be put to a run's text, in its own slices or in other groups."""

from collections.abc import Iterable, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import pandas as pd

from langvar.read.slicing.variables import both
from langvar.uses.corpus import Corpus
from langvar.uses.regrouping import Side, viewed

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from langvar.questions.chosen_words import Words
    from langvar.questions.contextual import Model
    from langvar.questions.gap import Gap
    from langvar.questions.study import Study


class Questions:
    """What a `Result` and its views have in common. Nothing here reads the inputs or trains."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus, self._run = corpus, corpus.run
        self._latest_gap: dict[str, Gap] = {}

    @property
    def unit(self) -> str:
        """What intervals and tests take to be independent, such as ``author``."""
        return self._corpus.unit

    def view(
        self,
        by: str | Sequence[str] | None = None,
        where: str | Sequence[str] | None = None,
        mentions: str | Iterable[str] | None = None,
        join: Any = None,
        *,
        client: Any = None,
    ) -> "View":
        """The same text in other groups, or only some of it, to put the same questions to.

        Parameters
        ----------
        by
            One or two of: a kept field, a joined column, a variable of the run, ``year``,
            ``decade`` or ``month``. By default the groups stay as they are.
        where
            A condition on such a field, as in ``"party=PP,Vox"`` or ``"year>=2015"``, or a list of
            conditions that must all hold.
        mentions
            A target, as for `study`. Only documents that use it are taken.
        join
            A file or a DataFrame whose columns are added. One is named for a kept field, the
            documents' id, or the unit.
        client
            Where this and the view's questions read the tokens, as for `shifts`.
        """
        return View(viewed(self._corpus.on(client), by, where, mentions, join))

    @cached_property
    def slice_shifts(self) -> pd.DataFrame:
        """A row a pair: `a, b, shift`, its 95% interval `low, high`, and `p`.

        It uses all the text, and has the slices that are too small for a model too.
        """
        return self.slice_pairs()

    def slice_pairs(
        self,
        a: Side | None = None,
        b: Side | None = None,
        *,
        within: str | Sequence[str] | None = None,
        client: Any = None,
    ) -> pd.DataFrame:
        """The rows of `slice_shifts` for two sides or within a group, as in `shifts`."""
        from langvar.questions.whole_slices import pairs_among

        return pairs_among(self._corpus.on(client), a, b, within)

    def shifts(
        self,
        a: Side | None = None,
        b: Side | None = None,
        *,
        within: str | Sequence[str] | None = None,
        control_for: str | None = None,
        phrases: bool = False,
        words: "Words | None" = None,
        model: "Model | None" = None,
        graded_words: int = 30,
        client: Any = None,
    ) -> pd.DataFrame:
        """Words by how far their contexts shift: over all slices, for a pair, or within a group.

        Parameters
        ----------
        a, b
            Two slices. Or, with two variables, two levels of one, which are compared within the
            levels of the other. A side may also be a list, which is pooled, or ``"rest"``.
        within
            Slice names or patterns, such as ``"math.*"``. The name of a variable is `control_for`.
        control_for
            One of two variables. Words are ranked by the other, within the levels of this one.
        phrases
            Rank the phrases that the run found instead, in the column `word`.
        words
            Only these, however rare: a list, or a file with one on each line. Each may also be a
            phrase, a pattern, or forms that are pooled, as in ``"attack|attacks"``.
        model
            Add `graded`, a contextual model's degree of change between `a` and `b`: True for the
            default model, a name on the Hugging Face hub, or a folder. It needs the extra
            ``models``. `graded` ranks words, but it is not zero when nothing differs.
        graded_words
            Without `words`, so many of the top words are graded.
        client
            Where to read the tokens: a `distributed.Client`, a scheduler's address, or
            ``"processes"``. By default, this machine's threads.

        Returns
        -------
        `word, shift`, its 95% interval `low, high`, and `p, q`; the `slices` that it counts in and
        its `count` there; and the pair `a, b` in which it differs most. The order is by `low`.
        """
        from langvar.analyses.shifts import queries

        asked = self._corpus.on(client), a, b, within, control_for
        if words is None and not (model or phrases):
            return queries.table(*asked)
        from langvar.analyses.phrases.queries import ranked
        from langvar.questions import chosen_words, grading

        corpus, comparison = queries.compared(*asked)
        if words is None:
            rows = ranked(corpus, comparison) if phrases else queries.table(*asked)
            targets = chosen_words.top_targets(self._run, rows, graded_words * bool(model))
        else:
            targets = chosen_words.targets_of(self._run, words)
            rows = chosen_words.table(corpus, comparison, targets)
        return grading.with_grades(corpus, comparison, rows, targets, model) if model else rows

    @cached_property
    def phrases(self) -> pd.DataFrame:
        """The phrases that were found in the text: `phrase, count, shift, low, high, p, q`.

        The order is that of `shifts`. Those that too few slices use to have a shift come last.
        """
        from langvar.analyses.phrases import queries

        return queries.table(self._corpus)

    def partisanship(
        self,
        a: Side,
        b: Side,
        over: str | None = None,
        features: str = "bigrams",
        *,
        client: Any = None,
    ) -> pd.DataFrame:
        """The chance that a listener guesses a speaker's side from one phrase.

        It is the leave-out estimator of Gentzkow, Shapiro and Taddy (2019), and is 0.5 if the sides
        do not differ, whatever their sizes.

        Parameters
        ----------
        a, b
            The sides: each a slice, a level, a list of those, or ``"rest"``.
        over
            A time such as ``"year"``, a kept field or a variable of the run.
        features
            What is counted: ``"bigrams"``, ``"words"`` or ``"phrases"``.

        Returns
        -------
        `level, partisanship`, its 95% interval `low, high`, and the `placebo`, which is its value
        with the sides dealt at random. There is a row for each level of `over`, or else one.
        """
        return self._gap(a, b, over, features, client).table

    def partisan_phrases(
        self,
        a: Side,
        b: Side,
        over: str | None = None,
        features: str = "bigrams",
        *,
        client: Any = None,
    ) -> pd.DataFrame:
        """What adds most to `partisanship`: `side, phrase, contribution, count_a, count_b`.

        The contributions of all features sum to the partisanship less 0.5, averaged over the
        levels. Those that start or end with a stop word are not listed.
        """
        return self._gap(a, b, over, features, client).phrases

    def plot_gap(
        self,
        a: Side,
        b: Side,
        over: str | None = None,
        features: str = "bigrams",
        *,
        client: Any = None,
    ) -> "Figure":
        """Two sides' `partisanship` above the shift between their texts, each with its band."""
        return self._gap(a, b, over, features, client).plot()

    def _gap(self, a: Side, b: Side, over: str | None, features: str, client: Any) -> "Gap":
        """The latest is kept, since its table, its phrases and its figure take the same work."""
        from langvar.questions.gap import Gap

        asked = repr((a, b, over, features))
        if asked not in self._latest_gap:
            self._latest_gap = {asked: Gap(self._corpus.on(client), a, b, over, features)}
        return self._latest_gap[asked]

    def study(
        self, target: str | Iterable[str], *, control_for: str | None = None, client: Any = None
    ) -> "Study":
        """Test a hypothesis about words that you chose, from all their uses.

        Parameters
        ----------
        target
            A word, a phrase (``"human rights"``), a pattern (``"immigra*"``), or a list of those,
            which is pooled as one.
        control_for, client
            As for `shifts`.
        """
        from langvar.questions.study import Study
        from langvar.uses.target import parse

        return Study(self._corpus.on(client), parse(self._run, target), control_for)

    def contrast(
        self, first: Sequence[Side], second: Sequence[Side], *, client: Any = None
    ) -> pd.DataFrame:
        """The shift between two slices, less that between two others: `difference, low, high, p`.

        ``contrast((a, b), (a, c))`` is negative if `a` is closer to `b` than to `c`.
        """
        from langvar.questions.contrasts import contrast
        from langvar.questions.whole_slices import shift_between

        return contrast(first, second, partial(shift_between, self._corpus.on(client)))

    def keyness(
        self,
        a: Side,
        b: Side,
        *,
        control_for: str | None = None,
        phrases: bool = False,
        client: Any = None,
    ) -> pd.DataFrame:
        """Which words, or which `phrases`, one slice or one level uses more than another.

        Returns
        -------
        `word`, the `log_ratio` in base 2 of its relative frequency in `a` to that in `b`, its 95%
        interval `low, high`, then `p, q, count_a, count_b`. The words that `a` most surely favours
        come first, and those of `b` last.
        """
        from langvar.questions.keyness import keyness

        return keyness(self._corpus.on(client), a, b, control_for, phrases)

    def nearest(self, texts: Any, *, client: Any = None) -> pd.DataFrame:
        """The slices by their shift from a new text, the nearest first: `slice, shift, low, high`.

        `texts` is a string, some strings with one for each document, or files and folders.
        """
        from langvar.questions import new_text
        from langvar.questions.nearest import nearest

        return nearest(self._corpus.on(client), new_text.of_python(self._run, texts))

    def explain(self, word: str, *, neighbours: int = 10, examples: int = 2) -> pd.DataFrame:
        """How each group uses a target: `slice, count, per_million, neighbours, examples`."""
        from langvar.result import phrases

        return phrases.explain(self.study(word), neighbours, examples, self._run)

    def plot_keyness(
        self,
        a: Side,
        b: Side,
        *,
        control_for: str | None = None,
        phrases: bool = False,
        ax: "Axes | None" = None,
    ) -> "Figure":
        """Each word's `keyness` against its shift: talked about more, or used differently."""
        from langvar.plots import estimates
        from langvar.questions.keyness import beside_shifts

        words = beside_shifts(self._corpus, a, b, control_for, phrases)
        first, second = words.attrs["sides"]
        return estimates.keyness(words, first, second, ax)


class View(Questions):
    """Some of a run's documents, in groups that take the place of its slices."""

    def __repr__(self) -> str:
        by = ",".join(variable.name for variable in self._corpus.by)
        return f"<langvar view of {len(self.slices)} groups by {by} in {self._run.folder.location}>"

    @cached_property
    def slices(self) -> pd.DataFrame:
        """A row a group: `slice, documents, tokens` and, with two variables, its level of each."""
        sizes = [(text.name, text.documents, text.tokens) for text in self._corpus.texts.values()]
        rows = pd.DataFrame(sizes, columns=["slice", "documents", "tokens"])
        for one in both(self._corpus.by):
            rows[one.name + "_level" * (one.name in rows)] = rows["slice"].map(one.level_of)
        return rows

    def course(self, word: str) -> pd.DataFrame:
        """For groups in time order: `slice, count, shift, low, high, shift_from_previous`."""
        rows = self.study(word).course
        return rows.assign(shift_from_previous=rows.pop("from_previous"))

"""The object that `langvar.run` and `langvar.open` return."""

import os
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

import msgspec
import pandas as pd

from langvar.embed.kinds import Models
from langvar.errors import LangvarError
from langvar.job import Until
from langvar.result.questions import Questions
from langvar.store.anchors import read_anchors
from langvar.store.catalog import Anchors
from langvar.store.stored_run import StoredRun
from langvar.uses.corpus import Corpus

if TYPE_CHECKING:
    import xarray
    from gensim.models import KeyedVectors
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from langvar.result.vectors import WordMatrix


class Result(Questions):
    """A finished run. Get one from `langvar.run` or `langvar.open`."""

    def __init__(self, run: StoredRun) -> None:
        super().__init__(Corpus(run))

    def __repr__(self) -> str:
        return f"<langvar.Result of {len(self.slices)} slices in {self.location}>"

    @property
    def location(self) -> str:
        """The run's folder, as a path or URL."""
        return self._run.folder.location

    @property
    def summary(self) -> dict[str, Any]:
        """What `summary.json` holds: records kept and dropped, sizes, seconds and warnings."""
        return msgspec.to_builtins(self._run.summary)

    @property
    def methods(self) -> str:
        """A paragraph for a paper's methods section, with this run's settings and references."""
        from langvar.result.methods import methods

        return str(methods(self._run))

    @cached_property
    def slices(self) -> pd.DataFrame:
        """A row a slice: `slice, documents, tokens, tokens_used`, and `x, y` on the map."""
        return self._run.table("slices")

    @cached_property
    def distances(self) -> pd.DataFrame:
        """A row a pair: `a, b, anchor, procrustes, jsd, divergence, noise, chance`."""
        self._require("distances", "distances", "distances")
        return self._run.table("distances")

    @cached_property
    def changes(self) -> pd.DataFrame:
        """For slices in time order, a row for each two neighbours.

        The columns of `distances`, with the `years` between their midpoints and the `rate`, which
        is `divergence` a year. With two variables, each group has its own rows.
        """
        self._require("distances", "distances", "distances")
        self._corpus.require_times()
        return self._run.table("changes")

    def words(
        self,
        a: str | None = None,
        b: str | None = None,
        *,
        within: str | Sequence[str] | None = None,
        measure: str | None = None,
        min_pairs: int = 1,
        stable: bool = False,
        stop_words: str | os.PathLike[str] | Sequence[str] | None = None,
    ) -> pd.DataFrame:
        """Ranked words, most different first: over all slices, for a pair, or within a group.

        Parameters
        ----------
        a, b
            Two slices.
        within
            Slice names or patterns, such as ``"math.*"``. Every pair of them counts.
        measure
            The order: ``score`` (the default), ``distance``, ``procrustes`` or ``neighbours``.
        min_pairs
            Leave out words scored in fewer pairs. Those of one pair alone often top the list.
        stable
            Put the words used most alike first instead, by ``distance`` unless `measure` says
            otherwise. Stop words are left out, and so are words that some of the slices lack.
        stop_words
            Words to leave out, or a file of them. With `stable` the default is gensim's list.

        Returns
        -------
        `word, score, distance, q`; the word's most different pair `a, b` with its `count_a` and
        `count_b` there; and the `pairs` that it was scored in. Over all the slices of a run in
        time order, also `changed_at` and `change`.
        """
        from langvar.analyses.words import queries

        self._require_words("Global Anchor ranking of words")
        chosen = self._corpus.choose(self._run.catalog.names, a, b, within)
        measure = measure or ("distance" if stable else "score")
        table = queries.table(self._run, measure, chosen)
        table = table[table["pairs"] >= min_pairs]
        return queries.ordered(table, measure, stable, stop_words, self._run.catalog.tokenizer)

    @cached_property
    def terms(self) -> pd.DataFrame:
        """A row a term, most varied first, for a run with terms (such as ``preset="fields"``).

        Its mean `jaccard_distance` and `cosine_distance` over pairs of slices, and its `q`. Then
        its most different pair `a, b`: the `highest` distance, its counts and nearest words there.
        """
        return self._term_table("terms")

    @cached_property
    def fields(self) -> pd.DataFrame:
        """A row a pair of slices: FieldDis both ways, its readable form, and the terms' means."""
        return self._term_table("fields")

    @cached_property
    def term_pairs(self) -> pd.DataFrame:
        """A row for each term and each pair of slices that both use it often enough."""
        return self._term_table("term_pairs")

    @cached_property
    def term_slices(self) -> pd.DataFrame:
        """A row for each term and slice: its `count`, `nearest` words, and `x, y` on a plane."""
        return self._term_table("term_slices")

    def evaluate(
        self,
        gold: str | os.PathLike[str] | Mapping[str, float],
        *,
        measures: str | Sequence[str] | None = None,
        ranks: Sequence[int] = (30, 50),
    ) -> pd.DataFrame:
        """How well the run's word or term measures agree with labelled words.

        Parameters
        ----------
        gold
            A mapping, or a file with a word and one or more numbers on each line.
        measures
            By default those in the run's tables; also ``procrustes`` or ``neighbours``.
        ranks
            Where to cut the ranking for nDCG.

        Returns
        -------
        `measure, metric, value`, a 95% bootstrap interval `low, high`, the number of `words` that
        count, and the gold words that were `missing` because they have no score.
        """
        from langvar.result.evaluation import evaluate

        return evaluate(
            self._run, gold, [measures] if isinstance(measures, str) else measures, ranks
        )

    def course(self, word: str) -> pd.DataFrame:
        """A word's path through slices in time order, a row a slice.

        `from_previous` and `from_first` are its `score` against the slice before and against the
        first that has it often enough; `q` is that of the step from the slice before. Scores are
        standardized within each pair, so they do not compare from row to row.

        A run with shifts adds columns that do: `shift` from the first slice, its 95% interval
        `low, high`, and `shift_from_previous`. With two variables it has only those, and each
        group starts from its own first slice.
        """
        from langvar.result import courses, explain

        if "shifts" not in self._run.catalog.outputs:
            self._require_words("courses of words")
        self._corpus.require_times()
        word = explain.known_word(self._run.folder, self._run.catalog, word)
        return courses.course(self._run, word)

    def explain(self, word: str, *, neighbours: int = 10, examples: int = 2) -> pd.DataFrame:
        """How each slice uses a word or phrase: `slice, count, per_million, neighbours, examples`.

        In a run with shifts, the neighbours are the words nearest to its mean context over all
        its uses. Otherwise they come from the slice's model, which may have seen only a sample.
        `neighbours_from` has the uses behind them.

        The examples are real sentences, picked for company that is closer to the word in this
        slice than in the others. They come from the stored sample, not from the inputs.
        """
        from langvar.result import explain, phrases

        self._run.require("vectors", "vectors")
        if phrases.is_phrase(self._run, word):
            return super().explain(word, neighbours=neighbours, examples=examples)
        word = explain.known_word(self._run.folder, self._run.catalog, word)
        return explain.explain(self._run, word, neighbours, examples)

    @cached_property
    def anchors(self) -> list[str]:
        """The words that `anchor` and `procrustes` were computed on."""
        anchors = self._require_anchors("distances", "anchors")
        return read_anchors(self._run.folder, anchors.attempt_dir).to_pylist()

    def vectors(self, slice: str, *, align_to: str | None = None) -> "KeyedVectors":
        """A slice's main model as gensim KeyedVectors, with each word's `count` attribute.

        `align_to` names a slice to rotate them onto (Procrustes, on the anchors), so that cosines
        between the two slices mean something. They then have that slice's width.
        """
        from langvar.result.vectors import for_gensim

        return for_gensim(self._vectors(slice, align_to))

    def _vectors(self, slice: str, align_to: str | None) -> "WordMatrix":
        from langvar.result.vectors import read

        self._run.require("vectors" if align_to is None else "distances", "such vectors")
        reference = None if align_to is None else self._run.trained(align_to)
        return read(self._run.folder, self._run.catalog, self._run.trained(slice), reference)

    def export(
        self,
        slice: str,
        file: str | os.PathLike[str],
        *,
        binary: bool | None = None,
        align_to: str | None = None,
    ) -> None:
        """Write `vectors(slice)` in word2vec's format: by default binary if `file` ends in .bin."""
        from langvar.result.vectors import save

        name = os.fspath(file)
        binary = ".bin" in PurePath(name).suffixes[-2:] if binary is None else binary
        try:
            save(self._vectors(slice, align_to), name, binary)
        except OSError as error:
            raise LangvarError(f"Cannot write {name}: {error.strerror}. Check the path.") from None

    def to_xarray(self) -> "xarray.Dataset":
        """Each measure as a matrix over dimensions `a` and `b`, and `slices` over `slice`."""
        from langvar.result.views import dataset

        return dataset(self.slices, self.distances)

    def plot_heatmap(self, measure: str | None = None, *, ax: "Axes | None" = None) -> "Figure":
        """The distances as a heatmap: in time order, or clustered with a dendrogram.

        `measure` is a distance of `slice_shifts`, `distances` or `fields`; by default shift.
        Like every `plot_` method, this draws on `ax` if one is given, and returns the
        matplotlib Figure, whose ``savefig`` writes SVG, PDF or PNG.
        """
        from langvar.result import figures

        return figures.heatmap(self._run, measure, ax)

    def plot_map(self, *, ax: "Axes | None" = None) -> "Figure":
        """The map of the slices, with a path through time or with colours by group."""
        from langvar.result import figures

        return figures.slice_map(self._run, ax)

    def plot_profile(
        self, slice: str, measure: str | None = None, *, ax: "Axes | None" = None
    ) -> "Figure":
        """One slice's distance to each of the others; for `divergence`, with its `chance`."""
        from langvar.result import figures

        return figures.profile(self._run, slice, measure, ax)

    def plot_course(self, word: str, *, ax: "Axes | None" = None) -> "Figure":
        """A word's `course`: its shift with its interval or, in a run without that, its score."""
        from langvar.result import figures

        return figures.course(self._run, word, self.course(word), ax)

    def plot_terms(
        self, terms: str | Sequence[str] | None = None, *, ax: "Axes | None" = None
    ) -> "Figure":
        """Terms as each slice uses them, on a plane. By default, four that vary much."""
        from langvar.result import figures

        return figures.terms(self._run, self.terms, terms, ax)

    def _repr_html_(self) -> str:
        from langvar.result.views import html

        return html(self._run)

    def _require(self, point: Until | None, analysis: str, what: str) -> None:
        self._run.require(point, what)
        self._run.require_analysis(analysis, what)

    def _term_table(self, name: str) -> pd.DataFrame:
        self._run.require("distances", "terms")
        if Models.TERMS not in self._run.catalog.training.kind.gives:
            raise LangvarError("This run has no terms. Run it with --preset fields to get them.")
        self._run.require_analysis("terms", "terms")
        return self._run.table(name)

    def _require_words(self, what: str) -> None:
        if self._run.catalog.trained:
            self._require_anchors(None, "words")
        self._require(None, "words", what)

    def _require_anchors(self, point: Until | None, what: str) -> Anchors:
        self._require(point, "distances", what)
        catalog = self._run.catalog
        if catalog.anchors is None:
            raise LangvarError(
                f"The {catalog.training.model} model compares terms, so this run has no "
                f"{what}. See tables/terms.csv, or run with train.model=skipgram."
            )
        return catalog.anchors

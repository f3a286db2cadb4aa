"""The object that `Study.senses` returns."""

import logging
import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from langvar.analyses.senses import reading
from langvar.analyses.senses.describing import SenseDescriber
from langvar.analyses.senses.induction import induced, seeded
from langvar.errors import LangvarError, listing
from langvar.measure.clusters import Classifier, cross_fitted
from langvar.measure.shares import Shares, corrected, shares_of
from langvar.questions.concordance import Concordance
from langvar.questions.contextual import Model, use_vectors
from langvar.read import sheets
from langvar.read.slicing.variables import timelines
from langvar.store.folder import Folder
from langvar.store.tables import write_sheet
from langvar.uses import TooFewUses
from langvar.uses.corpus import Corpus
from langvar.uses.listing import Describe
from langvar.uses.matching import Matches
from langvar.uses.scan import StoredPassages
from langvar.uses.state import space_dir
from langvar.uses.surroundings import Surrounder, Surroundings
from langvar.uses.target import Target, fits, parse
from langvar.uses.use_features import UseFeatures

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Seeds = Mapping[str, str | Iterable[str]]
_FEWEST_USES, _MOST_SENSES = 10, 30
#: The uses that a contextual model reads, and the dimensions that are kept of its vectors.
_MODEL_USES, _MODEL_DIMENSIONS = 600, 48
_TYPICAL_CANDIDATES = 5


class Senses:
    """What a target means in each slice. Get one from `Study.senses`.

    `low` and `high` bound a 95% interval. Unless uses were coded, it allows for which units spoke,
    but not for uses that were given the wrong sense.
    """

    def __init__(
        self,
        corpus: Corpus,
        target: Target,
        counts: Mapping[str, np.ndarray],
        k: int | None,
        seeds: Seeds | None,
        coded: Any,
        model: Model | None,
    ) -> None:
        """`counts` has the target's uses in each slice, by fold."""
        _check(k, seeds, coded)
        run, self._space_dir = corpus.run, space_dir(corpus.run)
        self._corpus, self._target, self._by_fold = corpus, target, counts
        self._totals = {name: own.sum() for name, own in counts.items()}
        self._texts = [text for name, text in corpus.texts.items() if self._totals[name]]
        self._names, self._model = pd.Index([text.name for text in self._texts]), model
        self._describer = SenseDescriber(corpus.space, run.catalog.tokenizer, run.shows_text)
        features, codes = (
            self._describer.features,
            {} if coded is None else dict(sorted(sheets.read_codes(coded).items())),
        )
        seed_rows = None if seeds is None else _seed_rows(corpus, seeds)

        self._sample = self._sampled(codes)
        uses = Surroundings.of(self._sample)
        self._vectors = self._from_model(model) if model else features.whole(uses)
        #: For the coded uses: `slice`, and the numbers of the `coded` and the `predicted` sense.
        self._checked: pd.DataFrame | None = None
        if codes:
            classifier, names = self._from_codes(codes)
        elif seed_rows:
            classifier, names = (
                seeded(features, uses, self._vectors, [*seed_rows.values()]),
                [*seed_rows],
            )
        else:
            classifier, names = induced(features, uses, self._vectors, k), None
        shown = " ".join(target.phrases[0]) if len(target.phrases) == 1 else "~"
        self._inventory = self._describer.inventory(shown, uses, self._vectors, classifier, names)

    def __repr__(self) -> str:
        return f"<langvar senses of {self._target}: {'; '.join(self._inventory.labels)}>"

    @property
    def unit(self) -> str:
        """What its intervals and tests take to be independent, such as ``author``."""
        return self._corpus.unit

    @cached_property
    def labels(self) -> pd.DataFrame:
        """A row a sense: its number or your name for it as `sense`, its `label`, and its `count`.

        The label has the phrases and words that tell its uses from the others'. With a model, the
        count is of the uses that it read.
        """
        return self._inventory.label_table(self._counts)

    @cached_property
    def shares(self) -> pd.DataFrame:
        """`slice, sense, share, low, high`. With coded uses, the errors are corrected for."""
        return self._inventory.share_table(self._names.tolist(), self._shares)

    @cached_property
    def changes(self) -> pd.DataFrame:
        """The senses whose share doubles or halves, by 0.1 or more and by more than chance.

        `sense`, and a `change` that is ``gained`` or ``lost`` through time, or else ``differs``. It
        goes from `share_a` in the slice `a` to `share_b` in `b`, and is past halfway `at` a slice.
        A sense that rises and then falls has two rows.
        """
        names = self._names.tolist()
        return self._inventory.change_table(names, self._shares, timelines(self._corpus.by, names))

    @property
    def accuracy(self) -> float | None:
        """The share of the coded uses that a classifier gets right without having seen them."""
        if self._checked is None:
            return None
        return float((self._checked["coded"] == self._checked["predicted"]).mean())

    @cached_property
    def uses(self) -> pd.DataFrame:
        """The concordance with each use's `sense`. With a model, it has the uses that were read.

        A coded use has its code.
        """
        if self._model:
            return self._lines_with_senses(np.arange(len(self._sample)))
        assign = partial(
            _assigner,
            Surrounder(self._space_dir),
            self._describer.features,
            self._inventory.classifier,
        )
        lines = Concordance(self._corpus, self._target, [assign], Surrounder.columns)
        rows = lines.whole(self._texts, self._totals)
        numbers = rows.pop("number")
        if self._checked is not None:
            coded = self._checked.set_index("order")["coded"]
            numbers = rows["order"].map(coded).fillna(numbers)
        senses = pd.Index(self._inventory.senses).take(numbers.to_numpy(int))
        return rows.drop(columns="order").assign(sense=senses)

    def examples(self, count: int = 3) -> pd.DataFrame:
        """So many typical uses of each sense, by different units, with the columns of `uses`."""
        senses = self._inventory.classifier.classes(self._vectors)
        folds, chosen = self._sample["fold"].to_numpy(), []
        for sense in np.unique(senses):
            (own,) = np.nonzero(senses == sense)
            centre = self._vectors[own].mean(axis=0)
            nearest = own[np.argsort(-self._vectors[own] @ centre, kind="stable")]
            firsts = np.sort(np.unique(folds[nearest], return_index=True)[1])
            chosen += nearest[firsts[:count]].tolist()
        return self._lines_with_senses(np.array(chosen, int))

    def sample(self, n: int, file: str | os.PathLike[str] | None = None) -> pd.DataFrame:
        """A random sheet of `n` uses to code, as many from each slice, which `coded` reads back.

        Write a name for each use's sense in the empty column `sense`, and leave `use` as it is. The
        rows are in a random order, so you may stop early. A larger sheet starts with a smaller one.
        `file` is written as CSV.
        """
        if n < 1:
            raise LangvarError("A sheet needs one use or more. About 100 give useful intervals.")
        lines, fill = Concordance(self._corpus, self._target), 0
        while sum(min(self._totals[name], fill) for name in self._names) < n and fill < n:
            fill = min(2 * fill + 1, n)
        uses = reading.balanced(lines.table.sample(self._corpus.map, self._texts, fill), n)
        rows = lines.lines(uses, self._texts).drop_duplicates("order").set_index("order")
        rows = rows.loc[uses["order"].unique().to_numpy()]
        front = {sheets.USE: sheets.use_ids(rows.index), sheets.SENSE: ""}
        rows = rows.reset_index(drop=True)
        sheet = pd.DataFrame(front).join(rows[["left", "match", "right"]])
        sheet = sheet.join(rows.drop(columns=["left", "match", "right"]))
        if file is not None:
            write_sheet(os.fspath(file), sheet)
        return sheet

    def plot(self, *, ax: "Axes | None" = None) -> "Figure":
        """Each sense's share with its interval, over time if there is one, as a Figure."""
        from langvar.questions import figures

        return figures.senses(self._corpus, str(self._target), self.labels, self.shares, ax)

    def _sampled(self, codes: Mapping[int, str]) -> pa.Table:
        """The uses that the senses are found in. The coded ones come first, in their order."""
        table, corpus = reading.use_table(self._target, self._space_dir), self._corpus
        most = reading.most_a_slice(len(corpus.texts))
        self._listed = table.sample(corpus.map, self._texts, most).filter(pc.field("weight") > 0)
        if len(self._listed) < _FEWEST_USES:
            raise TooFewUses(
                f"{self._target} has {len(self._listed)} uses, and senses take {_FEWEST_USES} or "
                "more. Pool it with its other forms, or use a pattern."
            )
        self._is_whole = max(self._totals.values()) <= most and not corpus.run.has_ngrams
        sample = reading.balanced(self._listed, _MODEL_USES if self._model else reading.FITTED_USES)
        if not codes:
            return sample
        orders = np.array([*codes], np.uint64)
        found = replace(table, only=orders).sample(corpus.map, self._texts, len(orders))
        places = pd.Series(np.arange(len(found)), found["order"].to_numpy() if len(found) else [])
        places = places[~places.index.duplicated()]
        if lacking := sheets.use_ids(orders[~np.isin(orders, places.index)]):
            raise LangvarError(
                f"{len(lacking):,} of the {len(codes):,} coded uses are no uses of {self._target} "
                f"here: {listing(lacking, 3)}. Ask for the same target in the same run as for the "
                "sheet, and with the same --where and --mentions."
            )
        others = sample.filter(~np.isin(sample["order"].to_numpy(), orders))
        return pa.concat_tables([found.take(places[orders].to_numpy()), others])

    def _from_model(self, model: Model) -> np.ndarray:
        """Its first principal components, but still measured from text in general."""
        lines = Concordance(self._corpus, self._target, is_exact=True)
        rows = lines.of_orders(self._texts, self._sample["order"].to_numpy())
        vectors = use_vectors(self._corpus, model, [rows])[0].standardized()
        return vectors @ np.linalg.svd(vectors, full_matrices=False)[2][:_MODEL_DIMENSIONS].T

    def _from_codes(self, codes: Mapping[int, str]) -> tuple[Classifier, list[str]]:
        names = pd.Series(codes.values()).value_counts(sort=False).sort_index()
        if len(names) > _MOST_SENSES:
            raise LangvarError(
                f"The sheet has {len(names):,} codes, such as {listing([*names.index], 3)}"
                f". Give each sense one name, and use {_MOST_SENSES} at most."
            )
        if rare := names.index[names == 1].tolist():
            message = "Only one use is coded %s. If that is a slip, mend the sheet."
            logging.getLogger("langvar").warning(message, listing(list(map(repr, rare))))
        coded, vectors = names.index.get_indexer([*codes.values()]), self._vectors[: len(codes)]
        self._checked = self._sample.select(["slice", "order"])[: len(codes)].to_pandas()
        self._checked["coded"] = coded
        self._checked["predicted"] = cross_fitted(vectors, coded, len(names))
        return Classifier.fit(vectors, coded, len(names)), names.index.tolist()

    @cached_property
    def _counts(self) -> np.ndarray:
        """By slice, fold and sense. The tokens are read again only if some uses are not at hand."""
        classifier, corpus = self._inventory.classifier, self._corpus
        if len(classifier.intercepts) == 1 and not (self._model or corpus.run.has_ngrams):
            return np.array([self._by_fold[name] for name in self._names])[..., None]
        if not (self._model or self._is_whole):
            task = corpus.map, self._target, self._space_dir, self._texts, classifier
            return reading.count_senses(*task)
        table = self._sample if self._model else self._listed
        uses, slices = Surroundings.of(table), self._names.get_indexer(table["slice"].to_pandas())
        if self._model and corpus.run.has_ngrams:  # They were drawn by their weights.
            uses = uses._replace(weight=np.ones(len(table)))
        vectors = self._vectors if self._model else self._describer.features.whole(uses)
        shape = len(self._names), len(classifier.intercepts)
        return reading.tally(slices, uses, classifier.classes(vectors), shape)

    @cached_property
    def _shares(self) -> Shares:
        shares = shares_of(self._counts, np.array([text.is_testable for text in self._texts]))
        if (checked := self._checked) is None:
            return shares
        slices = self._names.get_indexer(checked["slice"])
        return corrected(
            shares, slices, checked["coded"].to_numpy(), checked["predicted"].to_numpy()
        )

    def _lines_with_senses(self, rows: np.ndarray) -> pd.DataFrame:
        """For these rows of the sample."""
        numbers = self._inventory.classifier.classes(self._vectors)
        if self._checked is not None:
            numbers[: len(self._checked)] = self._checked["coded"]
        orders = self._sample["order"].to_numpy()[rows]
        lines = Concordance(self._corpus, self._target).of_orders(self._texts, orders)
        return lines.assign(sense=[self._inventory.senses[number] for number in numbers[rows]])


def _check(k: int | None, seeds: Seeds | None, coded: Any) -> None:
    if sum(one is not None for one in (k, seeds, coded)) > 1:
        raise LangvarError("Give one of k, seeds and coded: each decides the senses by itself.")
    if k is not None and not (isinstance(k, int | np.integer) and 1 <= k <= _MOST_SENSES):
        raise LangvarError(f"k is the number of senses, from 1 to {_MOST_SENSES}, not {k!r}.")
    if seeds is not None and not (isinstance(seeds, Mapping) and len(seeds) > 1):
        raise LangvarError(
            "Seeds name two senses or more, each by a few words, as in "
            "{'weather': 'warming, carbon', 'mood': 'trust, political'}."
        )


def _seed_rows(corpus: Corpus, seeds: Seeds) -> dict[str, list[int]]:
    """By sense: its words' rows in the shared space."""
    words, found = corpus.space.words, {}
    for name, given in seeds.items():
        tokens = [token for phrase in parse(corpus.run, given).phrases for token in phrase]
        rows = {token: np.flatnonzero(fits([token], words)).tolist() for token in tokens}
        found[str(name)] = [row for own in rows.values() for row in own]
        if unknown := listing([repr(token) for token, own in rows.items() if not own]):
            if not found[str(name)]:
                raise LangvarError(
                    f"The run knows no seed of {name}: {unknown}. Give commoner words."
                )
            logging.getLogger("langvar").warning("Too rare to be a seed of %s: %s.", name, unknown)
    return found


def _assigner(
    surrounder: Surrounder,
    features: UseFeatures,
    classifier: Classifier,
    folder: Folder,
    words: pa.Array,
) -> Describe:
    rows = surrounder.rows(folder, words)

    def describe(part: StoredPassages, found: Matches) -> dict[str, np.ndarray]:
        return {
            "number": classifier.classes(features.whole(Surroundings.around(part, found, rows)))
        }

    return describe

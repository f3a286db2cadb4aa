"""Scoring the words of pairs of slices from their stored models. A run and a result both do it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from langvar.measure import words as measures
from langvar.measure.significance import Bands, Null, frequency
from langvar.measure.totals import PairWords
from langvar.measure.words import CentredModel, HalfModels, Rows
from langvar.store.anchors import read_anchors
from langvar.store.catalog import Trained
from langvar.store.folder import Folder
from langvar.store.models import ModelReader
from langvar.tokens.passages import unify

OTHER_MEASURES = {
    "procrustes": measures.procrustes_distance,
    "neighbours": measures.neighbour_distance,
}


@dataclass(frozen=True)
class Rules:
    """How a run scores words."""

    anchors: str
    min_count: int
    null: Null | None = None
    #: One of OTHER_MEASURES, to compute as well.
    other: str | None = None

    @property
    def measures(self) -> tuple[str, ...]:
        return ("score", "distance", *([self.other] if self.other else []))


class ScoredSlice:
    """A slice's words that can be scored, and their rows in each of its models."""

    def __init__(
        self, folder: Folder, trained: Trained, rules: Rules, is_control: bool = False
    ) -> None:
        readers = [ModelReader(folder, model) for model in (trained.main, *(trained.halves or ()))]
        vocabularies = [reader.words() for reader in readers]
        counts = readers[0].counts()
        scored = counts >= rules.min_count
        for half in vocabularies[1:]:  # A word that one half lacks has no measure of its noise.
            scored &= pc.is_in(vocabularies[0], half).to_numpy(zero_copy_only=False)
        self.words, self.counts = vocabularies[0].filter(scored), counts[scored]

        def space(model: int, anchors: pa.Array) -> CentredModel:
            rows = [pc.index_in(w, vocabularies[model]).to_numpy() for w in (anchors, self.words)]
            return CentredModel.of(
                readers[model].vectors(int(np.concatenate(rows).max()) + 1), *rows
            )

        self.is_testable = trained.text is not None and trained.text.is_testable
        #: The main model on the run's anchors, which a control slice need not have.
        self.main = None if is_control else space(0, read_anchors(folder, rules.anchors))
        #: With controls, the main model and both halves, on the anchors that every half has.
        self.matched: tuple[CentredModel, HalfModels] | None = None
        if trained.halves:
            anchors = read_anchors(folder, rules.anchors, halves=True)
            self.matched = space(0, anchors), HalfModels.of(space(1, anchors), space(2, anchors))


class Scorer:
    """Holds some slices, by their numbers, and scores any pair of them."""

    def __init__(self, slices: dict[int, ScoredSlice], rules: Rules) -> None:
        self._slices, self._rules = slices, rules
        self.words, ids = unify([scored.words for scored in self._slices.values()])
        self._ids = dict(zip(self._slices, ids, strict=True))

    def _shared(self, a: int, b: int) -> tuple[np.ndarray, Rows, tuple[np.ndarray, np.ndarray]]:
        rows_in_b = np.full(len(self.words), -1)
        rows_in_b[self._ids[b]] = np.arange(len(self._ids[b]))
        found = rows_in_b[self._ids[a]]
        rows = np.flatnonzero(found >= 0), found[found >= 0]
        counts = self._slices[a].counts[rows[0]], self._slices[b].counts[rows[1]]
        return self._ids[a][rows[0]], rows, counts

    def _evidence(self, a: int, b: int, rows: Rows) -> np.ndarray:
        first, second = self._slices[a].matched, self._slices[b].matched
        assert first is not None and second is not None
        (main_a, halves_a), (main_b, halves_b) = first, second
        main = measures.squared_loss(main_a, main_b, rows)
        return measures.evidence(main, *measures.half_losses(halves_a, halves_b, rows))

    def null_sample(self, a: int, b: int) -> tuple[np.ndarray, np.ndarray]:
        """The evidence and the frequency of each word of two control slices."""
        _, rows, counts = self._shared(a, b)
        return self._evidence(a, b, rows), frequency(*counts)

    def pair(self, a: int, b: int) -> PairWords:
        ids, rows, counts = self._shared(a, b)
        first, second, rules = self._slices[a].main, self._slices[b].main, self._rules
        assert first is not None and second is not None
        if not len(ids):
            return PairWords(a, b, ids, counts, dict.fromkeys(rules.measures, np.zeros(0)), None)
        squared = measures.squared_loss(first, second, rows)
        controlled = bool(self._slices[a].matched)
        values = self._evidence(a, b, rows) if controlled else measures.log_loss(squared)
        like = frequency(*counts)
        found = {"score": Bands.fit(values, like).standardize(values, like)}
        found["distance"] = np.sqrt(squared)
        if rules.other:
            found[rules.other] = OTHER_MEASURES[rules.other](first, second, rows)
        is_testable = self._slices[a].is_testable and self._slices[b].is_testable
        p = rules.null.p_values(values, like) if rules.null and is_testable else None
        return PairWords(a, b, ids, counts, found, p)


def slice_bytes(slices: Sequence[Trained]) -> int:
    """About what one slice takes in a Scorer: anchors and scored words are fewer than its words."""
    return max(4 * t.main.width * t.main.words * (8 if t.halves else 1) for t in slices)

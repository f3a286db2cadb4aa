"""Shifts of whole slices that no table holds: in a contrast, and from text outside the run."""

from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa

from langvar.analyses.comparisons import between
from langvar.analyses.scanner import Scanner
from langvar.analyses.shifts.scanning import new_sums
from langvar.analyses.shifts.slices import MEMORY, word_means
from langvar.analyses.shifts.space import read_space
from langvar.analyses.shifts.state import common_words, space_dir, state_of, texts_of
from langvar.analyses.shifts.text import CappedSlice, positions
from langvar.embed.context_rows import WIDE
from langvar.embed.contexts import Passages
from langvar.errors import LangvarError
from langvar.hypotheses.stored_text import shares_of_tasks
from langvar.measure.shift import Shift
from langvar.measure.shift_means import FEWEST_FOLDS, Means, means_of, stacked
from langvar.measure.shift_slices import Profiles, slice_shifts
from langvar.store.folder import Folder
from langvar.store.slices import read_vocabularies
from langvar.tokens import FOLDS
from langvar.tokens.tokenizer import Tokens

#: A new text is compared on so many of the run's common words, and must use this many often enough.
_MOST_WORDS, _FEWEST_WORDS = 400, 10
#: It also uses some slice's commonest words, so many of them, at this share of that slice's rates.
_COMMONEST, _LEAST_OVERLAP = 100, 1 / 3


class WholeSlices:
    def __init__(self, scanner: Scanner) -> None:
        self._scanner, self._run = scanner, scanner.run
        self._names, self._space_dir = state_of(self._run).names, space_dir(self._run)
        self._space, common = read_space(self._run.folder, self._space_dir), common_words(self._run)
        self._common, self._compared = pa.array(common.words, pa.large_string()), common.compared

    def _shares(self, names: list[str]) -> list[list[CappedSlice]]:
        texts = {text.name: text for text in texts_of(self._run, names)}
        shares = shares_of_tasks([text.stored for text in texts.values()])
        return [[texts[stored.name] for stored in share] for share in shares]

    def shift(self, a: str, b: str) -> Shift:
        """For two slices, the value is that of `slice_shifts`."""
        comparison = between(self._run, self._names, a, b)
        task = partial(_means, self._space_dir, self._common[: self._compared])
        done = self._scanner.map("contrast", task, self._shares(comparison.slices), MEMORY)
        sides = comparison.of_sides(stacked([means for share in done for means in share]))
        found, words = slice_shifts(*(Profiles.of(sides.pick(slice(None), n)) for n in (0, 1)))
        if not words.item():
            raise LangvarError(
                f"No common word is used by {FEWEST_FOLDS} units in both {a} and {b}, so they "
                "have no shift. Use wider slices, or add text."
            )
        return found

    def nearest(self, text: Tokens) -> pd.DataFrame:
        """`slice, shift, low, high`, the nearest first."""
        self._check_alike(text)
        words = self._common[:_MOST_WORDS]
        sums = new_sums(self._space, len(words))
        rows, targets = positions(text.words, self._space.words), positions(text.words, words)
        sums.add(_in_folds(text), rows, targets)
        means = means_of(sums.sums, sums.weights).first(WIDE)
        (used,) = np.nonzero(means.weight)
        if len(used) < min(_FEWEST_WORDS, len(words)):
            raise LangvarError(
                f"The text has {len(text.ids):,} tokens, and only {len(used)} of the run's common "
                f"words occur in {FEWEST_FOLDS} parts of it. Give more text, some thousands of "
                "words at least, in the language of the run."
            )
        task = partial(_from_text, self._space_dir, words.take(used), Profiles.of(means.pick(used)))
        done = self._scanner.map("nearest", task, self._shares(self._names), MEMORY)
        table = pd.DataFrame([row for share in done for row in share])
        table.columns = ["slice", "shift", "low", "high"]
        return table.sort_values("shift", kind="stable", ignore_index=True)

    def _check_alike(self, text: Tokens) -> None:
        """A shift rests on the words that both sides use, however few of the text's those are."""
        rates = np.append(np.bincount(text.ids, minlength=len(text.words)), 0) / max(
            len(text.ids), 1
        )
        slices, best = [one.stored for one in texts_of(self._run, self._names)], 0.0
        for stored, table in zip(slices, read_vocabularies(self._run.folder, slices), strict=True):
            top = table[:_COMMONEST]
            own = top["count"].to_numpy() / stored.tokens
            shared = np.minimum(own, rates[positions(top["word"].combine_chunks(), text.words)])
            best = max(best, shared.sum() / own.sum())
        if best < _LEAST_OVERLAP and len(text.ids) >= _COMMONEST:
            raise LangvarError(
                f"The text is unlike all the slices, so none is nearest: it has at most {best:.0%} "
                "of the uses of a slice's commonest words. Check that it is running text in the "
                "language of the run."
            )


def _in_folds(text: Tokens) -> Passages:
    """Nothing is known of who wrote it, so each fold is one stretch of the text."""
    bounds = np.arange(FOLDS) * len(text.ids) // FOLDS
    offsets = np.union1d(text.offsets, bounds)
    folds = np.searchsorted(bounds, offsets[:-1], "right") - 1
    return Passages(text.ids, offsets, folds, np.ones(len(folds), np.int64))


def _means(
    space_dir: str, words: pa.Array, folder: Folder, texts: list[CappedSlice]
) -> list[Means]:
    found = word_means(folder, read_space(folder, space_dir), texts, words)
    return [means.first(WIDE) for means in found]


def _from_text(
    space_dir: str, words: pa.Array, new: Profiles, folder: Folder, texts: list[CappedSlice]
) -> list[tuple]:
    rows = []
    slices = word_means(folder, read_space(folder, space_dir), texts, words)
    for text, means in zip(texts, slices, strict=True):
        found, shared = slice_shifts(new, Profiles.of(means.first(WIDE)))
        values = np.where(shared > 0, [found.value, *found.interval()], np.nan)
        rows.append((text.name, *values.ravel().tolist()))
    return rows

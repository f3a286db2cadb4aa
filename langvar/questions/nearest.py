"""The slices by their shift from a text outside the run."""

from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa

from langvar.embed.context_rows import WIDE_SIZE
from langvar.embed.contexts import Passages
from langvar.errors import LangvarError
from langvar.measure.shift_means import FEWEST_FOLDS, means_of
from langvar.measure.shift_slices import Profiles, slice_shifts
from langvar.store.folder import Folder
from langvar.store.slices import read_vocabularies
from langvar.tokens import FOLDS
from langvar.tokens.tokenizer import Tokens
from langvar.uses.corpus import Corpus
from langvar.uses.space import read_space
from langvar.uses.state import space_dir
from langvar.uses.sums import new_sums, word_means
from langvar.uses.texts import TASK_BYTES, Text, extents, shares_by_text
from langvar.uses.vocabulary import positions

#: A new text is compared on so many of the run's common words, and must use this many often enough.
_MOST_WORDS, _FEWEST_WORDS = 400, 10
#: It also uses some slice's commonest words, so many of them, at this share of that slice's rates.
_COMMONEST, _LEAST_OVERLAP = 100, 1 / 3


def nearest(corpus: Corpus, text: Tokens) -> pd.DataFrame:
    """`slice, shift, low, high`, the nearest first."""
    space, texts = corpus.space, corpus.capped(corpus.compared)
    _check_alike(corpus.run.folder, texts, text)
    words = pa.array(corpus.common.words[:_MOST_WORDS], pa.large_string())
    sums = new_sums(space, len(words))
    sums.add(_in_folds(text), positions(text.words, space.words), positions(text.words, words))
    means = means_of(sums.sums, sums.weights).first(WIDE_SIZE)
    (used,) = np.nonzero(means.weight)
    if len(used) < min(_FEWEST_WORDS, len(words)):
        raise LangvarError(
            f"The text has {len(text.ids):,} tokens, and only {len(used)} of the run's common "
            f"words occur in {FEWEST_FOLDS} parts of it. Give more text, some thousands of "
            "words at least, in the language of the run."
        )
    new = Profiles.of(means.pick(used))
    task = partial(_from_text, space_dir(corpus.run), words.take(used), new)
    done = corpus.map("nearest", task, shares_by_text(texts, len(used)), TASK_BYTES)
    table = pd.DataFrame([row for share in done for row in share])
    table.columns = ["slice", "shift", "low", "high"]
    return table.sort_values("shift", kind="stable", ignore_index=True)


def _check_alike(folder: Folder, texts: list[Text], text: Tokens) -> None:
    """A shift rests on the words that both sides use, however few of the text's those are."""
    rates = np.bincount(text.ids, minlength=len(text.words) + 1) / max(len(text.ids), 1)
    slices, best = [piece.stored for piece in extents(texts)], 0.0
    for stored, table in zip(slices, read_vocabularies(folder, slices), strict=True):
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


def _from_text(
    space_dir: str, words: pa.Array, new: Profiles, folder: Folder, texts: list[Text]
) -> list[tuple]:
    rows = []
    slices = word_means(folder, read_space(folder, space_dir), texts, words)
    for text, means in zip(texts, slices, strict=True):
        found, shared = slice_shifts(new, Profiles.of(means.first(WIDE_SIZE)))
        values = np.where(shared > 0, [found.value, *found.interval()], np.nan)
        rows.append((text.name, *values.ravel().tolist()))
    return rows

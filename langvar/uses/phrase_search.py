"""Searching a sample of the text for phrases."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from langvar.measure.collocations import Collocations, RunningText, collocations
from langvar.store.folder import Folder
from langvar.tokens import FOLDS, passages
from langvar.tokens.settings import Tokenizer
from langvar.uses import function_words
from langvar.uses.scan import StoredPassages, scan
from langvar.uses.space import sample_sizes
from langvar.uses.texts import Text
from langvar.uses.vocabulary import is_ordinary

MEMORY = 500_000_000
_MOST_PHRASES = 30_000
#: With no list of stop words, one of the commonest is none if it is in so strong a pair.
_FIXED_NPMI = 0.7


def candidates(tokenizer: Tokenizer, folder: Folder, texts: Sequence[Text]) -> pa.Table:
    """`word`, a phrase as it is mostly spelled, and its tokens as `parts`. Commonest first."""
    words, text = _sample(folder, texts)
    counts = np.bincount(text.ids, text.weights(np.arange(len(text.ids)), 1), len(words))
    commonest = np.argsort(-counts, kind="stable")[: function_words.COMMONEST]
    may_end = is_ordinary(words.to_pandas()).to_numpy().copy()
    if stop_words := function_words.listed(tokenizer, words.take(commonest).to_pylist()):
        may_end &= ~pc.is_in(words, pa.array(stop_words, words.type)).to_numpy(zero_copy_only=False)
    else:
        strong = [one.ids[one.association >= _FIXED_NPMI] for one in collocations(text, may_end)]
        may_end[np.setdiff1d(commonest, np.concatenate([ids.ravel() for ids in strong]))] = False
    table = pa.concat_tables(_spelled(words, own) for own in collocations(text, may_end))
    table = table.sort_by([("count", "descending"), ("word", "ascending")])
    return table.select(["word", "parts"])[:_MOST_PHRASES]


def _spelled(words: pa.Array, found: Collocations) -> pa.Table:
    count, length = found.ids.shape
    tokens = pa.ListArray.from_arrays(np.arange(count + 1) * length, words.take(found.ids.ravel()))

    def name(own: list[str], hyphens: list[bool]) -> str:
        gaps = [
            "-" if hyphen else " " * (word[-1] != "'")
            for word, hyphen in zip(own, hyphens, strict=False)
        ]
        return "".join(map(str.__add__, own, [*gaps, ""]))

    names = pa.array(map(name, tokens.to_pylist(), found.hyphens.tolist()), pa.large_string())
    return pa.table({"word": names, "parts": tokens, "count": found.counts.astype(float)})


def _sample(folder: Folder, texts: Sequence[Text]) -> tuple[pa.Array, RunningText]:
    """An equal share of each text, with ids into the words that the sample has."""
    from langvar.tokens.marks import HYPHEN, PUNCTUATION  # Numba is slow to import.

    sizes = sample_sizes([text.tokens for text in texts])
    sampled = [text.capped(size) for text, size in zip(texts, sizes, strict=True)]
    used_words, used_ids, by_token = [], [], []
    for words, parts in scan(folder, sampled, ["marks"]):
        if found := [(part.ids, _by_token(part)) for part in parts]:
            ids = np.concatenate([own for own, _ in found])
            is_used = np.bincount(ids) > 0
            used_words.append(words.take(np.flatnonzero(is_used)))
            used_ids.append((np.cumsum(is_used, dtype=np.int32) - 1)[ids])
            by_token += [own for _, own in found]
    words, new_ids = passages.unify(used_words)
    ids = np.concatenate([new[own] for new, own in zip(new_ids, used_ids, strict=True)])
    marks, folds, *ngrams = map(np.concatenate, zip(*by_token, strict=True))
    text = RunningText(ids, marks != PUNCTUATION, marks == HYPHEN, folds)
    return words, text._replace(ngrams=tuple(ngrams)) if ngrams else text  # type: ignore[arg-type]


def _by_token(part: StoredPassages) -> list[np.ndarray]:
    """The marks and the folds, and then the `ngrams` of `RunningText` if these are n-grams."""
    lengths = np.diff(part.offsets)
    if not part.stored.weighted:
        return [part.marks, np.repeat(part.folds.astype(np.uint8), lengths)]
    before = np.arange(len(part.ids)) - np.repeat(part.offsets[:-1], lengths)
    folds = (passages.column(part.table, "key") % np.uint64(FOLDS)).astype(np.uint8)
    own = np.repeat(folds, lengths), np.repeat(part.repeats.astype(np.float32), lengths)
    after = np.repeat(lengths, lengths) - 1 - before
    return [part.marks, *own, before.astype(np.int16), after.astype(np.int16)]

"""A sense's label: the few phrases and words that tell its uses from the others'."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from langvar.tokens.marks import HYPHEN
from langvar.uses.surroundings import Surroundings
from langvar.uses.vocabulary import is_ordinary
from langvar.uses.windows import STEPS

_MOST_PHRASES, _MOST_ITEMS = 2, 5
#: A phrase is in at least this share of a sense's uses. Any item is in so many folds.
_PHRASE_SHARE, _FEWEST_FOLDS = 0.06, 3
_CANDIDATES = 30


class Labeller:
    def __init__(
        self, words: pa.Array, frequencies: np.ndarray, stop_words: Collection[str], quotes: bool
    ) -> None:
        """For the rows of the shared space. Phrases are in a label only if the run `quotes`."""
        self._words, self._frequencies, self._quotes = words, frequencies, quotes
        is_stop = pc.is_in(words, pa.array(stop_words, words.type)).to_numpy(zero_copy_only=False)
        #: The last is for no word.
        self._is_content = np.append(~is_stop, False)

    def labels(self, target: str, uses: Surroundings, senses: np.ndarray, count: int) -> list[str]:
        """`target` stands for the word itself in phrases."""
        window = np.sort(np.where(self._is_content[uses.window], uses.window, -1), axis=1)
        window[:, 1:][window[:, 1:] == window[:, :-1]] = -1
        before, after = (self._phrases(uses, side) for side in (-1, 1))
        found = []
        for sense in range(count):
            own, phrases = senses == sense, []
            for side, keys in ((-1, before), (1, after)) if self._quotes else ():
                for score, share, key in self._telling(keys[:, None], own, uses.fold):
                    if share >= _PHRASE_SHARE:
                        marks = (uses.mark_after if side > 0 else uses.mark_before)[keys == key]
                        gap = "-" if (marks == HYPHEN).mean() > 0.5 else " "
                        phrases.append((score, *self._spelled(key, side, target, gap)))
            phrases = sorted(phrases, reverse=True)[:_MOST_PHRASES]
            rows = [row for _, _, row in self._telling(window, own, uses.fold)]
            words = pd.Series(
                self._words.take(pa.array(rows, pa.int64())).to_pylist(), dtype=object
            )
            used = {*re.split("[ -]", target), *(word for *_, others in phrases for word in others)}
            items = [phrase for _, phrase, _ in phrases]
            items += [word for word in words[is_ordinary(words)] if word not in used]
            found.append(", ".join(items[:_MOST_ITEMS]))
        return found

    def _phrases(self, uses: Surroundings, side: int) -> np.ndarray:
        """A key for the words on one side, up to the first that is no stop word. -1 is none.

        Its remainder by the number of words is that last word, and the rest any word between.
        """
        first, second = (uses.beside(side * step).astype(np.int64) for step in (1, 2))
        longer = (first + 1) * len(self._words) + second
        longer = np.where((first >= 0) & self._is_content[second], longer, -1)
        return np.where(self._is_content[first], first, longer)

    def _spelled(self, key: int, side: int, target: str, gap: str) -> tuple[str, list[str]]:
        """The phrase, with this `gap` next to the target, and its other words."""
        between, last = divmod(key, len(self._words))
        others = self._words.take([between - 1, last] if between else [last]).to_pylist()
        return gap.join([target, " ".join(others[::side])][::side]), others

    def _telling(
        self, keys: np.ndarray, own: np.ndarray, folds: np.ndarray
    ) -> list[tuple[float, float, int]]:
        """The best keys, each with its score and the share p of the sense's uses that have it.

        The score is p log(p / q), where q is that share in the other senses, or in any text.
        """
        rows, places = np.nonzero(keys >= 0)
        distinct, numbers = np.unique(keys[rows, places], return_inverse=True)
        is_own = own[rows]
        inside, outside = (np.bincount(numbers, one, len(distinct)) for one in (is_own, ~is_own))
        cells = np.unique(numbers[is_own] * 256 + folds[rows[is_own]])
        spread = np.bincount(cells // 256, minlength=len(distinct))
        anywhere = self._frequencies[distinct % len(self._words)] * min(keys.shape[1], len(STEPS))
        p, q = inside / max(own.sum(), 1), (outside + 0.5) / max((~own).sum(), len(own) / 2)
        scores = p * np.log(p.clip(1e-9) / np.maximum(q, anywhere)) * (spread >= _FEWEST_FOLDS)
        best = np.argsort(-scores, kind="stable")[: min(_CANDIDATES, (scores > 0).sum())]
        return list(zip(scores[best], p[best], distinct[best].tolist(), strict=True))

"""What partisanship counts: words, pairs of adjacent words, or phrases. Each has a 64-bit key."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from langvar.tokens.marks import PUNCTUATION
from langvar.uses.phrase_list import PhraseList
from langvar.uses.scan import StoredPassages

KINDS = "bigrams", "words", "phrases"
_HALF = np.uint64(32)
#: Gives where each use of a feature starts in some passages, and its key.
_Find = Callable[[StoredPassages], tuple[np.ndarray, np.ndarray]]


@dataclass(frozen=True)
class Features:
    kind: str
    #: For phrases: `word` and `parts`.
    phrases: pa.Table | None = None

    def finder(self, shard: int, shards: int) -> Callable[[pa.Array], _Find]:
        """For one of so many parts of the features. It is given a stored slice's words."""
        if self.phrases is not None:
            listed = PhraseList(self.phrases["parts"].to_pylist()[shard::shards])

            def of_phrases(words: pa.Array) -> _Find:
                find = listed.finder(words)

                def uses(part: StoredPassages) -> tuple[np.ndarray, np.ndarray]:
                    found, numbers = find(part)
                    return found.starts, (numbers * shards + shard).astype(np.uint64)

                return uses

            return of_phrases

        def of_words(words: pa.Array) -> _Find:
            hashes = _hashes(words)
            remainders = (hashes % np.uint64(shards)).astype(np.uint16)

            def uses(part: StoredPassages) -> tuple[np.ndarray, np.ndarray]:
                own = remainders[part.ids]
                if self.kind == "words":
                    starts = np.flatnonzero(own == shard)
                    return starts, hashes[part.ids[starts]]
                is_own = (own[:-1] + own[1:]) % np.uint16(shards) == shard
                starts = np.flatnonzero(is_own & (part.marks[1:] != PUNCTUATION))
                first, second = (hashes[part.ids[starts + step]] >> _HALF for step in (0, 1))
                return starts, first << _HALF | second

            return uses

        return of_words

    def tokens(self, keys: np.ndarray, words: pa.Array) -> list[list[str] | None]:
        """Each key's, or None if `words` lacks one. Those are the most used first."""
        if self.phrases is not None:
            return [[name] for name in self.phrases["word"].take(keys).to_pylist()]
        hashes, parts = _hashes(words), [keys]
        if self.kind == "bigrams":
            hashes, parts = hashes >> _HALF, [keys >> _HALF, keys << _HALF >> _HALF]
        spelled = pd.Series(words.to_pylist(), hashes, dtype=object)
        spelled = spelled[~spelled.index.duplicated()]
        found = zip(*(spelled.reindex(part) for part in parts), strict=True)
        return [list(own) if all(pd.notna(own)) else None for own in map(list, found)]


def _hashes(words: pa.Array) -> np.ndarray:
    return pd.util.hash_array(words.to_numpy(zero_copy_only=False), categorize=False)

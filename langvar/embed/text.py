"""What a trainer reads and what it returns."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from langvar.embed.settings import Training


class Chunk(NamedTuple):
    """Passages of token ids. No context window crosses from one passage to the next."""

    #: int32 ids, one passage after another.
    tokens: np.ndarray
    #: int64; passage i is `tokens[offsets[i]:offsets[i + 1]]`, and the first offset is 0.
    offsets: np.ndarray


Chunks = Iterable[Chunk]
#: Called once an epoch; streams the same tokens each time.
Text = Callable[[], Chunks]


class Embedding(NamedTuple):
    """A trained model, most frequent word first."""

    #: The token id of each row.
    ids: np.ndarray
    counts: np.ndarray
    vectors: np.ndarray


Engine = Callable[[Text, np.ndarray, Training], Embedding]


def count(text: Text, size: int) -> np.ndarray:
    """How often each of `size` token ids occurs."""
    counts = np.zeros(size, np.int64)
    for chunk in text():
        counts += np.bincount(chunk.tokens, minlength=size)
    return counts


def frequent(counts: np.ndarray, min_count: int) -> np.ndarray:
    """The ids that get a vector, most frequent first."""
    order = np.argsort(-counts, kind="stable")
    return order[: np.count_nonzero(counts >= min_count)]

"""What a trainer reads and what it returns."""

from collections.abc import Callable, Iterable
from typing import NamedTuple, Protocol

import numpy as np

from langvar.embed.settings import Training

_COMMONEST, _LEAST_GROWTH = 500, 1.5


class Chunk(NamedTuple):
    """Passages of token ids. No context window crosses from one passage to the next."""

    #: int32 ids, one passage after another.
    tokens: np.ndarray
    #: int64; passage i is `tokens[offsets[i]:offsets[i + 1]]`, and the first offset is 0.
    offsets: np.ndarray
    #: The slice of all these passages, for a model that has offsets by slice.
    label: int = 0


Chunks = Iterable[Chunk]
#: Called once an epoch; streams the same tokens each time.
Text = Callable[[], Chunks]


class Embedding(NamedTuple):
    """A trained model, most frequent word first."""

    #: The token id of each row.
    ids: np.ndarray
    counts: np.ndarray
    vectors: np.ndarray
    #: GEODIST's: what each slice adds to each vector.
    offsets: np.ndarray | None = None


class Checkpoints:
    """Where a trainer keeps its state. This one keeps nothing."""

    def restore(self, state: list[np.ndarray]) -> int:
        """Fill the arrays from the latest checkpoint, and give the tokens done by then."""
        return 0

    def offer(self, state: list[np.ndarray], done: int) -> None:
        """Called after every chunk."""


NO_CHECKPOINTS = Checkpoints()


class Engine(Protocol):
    def __call__(
        self, text: Text, counts: np.ndarray, settings: Training, checkpoints: Checkpoints = ...
    ) -> Embedding:
        """Train a model. `counts` are those of `text`, by token id."""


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


def has_learned(embedding: Embedding) -> bool:
    """Whether the commonest words' vectors have moved apart from their random start.

    Both engines start each number evenly between ±1 / width. The first thing that training does
    is to push all vectors one way, which tells no words apart, so that direction is left out.
    """
    rows = embedding.vectors[:_COMMONEST].astype(np.float64)
    spreads = np.linalg.svd(rows, compute_uv=False)[1:]
    at_start = np.sqrt(len(rows) / (3 * rows.shape[1]))
    return bool(np.linalg.norm(spreads) > _LEAST_GROWTH * at_start)

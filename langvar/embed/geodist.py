"""GEODIST (Kulkarni, Perozzi and Skiena 2016), with negative sampling.

It is skip-gram in which a word's vector is a shared one plus an offset for the slice. Both get the
same gradient. So within one slice's chunk the ordinary kernel can train their sum, and each then
takes half of the change.
"""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from langvar.embed.settings import Training
from langvar.embed.simd_engine import Trainer
from langvar.embed.text import NO_CHECKPOINTS, Checkpoints, Chunk, Embedding, Text


class _OffsetTrainer(Trainer):
    def __init__(self, counts: np.ndarray, settings: Training, slices: int) -> None:
        super().__init__(counts, settings)
        self.offsets = np.zeros((slices, *self.inner.shape), np.float32)
        self.state.append(self.offsets[:, :, : settings.vector_size])

    def learn(self, chunk: Chunk, done: int, pool: ThreadPoolExecutor) -> None:
        rows = np.unique(self.thinning[chunk.tokens, 1])
        shared, offsets = self.inner[rows], self.offsets[chunk.label, rows]
        self.inner[rows] = shared + offsets
        super().learn(chunk, done, pool)
        half = (self.inner[rows] - (shared + offsets)) / 2
        self.inner[rows], self.offsets[chunk.label, rows] = shared + half, offsets + half


def train(
    text: Text,
    counts: np.ndarray,
    settings: Training,
    checkpoints: Checkpoints = NO_CHECKPOINTS,
    *,
    slices: int,
) -> Embedding:
    """Each chunk of `text` is of the one slice that its label numbers."""
    trainer = _OffsetTrainer(counts, settings, slices)
    embedding = trainer.fit(text, checkpoints)
    return embedding._replace(offsets=trainer.offsets[:, :, : settings.vector_size])

"""The default engine: streams chunks of text through the SIMD kernel."""

from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np

from langvar.embed.kernel import compile_for
from langvar.embed.lanes import padded
from langvar.embed.sampling import alias_table, thin, thinning_table
from langvar.embed.settings import Training
from langvar.embed.steps import SPARE, stride_for
from langvar.embed.text import NO_CHECKPOINTS, Checkpoints, Chunk, Embedding, Text, frequent
from langvar.jit import aligned_zeros, read_only

_FINAL_RATE = 1e-4
_NOISE_POWER = 0.75


class Trainer:
    def __init__(self, counts: np.ndarray, settings: Training) -> None:
        self.settings, self.counts = settings, counts
        self.total = int(counts.sum()) * (settings.epochs or 0)
        self.ids = frequent(counts, settings.min_count)
        self.thinning = thinning_table(counts, self.ids, settings.sample)
        self.noise = alias_table(counts[self.ids] ** _NOISE_POWER)
        size, width = settings.vector_size, padded(settings.vector_size)
        self.kernel = compile_for(width, settings.negative + 1, settings.kind.is_cbow)
        # The padding starts at zero in both matrices, so it stays there.
        self.inner = aligned_zeros(len(self.ids), width)
        self.outer = aligned_zeros(len(self.ids) + 1, width)
        start = np.random.default_rng(settings.seed).random((len(self.ids), size), np.float32)
        self.inner[:, :size] = (2 * start - 1) / size
        #: All that changes in training, without the padding, which differs between processors.
        self.state = [self.inner[:, :size], self.outer[:, :size]]

    def fit(self, text: Text, checkpoints: Checkpoints) -> Embedding:
        """Random choices follow the position in the text, so a resumed fit ends the same."""
        assert self.settings.epochs is not None
        resumed, done = checkpoints.restore(self.state), 0
        with ThreadPoolExecutor(self.settings.threads) as pool:
            for _ in range(self.settings.epochs):
                for chunk in text():
                    if done >= resumed:
                        self.learn(chunk, done, pool)
                        checkpoints.offer(self.state, done + len(chunk.tokens))
                    done += len(chunk.tokens)
        vectors = self.inner[:, : self.settings.vector_size]
        return Embedding(self.ids, self.counts[self.ids], vectors)

    def learn(self, chunk: Chunk, done: int, pool: ThreadPoolExecutor) -> None:
        """Train on a chunk that follows `done` tokens. Threads share the matrices unlocked."""
        before, after = done / self.total, (done + len(chunk.tokens)) / self.total
        running = [
            pool.submit(self._learn_share, share, before, after, [done, index])
            for index, share in enumerate(_shares(chunk, self.settings.threads))
        ]
        for share in running:
            share.result()

    def _learn_share(self, chunk: Chunk, before: float, after: float, seed: list[int]) -> None:
        settings = self.settings
        states = np.random.SeedSequence([settings.seed, *seed]).generate_state(2, np.uint64)
        rows = np.empty(chunk.offsets[-1] - chunk.offsets[0], np.int32)
        ends = np.empty(len(chunk.offsets) - 1, np.int64)
        thin(chunk.tokens, chunk.offsets, self.thinning, states[0], rows, ends)
        fall = max(settings.alpha - _FINAL_RATE, 0)
        room = 2 * settings.window + SPARE
        self.kernel(
            rows,
            ends,
            self.inner.reshape(-1),
            self.outer.reshape(-1),
            self.noise,
            settings.window,
            settings.alpha - fall * before,
            fall * (after - before) / max(ends.max(initial=0), 1),
            states[1],
            np.empty(room, np.int64),
            aligned_zeros(room, stride_for(settings.negative + 1)).reshape(-1),
        )


def _shares(chunk: Chunk, count: int) -> list[Chunk]:
    """Views of about equal size, on passage boundaries."""
    tokens, offsets = read_only(chunk.tokens, np.int32), read_only(chunk.offsets, np.int64)
    cuts = np.searchsorted(offsets, np.linspace(0, offsets[-1], count + 1))
    return [Chunk(tokens, offsets[low : high + 1]) for low, high in pairwise(cuts)]


def train(
    text: Text, counts: np.ndarray, settings: Training, checkpoints: Checkpoints = NO_CHECKPOINTS
) -> Embedding:
    return Trainer(counts, settings).fit(text, checkpoints)

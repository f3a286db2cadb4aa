"""The papers' trainer, and the reference for ours."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from gensim.models import Word2Vec
from gensim.models.word2vec import MAX_WORDS_IN_BATCH

from langvar.embed.settings import Training
from langvar.embed.text import NO_CHECKPOINTS, Checkpoints, Embedding, Text, frequent


class _Sentences:
    """The text as gensim wants it, around two of its traps.

    gensim ignores what follows a sentence's 10,000th token, so longer ones are cut. It hangs when
    its iterator raises, so an error ends the iteration and is kept for the caller.
    """

    def __init__(self, text: Text, names: np.ndarray) -> None:
        self.text, self.names = text, names
        self.error: BaseException | None = None

    def __iter__(self) -> Iterator[list[str]]:
        if self.error:
            return
        try:
            for tokens, offsets, _ in self.text():
                for start, end in pairwise(offsets.tolist()):
                    for at in range(start, end, MAX_WORDS_IN_BATCH):
                        yield self.names[tokens[at : min(at + MAX_WORDS_IN_BATCH, end)]].tolist()
        except Exception as error:
            self.error = error


def train(
    text: Text, counts: np.ndarray, settings: Training, checkpoints: Checkpoints = NO_CHECKPOINTS
) -> Embedding:
    """gensim trains in one call, so it keeps no checkpoints."""
    ids = frequent(counts, settings.min_count)
    names = np.array([str(token) for token in range(len(counts))], dtype=object)
    model = Word2Vec(
        sg=int(not settings.kind.is_cbow),
        vector_size=settings.vector_size,
        window=settings.window,
        min_count=settings.min_count,
        negative=settings.negative,
        sample=settings.sample,
        alpha=settings.alpha,
        seed=settings.seed % 2**32,
        workers=settings.threads,
    )
    model.build_vocab_from_freq(dict(zip(names[ids], counts[ids].tolist(), strict=True)))
    sentences = _Sentences(text, names)
    model.train(sentences, total_words=int(counts.sum()), epochs=settings.epochs)
    if sentences.error:
        raise sentences.error
    rows = [model.wv.key_to_index[name] for name in names[ids]]
    return Embedding(ids, counts[ids], model.wv.vectors[rows])

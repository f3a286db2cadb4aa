"""A task a model: each slice's main model, its two halves, and the same for the controls."""

from dataclasses import dataclass

import numpy as np
from msgspec import structs

from langvar.embed import text as texts
from langvar.embed.settings import Training
from langvar.errors import LangvarError
from langvar.hashing import digest, seed_of
from langvar.runtime.worker import cancellable
from langvar.stages.context import Context
from langvar.stages.design import Design
from langvar.store.catalog import Trained
from langvar.store.checkpoints import keeping
from langvar.store.folder import Folder
from langvar.store.models import StoredModel, write_model
from langvar.store.outputs import MODELS, ensure
from langvar.store.samples import HELD_TOKENS, Sample, as_text
from langvar.store.slices import StoredSlice, read_vocabulary


@dataclass(frozen=True)
class _Model:
    name: str
    sample: Sample
    settings: Training

    @property
    def digest(self) -> str:
        return digest(self.sample.identity, self.settings)


def run(
    context: Context, slices: list[StoredSlice], pools: list[StoredSlice], design: Design
) -> tuple[list[Trained], list[list[Trained]]]:
    """Train every model. Gives the slices, and the control slices by deal."""
    settings = structs.replace(context.job.train, epochs=design.epochs)
    if settings.is_cbow:  # The baseline differs only in what is measured, so it shares the models.
        settings = structs.replace(settings, model="cbow")

    def models_of(name: str, text: StoredSlice, first: int) -> list[_Model]:
        if design.budget is None:
            return [_Model(name, Sample(text, design.tokens[name]), settings)]
        cell = design.budget // 2
        samples = [
            Sample(text, cell, first, 2),
            Sample(text, cell, first),
            Sample(text, cell, first + 1),
        ]
        return [
            _Model(
                name,
                sample,
                structs.replace(settings, seed=seed_of(settings.seed, sample.identity)),
            )
            for sample in samples
        ]

    real = [models_of(stored.name, stored, 0) for stored in slices]
    deals = [
        [models_of("a control slice", pool, 2 * number) for number in range(count)]
        for pool, count in zip(pools, design.deals, strict=True)
    ]
    wanted = {model.digest: model for group in (real, *deals) for own in group for model in own}
    largest_first = sorted(wanted.values(), key=lambda model: -model.sample.tokens)
    with context.cluster.sharing_cores(settings.threads):
        outputs = context.map("train", _ensure_model, largest_first, _memory)
    context.keep("train", [(model.home, reused) for model, reused in outputs])
    stored = {model.digest: model for model, _ in outputs}

    def trained(own: list[_Model]) -> Trained:
        main, *halves = (stored[model.digest] for model in own)
        return Trained(own[0].name, own[0].sample.slice, main, tuple(halves))

    return [trained(own) for own in real], [[trained(own) for own in deal] for deal in deals]


def memory(tokens: int, distinct_words: int, weighted: bool, settings: Training) -> int:
    """Bytes that training holds: two matrices and a copy of one, the vocabulary, and some text."""
    rows = min(distinct_words, tokens // settings.min_count)
    text = 7 * tokens if weighted else 4 * min(tokens, HELD_TOKENS)
    return 3 * 4 * rows * (settings.vector_size + 16) + 100 * distinct_words + text + 50_000_000


def _memory(model: _Model) -> int:
    stored = model.sample.slice
    return memory(model.sample.tokens, stored.distinct_words, stored.weighted, model.settings)


def _ensure_model(folder: Folder, model: _Model) -> tuple[StoredModel, bool]:
    def make(home: str) -> StoredModel:
        sample, settings = model.sample, model.settings
        text = as_text(folder, sample)
        counts = texts.count(text, sample.slice.distinct_words)
        with keeping(folder, model.digest, sample.tokens * (settings.epochs or 1)) as checkpoints:
            embedding = fit(
                engine(settings.engine), model.name, text, counts, settings, checkpoints
            )
            words = read_vocabulary(folder, sample.slice)["word"].take(embedding.ids)
            write_model(folder, home, words, embedding.counts, embedding.vectors)
        return StoredModel(model.digest, home, len(words), settings.vector_size, int(counts.sum()))

    marker, reused = ensure(folder, MODELS, model.digest, StoredModel, make)
    return marker.content, reused


def fit(
    train: texts.Engine,
    name: str,
    text: texts.Text,
    counts: np.ndarray,
    settings: Training,
    checkpoints: texts.Checkpoints,
) -> texts.Embedding:
    """Train, unless there is nothing to train on, and stop when the task is cancelled."""
    if np.count_nonzero(counts >= settings.min_count) < 2:
        raise LangvarError(
            f"Too little text in {name}: in {counts.sum():,} tokens, fewer than two "
            f"words occur {settings.min_count} times. Add text, lower train.min_count, "
            "or set small slices aside with slices.min_tokens."
        )
    first = next(chunk for chunk in text() if len(chunk.tokens))
    if len(first.tokens) == len(first.offsets) - 1 > 1:
        raise LangvarError(
            f"Each text in {name} is a single word, as 1-grams are, so there is no context to "
            "train vectors on. Give longer n-grams, check --text, or stop at --until tokens."
        )
    watched = cancellable()
    embedding = train(lambda: watched(text()), counts, settings, checkpoints)
    if not np.isfinite(embedding.vectors).all():
        raise LangvarError(f"Training diverged on {name}. Lower train.alpha.")
    return embedding


def engine(name: str) -> texts.Engine:
    """Each engine takes about a second to import, so only the one in use is."""
    if name == "gensim":
        from langvar.embed import gensim_engine

        return gensim_engine.train
    from langvar.embed import simd_engine

    return simd_engine.train

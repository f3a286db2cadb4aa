"""A task a model: each slice's main model, its two halves, and the same for the controls."""

from dataclasses import dataclass
from itertools import chain, starmap

import numpy as np
from msgspec import structs

from langvar.code_version import code_version
from langvar.design.experiment import Design, Split
from langvar.design.portions import Portion
from langvar.embed import text as texts
from langvar.embed.settings import Training
from langvar.errors import LangvarError
from langvar.hashing import digest, seed_of
from langvar.runtime.worker import cancellable
from langvar.stages.context import Context
from langvar.store.catalog import Halves, Trained
from langvar.store.checkpoints import keeping
from langvar.store.folder import Folder
from langvar.store.models import StoredModel, write_model
from langvar.store.outputs import MODELS, ensure
from langvar.store.samples import HELD_TOKENS, Sample, as_text
from langvar.store.slices import StoredSlice, read_vocabulary


@dataclass(frozen=True)
class _Model:
    #: Its slice's name, for messages.
    name: str
    sample: Sample
    settings: Training
    digest: str


def run(
    context: Context, slices: list[StoredSlice], pools: list[list[StoredSlice]], design: Design
) -> tuple[list[Trained], list[list[Trained]]]:
    """Train every model. Gives the slices, and the control slices by pool."""
    settings = structs.replace(context.job.train, epochs=design.budget.epochs)
    if settings.kind.is_cbow:  # The terms' baseline shares the plain CBOW models.
        settings = structs.replace(settings, model="cbow")

    def model_of(name: str, text: StoredSlice, portion: Portion) -> _Model:
        sample, own = Sample(text, portion), settings
        if design.budget.matched:  # With one seed, halves would agree more than their text does.
            own = structs.replace(settings, seed=seed_of(settings.seed, sample.identity))
        return _Model(name, sample, own, digest(code_version(__name__), sample.identity, own))

    real = [(stored.name, stored, design.slices[stored.name]) for stored in slices]
    controls = [
        [("a control slice", text, split) for text, split in zip(own, pool.controls, strict=True)]
        for own, pool in zip(pools, design.pools, strict=True)
    ]
    models = (
        model_of(name, text, portion)
        for name, text, split in chain(real, *controls)
        for portion in split.portions
    )
    wanted = {model.digest: model for model in models}
    largest_first = sorted(wanted.values(), key=lambda model: -model.sample.tokens)
    with context.cluster.sharing_cores(settings.threads):
        outputs = context.map("train", _ensure_model, largest_first, _memory)
    context.keep("train", [(model.attempt_dir, reused) for model, reused in outputs])
    stored = {model.digest: model for model, _ in outputs}

    def trained(name: str, text: StoredSlice, split: Split) -> Trained:
        def found(portion: Portion) -> StoredModel:
            return stored[model_of(name, text, portion).digest]

        if split.first_half is None or split.second_half is None:
            return Trained(name, text, found(split.main))
        halves = Halves(found(split.first_half), found(split.second_half))
        return Trained(name, text, found(split.main), halves)

    return list(starmap(trained, real)), [list(starmap(trained, pool)) for pool in controls]


def memory(tokens: int, distinct_words: int, weighted: bool, settings: Training) -> int:
    """Bytes that training holds: two matrices and a copy of one, the counts, and some text."""
    rows = min(distinct_words, tokens // settings.min_count)
    text = 9 * tokens if weighted else 4 * min(tokens, HELD_TOKENS)
    return 3 * 4 * rows * (settings.vector_size + 16) + 30 * distinct_words + text


def _memory(model: _Model) -> int:
    stored = model.sample.slice
    return memory(model.sample.tokens, stored.distinct_words, stored.weighted, model.settings)


def _ensure_model(folder: Folder, model: _Model) -> tuple[StoredModel, bool]:
    def make(attempt_dir: str) -> StoredModel:
        sample, settings = model.sample, model.settings
        text = as_text(folder, sample)
        counts = texts.count(text, sample.slice.distinct_words)
        with keeping(folder, model.digest, sample.tokens * (settings.epochs or 1)) as checkpoints:
            embedding = fit(
                engine(settings.engine), model.name, text, counts, settings, checkpoints
            )
            words = read_vocabulary(folder, sample.slice)["word"].take(embedding.ids)
            write_model(folder, attempt_dir, words, embedding.counts, embedding.vectors)
        size = len(words), settings.vector_size, int(counts.sum())
        return StoredModel(
            model.digest, attempt_dir, *size, has_learned=texts.has_learned(embedding)
        )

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

"""One model over all the slices: the partially localized CBOW model, or GEODIST.

It is stored as a view for each slice, so that it reads like the models of any other run.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec import structs

from langvar.code_version import code_version
from langvar.design.experiment import Design
from langvar.embed.settings import Training
from langvar.embed.text import Chunk, Embedding, Engine, has_learned
from langvar.hashing import digest, rekey
from langvar.stages import train
from langvar.stages.context import Context
from langvar.store.catalog import Trained
from langvar.store.checkpoints import keeping
from langvar.store.folder import Folder
from langvar.store.models import StoredModel, write_joint_root, write_model
from langvar.store.outputs import MODELS, ensure
from langvar.store.samples import Sample, as_tables, held_if_small
from langvar.store.slices import StoredSlice, read_vocabularies
from langvar.tokens import passages

# Each round of training has every slice in proportion. If slices were trained in turn, the last
# one would decide the shared vectors.
_ROUND_TOKENS = 200_000


@dataclass(frozen=True)
class _JointModel:
    samples: list[Sample]
    #: The words with a vector for each slice. GEODIST has no such list: every word has offsets.
    terms: list[str]
    settings: Training
    #: Whether each unit moves the labels of its documents round by a random number of slices.
    shuffled: bool
    version: str = ""

    @property
    def tokens(self) -> int:
        return sum(sample.tokens for sample in self.samples)

    @property
    def digest(self) -> str:
        texts = [sample.identity for sample in self.samples]
        return digest(self.version, texts, self.terms, self.settings, self.shuffled)


def run(
    context: Context, slices: list[StoredSlice], terms: list[str], design: Design
) -> tuple[list[Trained], list[Trained]]:
    """The model's slices and, with controls, those of the same model on shuffled labels."""
    settings = structs.replace(context.job.train, epochs=design.budget.epochs)
    samples = [Sample(stored, design.slices[stored.name].main) for stored in slices]
    localized = terms if settings.kind.localizes_terms else []
    labels = (False, True) if design.shuffles_labels else (False,)
    models = [
        _JointModel(samples, localized, settings, shuffled, code_version(__name__))
        for shuffled in labels
    ]
    with context.cluster.sharing_cores(settings.threads):
        outputs = context.map("train", _ensure_model, models, _memory)
    context.keep("train", [(views[0].attempt_dir, reused) for views, reused in outputs])
    real, *control = (
        [Trained(stored.name, stored, view) for stored, view in zip(slices, views, strict=True)]
        for views, _ in outputs
    )
    return real, control[0] if control else []


def _memory(model: _JointModel) -> int:
    texts, settings = [sample.slice for sample in model.samples], model.settings
    # The slices share most of their words; this allows each a quarter of its own.
    words = max(t.distinct_words for t in texts) + sum(t.distinct_words for t in texts) // 4
    offsets = 4 * settings.vector_size * words // 2 if settings.kind.has_offsets else 0
    each = 8 * words + offsets + 20_000_000
    return train.memory(model.tokens, words, texts[0].weighted, settings) + len(texts) * each


class _JointText:
    """The samples interleaved, with ids in one dictionary."""

    def __init__(self, folder: Folder, model: _JointModel) -> None:
        self.model = model
        vocabularies = read_vocabularies(folder, [sample.slice for sample in model.samples])
        self.words, self._ids = passages.unify([v["word"].combine_chunks() for v in vocabularies])
        self._tables = [as_tables(folder, sample) for sample in model.samples]
        self.terms = np.flatnonzero(pc.is_in(self.words, pa.array(model.terms, pa.large_string())))
        #: By slice and word.
        self.counts = np.zeros((len(model.samples), len(self.words)), np.int64)
        for label, table in self._runs():
            self.counts[label] += np.bincount(passages.flat(table)[0], minlength=len(self.words))

    def _rounds(self) -> Iterator[pa.Table]:
        """Each passage's `slice` is its label."""
        sizes = np.array([sample.tokens for sample in self.model.samples])
        rounds = -(-sizes.sum() // _ROUND_TOKENS)
        streams = [
            passages.regroup(tables(), -(-size // rounds))
            for tables, size in zip(self._tables, sizes, strict=True)
        ]
        for shares in zip_longest(*streams):
            tables = [
                passages.renumber(
                    share.select(["key", "unit", "tokens"]), self._ids[label]
                ).append_column("slice", [np.full(len(share), label, np.int32)])
                for label, share in enumerate(shares)
                if share is not None
            ]
            table = pa.concat_tables(tables)
            keys = passages.column(table, "key")
            if self.model.shuffled:
                turns = rekey(passages.column(table, "unit"), 1) % np.uint64(len(sizes))
                labels = (passages.column(table, "slice") + turns.astype(np.int32)) % len(sizes)
                table = passages.replace(table, slice=labels)
            yield table.take(np.argsort(rekey(keys, 0), kind="stable"))

    def _runs(self) -> Iterator[tuple[int, pa.Table]]:
        for table in self._rounds():
            order = np.argsort(passages.column(table, "slice"), kind="stable")
            yield from passages.by_slice(table.take(order))

    def by_slice(self) -> Iterator[Chunk]:
        return (Chunk(*passages.flat(table), label) for label, table in self._runs())

    def tagged(self) -> Iterator[Chunk]:
        """With each term's id replaced by its id in the passage's slice."""
        places = np.full(len(self.words), -1, np.int32)
        places[self.terms] = np.arange(len(self.terms))
        for table in self._rounds():
            ids, offsets = passages.flat(table)
            labels = np.repeat(passages.column(table, "slice"), np.diff(offsets))
            place = places[ids]
            yield Chunk(np.where(place < 0, ids, self._first_tag(labels) + place), offsets)

    def _first_tag(self, label: np.ndarray | int) -> np.ndarray | int:
        return len(self.words) + label * len(self.terms)

    def tagged_counts(self) -> np.ndarray:
        shared = self.counts.sum(axis=0)
        shared[self.terms] = 0
        return np.concatenate([shared, self.counts[:, self.terms].ravel()])

    def view(self, label: int, embedding: Embedding) -> tuple[pa.Array, np.ndarray, np.ndarray]:
        """The words that a slice uses and that have vectors, with its counts and its vectors."""
        ids = np.arange(len(self.words))
        ids[self.terms] = self._first_tag(label) + np.arange(len(self.terms))
        rows = np.full(self._first_tag(len(self.counts)), -1)
        rows[embedding.ids] = np.arange(len(embedding.ids))
        rows, counts = rows[ids], self.counts[label]
        kept = np.flatnonzero((rows >= 0) & (counts > 0))
        kept = kept[np.argsort(-counts[kept], kind="stable")]
        vectors = embedding.vectors[rows[kept]]
        if embedding.offsets is not None:
            vectors += embedding.offsets[label, rows[kept]]
        return self.words.take(kept), counts[kept], vectors


def _ensure_model(folder: Folder, model: _JointModel) -> tuple[list[StoredModel], bool]:
    def make(attempt_dir: str) -> list[StoredModel]:
        corpus, settings = _JointText(folder, model), model.settings
        engine: Engine = train.engine(settings.engine)
        stream = corpus.tagged
        if settings.kind.has_offsets:
            from langvar.embed import geodist

            engine, stream = partial(geodist.train, slices=len(model.samples)), corpus.by_slice
        text, counts = held_if_small(stream, model.tokens), corpus.tagged_counts()
        views = []
        with keeping(folder, model.digest, model.tokens * (settings.epochs or 1)) as checkpoints:
            embedding = train.fit(engine, "the slices", text, counts, settings, checkpoints)
            write_joint_root(folder, attempt_dir)
            learned = has_learned(embedding)
            for label, own in enumerate(corpus.counts):
                words, *arrays = corpus.view(label, embedding)
                size = len(words), settings.vector_size, int(own.sum())
                views.append(StoredModel(model.digest, attempt_dir, *size, str(label), learned))
                write_model(folder, views[-1].path, words, *arrays)
        return views

    marker, reused = ensure(folder, MODELS, model.digest, list[StoredModel], make)
    return marker.content, reused

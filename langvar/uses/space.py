"""The shared space: one skip-gram model of a sample of every slice."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from langvar.code_version import code_version
from langvar.design.portions import Stretch
from langvar.embed.context_rows import WIDE_SIZE, context_rows
from langvar.embed.settings import Training
from langvar.embed.text import NO_CHECKPOINTS, Chunk
from langvar.hashing import digest
from langvar.stages import train
from langvar.store import work
from langvar.store.folder import Folder
from langvar.store.outputs import WORK, ensure
from langvar.store.samples import Sample, as_tables
from langvar.tokens import passages
from langvar.uses.texts import Text
from langvar.uses.vocabulary import positions, vocabularies

SAMPLE_TOKENS = 4_000_000
MEMORY = 500_000_000
#: Epochs times tokens, and the limits on the epochs.
_TRAINED_TOKENS, _EPOCHS = 12_000_000, (3, 15)
#: Words with fewer uses in the sample have no mean context, unless too few would be left.
_MEAN_USES, _FEWEST_MEANS = 15, 2000
_CHUNK_TOKENS = 250_000


class Space(NamedTuple):
    #: Most frequent first.
    words: pa.Array
    #: What each word adds to a context.
    rows: np.ndarray
    #: The mean contexts in the sample of the most frequent words.
    means: np.ndarray

    def has_among(self, words: pa.Array) -> np.ndarray:
        """For each word that has a mean: whether it is one of these."""
        return positions(self.words[: len(self.means)], words) >= 0


def epochs(tokens: int) -> int:
    return min(max(round(_TRAINED_TOKENS / tokens), _EPOCHS[0]), _EPOCHS[1])


def training(tokens: int, seed: int) -> Training:
    return Training(vector_size=WIDE_SIZE, window=10, sample=1e-4, epochs=epochs(tokens), seed=seed)


def sample_sizes(sizes: Sequence[int]) -> list[int]:
    """Equal shares of the sample. What a small slice cannot fill goes to the others.

    >>> sample_sizes([1_000_000, 9_000_000, 2_000_000])
    [1000000, 1500000, 1500000]
    """
    ordered = np.sort(sizes)
    smaller = np.cumsum(ordered) - ordered
    most = int(((SAMPLE_TOKENS - smaller) // np.arange(len(sizes), 0, -1)).max())
    return [min(size, most) for size in sizes]


def ensure_space(seed: int, folder: Folder, texts: list[Text]) -> tuple[str, str, bool]:
    """Gives its digest, its folder, and whether it was stored already."""
    sizes = sample_sizes([text.tokens for text in texts])

    def make(attempt_dir: str) -> None:
        space = _train(*_sample(folder, texts, sizes, seed), seed)
        rows = pa.table({"word": space.words, "row": _column(space.rows)})
        work.save_table(folder, attempt_dir, "rows", rows)
        work.save_table(folder, attempt_dir, "means", pa.table({"mean": _column(space.means)}))

    contents = [text.stored.content for text in texts]
    name = digest(code_version(__name__), contents, sizes, seed)
    marker, reused = ensure(folder, WORK, name, type(None), make)
    return name, marker.attempt_dir, reused


def read_space(folder: Folder, attempt_dir: str) -> Space:
    rows, means = (work.load_table(folder, attempt_dir, name) for name in ("rows", "means"))
    return Space(rows["word"].combine_chunks(), _matrix(rows["row"]), _matrix(means["mean"]))


def space_words(folder: Folder, attempt_dir: str) -> pa.Array:
    return work.load_table(folder, attempt_dir, "rows")["word"].combine_chunks()


def _column(matrix: np.ndarray) -> pa.Array:
    return pa.FixedSizeListArray.from_arrays(matrix.astype(np.float16).ravel(), matrix.shape[1])


def _matrix(column: pa.ChunkedArray) -> np.ndarray:
    values = column.combine_chunks().flatten().to_numpy()
    return values.astype(np.float32).reshape(-1, column.type.list_size)


def _sample(
    folder: Folder, texts: list[Text], sizes: list[int], seed: int
) -> tuple[pa.Array, list[Chunk]]:
    """The sample's words, and its passages in a random order."""
    tables, used_words, used_ids = [], [], []
    for text, size, (words, _) in zip(texts, sizes, vocabularies(folder, texts), strict=True):
        for table in as_tables(folder, Sample(text.stored, Stretch(size)))():
            ids, offsets = passages.flat(table)
            is_used = np.bincount(ids) > 0
            used_words.append(words.take(np.flatnonzero(is_used)))
            used_ids.append((np.cumsum(is_used, dtype=np.int32) - 1)[ids])
            tables.append(offsets)
    words, new_ids = passages.unify(used_words)
    whole = pa.concat_arrays(
        pa.ListArray.from_arrays(offsets.astype(np.int32), new[ids])
        for offsets, new, ids in zip(tables, new_ids, used_ids, strict=True)
    )
    order = np.random.default_rng(seed).permutation(len(whole))
    count = min(max(sum(sizes) // _CHUNK_TOKENS, 1), len(order))
    shuffled = (pa.table({"tokens": whole.take(rows)}) for rows in np.array_split(order, count))
    return words, [Chunk(*passages.flat(table)) for table in shuffled]


def _train(words: pa.Array, chunks: list[Chunk], seed: int) -> Space:
    from langvar.embed.contexts import ContextSums, Passages  # Numba is slow to import.

    counts = np.sum([np.bincount(chunk.tokens, minlength=len(words)) for chunk in chunks], axis=0)
    settings = training(int(counts.sum()), seed)
    engine = train.engine("simd")
    model = train.fit(engine, "the slices", lambda: chunks, counts, settings, NO_CHECKPOINTS)
    rows = context_rows(model.vectors, model.counts)

    places = np.full(len(words), -1)
    places[model.ids] = np.arange(len(rows))
    frequent = min(max(int((model.counts >= _MEAN_USES).sum()), _FEWEST_MEANS), len(rows))
    sums, targets = ContextSums(rows, frequent, 1), np.where(places < frequent, places, -1)
    for tokens, offsets, _ in chunks:
        ones = np.ones(len(offsets) - 1, np.int64)
        sums.add(Passages(tokens, offsets, 0 * ones, ones), places, targets)
    return Space(words.take(model.ids), rows, sums.sums[0] / sums.weights[0, :, None].clip(1e-9))

"""Trained models in `embeddings.zarr`, each a group with its most frequent word first."""

from collections.abc import Mapping
from dataclasses import dataclass

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec import Struct

from langvar.store.arrays import read_array, strings, write_group
from langvar.store.folder import Folder
from langvar.store.outputs import MODELS, checked

#: With the default `words.min_count` of 20, this scores the first 100,000 words of a file.
_IMPORTED_TOP_COUNT = 2_000_000


class StoredModel(Struct, frozen=True):
    digest: str
    attempt_dir: str
    words: int
    width: int
    #: 0 for imported vectors.
    tokens: int
    #: A joint model has a group for each slice, with the words as that slice uses them.
    group: str = ""
    #: False if training left the vectors about where they started.
    has_learned: bool = True

    @property
    def path(self) -> str:
        return f"{self.attempt_dir}/{self.group}".rstrip("/")


def write_model(
    folder: Folder, path: str, words: pa.Array, counts: np.ndarray | None, vectors: np.ndarray
) -> None:
    variables = {
        "word": (("word",), strings(words.to_pylist())),
        **({} if counts is None else {"count": (("word",), counts)}),
        "vectors": (("word", "dimension"), vectors),
    }
    write_group(folder, path, variables, {})


def write_joint_root(folder: Folder, attempt_dir: str) -> None:
    """The group that holds a joint model's views."""
    write_group(folder, attempt_dir, {}, {})


def write_index(folder: Folder, models: Mapping[str, StoredModel]) -> None:
    """Say at the store's root which group holds each slice's main model."""
    groups = [model.path.removeprefix(MODELS + "/") for model in models.values()]
    variables = {
        "slice": (("slice",), strings(list(models))),
        "group": (("slice",), strings(groups)),
    }
    write_group(folder, MODELS, variables, {})


def remove_index(folder: Folder) -> None:
    """Models that an earlier run left are then no slice's."""
    for name in ("slice", "group"):
        folder.remove(f"{MODELS}/{name}")


@dataclass(frozen=True)
class ModelReader:
    folder: Folder
    model: StoredModel

    def _read(self, name: str, rows: int | None = None) -> np.ndarray:
        with checked(
            self.folder, self.model.attempt_dir, ValueError, RuntimeError, msgspec.DecodeError
        ):
            return read_array(self.folder, f"{self.model.path}/{name}", rows)

    def words(self) -> pa.Array:
        return pa.array(self._read("word"), pa.large_string())

    def counts(self) -> np.ndarray:
        """Imported vectors have none, but come in order of frequency: Zipf's law stands in."""
        if not self.model.tokens:
            return np.maximum(_IMPORTED_TOP_COUNT // np.arange(1, self.model.words + 1), 1)
        return self._read("count")

    def vectors(self, rows: int | None = None) -> np.ndarray:
        """The word vectors, or just those of the `rows` most frequent words."""
        return self._read("vectors", rows)

    def vectors_of(self, words: pa.Array) -> np.ndarray:
        """The vectors of words that the model has."""
        rows = pc.index_in(words, self.words()).to_numpy()
        return self.vectors(int(rows.max()) + 1)[rows]

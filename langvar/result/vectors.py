"""A slice's vectors for gensim or for a file, optionally rotated onto another slice's."""

import re
from typing import TYPE_CHECKING, NamedTuple

import fsspec
import numpy as np

from langvar.errors import require_gensim
from langvar.measure.anchor import unit_rows
from langvar.measure.procrustes import rotation
from langvar.store.anchors import read_anchors
from langvar.store.catalog import Catalog, Trained
from langvar.store.folder import Folder
from langvar.store.models import ModelReader

if TYPE_CHECKING:
    from gensim.models import KeyedVectors


class WordMatrix(NamedTuple):
    words: list[str]
    matrix: np.ndarray
    #: None for imported vectors.
    counts: np.ndarray | None


def read(
    folder: Folder, catalog: Catalog, trained: Trained, reference: Trained | None
) -> WordMatrix:
    reader = ModelReader(folder, trained.main)
    matrix = reader.vectors()
    if reference and catalog.anchors:  # A joint model has none, and its slices share one space.
        anchors = read_anchors(folder, catalog.anchors.attempt_dir)
        theirs = unit_rows(ModelReader(folder, reference.main).vectors_of(anchors))
        matrix = matrix @ rotation(theirs.T @ unit_rows(reader.vectors_of(anchors)))
    counts = None if catalog.imported else reader.counts()
    return WordMatrix(reader.words().to_pylist(), matrix.astype("<f4", copy=False), counts)


def for_gensim(vectors: WordMatrix) -> "KeyedVectors":
    require_gensim("result.vectors", "write the vectors to a file with result.export")
    from gensim.models import KeyedVectors

    keyed = KeyedVectors(vectors.matrix.shape[1])
    keyed.add_vectors(vectors.words, vectors.matrix)
    if vectors.counts is not None:
        keyed.expandos["count"] = vectors.counts
    return keyed


def save(vectors: WordMatrix, file: str, binary: bool) -> None:
    """In word2vec's format, compressed if the file's name says so."""
    with fsspec.open(file, "wb", compression="infer", auto_mkdir=False, expand=False) as stream:
        stream.write(b"%d %d\n" % vectors.matrix.shape)
        for word, row in zip(vectors.words, vectors.matrix, strict=True):
            # The format cannot hold white space in a word, which imported vectors may have.
            name = re.sub(r"[ \t\r\n]", "_", word)
            numbers = row.tobytes() if binary else " ".join(map(str, row)).encode() + b"\n"
            stream.write(name.encode() + b" " + numbers)

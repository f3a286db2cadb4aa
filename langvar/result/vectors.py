"""A slice's vectors for gensim, optionally rotated onto another slice's."""

import re

import numpy as np
from gensim.models import KeyedVectors

from langvar.measure.anchor import unit_rows
from langvar.measure.procrustes import rotation
from langvar.store.anchors import read_anchors
from langvar.store.catalog import Catalog, Trained
from langvar.store.folder import Folder
from langvar.store.models import ModelReader


def keyed_vectors(
    folder: Folder, catalog: Catalog, trained: Trained, reference: Trained | None
) -> KeyedVectors:
    reader = ModelReader(folder, trained.main)
    matrix = reader.vectors()
    if reference and catalog.anchors:  # A joint model has none, and its slices share one space.
        anchors = read_anchors(folder, catalog.anchors.attempt_dir)
        theirs = unit_rows(ModelReader(folder, reference.main).vectors_of(anchors))
        matrix = matrix @ rotation(theirs.T @ unit_rows(reader.vectors_of(anchors)))
    vectors = KeyedVectors(matrix.shape[1])
    vectors.add_vectors(reader.words().to_pylist(), matrix)
    if not catalog.imported:
        vectors.expandos["count"] = reader.counts()
    return vectors


def save(vectors: KeyedVectors, file: str, binary: bool) -> None:
    """The format cannot hold white space in a word, which imported vectors may have."""
    vectors.index_to_key = [re.sub(r"[ \t\r\n]", "_", word) for word in vectors.index_to_key]
    vectors.key_to_index = {word: row for row, word in enumerate(vectors.index_to_key)}
    # Without counts gensim warns, and with them it reorders words of equal count.
    vectors.expandos["count"] = -np.arange(len(vectors))
    vectors.save_word2vec_format(file, binary=binary)

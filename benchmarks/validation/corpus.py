"""A corpus in memory, to be dealt into slices, altered, and run through langvar."""

import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

import langvar
from langvar.read.batch import Tally
from langvar.read.discovery import discover
from langvar.read.reading import read
from langvar.read.source import Source
from langvar.tokens.tokenizer import tokenize

#: Each document is an array of word ids.
Documents = list[np.ndarray]


@dataclass
class Corpus:
    words: list[str]
    slices: dict[str, Documents]

    @property
    def documents(self) -> Documents:
        """Every distinct document: arXiv lists some papers in two categories."""
        everything = (document for own in self.slices.values() for document in own)
        return list({document.tobytes(): document for document in everything}.values())


def load(inputs: Sequence[str], source: Source) -> Corpus:
    ids: dict[str, int] = {}
    slices: dict[str, Documents] = defaultdict(list)
    for input_group in discover(inputs, source, "")[0]:
        for batch in read(input_group, source, Tally()):
            tokens = tokenize(batch.text)
            known = [ids.setdefault(word, len(ids)) for word in tokens.words.to_pylist()]
            numbers, first = np.unique(tokens.documents, return_index=True)
            documents = np.split(np.array(known, np.int32)[tokens.ids], tokens.offsets[first[1:]])
            for number, document in zip(numbers, documents, strict=False):
                slices[batch.names[batch.slice[number]]].append(document)
    return Corpus(list(ids), dict(sorted(slices.items())))


def size(documents: Documents) -> int:
    return sum(map(len, documents))


def deal(
    documents: Documents, sizes: Sequence[int], random: np.random.Generator
) -> list[Documents]:
    """Disjoint random parts, of about these numbers of tokens."""
    shuffled = [documents[index] for index in random.permutation(len(documents))]
    ends = np.searchsorted(np.cumsum([len(document) for document in shuffled]), np.cumsum(sizes))
    return [shuffled[start:stop] for start, stop in zip([0, *ends], ends, strict=False)]


def write(words: list[str], slices: dict[str, Documents], file: Path) -> None:
    documents = [document for own in slices.values() for document in own]
    offsets = np.cumsum([0] + [len(document) for document in documents])
    tokens = pa.ListArray.from_arrays(offsets, pa.array(words).take(np.concatenate(documents)))
    labels = [name for name, own in slices.items() for _ in own]
    pq.write_table(pa.table({"part": labels, "text": pc.binary_join(tokens, " ")}), file)


@contextmanager
def running(
    words: list[str], slices: dict[str, Documents], **settings: Any
) -> Iterator[langvar.Result]:
    """The result of an ordinary run on these slices, in a folder that is then removed."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "corpus.parquet")
        write(words, slices, file)
        settings = {"tokens.examples": False, **settings}
        yield langvar.run(inputs=file, by="part", out=Path(folder, "run"), **settings)

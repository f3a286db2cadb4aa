"""A corpus in memory, to be split into slices, altered, and run through langvar."""

import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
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
Units = dict[str, list[int]] | None


@dataclass
class Corpus:
    words: list[str]
    slices: dict[str, Documents]
    #: For each slice, each document's unit as a number; 0 for none.
    units: dict[str, list[int]] = field(default_factory=dict)

    @property
    def documents(self) -> Documents:
        """Every distinct document: arXiv lists some papers in two categories."""
        everything = (document for own in self.slices.values() for document in own)
        return list({document.tobytes(): document for document in everything}.values())


def load(inputs: Sequence[str], source: Source) -> Corpus:
    ids: dict[str, int] = {}
    slices: dict[str, Documents] = defaultdict(list)
    units: dict[str, list[int]] = defaultdict(list)
    for input_group in discover(inputs, source, "")[0]:
        for batch in read(input_group, source, Tally()):
            tokens = tokenize(batch.text)
            known = [ids.setdefault(word, len(ids)) for word in tokens.words.to_pylist()]
            numbers, first = np.unique(tokens.documents, return_index=True)
            documents = np.split(np.array(known, np.int32)[tokens.ids], tokens.offsets[first[1:]])
            for number, document in zip(numbers, documents, strict=False):
                name = batch.names[batch.slice[number]]
                slices[name].append(document)
                units[name].append(0 if batch.unit is None else int(batch.unit[number]))
    return Corpus(list(ids), dict(sorted(slices.items())), dict(units))


def size(documents: Documents) -> int:
    return sum(map(len, documents))


def random_parts(
    documents: Documents, sizes: Sequence[int], random: np.random.Generator
) -> list[Documents]:
    """Disjoint random parts, of about these numbers of tokens."""
    shuffled = [documents[index] for index in random.permutation(len(documents))]
    ends = np.searchsorted(np.cumsum([len(document) for document in shuffled]), np.cumsum(sizes))
    return [shuffled[start:stop] for start, stop in zip([0, *ends], ends, strict=False)]


def write(words: list[str], slices: dict[str, Documents], file: Path, units: Units = None) -> None:
    documents = [document for own in slices.values() for document in own]
    offsets = np.cumsum([0] + [len(document) for document in documents])
    tokens = pa.ListArray.from_arrays(offsets, pa.array(words).take(np.concatenate(documents)))
    labels = [name for name, own in slices.items() for _ in own]
    columns = {"part": labels, "text": pc.binary_join(tokens, " ")}
    if "/" in labels[0]:  # Two variables.
        columns["part"], columns["decade"] = zip(*(name.split("/") for name in labels), strict=True)
    if units:
        columns["writer"] = [
            f"u{unit}" if unit else None for name in slices for unit in units[name]
        ]
    pq.write_table(pa.table(columns), file)


@contextmanager
def running(
    words: list[str], slices: dict[str, Documents], units: Units = None, **settings: Any
) -> Iterator[langvar.Result]:
    """The result of an ordinary run on these slices, in a folder that is then removed."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "corpus.parquet")
        write(words, slices, file, units)
        settings = {"tokens.examples": False, "unit": "writer" if units else "document", **settings}
        yield langvar.run(inputs=file, out=Path(folder, "run"), **{"by": "part"} | settings)

"""Files of 5-grams of any size, in Google's layouts, from the words of real text.

An n-gram is five words in a row of real comments, with one word in three drawn anew from them, so
few are the same. It has 40 years of 120, and a heavy-tailed frequency. Nine lines of ten are
tagged.
"""

import re
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from isal import igzip

from langvar import columns

_GRAMS_A_BLOCK, _YEARS, _LINES_A_GRAM = 5000, 40, 10
_TAGS = "_NOUN", "_VERB", "_ADJ", "_DET"


def words_of(sentences: list[str]) -> pa.Array:
    return pa.array(re.findall("[A-Za-z]+", " ".join(sentences[:50_000])))


def _joined(*pieces: str | pa.Array, between: str = "") -> pa.Array:
    return pc.binary_join_element_wise(*pieces, between)


def _block(words: pa.Array, random: np.random.Generator, edition: int) -> np.ndarray:
    count = _GRAMS_A_BLOCK
    places = random.integers(len(words) - 5, size=(count, 1)) + np.arange(5)
    others = random.integers(len(words), size=places.shape)
    tokens = [
        words.take(at) for at in np.where(random.random(places.shape) < 1 / 3, others, places).T
    ]
    years = np.sort(random.random((count, 120)).argsort()[:, :_YEARS]).ravel() + 1900
    matches = random.geometric(np.repeat(1 / (2 + random.pareto(1.5, count)), _YEARS))
    numbers = (pa.array(own).cast(pa.string()) for own in (years, matches, (3 * matches + 3) // 4))
    entries = _joined(*numbers, between="," if edition == 2020 else "\t")
    if edition == 2020:
        bounds = np.arange(0, len(entries) + 1, _YEARS, dtype=np.int32)
        entries = pc.binary_join(pa.ListArray.from_arrays(bounds, entries), "\t")

    def variants() -> Iterator[pa.Array]:
        yield _joined(*tokens, between=" ")
        for number, tag in enumerate(islice(cycle(_TAGS), _LINES_A_GRAM - 1)):
            tagged = (
                _joined(own, tag) if at == number % 5 else own for at, own in enumerate(tokens)
            )
            yield _joined(*tagged, between=" ")

    # A tagged line has the numbers of another n-gram, or gzip would all but delete them.
    grams, each = pa.concat_arrays(list(variants())), len(entries) // count
    order = np.arange(len(grams)).reshape(_LINES_A_GRAM, count).T.ravel()
    numbered = (order + order // count * (count // _LINES_A_GRAM)) % count
    rows = (numbered[:, None] * each + np.arange(each)).ravel()
    lines = _joined(grams.take(np.repeat(order, each)), "\t", entries.take(rows), "\n")
    return columns.bytes_of(lines.cast(pa.large_string()))


def write_5grams(
    folder: Path, words: pa.Array, files: int, megabytes: float, edition: int = 2020
) -> Path:
    """So many files, each of at least so many megabytes of gzip."""
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(files):
        random = np.random.default_rng(number)
        name = f"5-{number:05}-of-19423" if edition == 2020 else f"googlebooks-5gram-{number}"
        with (folder / f"{name}.gz").open("wb") as file, igzip.open(file, "wb", 2) as stream:
            while file.tell() < 1e6 * megabytes:
                stream.write(_block(words, random, edition))
    return folder

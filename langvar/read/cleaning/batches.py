"""Cleaning a batch, with an account of what its slices held."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from langvar import columns
from langvar.read.batch import DOCUMENTS, RESIDUE, Batch, Tally
from langvar.read.cleaning import residue, suspects, web
from langvar.read.format import Format
from langvar.read.source import Source
from langvar.tokens import languages

#: The language is guessed from so many stretches of so many bytes.
_STRETCHES, _STRETCH = 50, 400


def clean(batch: Batch, format: Format, source: Source, tally: Tally) -> Batch:
    """With `tokens.clean` off, residue is counted and the batch stays as it is."""

    def cleaned(text: pa.Array) -> web.Cleaned:
        own = format.clean(text) if format.clean else text
        return web.clean(own, batch.has_quotes, source.cleans_as_format_3)

    result, metadata = cleaned(batch.text), dict(batch.metadata)
    result = replace(result, found=result.found | metadata.pop(RESIDUE, 0))
    batch = replace(batch, metadata=metadata)
    _count(tally, batch, result)
    if not tally.languages:  # A task's first batch stands for the rest.
        data = columns.bytes_of(result.text)
        tally.languages[languages.guess(_sample(data)) or ""] = len(data)
    if not source.clean:
        return batch
    title = None if batch.title is None else cleaned(batch.title).text
    return replace(batch, text=result.text, title=title)


def _count(tally: Tally, batch: Batch, result: web.Cleaned) -> None:
    tally.count(DOCUMENTS, batch.names, batch.slice)
    having = np.flatnonzero(result.found)
    for kind, name in residue.NAMES.items():
        rows = having[result.found[having] & kind > 0]
        tally.count(name, batch.names, batch.slice[rows])
        if len(rows) and kind in residue.LEFT and name not in tally.examples:
            tally.examples[name] = suspects.example(kind, result.text[rows[0]].as_py())


def _sample(data: np.ndarray) -> str:
    starts = range(0, len(data), max(len(data) // _STRETCHES, _STRETCH))
    return b" ".join(data[at : at + _STRETCH].tobytes() for at in starts).decode(errors="ignore")

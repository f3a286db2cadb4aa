"""Text from outside a run, cleaned and tokenized as the run's own was."""

import logging
import os
from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa

from langvar import columns
from langvar.errors import LangvarError, listing
from langvar.filesystem import absolute
from langvar.read import reading
from langvar.read.batch import Tally
from langvar.read.cleaning.web import clean
from langvar.read.discovery import discover
from langvar.read.source import Source, check
from langvar.store.stored_run import StoredRun
from langvar.tokens.tokenizer import Tokens, tokenize
from langvar.uses.state import state_of

_BYTES_A_TOKEN = 6
_log = logging.getLogger("langvar")


def of_python(run: StoredRun, texts: Any) -> Tokens:
    """From documents as strings, from files, or from what `of_files` gave."""
    if hasattr(texts, "columns"):
        raise LangvarError("Give the column that holds the text, such as frame['text'].")
    if isinstance(texts, Tokens):
        return texts
    items: list[Any] = [texts] if isinstance(texts, str | os.PathLike) else list(texts)
    if items and all(map(_names_a_file, items)):
        return of_files(run, map(os.fspath, items))
    items = [item for item in items if item is not None and item == item]  # Empty cells.
    if not all(isinstance(item, str) for item in items):
        raise LangvarError("Give the new text as strings, one a document, or give its files.")
    documents = columns.strings(items)
    if run.catalog.cleaned:
        documents = clean(documents, as_format_3=_is_format_3(run)).text
    return _tokens(run, [documents])


def _is_format_3(run: StoredRun) -> bool:
    return run.summary.format_version == 3


def _names_a_file(item: Any) -> bool:
    if isinstance(item, str):
        return item.startswith("s3://") or os.path.exists(item)
    return isinstance(item, os.PathLike)


def of_files(
    run: StoredRun, inputs: Iterable[str], text: str | None = None, format: str | None = None
) -> Tokens:
    source = Source(
        by="file",
        unit="document",
        text=text,
        format=format,
        clean=run.catalog.cleaned,
        cleans_as_format_3=_is_format_3(run),
    )
    check(source)
    input_groups, warnings = discover([absolute(one) for one in inputs], source, "")
    if input_groups[0].weighted:
        raise LangvarError("The new text must be running text, and these are n-grams.")
    tally = Tally(warnings=warnings)
    batches = (batch for one in input_groups for batch in reading.read(one, source, tally))
    tokens = _tokens(run, (batch.text for batch in batches))
    if tally.dropped:
        reasons = listing([f"{count:,} {reason}" for reason, count in tally.dropped.items()])
        tally.warn(f"Of the {tally.read:,} records read, these were dropped: {reasons}.")
    for warning in tally.warnings:
        _log.warning("%s", warning)
    return tokens


def _tokens(run: StoredRun, batches: Iterable[pa.Array]) -> Tokens:
    documents = pa.concat_arrays([columns.strings([]), *_first(batches, state_of(run).cap)])
    return tokenize(documents, run.catalog.tokenizer)


def _first(batches: Iterable[pa.Array], tokens: int) -> Iterator[pa.Array]:
    """About as much as the run read of any slice."""
    room = _BYTES_A_TOKEN * tokens
    for batch in batches:
        if room <= 0:
            _log.warning("Only about the first %s tokens of the new text are used.", f"{tokens:,}")
            return
        room -= batch.nbytes
        yield batch

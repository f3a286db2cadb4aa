"""The cleaning that all running text gets, whatever file it came in."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from langvar import columns
from langvar.read.cleaning import (
    chat,
    copying,
    entities,
    escapes,
    hyphens,
    links,
    mentions,
    notes,
    notices,
    residue,
    signs,
    suspects,
    tags,
)
from langvar.tokens.gather import copy_runs


@dataclass(frozen=True)
class Cleaned:
    text: pa.Array
    #: For each document, the bits of the kinds of residue that it had.
    found: np.ndarray


def clean(text: pa.Array, quotes: bool = False, as_format_3: bool = False) -> Cleaned:
    r"""Clean documents (`large_string`). With `quotes`, drop the lines that start with ">".

    `as_format_3` leaves mentions, notes and chat markup, which runs of that format count as words.

    >>> clean(columns.strings([r"<b>Q&amp;amp;A</b>\nat https://a.org/b_(c)"])).text.to_pylist()
    ['Q&A\nat  ']
    """
    bounds = columns.bounds_of(text)
    data = np.concatenate([columns.bytes_of(text), np.zeros(copying.WIDTH, np.uint8)])
    seen = signs.of(data, bounds)
    notice = notices.final_sizes(text)
    found = residue.NOTICE * (notice > 0)
    spans = np.column_stack([bounds[:-1], bounds[1:] - notice])

    def rows(wanted: int) -> np.ndarray:
        """What one pass rewrote may have become another's business, as "&gt;" does."""
        return np.flatnonzero((seen & wanted > 0) | (found > 0))

    def apply(rule: Callable[[str], str], kind: int, chosen: np.ndarray) -> None:
        """A rule in Python, for residue that is rare. It never makes a document longer."""
        for row in np.flatnonzero(chosen).tolist():
            start, stop = spans[row]
            before = data[start:stop].tobytes().decode()
            if (after := rule(before)) != before:
                shorter = np.frombuffer(after.encode(), np.uint8)
                data[start : start + len(shorter)], spans[row, 1] = shorter, start + len(shorter)
                found[row] |= kind

    # On Reddit, "(applause)" and "[[a card's name]]" are the writer's own.
    if not (quotes or as_format_3):
        apply(notes.strip, residue.NOTE, notes.possible(data, bounds))
    apply(escapes.without_terminal_codes, residue.TERMINAL, seen & signs.ESCAPES)
    apply(escapes.unescaped, residue.ESCAPE, seen & signs.ESCAPES)
    if len(chosen := rows(signs.ENTITIES)):
        entities.resolve(data, spans, chosen, found, seen)
    if not as_format_3:
        apply(chat.strip, residue.CHAT, seen & signs.TAGS)
    apply(tags.strip, residue.TAG, seen & signs.TAGS | found & residue.ESCAPE)
    if len(chosen := rows(signs.LINKS | signs.QUOTES * quotes)):
        links.strip(data, spans, chosen, found, quotes)
        if not as_format_3:
            mentions.strip(data, spans, chosen, found, is_reddit=quotes)
    if found.any():  # Close the gaps that shrinking left.
        bounds = copy_runs(data, spans[:, 0], spans[:, 1] - spans[:, 0], data)
        text = columns.from_bytes(data[: bounds[-1]], bounds)
    text, had_breaks = hyphens.rejoin(text, rows(signs.HYPHENS))
    found[had_breaks] |= residue.BROKEN
    return Cleaned(text, found | suspects.find(text, seen))

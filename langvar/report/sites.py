"""The pages that a server has: the run's own, and one for each view that a reader asks for."""

import contextlib
import logging
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache, partial
from logging.handlers import BufferingHandler
from typing import NamedTuple

from langvar.read import join_table
from langvar.read.source import PERIODS
from langvar.report import subject
from langvar.report.answers import Answers
from langvar.report.page import page_of
from langvar.store.stored_run import StoredRun
from langvar.uses.corpus import Corpus
from langvar.uses.regrouping import viewed

_REMEMBERED_PAGES, _MOST_WARNINGS = 6, 100


class ViewFlags(NamedTuple):
    """What `--by`, `--where` and `--mentions` were given. With none, the page is the run's own."""

    by: tuple[str, ...] = ()
    where: tuple[str, ...] = ()
    mentions: tuple[str, ...] = ()


class Site(NamedTuple):
    page: str
    answers: Answers


class Sites:
    def __init__(self, run: StoredRun, join: str | None) -> None:
        """The columns of the table `join` are there for every view."""
        run.require("distances", "report")
        self._corpus = corpus = Corpus(run)
        if join is not None:
            corpus.fields = corpus.fields.joining(partial(join_table.whole, join))
        is_dated = bool(run.catalog.documents and run.catalog.documents.is_dated)
        names = [one.name for one in corpus.by] + [one.name for one in corpus.fields.kept]
        self._fields = list(dict.fromkeys(names + [*PERIODS] * is_dated))
        self.of = lru_cache(_REMEMBERED_PAGES)(self._made)

    def _made(self, flags: ViewFlags) -> Site:
        if any(flags):
            with _warnings() as warnings:
                corpus = viewed(self._corpus, flags.by, flags.where, flags.mentions or None, None)
                about = subject.of_view(corpus)
            about = replace(about, warnings=warnings)
        else:
            about = subject.of_run(self._corpus.run)
        form = {**flags._asdict(), "fields": self._fields}
        return Site(page_of(about, served=form), Answers(about))


@contextlib.contextmanager
def _warnings() -> Iterator[list[str]]:
    """Gives a list, which afterwards has those that were logged meanwhile."""
    found, logger, handler = (
        list[str](),
        logging.getLogger("langvar"),
        BufferingHandler(_MOST_WARNINGS),
    )
    handler.setLevel(logging.WARNING)
    logger.addHandler(handler)
    try:
        yield found
    finally:
        logger.removeHandler(handler)
        found += dict.fromkeys(record.getMessage() for record in handler.buffer)

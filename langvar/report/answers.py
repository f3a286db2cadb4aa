"""What a served page asks for: any word or phrase, and any pair, read from the run."""

import contextlib
from typing import Any

import pandas as pd

from langvar.errors import LangvarError
from langvar.report import distances, keyness, rankings, senses
from langvar.report.courses import course_rows, in_hundredths
from langvar.report.encoding import columns
from langvar.report.packs import NEIGHBOURS, clipped
from langvar.report.slices import PageSlices
from langvar.report.subject import Subject
from langvar.result.phrases import spelled
from langvar.result.questions import View
from langvar.result.result import Result
from langvar.uses import TooFewUses

_EXAMPLES = 2


class Answers:
    def __init__(self, subject: Subject) -> None:
        self._subject, self._slices, corpus = subject, PageSlices(subject), subject.corpus
        self._questions = View(corpus) if corpus.is_regrouped else Result(corpus.run)
        self._listings = rankings.listings(subject, self._slices.charted)

    def word(self, text: str) -> dict[str, Any]:
        """Its row in each ranking, its `uses` and `course` by slice, and its `pairs` of slices."""
        run = self._subject.corpus.run
        uses = self._questions.explain(text, neighbours=NEIGHBOURS, examples=_EXAMPLES)
        uses = uses.assign(examples=uses["examples"].map(clipped), seen=uses["neighbours_from"])
        word = spelled(run, text)
        rows = [one.table[one.table["word"] == word] for one in self._listings]
        course, pairs, meanings = course_rows(self._listings, [word]), None, None
        if keyness.can_compare(run):
            study = self._questions.study(text)
            with contextlib.suppress(TooFewUses):
                found = study.senses()
                meanings = senses.of_word(found.labels, found.shares, found.changes, self._slices)
            with contextlib.suppress(TooFewUses):
                pairs = study.pairs
                if self._slices.timelines and course["low"].isna().all():
                    course = self._course(study.course, pairs)
        kept = ["slice", "count", "seen", "neighbours", "examples", "sources"]
        return {
            "word": word,
            "senses": meanings,
            "rows": list(map(columns, rows)),
            "uses": self._by_slice(uses[kept]),
            "course": self._by_slice(course.drop(columns="word", errors="ignore")),
            "pairs": None if pairs is None else columns(pairs.rename(columns={"shift": "value"})),
        }

    def _course(self, course: pd.DataFrame, pairs: pd.DataFrame) -> pd.DataFrame:
        """A study's, with the columns of `course_rows`."""
        rows = course[course["slice"].isin([*pairs["a"], *pairs["b"]])].drop(columns="count")
        number = [one.key for one in self._listings].index("shifts")
        return in_hundredths(rows.rename(columns={"shift": "from_first"}).assign(ranking=number))

    def _by_slice(self, rows: pd.DataFrame) -> dict[str, list[Any]]:
        rows = rows.assign(slice=self._slices.numbered.get_indexer(rows["slice"]))
        return columns(rows[rows["slice"] >= 0])

    def pair(self, a: str, b: str) -> dict[str, Any]:
        """Its `distances`, each ranking's `lists` of top words, and its `keyness` against shift."""
        corpus, names = self._subject.corpus, self._subject.names
        if a == b:
            raise LangvarError("Name two different slices.")
        a, b = sorted((corpus.slice_name(one, names) for one in (a, b)), key=names.index)
        return {
            "pair": self._slices.numbered.get_indexer([a, b]).tolist(),
            "distances": distances.of_pair(self._subject, a, b),
            "lists": [listing.of_pair(a, b) for listing in self._listings],
            "words": keyness.of_pair(corpus, a, b),
        }

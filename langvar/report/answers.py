"""What a served page asks for: any word or phrase, and any pair, read from the run."""

import contextlib
from itertools import pairwise
from typing import Any

import pandas as pd

from langvar.errors import LangvarError
from langvar.hypotheses import TooFewUses
from langvar.read.wordlists import read_words
from langvar.report import distances, keyness, rankings
from langvar.report.courses import COURSE, course_rows, in_hundredths
from langvar.report.encoding import columns
from langvar.report.packs import NEIGHBOURS, clipped
from langvar.report.slices import PageSlices
from langvar.result.phrases import is_phrase
from langvar.result.result import Result
from langvar.store.stored_run import StoredRun

_EXAMPLES = 2


class Answers:
    def __init__(self, run: StoredRun) -> None:
        self._run, self._result, self._slices = run, Result(run), PageSlices(run)
        self._listings = rankings.listings(run, self._slices.charted)

    def word(self, text: str) -> dict[str, Any]:
        """Its row in each ranking, its `uses` and `course` by slice, and a phrase's `pairs`."""
        run = self._run
        uses = self._result.explain(text, neighbours=NEIGHBOURS, examples=_EXAMPLES)
        uses = uses.assign(examples=uses["examples"].map(clipped), seen=uses["neighbours_from"])
        word = text if is_phrase(run, text) else read_words([text], run.catalog.tokenizer)[0]
        rows = [one.table[one.table["word"] == word] for one in self._listings]
        course, pairs = course_rows(self._listings, [word]), None
        if keyness.can_compare(run) and not any(map(len, rows)):
            with contextlib.suppress(TooFewUses):
                pairs = self._result.study(text).pairs
                course = self._course(pairs)
        return {
            "word": word,
            "rows": list(map(columns, rows)),
            "uses": self._by_slice(uses[["slice", "count", "seen", "neighbours", "examples"]]),
            "course": self._by_slice(course.drop(columns="word", errors="ignore")),
            "pairs": None if pairs is None else columns(pairs.rename(columns={"shift": "value"})),
        }

    def _course(self, pairs: pd.DataFrame) -> pd.DataFrame:
        """From a study's shifts between all pairs, with the columns of `course_rows`."""
        known, rows = pairs.set_index(["a", "b"]), []
        used = {*pairs["a"], *pairs["b"]}
        for line in self._slices.timelines.values():
            names = [name for name in line.names if name in used]
            rows += [[name, *[None] * len(COURSE)] for name in names[:1]]
            for before, name in pairwise(names):
                first = known.loc[(names[0], name), ["shift", "low", "high"]]
                rows.append([name, known.at[(before, name), "shift"], *first])
        number = [one.key for one in self._listings].index("shifts")
        return in_hundredths(pd.DataFrame(rows, columns=["slice", *COURSE]).assign(ranking=number))

    def _by_slice(self, rows: pd.DataFrame) -> dict[str, list[Any]]:
        rows = rows.assign(slice=self._slices.numbered.get_indexer(rows["slice"]))
        return columns(rows[rows["slice"] >= 0])

    def pair(self, a: str, b: str) -> dict[str, Any]:
        """Its `distances`, each ranking's `lists` of top words, and its `keyness` against shift."""
        names = self._slices.names
        if a == b:
            raise LangvarError("Name two different slices.")
        a, b = sorted((self._run.slice_name(one, names) for one in (a, b)), key=names.index)
        return {
            "pair": self._slices.numbered.get_indexer([a, b]).tolist(),
            "distances": distances.of_pair(self._run, a, b),
            "lists": [listing.of_pair(a, b) for listing in self._listings],
            "words": keyness.of_pair(self._run, a, b),
        }

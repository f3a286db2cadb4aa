"""A target's uses with the words on each side, and what cites each.

The scan gives each use's document and its place there. Other tasks then read those documents.
"""

import logging
import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np
import pandas as pd
import pyarrow as pa

from langvar.errors import LangvarError
from langvar.questions.lines import SIDES, WrittenText, of_tokens
from langvar.store.documents import DocumentFile, read_documents
from langvar.store.folder import Folder
from langvar.store.slices import read_examples
from langvar.store.summary import JOB
from langvar.tokens import passages
from langvar.tokens.settings import Tokenizer
from langvar.uses.corpus import Corpus
from langvar.uses.fields import DocumentField, OfTime
from langvar.uses.listing import Describe, UseTable
from langvar.uses.matching import Matcher, Matches
from langvar.uses.scan import StoredPassages
from langvar.uses.target import Target
from langvar.uses.texts import TASK_BYTES, Text, extents

COLUMNS = ["slice", *SIDES, "source", "document", "date"]
_WRITTEN = [f"written {side}" for side in SIDES]
#: A kept field with one of these names gets another.
_TAKEN = {*COLUMNS, "order", "start", "stop", "sense", "number", "use"}
#: A task cuts at most so many lines, all from one file of documents.
_TASK_USES = 50_000


class Concordance:
    def __init__(
        self,
        corpus: Corpus,
        target: Target,
        more: Sequence[Callable[[Folder, pa.Array], Describe]] = (),
        more_columns: Sequence[str] = (),
        is_exact: bool = False,
    ) -> None:
        """`more` gives further columns, from `more_columns`, as for a `UseTable`.

        An exact line's match has no punctuation around it, and its parts keep their spaces.
        """
        run = corpus.run
        if not run.shows_text:
            raise LangvarError(
                "This run was made with tokens.examples=false, so it shows no concordance. To get "
                f"one: langvar run {shlex.quote(run.folder.url(JOB))} --set tokens.examples=true"
            )
        self._corpus, self._documents = corpus, run.catalog.documents
        self._target, self._is_exact, kept = target, is_exact, corpus.fields.kept
        fields = {one.name + "_field" * (one.name in _TAKEN): one for one in kept}
        fields = {"date": OfTime("date"), **fields} if self._documents else fields
        where = _places if self._documents else _token_lines
        needed = ["document", "start", *(name for one in fields.values() for name in one.columns)]
        self.table = UseTable(
            target, [where, partial(_fields, fields), *more], [*needed, *more_columns]
        )
        self._names = list(dict.fromkeys([*COLUMNS, *fields]))

    def frames(
        self, texts: Sequence[Text], counts: Mapping[str, float], limit: int | None = None
    ) -> Iterator[pd.DataFrame]:
        """At least one. Each has its lines by slice, and then in the order of the inputs."""
        if limit is None:
            tables = self.table.in_waves(self._corpus.map, texts, counts)
        else:
            tables = iter([self.table.sample(self._corpus.map, texts, max(limit, 0))])
        first = next(tables, pa.table({}))
        yield self.lines(first, texts, limit)
        yield from (self.lines(table, texts, limit) for table in tables)

    def whole(
        self, texts: Sequence[Text], counts: Mapping[str, float], limit: int | None = None
    ) -> pd.DataFrame:
        return _by_slice(pd.concat(self.frames(texts, counts, limit)), texts)

    def of_orders(self, texts: Sequence[Text], orders: np.ndarray) -> pd.DataFrame:
        """The lines of just these uses, in this order."""
        uses = replace(self.table, only=orders).sample(self._corpus.map, texts, len(orders))
        rows = self.lines(uses, texts).drop_duplicates("order").set_index("order")
        return rows.loc[orders].reset_index(drop=True)

    def lines(
        self, uses: pa.Table, texts: Sequence[Text], limit: int | None = None
    ) -> pd.DataFrame:
        """For rows of `table`. Their `order` and any further columns come last."""
        if not len(uses):
            return pd.DataFrame(columns=[*self._names, "order"])
        if self._documents:
            rows = self._as_written(
                uses.sort_by([("document", "ascending"), ("start", "ascending")])
            )
        else:
            rows = self._from_examples(uses.sort_by("order").to_pandas(), texts, limit)
            if self._is_exact:
                rows = rows.assign(left=rows["left"] + " ", right=" " + rows["right"])
        others = [name for name in rows if name not in (*self._names, "start", "stop")]
        return _by_slice(rows.reindex(columns=[*self._names, *others]), texts)

    def _as_written(self, uses: pa.Table) -> pd.DataFrame:
        assert self._documents is not None
        files, numbers = self._documents.files, uses["document"].to_numpy()
        owners = (
            np.array([file.first for file in files], np.uint64).searchsorted(numbers, "right") - 1
        )
        cuts = np.union1d(passages.run_starts(owners), np.arange(0, len(uses), _TASK_USES))
        places = uses.select(["document", "start", "stop"])
        work = [
            (files[owners[start]], places[start:stop].to_pandas())
            for start, stop in pairwise([*cuts.tolist(), len(uses)])
        ]
        task = partial(_cut_lines, self._corpus.run.catalog.tokenizer, self._is_exact)
        lines = pa.concat_tables(self._corpus.map("concordance", task, work, TASK_BYTES))
        rows = uses.drop_columns("document").to_pandas().join(lines.to_pandas())
        return rows.assign(source="text")

    def _from_examples(
        self, rows: pd.DataFrame, texts: Sequence[Text], limit: int | None
    ) -> pd.DataFrame:
        """N-grams have only tokens. A run of format 3 also has a sample of its text as written."""
        run, found = self._corpus.run, [pd.DataFrame(columns=[*SIDES, "slice", *_WRITTEN])]
        for text in texts if not self._corpus.selection.mentions else ():
            for stored in (
                piece.stored for piece in extents([text]) if piece.stored.examples is not None
            ):
                own = _in_examples(
                    read_examples(run.folder, stored), self._target, run.catalog.tokenizer
                )
                found.append(own.assign(slice=text.name))
        if not run.has_ngrams and limit is None:
            logging.getLogger("langvar").warning(
                "This run is of format 3, which kept only a sample of its text, and no ids. "
                "To get them, with its inputs in place: langvar run %s",
                shlex.quote(run.folder.url(JOB)),
            )
        written = pd.concat(found).drop_duplicates(["slice", *SIDES])
        is_plain = limit is not None and len(self.table.describers) == 2
        rows = rows.merge(written, "outer" if is_plain else "left", ["slice", *SIDES])
        is_written = rows[_WRITTEN[1]].notna()
        for side, name in zip(SIDES, _WRITTEN, strict=True):
            rows[side] = rows.pop(name).where(is_written, rows[side])
        rows = rows.assign(source=np.where(is_written, "text", "tokens"))
        rows = rows.sort_values(["source", "order"], kind="stable")
        return rows if limit is None else rows.groupby("slice").head(limit)


def _by_slice(rows: pd.DataFrame, texts: Sequence[Text]) -> pd.DataFrame:
    place = {text.name: number for number, text in enumerate(texts)}
    return rows.sort_values(
        "slice", key=lambda own: own.map(place), kind="stable", ignore_index=True
    )


def _places(folder: Folder, words: pa.Array) -> Describe:
    def describe(part: StoredPassages, found: Matches) -> dict[str, np.ndarray]:
        moved = passages.column(part.table, "start")[found.rows] - part.offsets[found.rows]
        documents = passages.column(part.table, "document")[found.rows]
        return {"document": documents, "start": found.starts + moved, "stop": found.stops + moved}

    return describe


def _token_lines(folder: Folder, words: pa.Array) -> Describe:
    return lambda part, found: of_tokens(words, part.ids, part.offsets, found)


def _fields(fields: Mapping[str, DocumentField], folder: Folder, words: pa.Array) -> Describe:
    def describe(part: StoredPassages, found: Matches) -> dict[str, pa.Array]:
        values = {name: field.values(part.table, part.stored) for name, field in fields.items()}
        return {
            name: pa.array([one or None for one in distinct], pa.large_string()).take(
                codes[found.rows]
            )
            for name, (codes, distinct) in values.items()
        }

    return describe


def _cut_lines(
    tokenizer: Tokenizer, is_exact: bool, folder: Folder, work: tuple[DocumentFile, pd.DataFrame]
) -> pa.Table:
    """`document` and the sides, for uses in the order of their documents."""
    file, (numbers, starts, stops) = work[0], (own.to_numpy() for _, own in work[1].items())
    distinct, owners = np.unique(numbers, return_inverse=True)
    tables, done = [], 0
    for documents in read_documents(folder, file, distinct):
        own = slice(*owners.searchsorted([done, done + len(documents)]))
        text, rows = WrittenText(documents["text"].combine_chunks(), tokenizer), owners[own] - done
        before = text.before[rows]
        lines = text.lines(rows, starts[own] + before, stops[own] + before, is_exact)
        tables.append(pa.table({"document": documents["document"].take(rows), **lines}))
        done += len(documents)
    return pa.concat_tables(tables)


def _in_examples(documents: pa.Array, target: Target, tokenizer: Tokenizer) -> pd.DataFrame:
    """Each use's sides as tokens, and as written."""
    text = WrittenText(documents, tokenizer)
    tokens = text.tokens
    found = Matcher(target, tokens.words).find(tokens.ids, tokens.offsets, tokens.offsets[1:])
    written = text.lines(tokens.documents[found.rows], found.starts, found.stops).values()
    sides = of_tokens(tokens.words, tokens.ids, tokens.offsets, found)
    return pa.table(sides | dict(zip(_WRITTEN, written, strict=True))).to_pandas()

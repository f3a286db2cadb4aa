"""What is known of a stored passage's document, by the name that a user gives for it."""

import logging
import shlex
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from msgspec import structs

from langvar import columns
from langvar.errors import LangvarError, listing, suggest
from langvar.read.batch import DAY, ID, KEPT
from langvar.read.fields import find, fold
from langvar.read.joining import Lookup
from langvar.read.slicing import times
from langvar.read.slicing.slicer import as_level
from langvar.read.slicing.variables import Variable
from langvar.read.source import PATHS, PERIODS, Joined
from langvar.store.slices import StoredSlice
from langvar.store.stored_run import StoredRun
from langvar.store.summary import JOB
from langvar.tokens import passages


class Values(NamedTuple):
    """A column of strings, by way of its distinct values. An empty one is no value."""

    codes: np.ndarray
    distinct: list[str]


@dataclass(frozen=True)
class DocumentField:
    name: str

    @property
    def columns(self) -> list[str]:
        """The stored columns that `values` needs."""
        return []

    def values(self, table: pa.Table, stored: StoredSlice) -> Values:
        """For some passages of a stored slice."""
        raise NotImplementedError


@dataclass(frozen=True)
class OfSlice(DocumentField):
    """A variable that the run was sliced by."""

    value_of: dict[str, str]

    def values(self, table: pa.Table, stored: StoredSlice) -> Values:
        return Values(np.zeros(len(table), np.int64), [self.value_of[stored.name]])


@dataclass(frozen=True)
class Kept(DocumentField):
    @property
    def columns(self) -> list[str]:
        return [KEPT + fold(self.name)]

    def values(self, table: pa.Table, stored: StoredSlice) -> Values:
        encoded = table[self.columns[0]].combine_chunks().fill_null("").dictionary_encode()
        distinct = list(map(as_level, encoded.dictionary.to_pylist()))
        return Values(columns.integers(encoded.indices), distinct)


@dataclass(frozen=True)
class OfTime(DocumentField):
    """The year, decade, month or date."""

    @property
    def columns(self) -> list[str]:
        return [DAY]

    def values(self, table: pa.Table, stored: StoredSlice) -> Values:
        days, codes = np.unique(passages.column(table, DAY), return_inverse=True)
        return Values(codes, [_period(self.name, day) for day in days.tolist()])


def _period(kind: str, day: int) -> str:
    date = times.written(day)
    year, *rest = date.split("-")
    month = f"{year}-{rest[0]}" if rest else ""
    return {"year": year, "decade": year and f"{year[:-1]}0s", "month": month}.get(kind, date)


@dataclass(frozen=True)
class OfTable(DocumentField):
    """A column of a joined table."""

    table: Joined
    column: str
    #: What is looked up in it: a field, or the stored hashes in the column "id" or "unit".
    key: DocumentField | str

    @property
    def columns(self) -> list[str]:
        return [self.key] if isinstance(self.key, str) else self.key.columns

    @cached_property
    def _lookup(self) -> Lookup:
        return Lookup(self.table)

    def values(self, table: pa.Table, stored: StoredSlice) -> Values:
        if isinstance(self.key, str):
            hashes, codes = np.unique(passages.column(table, self.key), return_inverse=True)
            rows = self._lookup.rows_of_hashes(hashes)
        else:
            codes, keys = self.key.values(table, stored)
            rows = self._lookup.rows(keys)
            if self.key.name in PATHS:
                rows = np.array([*map(self._lookup.row_of_path, keys)])
        encoded = self._lookup.cells(self.column, rows).dictionary_encode()
        distinct = list(map(as_level, encoded.dictionary.to_pylist()))
        return Values(columns.integers(encoded.indices)[codes], distinct)


class DocumentFields:
    """Those of a run, and of any tables that were joined to it afterwards."""

    def __init__(self, run: StoredRun, joined: tuple[OfTable, ...] = ()) -> None:
        self._run, self._documents, self._joined = run, run.catalog.documents, joined

    def __getitem__(self, name: str) -> DocumentField:
        if found := self._find(name):
            return found
        raise self._lacking(name)

    @cached_property
    def kept(self) -> list[DocumentField]:
        """What a concordance gives of each document, beside its id and its date."""
        return [*map(Kept, self._documents.kept if self._documents else ()), *self._joined]

    @property
    def _names(self) -> list[str]:
        return [one.name for one in self._run.catalog.variables] + [one.name for one in self.kept]

    def joining(
        self, read: Callable[[Callable[[str], bool]], tuple[Joined, list[str]]]
    ) -> "DocumentFields":
        """With the columns of a table, which `read` gives when told what names a key."""
        documents = self._documents
        ids = [documents.id, "document", ID] if documents and documents.id else []
        units = [self._run.unit] if self._run.unit != "document" else []
        joined, warnings = read(lambda name: bool(self._find(name) or find([name], [*ids, *units])))
        for warning in warnings:
            logging.getLogger("langvar").warning("%s", warning)
        key = self._find(joined.key)
        if not key and find([joined.key], units):
            seed = documents.seed if documents else self._run.job.get("seed", 1)
            return self._with(_with_seeded_keys(joined, seed), "unit")
        if not key and not find([joined.key], ids):
            raise self._lacking(joined.key, f"The first column of the table is {joined.key!r}. ")
        return self._with(joined, key or ID)

    def _with(self, joined: Joined, key: DocumentField | str) -> "DocumentFields":
        """As in a run, a column goes by `join.NAME` if the documents have a field of its name."""
        names = {name: "join." * bool(find([name], self._names)) + name for name in joined.columns}
        for name in (name for name in names if names[name] != name):
            logging.getLogger("langvar").warning(
                "The documents have their own %r, so the table's is called join.%s.", name, name
            )
        added = (OfTable(names[name], joined, name, key) for name in joined.columns)
        return DocumentFields(self._run, (*self._joined, *added))

    def _find(self, name: str) -> DocumentField | None:
        """A field named year or month wins over the time, as it does in a run."""
        kind, variables = fold(name), self._run.catalog.variables
        known: dict[str, DocumentField] = {fold(one.name): one for one in self.kept}
        known |= {fold(one.name): OfSlice(one.name, one.level_of) for one in variables}
        if self._documents and self._documents.is_dated:
            if kind in ("date", fold(self._documents.time or "")) and kind not in PERIODS:
                return OfTime("date")
            slices = self._run.job.get("slices", {})  # Slices of 25 years may be --by year too.
            if kind in PERIODS and (kind not in known or slices.get("span") or slices.get("edges")):
                return OfTime(kind)
        if kind in (*PERIODS, "date") and kind not in known:
            return next(filter(None, (_coarser(kind, one) for one in variables)), None)
        return known.get(kind)

    def _lacking(self, name: str, start: str = "") -> LangvarError:
        run, documents = self._run, self._documents
        known = self._names + [*PERIODS, "date"] * bool(documents and documents.is_dated)
        has = f"{suggest(name, known)} It has: {listing(list(dict.fromkeys(known)), 30)}."
        if run.has_ngrams:
            return LangvarError(f"{start}These n-grams are not known by {name!r}.{has}")
        kept = ",".join([*run.job.get("keep", ()), name])
        flag = f"--keep {shlex.quote(kept)}"
        if fold(name) in (*PERIODS, "date"):
            flag = "--time FIELD" if documents else ""
        cost = "trains nothing" if documents else "stores its documents, which this format did not"
        return LangvarError(
            f"{start}This run did not keep {name!r}.{has} With the inputs in place, this adds it, "
            f"and {cost}: langvar run {shlex.quote(run.folder.url(JOB))} {flag}".rstrip()
        )


def _coarser(kind: str, variable: Variable) -> OfSlice | None:
    """Where documents have no time, a slice's own may tell the year or the decade."""
    if kind == "date":
        return OfSlice(kind, variable.level_of) if variable.times else None
    years = {"year": 1, "decade": 10}.get(kind)
    if not (variable.times and years):
        return None
    if any(end > (start // years + 1) * years for start, end in variable.periods.values()):
        return None
    starts = {name: variable.periods[level][0] for name, level in variable.level_of.items()}
    return OfSlice(kind, {name: _period(kind, int(at) * 10_000) for name, at in starts.items()})


def _with_seeded_keys(joined: Joined, seed: int) -> Joined:
    """With keys as the stored slices have their units."""
    hashes = joined.rows.column(0).to_numpy().view(np.uint64)
    hashes = passages.seeded_keys(hashes, seed) * (hashes != 0)
    rows = joined.rows.set_column(0, "", [hashes.view(np.int64)]).take(np.argsort(hashes))
    return structs.replace(joined, rows=rows)

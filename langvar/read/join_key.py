"""Finding the column of a joined table that is its key, and the records' field that it matches."""

import os
import shlex
import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from msgspec import structs

from langvar.errors import LangvarError, listing, suggest
from langvar.read import fields, joining, reading, units
from langvar.read.batch import ID, KEPT, Tally
from langvar.read.files import naming
from langvar.read.files.groups import FileRange, InputGroup, JoinKey
from langvar.read.files.listing import File
from langvar.read.join_table import SideTable
from langvar.read.source import PATHS, Source

#: Records are sampled from so many files, of which so many are tried, with so many from each.
_FILES, _FILES_TRIED, _RECORDS = 12, 200, 500
_SAMPLE_BYTES = 1 << 20
_NO_ROW = -1


@dataclass(frozen=True)
class _Pairing:
    key: JoinKey
    #: The row that each record of the sample finds.
    rows: tuple[int, ...]
    #: The field's distinct values, and those of them that find a row.
    values: frozenset[str]
    found: frozenset[str]

    @property
    def is_named(self) -> bool:
        return fields.fold(self.key.column) == fields.fold(self.key.field)

    @property
    def is_good(self) -> bool:
        """By values alone it takes more, and most with numbers, which match by chance."""
        share = len(self.found) / max(len(self.values), 1)
        if self.is_named:
            return share >= 0.5
        return len(self.found) > 1 and share >= (0.9 if all(map(str.isdigit, self.found)) else 0.5)


def choose(table: SideTable, files: Sequence[File], source: Source) -> tuple[JoinKey, list[str]]:
    """The key, and a warning that names it unless it is the job's or the table's first column."""
    if given := source.options.join_key:
        return _as_given(given, table, source), []
    first = JoinKey(table.names[0], table.names[0])
    if fields.fold(first.column) in PATHS and table.is_key(first.column):
        return first, []
    key = _likeliest(table, _sample(files, source), source)
    if key.column == first.column and fields.find([key.field], [key.column]):
        return first, []
    return key, [
        f"{source.join} was joined by its column {key.column!r}, which matches the records' "
        f"{key.field!r}. To confirm or change that, give {_flag(key)}."
    ]


def _as_given(given: str, table: SideTable, source: Source) -> JoinKey:
    name, _, field = (part.strip() for part in given.partition("="))
    if not (column := fields.find([name], table.names)):
        raise LangvarError(
            f"read.join_key names {name!r}, but {source.join} has no such column."
            f"{suggest(name, table.names)} Its columns are: {listing(table.names, 40)}."
        )
    return JoinKey(column, field or column)


def _likeliest(table: SideTable, sample: Mapping[str, list[str]], source: Source) -> JoinKey:
    """A match by name comes before one by values. Reading reports a key that matches nothing."""
    named = {column: fields.find([column], [*sample, *PATHS]) for column in table.names}
    first = table.names[0]
    if named[first] and table.is_key(first):
        own = _pairings(
            table, [first], {name: sample[name] for name in sample.keys() & {named[first]}}
        )
        if any(one.found for one in own):
            return JoinKey(first, first)
    pairings = _pairings(table, list(filter(table.is_key, table.names)), sample)
    by_name = [one for one in pairings if one.is_named and one.found]
    likely = (
        [one for one in by_name if one.is_good]
        or [one for one in pairings if one.is_good]
        or by_name
    )
    if len({one.rows for one in likely}) > 1:
        raise LangvarError(
            f"More than one column of {source.join} could be its key, and they find different "
            f"rows. Say which, with one of: {listing([_flag(one.key) for one in likely], 6)}."
        )
    if likely:
        return likely[0].key
    column = min(
        filter(named.get, table.names), key=lambda one: not table.is_key(one), default=first
    )
    return JoinKey(column, column)


def _pairings(
    table: SideTable, columns: Iterable[str], sample: Mapping[str, list[str]]
) -> list[_Pairing]:
    spelled = {field: _hashes(field, values) for field, values in sample.items()}
    pairings = []
    for column in columns:
        row_of = table.rows_by_key(column)
        for field, values in sample.items():
            found = {
                value: row
                for value, keys in spelled[field].items()
                for row in islice((row_of[key] for key in keys if key in row_of), 1)
            }
            rows = tuple(found.get(value, _NO_ROW) for value in values)
            key = JoinKey(column, field)
            pairings.append(_Pairing(key, rows, frozenset(spelled[field]), frozenset(found)))
    return pairings


def _hashes(field: str, values: list[str]) -> dict[str, list[int]]:
    """For each distinct value, the keys that it would find. A path has several."""
    distinct = list(filter(None, dict.fromkeys(values)))
    if field in PATHS:
        return {path: units.hashes(joining.spellings(path)).tolist() for path in distinct}
    return {one: [key] for one, key in zip(distinct, units.hashes(distinct).tolist(), strict=True)}


def _sample(files: Sequence[File], source: Source) -> dict[str, list[str]]:
    """By field, the values of some records from the largest file and from others at random."""
    wanted = [one for one in files if one.named or not naming.unwanted(one.location, source.format)]
    wanted.sort(key=lambda file: zlib.crc32(os.fsencode(naming.stem(file.location))))
    tried = dict.fromkeys(
        [*sorted(wanted, key=lambda file: -file.size)[:1], *wanted[:_FILES_TRIED]]
    )
    everything = Source(
        by="file",
        unit="document",
        keep=("*", *PATHS),
        text=source.text,
        format=source.format,
        options=source.options,
    )
    size = _SAMPLE_BYTES // max(min(len(tried), _FILES), 1)
    found = filter(None, (_first_records(file, everything, size) for file in tried))
    records = [record for some in islice(found, _FILES) for record in some]
    names = dict.fromkeys(name for record in records for name in record)
    return {name: [record.get(name, "") for record in records] for name in names}


def _first_records(file: File, source: Source, size: int) -> list[dict[str, str]]:
    whole = FileRange(file.location, file.size, file.stamp, "sample", depth=file.depth)
    options = structs.replace(source.options, max_bad=1)
    tally, records = Tally(), []
    try:
        group = InputGroup((whole,), source.format or "")
        batches = reading.start_of(group, structs.replace(source, options=options), tally, size)
    except LangvarError:  # Reading the inputs reports it, or passes the file over.
        return []
    names = {KEPT + folded: name for folded, name in tally.kept.items()} | {ID: tally.named.get(ID)}
    above = "/".join(file.location.split("/")[: -1 - file.depth])
    for batch in batches:
        step = len(batch.text) * len(batches) // _RECORDS + 1
        found = {names[key]: own for key, own in batch.metadata.items() if key in names}
        found |= {} if batch.title is None else {"title": batch.title}
        cells = {str(name): own.to_pylist()[::step] for name, own in found.items()}
        cells["file"] = [f"{above}/{path}" for path in cells["file"]]
        records += [dict(zip(cells, row, strict=True)) for row in zip(*cells.values(), strict=True)]
    return records


def _flag(key: JoinKey) -> str:
    setting = f"read.join_key={key.column}" + f"={key.field}" * (key.field != key.column)
    return f"--set {shlex.quote(setting)}"

"""Reading inputs from start to end, as the tests of this folder do."""

import json
from dataclasses import dataclass

from hypothesis import HealthCheck, settings

from langvar.read.batch import Tally
from langvar.read.cleaning import residue
from langvar.read.discovery import discover
from langvar.read.join_table import attach
from langvar.read.reading import read
from langvar.read.source import ReadOptions, Source, check

seeded = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=120,
    suppress_health_check=list(HealthCheck),
)


@dataclass
class Outcome:
    #: (slice, text), with the weight after them for n-grams.
    rows: list
    titles: list
    dropped: dict
    warnings: str
    input_groups: list
    #: The hash of each row's unit, and the unit's name.
    units: list
    unit: str | None
    unmatched: dict
    candidates: set
    #: By kind of residue, the documents that had it.
    residue: dict

    @property
    def words(self):
        """The rows, with single spaces for all white space."""
        return [(name, " ".join(text.split())) for name, text in self.rows]


def source(by, **keys):
    options = {key: keys.pop(key) for key in ReadOptions.__struct_fields__ if key in keys}
    made = Source(by=by, options=ReadOptions(**options), **keys)
    check(made)
    return made


def load(inputs, by, skip="", **keys):
    """Read everything, and hold the readers to what they promise for any input."""
    job, tally, rows, titles = source(by, **keys), Tally(), [], []
    units = []
    inputs = inputs if isinstance(inputs, list) else [inputs]
    input_groups, warnings = discover([str(path) for path in inputs], job, str(skip))
    job = attach(job, input_groups)
    for input_group in input_groups:
        for batch in read(input_group, job, tally):
            batch.text.validate(full=True)
            assert (batch.weight is not None) == input_group.weighted
            assert sorted(set(batch.slice.tolist())) == list(range(len(batch.names)))
            columns = [[batch.names[index] for index in batch.slice], batch.text.to_pylist()]
            rows += zip(
                *columns, *([batch.weight.tolist()] if input_group.weighted else []), strict=True
            )
            titles += [] if batch.title is None else batch.title.to_pylist()
            units += [None] * len(batch.text) if batch.unit is None else batch.unit.tolist()
    assert tally.read == len(rows) + sum(tally.dropped.values())
    warned = "\n".join(warnings + tally.warnings)
    return Outcome(
        rows,
        titles,
        tally.dropped,
        warned,
        input_groups,
        units,
        tally.unit,
        tally.unmatched,
        tally.candidates,
        {
            kind: sum(tally.by_slice[kind].values())
            for kind in residue.NAMES.values()
            if kind in tally.by_slice
        },
    )


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def numbered(count):
    """Records, and the rows that they should give when sliced by `kind`."""
    rows = [(f"k{n % 3}", f"note {n * 7919 % 100_003} " + "é" * (n % 11)) for n in range(count)]
    return [{"kind": kind, "text": text} for kind, text in rows], rows

"""Reddit dumps of comments and submissions, from Pushshift and Arctic Shift.

`sites` has Reddit's rules. With `--format reddit`, a dump may also have been saved as a table.
"""

from collections.abc import Iterator

from langvar.read import sites
from langvar.read.batch import Batch
from langvar.read.files.member import Member
from langvar.read.format import Format, Ranges
from langvar.read.formats import csv, jsonl, parquet
from langvar.read.parsing import json_input
from langvar.read.state import ReadState


def recognizes(member: Member) -> bool:
    return sites.is_reddit(list(json_input.first_record(member)))


def _container(member: Member) -> Format:
    formats = (parquet.FORMAT, jsonl.FORMAT, csv.FORMAT)
    return next((format for format in formats if format.recognizes(member)), jsonl.FORMAT)


def read(member: Member, state: ReadState) -> Iterator[Batch]:
    return _container(member).read(member, state)


def split(member: Member, size: int) -> Ranges:
    return _container(member).split(member, size)


FORMAT = Format("reddit", recognizes, read, split=split)

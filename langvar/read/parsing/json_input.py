"""Decoding JSON records, a block at a time, for the formats that are built on JSON."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from langvar.read.files import naming
from langvar.read.files.member import Member
from langvar.read.format import Ranges, first_lines, line_ranges
from langvar.read.parsing import json_document
from langvar.read.state import ReadState

_SAMPLE = 200
_DEPTH = 6
_ERRORS = (ValueError, RecursionError)
_PADDING = b"\0\x1a\x1e \t\r\xef\xbb\xbf"


def first_record(member: Member) -> dict[str, Any]:
    """The first record that can be read from the head, else an empty one."""
    start = member.head.lstrip(_PADDING + b"\n")
    if not start.startswith((b"{", b"[")):
        # A damaged first line is forgiven, but prose that quotes JSON is still prose.
        claimed = naming.SUFFIXES.get(naming.suffix(member.path), "jsonl")
        return next(_records(first_lines(member, 5)), {}) if claimed == "jsonl" else {}
    try:
        text = start.decode(errors="replace").removeprefix("[").lstrip()
        record = json.JSONDecoder(strict=False).raw_decode(text)[0]
    except _ERRORS:
        return next(_records(first_lines(member, 5)), {})
    return record if isinstance(record, dict) else {}


def in_lines(member: Member) -> bool:
    """Whether each record is on a line, rather than in an array or spread over lines."""
    start = member.head.lstrip(_PADDING + b"\n")
    if start.startswith(b"[") or re.match(rb"\{\s*\n", start):
        return False
    record = first_record(member)
    spread = record and next(_records(first_lines(member, 5)), None) is None
    return not spread and json_document.unwrap(record) is None


def split(member: Member, size: int) -> Ranges:
    return line_ranges(member, size) if in_lines(member) else []


class JsonInput:
    """The records of a member, as columns of the fields that are asked for."""

    def __init__(self, member: Member, state: ReadState) -> None:
        self._member, self._state = member, state
        if in_lines(member):
            self._unit, self._blocks, head = "line", member.blocks(), member.head
        else:
            blocks = json_document.blocks(member, state)
            number, head = next(blocks, (1, b""))
            self._unit, self._blocks = "record", chain([(number, head)], blocks)
        #: The fields of the first records, nested ones as outer.inner, and the keys to each.
        self.paths: dict[str, tuple[str, ...]] = {}
        for record in _records(head.split(b"\n", _SAMPLE)[:_SAMPLE]):
            self._collect(record, ())

    def _collect(self, record: dict[str, Any], above: tuple[str, ...]) -> None:
        for key, value in record.items():
            path = (*above, key)
            if isinstance(value, dict) and len(path) < _DEPTH:
                self._collect(value, path)
            elif key.isprintable():
                self.paths.setdefault(".".join(path), path)

    def tables(self, wanted: Callable[[], Sequence[str]]) -> Iterator[dict[str, Any]]:
        """For each block, a column for each name that is `wanted` at the time."""
        from langvar.read.parsing.json_scanner import scan  # Numba is slow to import.

        for number, block in self._blocks:
            paths = {name: self.paths.get(name, (name,)) for name in wanted()}
            keys = list(dict.fromkeys(path[0] for path in paths.values()))
            found, bad = scan(block, keys)
            if bad:
                place = self._member.place(number + block.count(b"\n", 0, bad[0]), self._unit)
                problem = _problem(block[bad[0] : block.index(b"\n", bad[0])])
                self._state.bad(place, problem, len(bad), among=len(found[0]))
            yield {name: _inner(found[keys.index(path[0])], path) for name, path in paths.items()}

    def skip_all(self) -> None:
        """Account for a member that starts with no record, so that its fields are unknown."""
        for table in self.tables(lambda: ["text"]):
            if count := len(table["text"]):
                problem = "the file does not start with JSON records that have fields."
                self._state.bad(self._member.place(1, self._unit), problem, count, among=0)


def _inner(column: Any, path: tuple[str, ...]) -> Any:
    for key in path[1:]:
        column = [item.get(key) if isinstance(item, dict) else None for item in column]
    return column


def _problem(line: bytes) -> str:
    """What is wrong with a line that the scanner has refused."""
    try:
        json.loads(line.decode(), strict=False)
    except RecursionError:
        return "it is nested too deeply."
    except ValueError as error:
        return f"it is not valid JSON ({str(error).replace('line 1 ', '').partition(' (')[0]})."
    return "it is not a JSON object."


def _records(lines: Iterable[bytes]) -> Iterator[dict[str, Any]]:
    for line in lines:
        line = line.lstrip(_PADDING).rstrip(b"\0\r\t ,")
        try:
            if line.startswith(b"{"):
                yield json.loads(line.decode(errors="replace"), strict=False)
        except _ERRORS:
            continue

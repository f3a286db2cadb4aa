"""Decoding JSON records, a block at a time, for the formats that are built on JSON."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain
from operator import attrgetter
from typing import Any

import msgspec

from langvar.read.files import naming
from langvar.read.files.member import Member
from langvar.read.formats import json_document
from langvar.read.formats.base import Ranges, first_lines, line_ranges
from langvar.read.state import ReadState

_SAMPLE = 200
_DEPTH = 6
#: Bytes on disk.
_WORTH_COMPILING = 16 << 20
_ERRORS = (ValueError, RecursionError, msgspec.MsgspecError)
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

    def __init__(self, member: Member, context: ReadState) -> None:
        self._member, self._context = member, context
        if in_lines(member):
            self._unit, self._blocks, head = "line", member.blocks(), member.head
        else:
            blocks = json_document.blocks(member, context)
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
            elif key.isprintable() and not re.search(r'["\\]', path[0]):  # As msgspec requires.
                self.paths.setdefault(".".join(path), path)

    def tables(
        self, wanted: Callable[[], Sequence[str]], compiled: bool = False
    ) -> Iterator[dict[str, Any]]:
        """A list for each name that is `wanted` at the time, with None for no value.

        With `compiled`, blocks of a large file come as Arrow strings if the scanner takes them.
        That is faster and leaves the GIL free, but costs an import and, once, a compilation.
        """
        compiled &= self._context.limit is None and self._member.part.size >= _WORTH_COMPILING
        for number, block in self._blocks:
            paths = {name: self.paths.get(name, (name,)) for name in wanted()}
            slots = {path[0]: f"f{index}" for index, path in enumerate(paths.values())}
            decoder = _decoder(tuple(slots.items()))
            compiled &= all(len(path) == 1 for path in paths.values())
            if compiled:
                from langvar.read.formats.json_scanner import scan

                if found := scan(block, [path[0] for path in paths.values()]):
                    yield dict(zip(paths, found, strict=True))
                    continue
            try:
                records = decoder.decode_lines(block)
            except _ERRORS:
                records = self._line_by_line(decoder, number, block)
            table = {}
            for name, path in paths.items():
                column = list(map(attrgetter(slots[path[0]]), records))
                for key in path[1:]:
                    column = [item.get(key) if isinstance(item, dict) else None for item in column]
                table[name] = column
            yield table

    def skip_all(self) -> None:
        """Account for a member that starts with no record, so that its fields are unknown."""
        for table in self.tables(lambda: ["text"]):
            if count := len(table["text"]):
                problem = "the file does not start with JSON records that have fields."
                self._context.bad(self._member.place(1, self._unit), problem, count, among=0)

    def _line_by_line(self, decoder: Any, first: int, block: bytes) -> list[Any]:
        records, problems = [], []
        for number, line in enumerate(block.split(b"\n"), first):
            if not (line := line.lstrip(_PADDING).rstrip(b"\0\r\t ,")):
                continue
            try:
                records.append(decoder.decode(line))
            except _ERRORS:
                try:
                    records.append(_lenient(line, decoder.type))
                except _ERRORS as error:
                    problems.append((number, _problem(error)))
        if problems:
            place = self._member.place(problems[0][0], self._unit)
            self._context.bad(place, problems[0][1], len(problems), among=len(records))
        return records


@lru_cache(maxsize=64)
def _decoder(slots: tuple[tuple[str, str], ...]) -> Any:
    """A decoder for (key, attribute) pairs. Other keys are skipped without being built."""
    kind = msgspec.defstruct(
        "Record",
        [(slot, Any, None) for _, slot in slots],
        rename={slot: key for key, slot in slots},
        gc=False,
    )
    return msgspec.json.Decoder(kind)


def _lenient(line: bytes, kind: Any) -> Any:
    """Python's parser also takes NaN, lone surrogates and raw control characters."""
    record = json.loads(line.decode(), strict=False)
    if not isinstance(record, dict):
        raise ValueError("it is not an object")
    return kind(*map(record.get, kind.__struct_encode_fields__))


def _problem(error: Exception) -> str:
    if isinstance(error, UnicodeDecodeError):
        return "it is not UTF-8. Give the encoding with --set read.encoding=NAME."
    if isinstance(error, RecursionError):
        return "it is nested too deeply."
    if isinstance(error, json.JSONDecodeError):
        return f"it is not valid JSON ({error.msg.removesuffix(' at')} at column {error.colno})."
    return "it is not a JSON object."


def _records(lines: Iterable[bytes]) -> Iterator[dict[str, Any]]:
    for line in lines:
        line = line.lstrip(_PADDING).rstrip(b"\0\r\t ,")
        try:
            if line.startswith(b"{"):
                yield json.loads(line.decode(errors="replace"), strict=False)
        except _ERRORS:
            continue

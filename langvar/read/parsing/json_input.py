"""Decoding JSON records, a block at a time, for the formats that are built on JSON."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain
from typing import Any

from langvar.read import fields
from langvar.read.added import LINES
from langvar.read.files import naming
from langvar.read.files.member import Member
from langvar.read.format import Ranges, first_lines, line_ranges
from langvar.read.parsing import json_document, replies
from langvar.read.parsing.look_ahead import LookAhead
from langvar.read.state import ReadState
from langvar.threads import drawn_ahead

_SAMPLE = 200
_DEPTH = 6
#: So many bytes of lines are scanned at a time, while they are still in the processor's cache.
_BLOCK = 1 << 20
#: A table ends with the block that gives it so many lines, or a little over a batch of text.
_MOST_LINES, _COLUMN_BYTES = 50_000, 4_700_000
_PADDING = b"\0\x1a\x1e \t\r\n\xef\xbb\xbf"
_KEY = re.compile(rb'"[^"\n]{1,200}" ?:')
_ASSIGNMENT = re.compile(json_document.ASSIGNMENT.encode())


def _start(member: Member) -> bytes:
    return _ASSIGNMENT.sub(b"", member.head.lstrip(_PADDING), count=1)


def first_record(member: Member) -> dict[str, Any]:
    """The first record that can be read from the head, else an empty one."""
    start = _start(member)
    # A damaged first line is forgiven, but prose that quotes JSON is still prose.
    claimed = naming.claimed(member.path) or "jsonl"
    lines = first_lines(member, 5) if claimed == "jsonl" or start.startswith((b"{", b"[")) else []
    return next(_records([start.removeprefix(b"["), *lines]), {})


def in_lines(member: Member) -> bool:
    """Whether each record is on a line, rather than in an array or spread over lines."""
    if _ASSIGNMENT.match(member.head) or re.match(rb"\[|\{\s*\n", _start(member)):
        return False
    record = first_record(member)
    if json_document.may_be_frame(record) and b"\n" not in member.head.strip():
        return False
    spread = record and next(_records(first_lines(member, 5)), None) is None
    return not spread and json_document.unwrap(record) is None


def split(member: Member, size: int) -> Ranges:
    return line_ranges(member, size) if in_lines(member) and not member.has_late_fields else []


class JsonInput:
    """The records of a member, as columns of the fields that are asked for."""

    def __init__(self, member: Member, state: ReadState, with_replies: bool = False) -> None:
        self._member, self._state = member, state
        if in_lines(member):
            member.block_size = min(member.block_size, _BLOCK)
            self._unit, blocks, head = "line", member.blocks(), member.head
        else:
            blocks = json_document.blocks(member, state)
            number, head = next(blocks, (1, b""))
            self._unit, blocks = "record", chain([(number, head)], blocks)
        self.blocks = LookAhead(member, state, blocks, self._note_new)
        self._keys_seen: set[bytes] = set()
        #: The fields that were seen, nested ones as outer.inner, and the keys to each.
        self.paths: dict[str, tuple[str, ...]] = {}
        sample = head.split(b"\n", _SAMPLE)[:_SAMPLE]
        records = list(_records(sample))
        outer = list(dict.fromkeys(key for record in records for key in record))
        source = state.source
        self._threads = replies.Threads(source.text, source.title, outer) if with_replies else None
        #: Blocks are flattened where one of these keys has objects in it, or else all of them.
        self._reply_keys = sorted({*replies.NAMES, *filter(replies.holds_replies, outer)})
        self._all_nested, self._first_records = False, records
        #: The one key that all of each record is under, as in {"tweet": {...}}.
        self._envelope = outer[0] if with_replies and len(outer) == 1 else None
        given = [source.text, *source.named, source.joined and source.joined.key]
        self._given = {fields.fold(name) for name in given if isinstance(name, str)}
        self._note(sample)
        if not self.paths and (records or (self._unit == "record" and head)):
            raise fields.MissingField(
                f"{member.path} is JSON, but not records with fields. Save each document as an "
                'object, as in {"party": "Green", "text": "..."}.',
                passed=fields.NO_TEXT,
            )
        if not self.paths and (count := sum(len(t["text"]) for t in self.tables(lambda: ["text"]))):
            problem = "the file does not start with JSON records that have fields."
            state.bad(member.place(1, self._unit), problem, count, among=0)

    def _note_new(self, block: bytes) -> None:
        """Only a line that brings a new key is parsed, which is many times as fast."""
        new = set(_KEY.findall(block)) - self._keys_seen
        self._keys_seen |= new
        places = sorted({block.rfind(b"\n", 0, block.index(key)) + 1 for key in new})
        self._note([block[at : block.find(b"\n", at)] for at in places])

    def _note(self, lines: list[bytes]) -> None:
        """Add the fields of these lines' records to `paths`."""
        for record in _records(lines):
            posts = list(self._threads.flatten(record)) if self._threads else [record]
            self._all_nested |= posts != [record]
            for post in posts:
                self._collect(post, ())
                for name in self._threads.unread(post) if self._threads else ():
                    self._state.note(
                        self._member,
                        f"The texts inside the field {name!r} were not read: {{}}. If they are "
                        "replies, rename that field to replies.",
                    )

    def _flattened(self, block: bytes) -> bytes:
        """Each line with its replies after it as records of their own, so it keeps its number."""
        assert self._threads is not None
        lines = block.split(b"\n")
        for index, line in enumerate(lines):
            if line.count(b"{") > 1:
                try:
                    posts = chain.from_iterable(map(self._threads.flatten, _all_records(line)))
                    lines[index] = "".join(map(json.dumps, posts)).encode()
                except (ValueError, RecursionError):
                    lines[index] = b"bad line"
        return b"\n".join(lines)

    def _collect(self, record: dict[str, Any], above: tuple[str, ...]) -> None:
        for key, value in record.items():
            path = (*above, key)
            if isinstance(value, dict) and len(path) < _DEPTH:
                self._collect(value, path)
            elif key and key.isprintable():
                # The envelope is left out of a field's name, unless the job spells it out.
                is_short = above[:1] == (self._envelope,)
                is_short &= fields.fold(".".join(path)) not in self._given
                self.paths.setdefault(".".join(path[is_short:]), path)

    def first_values(self, name: str) -> list[Any]:
        return _inner(self._first_records, ("", *self.paths[name]))

    def tables(self, wanted: Callable[[], Sequence[str]]) -> Iterator[dict[str, Any]]:
        """For each run of records, a column for each name that is `wanted` at the time."""
        from langvar.read.parsing.json_scanner import JsonColumns  # Numba is slow to import.

        blocks, scanner = drawn_ahead(self.blocks, self._state.threads), None
        for first in blocks:
            paths = {name: self.paths.get(name, (name,)) for name in wanted()}
            keys = list(dict.fromkeys(path[0] for path in paths.values()))
            # The first table is one block: what is wanted may change, and a sample may end there.
            more = blocks if scanner else ()
            if not scanner or scanner.keys != keys:
                scanner = JsonColumns(keys, self._reply_keys)
            for number, block in chain([first], more):
                if self._all_nested or not scanner.add(number, block, bool(self._threads)):
                    scanner.add(number, self._flattened(block))
                if scanner.size >= _COLUMN_BYTES or scanner.lines >= _MOST_LINES:
                    break
            found, lines, bad = scanner.take()
            if bad:
                place = self._member.place(bad[0], self._unit)
                problem = "it is not valid JSON, not a JSON object, or nested too deeply."
                self._state.bad(place, problem, len(bad), among=len(found[0]))
            table = {name: _inner(found[keys.index(path[0])], path) for name, path in paths.items()}
            yield table | {LINES: lines}


def _inner(column: Any, path: tuple[str, ...]) -> Any:
    for key in path[1:]:
        column = [item.get(key) if isinstance(item, dict) else None for item in column]
    return column


def _all_records(line: bytes) -> Iterator[dict[str, Any]]:
    """The objects on a line. Anything else there is a ValueError."""
    while line := line.lstrip(_PADDING + b","):
        if not line.startswith(b"{"):
            raise ValueError("not an object")
        text = line.decode()
        record, end = json_document.decode(text)
        yield record
        line = text[end:].encode()


def _records(texts: Iterable[bytes]) -> Iterator[dict[str, Any]]:
    """The object that each text starts with, if it does."""
    for text in texts:
        if (text := text.lstrip(_PADDING)).startswith(b"{"):
            with suppress(ValueError, RecursionError):
                yield json_document.decode(text.decode())[0]

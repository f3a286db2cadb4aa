"""JSON that is not one record a line: an array, indented objects, or a list inside an object."""

import json
import re
from collections.abc import Iterator
from typing import Any

from langvar.errors import LangvarError
from langvar.read import fields
from langvar.read.files.member import MAX_RECORD, Member
from langvar.read.state import ReadState

_BETWEEN = re.compile(r"[\s,\0\x1a\ufeff]*")
_WRAPPERS = ("data", "records", "items", "results", "rows", "documents")


def unwrap(record: Any, text: str | None = None) -> list[Any] | None:
    """The records inside an object such as {"data": [...]}, if it has no text of its own."""
    if not isinstance(record, dict) or fields.find([text] if text else fields.TEXT, [*record]):
        return None
    lists = [
        value
        for key, value in record.items()
        if isinstance(value, list) and value and isinstance(value[0], dict)
        if len(record) == 1 or key in _WRAPPERS or fields.find(fields.TEXT, [*value[0]])
    ]
    return lists[0] if len(lists) == 1 else None


def blocks(member: Member, state: ReadState) -> Iterator[tuple[int, bytes]]:
    """The records rewritten one to a line, in blocks, with the number of the first."""
    parser = _Parser(member, state.source.text)
    waiting: list[str] = []
    size = 0
    try:
        for chunk in member.chunks:
            waiting.append(chunk.decode())
            size += len(chunk)
            # Waiting for as much again keeps the cost of an unfinished record linear.
            if size >= min(len(parser.rest), MAX_RECORD // 4):
                yield from parser.feed("".join(waiting), final=False)
                waiting, size = [], 0
        yield from parser.feed("".join(waiting), final=not member.cut)
    except EOFError as error:
        state.damaged(member, error)


class _Parser:
    def __init__(self, member: Member, text: str | None) -> None:
        self.rest = ""
        self._member, self._text = member, text
        self._decoder = json.JSONDecoder(strict=False)
        self._in_array = False
        self._number = 1

    def feed(self, more: str, final: bool) -> Iterator[tuple[int, bytes]]:
        """Yield the records that are complete. Raises EOFError if the end is not."""
        lines: list[str] = []
        text, at, problem = self.rest + more, 0, None
        while (at := _BETWEEN.match(text, at).end()) < len(text):  # type: ignore[union-attr]
            if text[at] == "[]"[self._in_array]:
                self._in_array, at = not self._in_array, at + 1
                continue
            try:
                value, end = self._decoder.raw_decode(text, at)
            except RecursionError:
                place = self._member.place(self._number + len(lines), "record")
                raise LangvarError(f"{place} is nested too deeply. Flatten it.") from None
            except ValueError as error:
                reason = getattr(error, "msg", str(error)).removesuffix(" at")
                problem = f"record {self._number + len(lines):,} is not valid JSON: {reason}"
                # Elsewhere than at the end, more text cannot mend it.
                final |= getattr(error, "pos", 0) < len(text) - 16 and "Unterminated" not in reason
                break
            if end == len(text) and not final and not isinstance(value, dict):
                break  # A number may go on.
            inner = None if self._in_array else unwrap(value, self._text)
            lines += map(json.dumps, inner) if inner else [text[at:end].replace("\n", " ")]
            at = end
        self.rest = text[at:]
        if lines:
            yield self._number, "\n".join([*lines, ""]).encode()
            self._number += len(lines)
        if final and (problem or self._in_array):
            raise EOFError(problem or "the JSON array is not closed")
        if len(self.rest) > MAX_RECORD:
            raise self._member.too_large(self._number, "record")

"""JSON that is not one record a line: an array, indented objects, or records inside an object."""

import json
import re
from collections.abc import Iterator
from typing import Any

from langvar.read import fields
from langvar.read.files.member import MAX_RECORD, Member
from langvar.read.parsing.replies import holds_replies
from langvar.read.state import ReadState

_BETWEEN = re.compile(r"[\s,;\0\x1a\ufeff]*")
_WRAPPERS = ("data", "records", "items", "results", "rows", "documents")
#: What makes a script of JSON, as in the archives of X.
ASSIGNMENT = r"\A\s*(?:window\.|var |let |const )[\w.$]+ *=\s*"
#: The value that starts at a position of a text, and its end.
decode = json.JSONDecoder(strict=False).raw_decode


def unwrap(record: Any, text: str | None = None) -> list[Any] | None:
    """The records inside an object such as {"data": [...]}, if it has no text of its own."""
    if not isinstance(record, dict) or fields.find([text] if text else fields.TEXT, [*record]):
        return None
    if len(record) > 1 and _is_thread(record):
        return None
    lists = [
        value
        for key, value in record.items()
        if isinstance(value, list) and value and isinstance(value[0], dict)
        if len(record) == 1 or key in _WRAPPERS or _have_text(value, text)
    ]
    return lists[0] if len(lists) == 1 else None


def _is_thread(record: dict[str, Any]) -> bool:
    """Whether it holds posts, which are to get its other fields."""
    for name in filter(holds_replies, record):
        posts = record[name].values() if isinstance(record[name], dict) else record[name]
        if isinstance(record[name], list | dict) and any(isinstance(one, dict) for one in posts):
            return True
    return False


def _have_text(records: list[Any], text: str | None) -> bool:
    keys = [key for record in records[:20] if isinstance(record, dict) for key in record]
    return fields.find([*filter(None, [text]), *fields.TEXT], keys) is not None


def may_be_frame(value: Any) -> bool:
    """Whether a value is laid out as pandas saves a table: by column, by row or split."""
    if not isinstance(value, dict) or not value:
        return False
    if value.keys() - {"index"} == {"columns", "data"}:
        rows = value["data"] if isinstance(value["data"], list) else [None]
        return all(isinstance(row, list) for row in [value["columns"], *rows])
    is_thread = _is_thread(value) and not fields.find(fields.TEXT, [*value])
    return not is_thread and all(isinstance(one, dict) for one in value.values())


def _inner_records(value: Any, text: str | None) -> list[Any] | None:
    """The records of a value that is not itself one."""
    match value:
        case {"chats": {"list": list(chats)}}:  # All of a Telegram account.
            chats = [chat for chat in chats if isinstance(chat, dict)]
            return [{"chat": c.get("name"), **one} for c in chats for one in unwrap(c) or ()]
        case _ if not may_be_frame(value):
            return unwrap(value, text)
        case {"columns": list(header), "data": rows}:
            return [dict(zip(map(str, header), row, strict=False)) for row in rows]
    names, first = [text] if text else fields.TEXT, next(iter(value.values()))
    if fields.find(names, [*first]):
        return list(value.values())
    if fields.find(names, [*value]) or all(map(str.isdigit, first)):
        rows = dict.fromkeys(row for column in value.values() for row in column)
        return [{name: column.get(row) for name, column in value.items()} for row in rows]
    return None


def blocks(member: Member, state: ReadState) -> Iterator[tuple[int, bytes]]:
    """The records rewritten one to a line, in blocks, with the number of the first."""
    text, at, number, in_array, problem = "", 0, 1, False, None
    # Reading more each time keeps the cost of an unfinished record linear.
    while len(text) <= MAX_RECORD and (more := member.read(member.block_size + len(text) // 2)):
        text, at, problem = text + more.decode(), 0, None
        if number == 1 and (script := re.match(ASSIGNMENT, text)):
            at = script.end()
        lines: list[str] = []
        while (at := _BETWEEN.match(text, at).end()) < len(text):  # type: ignore[union-attr]
            if text[at] == "[]"[in_array]:
                in_array, at = not in_array, at + 1
                continue
            try:
                value, end = decode(text, at)
            except (ValueError, RecursionError) as error:
                problem = error
                break
            inner = None if in_array else _inner_records(value, state.source.text)
            lines += map(json.dumps, inner) if inner else [text[at:end].replace("\n", " ")]
            at = end
        if lines:
            yield number, "\n".join([*lines, ""]).encode()
        text, number = text[at:], number + len(lines)
    reason = str(problem).partition(":")[0].removesuffix(" at")
    unfinished = "Unterminated" in reason or getattr(problem, "pos", 0) > at + len(text) - 16
    if len(text) > MAX_RECORD and unfinished:
        raise member.too_large(number, "record")
    if (problem or in_array) and not member.cut:
        wrong = f"record {number:,} is not valid JSON: {reason}"
        state.damaged(member, EOFError(wrong if problem else "the JSON array is not closed"))

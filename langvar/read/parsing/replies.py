"""Turning a record with replies nested in it into one record for each post."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

from langvar.read import fields
from langvar.read.source import TIME

Record = dict[str, Any]

#: The usual names of a field that holds replies.
NAMES = ("replies", "comments", "children", "responses", "answers", "posts", "thread", "kids")
_HOLDS_REPLIES = re.compile(
    rf"(\w*(replies|comments)|{'|'.join(NAMES)}|(reply|comment)(?=_?(list|tree)))(_?(list|tree))?"
)
_AUTHOR = re.compile(r"(author|user|speaker|writer|poster|sender|owner|from|by)([_.].*|name|id)?")
_ID = ("id", "_id", "id_str")
#: Other names that replies have for their text.
_REPLY_TEXT = ("comment", "reply", "message")
#: APIs put a list of replies inside an object, under one of these.
_LISTS = ("data", "items", "edges", "nodes", *NAMES)


@lru_cache(maxsize=1 << 12)
def holds_replies(name: str) -> bool:
    return bool(_HOLDS_REPLIES.fullmatch(fields.fold(name)))


@lru_cache(maxsize=1 << 12)
def _is_author(name: str) -> bool:
    return bool(_AUTHOR.fullmatch(fields.fold(name)))


class Threads:
    """Flattens the records of one file.

    >>> thread = {"id": "p", "forum": "a", "text": "Hi", "replies": {"r": {"body": "Hello"}}}
    >>> list(Threads(None, None, thread).flatten(thread))[1]
    {'id': 'r', 'text': 'Hello', 'forum': 'a'}
    """

    def __init__(self, text: str | None, title: str | None, known: Iterable[str]) -> None:
        """`text` and `title` are what the job names, and `known` the outer records' fields."""
        given = [text, text.partition(".")[0]] if text else []
        self._given = set(map(fields.fold, given))
        self._texts = [*given, *fields.TEXT]
        #: A reply's text is put in this field, if the job names none.
        self._text = None if text else fields.find(fields.TEXT, list(known))
        own = [*self._texts, *_REPLY_TEXT, *_ID, "title", title or "title"]
        self._never_inherited = set(map(fields.fold, own))

    def flatten(self, outer: Record) -> Iterator[Record]:
        """The record and all its replies, each before those that answer it."""
        is_post = not self._is_envelope(outer)
        waiting: list[tuple[Record, Record | None]] = [
            (record, None) for record in ([outer] if is_post else self._records_in(outer)[::-1])
        ]
        while waiting:
            record, parent = waiting.pop()
            nested = {
                name: found
                for name, value in record.items()
                if isinstance(value, list | dict) and holds_replies(name)
                if fields.fold(name) not in self._given and (found := self._records_in(value))
            }
            post = {name: value for name, value in record.items() if name not in nested}
            if parent is None:  # Without text or title, it only groups the posts inside it.
                counts = not nested or fields.find([*self._texts, "title"], [*post]) is not None
            else:
                counts, post = self._is_reply(post), self._completed(post, parent)
            if counts:
                yield post
            waiting += [(reply, post) for found in nested.values() for reply in found][::-1]

    def unread(self, post: Record) -> list[str]:
        """The fields of a flattened record that still hold posts: texts with their authors."""
        return [
            name
            for name, value in post.items()
            if isinstance(value, list | dict) and fields.fold(name) not in self._never_inherited
            if not name.startswith("crosspost_")  # Reddit's copy of another submission.
            for inner in (value if isinstance(value, list) else value.values())
            if isinstance(inner, dict) and "type" not in inner  # Styled text, or a retweet.
            if fields.find(self._texts, [*inner]) and any(map(_is_author, inner))
            if isinstance(value, list) or not fields.find(self._texts, [*value])
        ]

    def _is_envelope(self, value: Record) -> bool:
        """Reddit's API wraps each list and each post as {"kind": ..., "data": ...}."""
        wraps = value.keys() == {"kind", "data"} and isinstance(value["data"], dict)
        return wraps and "data" not in self._given

    def _records_in(self, value: Any) -> list[Record]:
        """The objects in a list, in an object keyed by id, or in an API's wrapping of those."""
        if isinstance(value, list):
            return [record for item in value for record in self._unwrapped(item)]
        if not isinstance(value, dict):
            return []
        if self._is_envelope(value):
            return self._unwrapped(value)
        if fields.find(self._texts, [*value]):  # One object describes the thread, and is no reply.
            return []
        if name := next((name for name in _LISTS if isinstance(value.get(name), list)), None):
            return self._records_in(value[name])
        return [
            {"id": key} | record for key, item in value.items() for record in self._unwrapped(item)
        ]

    def _unwrapped(self, item: Any) -> list[Record]:
        if not isinstance(item, dict):
            return self._records_in(item)
        if self._is_envelope(item):
            is_list = item["kind"] in ("Listing", "more")
            return self._records_in(item["data"].get("children")) if is_list else [item["data"]]
        return [item["node"] if isinstance(item.get("node"), dict) else item]

    def _is_reply(self, record: Record) -> bool:
        """A bare reference, such as {"id": 7}, is none. One with no known text is counted."""
        return (
            fields.find([*self._texts, *_REPLY_TEXT], [*record]) is not None
            or any(map(_is_author, record))
            or any(isinstance(value, str) and " " in value for value in record.values())
        )

    def _completed(self, reply: Record, parent: Record) -> Record:
        """With its text and time under the names that its parent uses, and the fields it lacks."""
        if self._text:
            names = [fields.find([name], [*reply]) for name in (self._text, *fields.TEXT)]
            texts = [reply.pop(name, None) for name in names if name]
            texts += [reply.get(name) for name in _REPLY_TEXT]
            reply[self._text] = next((text for text in texts if text is not None), None)
        own_time, time = fields.find(TIME, [*reply]), fields.find(TIME, [*parent])
        if own_time and time and time not in reply and fields.fold(time) != "year":
            reply[time] = reply.pop(own_time)
        for name, value in parent.items():
            if fields.fold(name) not in self._never_inherited and not _is_author(name):
                reply.setdefault(name, value)
        return reply

"""Telling from a table's fields what its records are, in whatever kind of file they are."""

from collections.abc import Callable, Sequence
from typing import Any

from langvar.read import fields
from langvar.read.files import naming
from langvar.read.files.member import Member
from langvar.read.formats.reddit import Posts, is_reddit
from langvar.read.formats.tweets import Tweets, are_tweets
from langvar.read.records import Records
from langvar.read.slicing import dating
from langvar.read.state import ReadState
from langvar.read.unusable import Unusable

#: Gives a field's values in the first records of a file.
FirstValues = Callable[[str], Sequence[Any]]

#: A label, such as "Lower house", has at most so many words and characters.
_LABEL_WORDS, _LABEL_CHARACTERS = 6, 50


def records(
    known: Sequence[str],
    member: Member,
    state: ReadState,
    first_values: FirstValues,
    sampled: bool = False,
    complete: bool = True,
) -> Records:
    """What makes a member's batches.

    If its fields were `sampled`, later records may have more. Until the search for those is
    `complete`, the file's name does not stand in for a time.
    """
    source = state.source
    if source.format == "jsonl" and is_reddit(known):
        state.note(
            member,
            "With --format jsonl, Reddit's rules on quoted lines, bots and authors are ignored in: "
            "{}. Give --format reddit for those.",
        )
    elif source.format == "reddit" or is_reddit(known):
        return Posts(known, member, state, sampled)
    if not source.text and are_tweets(known):
        return Tweets(known, member, state, sampled)
    texts = fields.TEXT if source.text else _usual_texts(known, member, first_values)
    try:
        chosen = fields.choose(known, source, member.path, texts)
    except fields.MissingField as error:
        if not (complete and error.flag == "--time" and not error.name and dating.is_dated(member)):
            raise
        chosen = fields.choose(known, source, member.path, texts, dated_by_name=True)
        state.note(
            member,
            "No field has a usual name for the time, so the path gave the date of: {}. Confirm "
            "that with --time file or --time folder, or name a field with --time.",
        )
    return Records(member, chosen, state)


def _usual_texts(known: Sequence[str], member: Member, first_values: FirstValues) -> list[str]:
    """Where the text may be. Under another name than `text`, a column of labels is not it."""
    labels = None
    for name in fields.present(fields.TEXT, known, sampled=False):
        if fields.fold(name) == "text" or not _are_labels(first_values(name), member):
            return [name]
        labels = labels or name
    if labels:
        raise Unusable(
            f"In {member.path}, {labels!r} holds a few short labels, so it is taken for metadata. "
            f"Name the field that holds the text with --text, even if it is {labels}.",
            fields.NO_TEXT,
        )
    return list(fields.TEXT)


def _are_labels(values: Sequence[Any], member: Member) -> bool:
    """Whether they are short and repeat. In a file that is named as metadata, short is enough."""
    filled = [str(value) for value in values if value]
    if any(len(one) > _LABEL_CHARACTERS or len(one.split()) > _LABEL_WORDS for one in filled):
        return False
    repeat = len(filled) >= max(2 * len(set(filled)), 4)
    return repeat or (bool(filled) and "meta" in naming.stem(member.path).lower())

"""Telling a site's records by their fields, in whatever kind of file they are."""

from collections.abc import Sequence

from langvar.read import fields
from langvar.read.files.member import Member
from langvar.read.formats.reddit import Posts, is_reddit
from langvar.read.formats.tweets import Tweets, are_tweets
from langvar.read.records import Records
from langvar.read.state import ReadState


def records(
    known: Sequence[str], member: Member, state: ReadState, sampled: bool = False
) -> Records:
    """What makes a member's batches. If its fields were `sampled`, later records may have more."""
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
    return Records(member, fields.choose(known, source, member.path), state)

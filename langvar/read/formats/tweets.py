"""Tweets, from the API or an archive, in any kind of file."""

import re
from collections.abc import Sequence

from langvar.read import fields
from langvar.read.added import Table
from langvar.read.batch import Batch
from langvar.read.fields import present
from langvar.read.files.member import Member
from langvar.read.records import Records, first_filled
from langvar.read.state import ReadState
from langvar.read.unusable import Unusable

#: Where a tweet's text may be, the most complete first. `text` is cut at 140 characters.
_TWEET_TEXTS = ("extended_tweet.full_text", "note_tweet.text", "full_text", "text")
#: Each file in an account's archive starts by naming its part.
_OTHER_PART = re.compile(rb"\s*window\.YTD\.(?!(?:community_)?tweets?\.)(\w+)\.")


def refuse_other_parts(member: Member) -> None:
    """An archive also holds likes, direct messages and settings."""
    if part := _OTHER_PART.match(member.head):
        raise Unusable(
            f"{member.path} is the part {part[1].decode()!r} of an archive of X. The tweets are in "
            "data/tweets.js. To read this part, name its text with --text.",
            "in an archive of X, but not its tweets",
        )


def are_tweets(known: Sequence[str]) -> bool:
    return fields.find(_TWEET_TEXTS[:-1], known) is not None


class Tweets(Records):
    def __init__(
        self, known: Sequence[str], member: Member, state: ReadState, sampled: bool
    ) -> None:
        chosen = fields.choose(known, state.source, member.path, _TWEET_TEXTS)
        super().__init__(member, chosen, state)
        self._texts = present(_TWEET_TEXTS, known, sampled)

    @property
    def wanted(self) -> list[str]:
        return list(dict.fromkeys([*super().wanted, *self._texts]))

    def batch(self, table: Table) -> Batch:
        text = first_filled([self.strings(table, name) for name in self._texts])
        return super().batch({**table, self._fields.text: text})

"""Tweets, from the API or an archive, in any kind of file."""

from collections.abc import Sequence

from langvar.read import fields
from langvar.read.added import Table
from langvar.read.batch import Batch
from langvar.read.fields import present
from langvar.read.files.member import Member
from langvar.read.records import Records, first_filled
from langvar.read.state import ReadState

#: Where a tweet's text may be, the most complete first. `text` is cut at 140 characters.
_TWEET_TEXTS = ("extended_tweet.full_text", "note_tweet.text", "full_text", "text")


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

"""What every reader shares while one input group is read: the settings and the accounts."""

from functools import cached_property

from langvar.errors import LangvarError, listing
from langvar.read.batch import Tally
from langvar.read.files.member import MAX_RECORD, Member
from langvar.read.joining import Lookup
from langvar.read.slicing.lookalikes import UnitSpellings
from langvar.read.slicing.slicer import Slicer
from langvar.read.source import Source

#: With this many bad records their share is judged at once, not at the end of the group.
_CHECK_EARLY_AT = 1000


class ReadState:
    def __init__(
        self, source: Source, tally: Tally, limit: int | None = None, threads: int = 1
    ) -> None:
        self.source = source
        self.tally = tally
        self.slicer = Slicer(source)
        #: None once a warning has been given.
        self.spellings: UnitSpellings | None = UnitSpellings()
        #: The threads that a reader may keep busy.
        self.threads = threads
        #: Stop after about this many bytes of content.
        self.limit = limit
        #: Bytes of content so far, and the bytes on disk that they came from.
        self.produced = 0
        self.consumed = 0.0
        #: Whether the limit left something unread.
        self.stopped = False
        self._read_before = tally.read
        self._bad = 0
        self._first_bad = self._first_unquoted = ""
        self._files: dict[str, dict[str, None]] = {}

    @cached_property
    def lookup(self) -> Lookup:
        assert self.source.joined is not None
        return Lookup(self.source.joined)

    def enough(self) -> bool:
        """Whether to stop before content that is known to follow. It takes a record to stop."""
        if self.limit is not None and self.produced >= self.limit:
            self.stopped = (
                self.tally.read > self._read_before or self.produced > self.limit + MAX_RECORD
            )
        return self.stopped

    def skip(self, reason: str, count: int = 1) -> None:
        """Count records as both read and dropped."""
        self.tally.read += int(count)
        self.tally.drop(reason, count)

    def bad(
        self,
        place: str,
        problem: str,
        count: int,
        among: int,
        reason: str = "bad line",
        quote: str = "",
    ) -> None:
        """Skip records that cannot be understood, as long as they are few.

        `among` is the number of good records around them that are not yet counted as read.
        `quote` is the part of `problem` that is from the record. The stored warning goes without.
        """
        self.skip(reason, count)
        self._bad += int(count)
        if not self._first_bad:
            self._first_bad = f"{place}: {problem}"
            self._first_unquoted = f"{place}: {problem.replace(quote, '', 1)}"
        if self._bad >= _CHECK_EARLY_AT:
            self._refuse_if_too_bad(among)

    def damaged(self, member: Member, error: Exception) -> None:
        """Stop at a broken file, unless the job keeps what came before the break."""
        if getattr(error, "errno", None):  # The disk or the network failed, not the file.
            raise error
        if self.source.options.truncated == "fail":
            raise LangvarError(
                f"{member.path} is truncated or corrupt ({error}). Replace the file, or keep what "
                "can be read with --set read.truncated=keep."
            ) from error
        member.cut = True
        self.note(member, "Truncated or corrupt, so read only up to the damage: {}.")

    def note(self, member: Member, message: str) -> None:
        """Warn once about all the files that share a trouble. They replace `{}` in `message`."""
        self._files.setdefault(message, {})[member.path] = None

    def finish(self) -> None:
        """Give the warnings, and stop the run if too much was bad."""
        for message, paths in self._files.items():
            self.tally.warn(message.replace("{}", listing(list(paths), 3)))
        # A short sample says little about the share in the whole, unless it is all bad.
        if not self.stopped or self._bad == self.tally.read - self._read_before:
            self._refuse_if_too_bad()
        if self._bad:
            self.tally.warn(
                f"Bad records skipped: {self._bad:,}. The first is {self._first_unquoted}"
            )

    def _refuse_if_too_bad(self, uncounted: int = 0) -> None:
        read, share = self.tally.read - self._read_before + uncounted, self.source.options.max_bad
        if self._bad > share * read:
            raise LangvarError(
                f"{self._first_bad} Bad records are {self._bad:,} of the {read:,} read, which is "
                f"over the limit of {100 * share:g}%. To skip them, raise the limit with "
                "--set read.max_bad=SHARE (up to 1)."
            )

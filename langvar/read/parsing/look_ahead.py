"""Looking further into a file for fields that its first records lack."""

from collections import deque
from collections.abc import Callable, Iterator
from typing import TypeVar

from langvar.read.fields import MissingField
from langvar.read.files.member import Member
from langvar.read.state import ReadState

#: The bytes that are searched. Without a limit, a mistyped name would be sought in a whole dump.
LIMIT = 64 << 20

#: Whole lines, with the number of the first.
Block = tuple[int, bytes]
_Chosen = TypeVar("_Chosen")


class LookAhead(Iterator[Block]):
    """A file's blocks. Those that were searched for fields are held until they are read."""

    def __init__(
        self,
        member: Member,
        state: ReadState,
        blocks: Iterator[Block],
        note_fields: Callable[[bytes], None],
    ) -> None:
        self._member, self._state = member, state
        self._blocks, self._note_fields = blocks, note_fields
        self._held: deque[Block] = deque()
        self._searched = 0

    def __next__(self) -> Block:
        return self._held.popleft() if self._held else next(self._blocks)

    def search(self) -> bool:
        """Note the fields of one more block. False at the file's end, or at the limit."""
        if self._searched >= LIMIT or (block := next(self._blocks, None)) is None:
            return False
        self._member.has_late_fields = True
        self._held.append(block)
        self._searched += len(block[1])
        self._note_fields(block[1])
        return True

    def until_found(self, choose: Callable[[bool], _Chosen]) -> _Chosen:
        """Search until `choose` finds the fields that it needs among those noted.

        It is told whether the search is complete.
        """
        complete = False
        while True:
            try:
                return choose(complete)
            except MissingField as error:
                if not complete:
                    complete = not self.search()
                    continue
                if self._state.stopped and self._state.tally.read:
                    raise error.reworded(str(error), "the sample ends before its fields") from None
                if self._searched >= LIMIT or self._state.stopped:
                    raise error.reworded(
                        f"{error} Only the first {LIMIT >> 20} MiB were searched. If the field "
                        "starts later, add it to the first record, even without a value."
                    ) from None
                raise

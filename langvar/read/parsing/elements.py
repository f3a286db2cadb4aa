"""Documents and their fields from nested elements, as XML and vertical files have them."""

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

from langvar.errors import LangvarError
from langvar.read import fields
from langvar.read.added import LINES, MET
from langvar.read.cleaning import residue
from langvar.read.files.member import MAX_RECORD, Member
from langvar.read.source import TIME, Source

DEEPEST = 256
#: A longer text is cut into documents of about so many characters.
_DOCUMENT = 1 << 20
#: So many parts of one text may wait for the fields that follow it.
_MOST_WAITING = 16
#: A field that is repeated is a list of at most so many values.
_MOST_VALUES = 100


class Role(Enum):
    #: Its text is a document's, and its attributes are that document's fields.
    DOCUMENT = auto()
    #: Its text is that of the element around it.
    PART = auto()
    #: It gives its fields to the documents inside it.
    CONTAINER = auto()
    #: Its text and attributes are fields of the element around it.
    FIELD = auto()
    #: Its text is left out, and a note's is counted as residue.
    NOTE = auto()
    IGNORED = auto()


@dataclass(eq=False, slots=True)
class OpenElement:
    name: str
    role: Role
    fields: dict[str, Any]
    line: int
    #: The element that its text goes to, unless it is its own.
    owner: "OpenElement | None" = None
    pieces: list[str] = field(default_factory=list)
    size: int = 0
    met: int = 0
    #: The documents that have started inside it, and the fields that it got since the last.
    documents: int = 0
    fresh: set[str] = field(default_factory=set)
    is_closed: bool = False


class DocumentCollector:
    """Is told where elements start and end, and gathers the rows of the documents."""

    def __init__(self, member: Member, source: Source, root: Role) -> None:
        self._member, self._cleans = member, source.clean
        self.open = [OpenElement("", root, {}, 1)]
        timed = any(source.alone(variable).timed for variable in source.variables)
        self._wanted = {*map(fields.fold, source.named), *(TIME if timed else ())}
        self._rows: list[dict[str, Any]] = []
        #: Rows that may still get fields which follow their text, with the elements around them
        #: and the fields that those had at the time.
        self._waiting: list[tuple[dict[str, Any], list[tuple[OpenElement, dict[str, Any]]]]] = []

    @property
    def owner(self) -> OpenElement:
        """The element that text goes to now."""
        return self.open[-1].owner or self.open[-1]

    def start(self, name: str, attributes: dict[str, str], line: int, role: Role) -> None:
        if len(self.open) > DEEPEST:
            raise LangvarError(
                f"{self._member.place(line)}: elements are nested deeper than the limit of "
                f"{DEEPEST}. Check that <{name}> and those around it are closed."
            )
        owner = self.owner
        if role is Role.NOTE:
            owner.met |= residue.NOTE
            role = role if self._cleans else Role.PART
        elif role is Role.PART and owner.role is Role.DOCUMENT and self._adds_field(attributes):
            role = Role.DOCUMENT
        if role is Role.DOCUMENT:
            self._release()
            for outer in self.open:
                outer.documents += 1
                outer.fresh.clear()
        if role is Role.PART:
            self.open.append(OpenElement(name, role, {}, line, owner))
        else:
            self.open.append(OpenElement(name, role, attributes, line))

    def _adds_field(self, attributes: dict[str, str]) -> bool:
        """A sentence or a section is a document if only it has a field that the job needs."""
        if not (needed := self._wanted.intersection(map(fields.fold, attributes))):
            return False
        had = {fields.fold(name) for one in self.open for name in one.fields}
        # The <date> or <time> in a sentence does not date the text.
        return bool(needed - had - (set() if had.isdisjoint(TIME) else set(TIME)))

    def text(self, piece: str) -> None:
        owner = self.owner
        if owner.role is Role.DOCUMENT or owner.role is Role.FIELD:
            owner.pieces.append(piece)
            owner.size += len(piece)
            if owner.size > MAX_RECORD:
                raise self._member.too_large(owner.line)
            if owner.size > _DOCUMENT and owner.role is Role.DOCUMENT:
                self._cut(owner)

    def unspace(self) -> None:
        """What comes next continues the last word."""
        pieces = self.owner.pieces
        while pieces and not pieces[-1].strip():
            pieces.pop()
        pieces[-1:] = [piece.rstrip() for piece in pieces[-1:]]

    def end(self) -> None:
        element = self.open[-1]
        if element.role is Role.DOCUMENT:
            self._finish(element, "".join(element.pieces), is_last=True)
        self.open.pop().is_closed = True
        if element.role is Role.FIELD:
            _hand_up(element, self.owner)

    def take(self, is_over: bool = False) -> list[dict[str, Any]]:
        """The rows that are complete. When the file `is_over`, that is all."""
        while is_over and self.open:
            self.end()
        if is_over or len(self._waiting) > _MOST_WAITING:
            self._release()
        rows, self._rows = self._rows, []
        return rows

    def _cut(self, document: OpenElement) -> None:
        text = "".join(document.pieces)
        end = max(text.rfind(space, len(text) // 2) for space in " \n") + 1 or len(text)
        self._finish(document, text[:end], is_last=False)
        document.pieces, document.size = [text[end:]], len(text) - end

    def _finish(self, document: OpenElement, text: str, is_last: bool) -> None:
        lines = (" ".join(line.split()) for line in text.split("\n"))
        text = "\n".join(filter(None, lines))
        # An element that only holds other documents is none itself, and nor is an empty file.
        if text or (is_last and document.name and not document.documents):
            around = [(one, dict(one.fields)) for one in self.open if one.owner is None]
            self._waiting.append(({"text": text, LINES: document.line, MET: document.met}, around))
            document.met = 0
        elif is_last and self._waiting:  # Notes between speeches count too.
            self._waiting[-1][0][MET] |= document.met

    def _release(self) -> None:
        """The innermost field of a name wins, and an outer one goes by `element.name`."""
        for row, around in self._waiting:
            found: dict[str, Any] = {}
            for element, earlier in reversed(around):
                is_record = element.is_closed and element.documents == 1
                for name, value in (element.fields if is_record else earlier).items():
                    found[f"{element.name}.{name}" if name in found else name] = value
            self._rows.append(found | row)
        self._waiting = []


def _hand_up(element: OpenElement, outer: OpenElement) -> None:
    """The elements inside a field keep their own names, unless those are taken."""
    free = element.fresh - (outer.fresh if outer.documents else outer.fields.keys())
    found = {
        name if name in free else f"{element.name}.{name}": value
        for name, value in element.fields.items()
    }
    if text := " ".join("".join(element.pieces).split()):
        found[element.name] = text
    for name, value in found.items():
        if name in outer.fresh:
            earlier = outer.fields[name]
            value = [*(earlier if isinstance(earlier, list) else [earlier]), value][:_MOST_VALUES]
        outer.fields[name] = value
        outer.fresh.add(name)

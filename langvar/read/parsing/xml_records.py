"""XML of no known schema: finding the elements that hold the text, and reading them as records."""

from collections import Counter
from itertools import dropwhile
from typing import NamedTuple

from langvar.errors import listing, suggest
from langvar.read import fields
from langvar.read.files.member import Member
from langvar.read.parsing import tei, xml_events
from langvar.read.parsing.elements import DEEPEST, DocumentCollector, Role
from langvar.read.source import TIME
from langvar.read.state import ReadState

_INLINE = {*tei.INLINE, "a", "b", "i", "em", "strong", "span", "font"} - {"title", "name"}
_TOKENS = {"w", "word", "token", "tok", "t"}
_BLOCKS = {*tei.BLOCKS - {"item", "u"}, "s", "sentence", "seg", "line", "para", "paragraph", "lg"}
_BLOCKS |= {"section", "sec", "br", "h1", "h2", "h3", "ul", "li", "blockquote", "quote", "list"}
#: Parts of a text, which are too small to be its documents.
_PARTS = {*_TOKENS, *_BLOCKS, "sentences", "tokens"}
_IN_A_LINE = {*_INLINE, *_TOKENS, "name"}
_NOTES = {"note", "footnote", "fn"}
#: Even among a document's own words, these are fields.
_FIELDS = {"title", "author", "speaker", "url", "source", "meta", "metadata", *fields.ID, *TIME}
#: Under another name than `text`, a text has at least so many bytes on average.
_SHORTEST = 25


class _Holder(NamedTuple):
    """Where text is: in an element, or in an attribute of it."""

    element: str
    attribute: str | None = None

    @property
    def name(self) -> str:
        return self.attribute or self.element


class _ProseByElement:
    """How much prose each kind of element holds, with its paragraphs, at the start of a file."""

    def __init__(self) -> None:
        self.sizes: Counter[_Holder] = Counter()
        self.counts: Counter[_Holder] = Counter()
        #: By element, those that it was seen inside.
        self.around: dict[str, set[str]] = {}
        #: The elements that have words of their own, outside any part.
        self.mixed: set[str] = set()
        self._open: list[str] = []

    def start(self, name: str, attributes: dict[str, str], line: int) -> None:
        self.around.setdefault(name, set()).update(self._open[-DEEPEST:])
        self._open.append(name)
        self.counts[_Holder(name)] += 1
        for key, value in attributes.items():
            self.counts[_Holder(name, key)] += 1
            self.sizes[_Holder(name, key)] += _prose_size(value)

    def text(self, piece: str) -> None:
        if piece.strip():
            inward = self._open[-DEEPEST:]
            outward = dropwhile(_IN_A_LINE.__contains__, reversed(inward))
            whole = next((one for one in outward if one.lower() not in _PARTS), inward[0])
            is_token = inward[-1].lower() in _TOKENS
            self.sizes[_Holder(whole)] += len(piece) + 1 if is_token else _prose_size(piece)
            self.mixed.add(inward[-1])

    def end(self, name: str) -> None:
        self._open.pop()

    def named(self, name: str) -> _Holder | None:
        alike = (one for one in self.counts if fields.fold(one.name) == fields.fold(name))
        return max(alike, key=self.sizes.__getitem__, default=None)

    def likeliest(self) -> _Holder | None:
        """Of a usual name, unless that only wraps the texts. Otherwise it has most of the prose."""
        usual = [one for one in map(self.named, fields.TEXT) if one and one in self.sizes]
        most, size = max(self.sizes.items(), key=lambda item: item[1], default=(None, 0))
        if best := max(usual, key=self.sizes.__getitem__, default=None):
            is_long = self.sizes[best] >= _SHORTEST * self.counts[best]
            if 4 * self.sizes[best] >= size and (is_long or best.name.lower() == "text"):
                return best
        is_prose = most and size >= max(_SHORTEST * self.counts[most], self.sizes.total() / 2)
        return most if most and is_prose and fields.fold(most.name) not in _FIELDS else None


def _prose_size(text: str) -> int:
    """Nothing for an id, a number or an address."""
    text = text.strip()
    return len(text.encode()) * (" " in text or not text.isascii())


class RecordHandler:
    """Each element that holds text is a document. Those beside and around it give its fields."""

    def __init__(self, member: Member, state: ReadState) -> None:
        survey, given, was_cut = _ProseByElement(), state.source.text, member.cut
        list(xml_events.parse([member.head], survey, member, state, whole=False))
        member.cut = was_cut  # Reading comes to any damage again.
        holder = survey.named(given) if given else survey.likeliest()
        if holder is None:
            raise _no_text(survey, given, member)
        self._holder, self._around = holder, survey.around[holder.element]
        # An element that the job names, and that only wraps the prose, has no fields inside it.
        self._has_fields = survey.sizes[holder] > 0 or holder.attribute is not None
        self._is_mixed, self.text_name = holder.element in survey.mixed, holder.name
        self.found = DocumentCollector(member, state.source, root=Role.CONTAINER)
        if not given:
            self._explain(survey, member, state)

    def _explain(self, survey: _ProseByElement, member: Member, state: ReadState) -> None:
        element, name = self._holder.element, self._holder.name
        others = [
            f"<{other.name}>"
            for other, size in survey.sizes.items()
            if other != self._holder and other.element not in _NOTES
            if size >= max(2 * _SHORTEST * survey.counts[other], survey.sizes.total() / 20)
            if not (self._is_mixed and element in survey.around[other.element])
        ]
        if others or not (fields.find(fields.TEXT, [name]) or name == xml_events.WRAPPER):
            unread = f", and not from {listing(others)}" * bool(others)
            message = f"The text was taken from <{name}>{unread}, in: {{}}. --text names another."
            state.note(member, message)

    def start(self, name: str, attributes: dict[str, str], line: int) -> None:
        role = self._role(name)
        self._separate(name)
        own = attributes.pop(self._holder.attribute or "", "") if role is Role.DOCUMENT else ""
        self.found.start(name, attributes, line, role)
        self.found.text(own)

    def _role(self, name: str) -> Role:
        owner = self.found.owner
        if name == self._holder.element:
            return Role.DOCUMENT
        if owner.role is Role.CONTAINER:
            return Role.CONTAINER if name in self._around else Role.FIELD
        if owner.role is Role.DOCUMENT and name.lower() in _NOTES:
            return Role.NOTE
        if name.lower() in _PARTS or name in _INLINE or owner.role is Role.NOTE:
            return Role.PART
        if owner.role is Role.FIELD:
            return Role.FIELD
        if not self._has_fields or owner is not self.found.open[-1]:
            return Role.PART
        if not self._is_mixed:  # Beside a document's paragraphs are its title, author and so on.
            return Role.FIELD
        is_heading = fields.fold(name) in _FIELDS and not any(map(str.strip, owner.pieces))
        return Role.FIELD if is_heading else Role.PART

    def text(self, piece: str) -> None:
        self.found.text(piece)

    def end(self, name: str) -> None:
        self.found.end()
        self._separate(name)

    def _separate(self, name: str) -> None:
        if name not in _INLINE and self.found.open:
            self.found.text("\n" if name.lower() in _BLOCKS else " ")


def _no_text(survey: _ProseByElement, given: str | None, member: Member) -> fields.MissingField:
    names = list(dict.fromkeys(one.name for one in survey.counts if one.name != xml_events.WRAPPER))
    problem = f"no element {given!r}.{suggest(given, names)}" if given else "no element of prose."
    return fields.MissingField(
        f"{member.path} has {problem} Its elements and attributes are: {listing(names, 40)}. "
        "Name the one that holds the text with --text.",
        "--text",
        given,
        fields.NO_TEXT,
    )

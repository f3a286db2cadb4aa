"""What the elements of TEI mean for a corpus: which hold text, which notes, and which fields."""

from xml.etree.ElementTree import Element, TreeBuilder

from langvar.read import fields
from langvar.read.files.member import MAX_RECORD, Member
from langvar.read.parsing.elements import DocumentCollector, Role
from langvar.read.slicing import dating, times
from langvar.read.state import ReadState

#: The BNC has `wtext` and `stext`.
_TEXTS = {"text", "wtext", "stext"}
_TURNS = {"u", "sp", "post", "posting"}
#: What editors and transcribers add, and what a page has beside its text.
_NOTES = {"note", "gap", "desc", "figDesc", "incident", "kinesic", "vocal", "event", "stage"}
_NOTES |= {"fw", "titlePage", "castList", "del", "rdg"}
_ANNOTATION = {"fs", "linkGrp", "spanGrp", "interpGrp", "index", "formula"}
#: Of two readings in a `choice`, the editor's is taken.
_UNCHOSEN = {"sic", "orig", "abbr", "am"}
#: These may stand inside a word.
INLINE = {"hi", "emph", "c", "g", "add", "supplied", "unclear", "choice", "corr", "reg", "expan"}
INLINE |= {"ex", "sic", "orig", "abbr", "subst", "app", "lem", "anchor", "damage", "foreign"}
INLINE |= {"name", "persName", "placeName", "orgName", "rs", "ref", "term", "title", "num"}
INLINE |= {"del", "rdg"}
#: These end a line.
BLOCKS = {"p", "l", "lb", "pb", "cb", "head", "div", "item", "ab", "u"}
#: Where the header may date the text itself, the surest first.
_DATES = (
    ".//creation//date",
    ".//creation[@date]",
    ".//correspAction[@type='sent']/date",
    ".//settingDesc//date",
    ".//*[@type='firstEdition']//date",
    ".//sourceDesc//origDate",
    ".//sourceDesc//date",
)


class TeiHandler:
    def __init__(self, member: Member, state: ReadState) -> None:
        self._member, self._state = member, state
        self.found = DocumentCollector(member, state.source, root=Role.CONTAINER)
        self.text_name = "lemma" if fields.fold(state.source.text or "") == "lemma" else "text"
        #: Is built while the header is open. Its size is roughly in bytes.
        self._header: TreeBuilder | None = None
        self._header_size = 0
        #: Whether a line or a page has ended inside a word.
        self._is_broken = False

    def start(self, name: str, attributes: dict[str, str], line: int) -> None:
        if name == "teiHeader" and not self._header:
            self._header, self._header_size = TreeBuilder(), 0
        if self._header:
            self._header.start(name, attributes)
            self._grow_header(100)
        role = self._role(name)
        if attributes.get("break") == "no":
            self.found.unspace()
            self._is_broken = True
        self._separate(name)
        if name == "w" and self.text_name == "lemma" and "lemma" in attributes:
            self.found.text(attributes["lemma"])
            role = Role.IGNORED
        if "who" in attributes:
            attributes["who"] = attributes["who"].replace("#", "")
        self.found.start(name, attributes, line, role)

    def _role(self, name: str) -> Role:
        owner, parent = self.found.owner.role, self.found.open[-1].name
        if self._header:
            return Role.IGNORED
        if owner is Role.CONTAINER:
            return Role.DOCUMENT if name in _TEXTS else Role.CONTAINER
        if owner is not Role.DOCUMENT:
            return Role.PART
        if name in _ANNOTATION or (parent == "choice" and name in _UNCHOSEN):
            return Role.IGNORED
        if name in _TEXTS or name in _TURNS:
            return Role.DOCUMENT
        return Role.FIELD if name == "speaker" else Role.NOTE if name in _NOTES else Role.PART

    def text(self, piece: str) -> None:
        if self._header:
            self._header.data(piece)
            self._grow_header(len(piece))
        elif self._is_broken:
            self._is_broken = piece.isspace()
            self.found.text(piece.lstrip())
        else:
            self.found.text(piece)

    def end(self, name: str) -> None:
        self.found.end()
        self._separate(name)
        if self._header:
            element = self._header.end(name)
            if name == "teiHeader":
                self._header = None
                self.found.owner.fields |= self._fields(element)

    def _separate(self, name: str) -> None:
        if name not in INLINE and not self._is_broken:
            self.found.text("\n" if name in BLOCKS else " ")

    def _grow_header(self, size: int) -> None:
        self._header_size += size
        if self._header_size > MAX_RECORD:
            raise self._member.too_large(self.found.owner.line)

    def _fields(self, header: Element) -> dict[str, str]:
        found = {}
        for name in "title", "author":
            named = header.findall(f".//titleStmt/{name}") + header.findall(f".//bibl/{name}")
            found[name] = _words(named[0]) if named else ""
        found["date"] = self._date(header)
        # ELTeC has its authors' gender and its novels' period so.
        found |= {one.tag: one.get("key", "") for one in header.findall(".//textDesc/*[@key]")}
        return {name: value for name, value in found.items() if value}

    def _date(self, header: Element) -> str:
        """Of several editions, the earliest. The file's own date of publication comes last."""
        for path in _DATES:
            if days := list(filter(None, map(_day, header.iterfind(path)))):
                return times.written(min(days))
        days = list(filter(None, map(_day, header.iterfind(".//publicationStmt//date"))))
        if not days or dating.is_dated(self._member):
            return ""
        self._state.note(
            self._member,
            "The only date in the header is that of publishing the file, and it was taken: {}. "
            "If the text is older, put its year in the file's name.",
        )
        return times.written(min(days))


def _words(element: Element) -> str:
    return " ".join(" ".join(element.itertext()).split())


def _day(date: Element) -> int:
    """0 for none. Of "c. 1850" and the like, the year is taken."""
    given = (date.get(name) for name in ("when", "when-iso", "value", "date", "from", "notBefore"))
    written = next(filter(None, given), None) or _words(date)
    day = int(times.Clock(None, precise=False).days([written])[0])
    return day if day > 0 else min(times.in_name(written), default=0)

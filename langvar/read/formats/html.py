"""Web pages. A file is a document: the text that it shows, without menus and footers."""

import re
from collections.abc import Iterator
from html.parser import HTMLParser

from langvar.read import prose
from langvar.read.batch import Batch
from langvar.read.cleaning import residue, tags
from langvar.read.files import naming
from langvar.read.files.member import Member
from langvar.read.format import Format, uncut
from langvar.read.formats import text
from langvar.read.records import Records
from langvar.read.state import ReadState

_START = re.compile(rb"\s*(<\?xml[^>]*>\s*)?<(!doctype )?html\b", re.IGNORECASE)
_UNSEEN = {"script", "style", "template", "noscript", "svg", "iframe", "title", "rt"}
_AROUND_THE_TEXT = {"nav", "aside", "footer", "select", "button", "dialog"}
_ROLES_AROUND = {"navigation", "banner", "contentinfo", "complementary", "search", "dialog"}
#: These have no end tag, or may do without, so they cannot hide what follows.
_UNCLOSED = {"area", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "wbr"}
_UNCLOSED |= {"p", "li", "dd", "dt", "td", "th", "tr", "option"}
_INLINE = {"a", "abbr", "big", "cite", "code", "q", "s", "small", "time", "tt"}
#: Old pages never close some elements. Past this depth they are no longer followed.
_DEEPEST = 200
_FIELD_OF_META = {
    **dict.fromkeys(["author", "dc.creator", "citation_author"], "author"),
    **dict.fromkeys(["article:published_time", "datepublished", "date", "dc.date"], "date"),
    **dict.fromkeys(["citation_date", "citation_publication_date"], "date"),
}


def recognizes(member: Member) -> bool:
    claimed = naming.claimed(member.path)
    starts = _START.match(member.head) and (claimed == "xml" or text.recognizes(member))
    return claimed == "html" or bool(starts)


def read(member: Member, state: ReadState) -> Iterator[Batch]:
    page = _WebPage(state.source.clean)
    # Python's parser raises on a "<![" that it does not know. Browsers take it for a comment.
    # The comment at the end closes any open tag or comment, which would else take quadratic time.
    page.feed(member.whole().replace("<![", "<!-[") + "<!---->")
    page.close()
    records = Records(member, prose.choose(member, state, ["text", *page.fields]), state)
    lines = (" ".join(line.split()) for line in "".join(page.pieces).split("\n"))
    shown = "\n".join(filter(None, lines))
    yield from prose.batches(records, member, state, "html", [shown], page.met, page.fields)


class _WebPage(HTMLParser):
    def __init__(self, cleans: bool) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self.fields: dict[str, str] = {}
        self.met = 0
        self._cleans = cleans
        #: The open elements, each with whether its text is left out.
        self._open: list[tuple[str, bool]] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: value or "" for name, value in attrs}
        if tag == "meta":
            name = given.get("name") or given.get("property") or given.get("itemprop") or ""
            if name.lower() in _FIELD_OF_META and given.get("content"):
                self.fields.setdefault(_FIELD_OF_META[name.lower()], given["content"])
        self._separate(tag)
        if tag not in _UNCLOSED and len(self._open) < _DEEPEST + (tag in _UNSEEN):
            is_around = self._is_around_the_text(tag, given)
            self.met |= residue.LAYOUT * is_around
            is_hidden = tag in _UNSEEN or "hidden" in given or (is_around and self._cleans)
            self._open.append((tag, is_hidden or self._is_hidden))

    def handle_endtag(self, tag: str) -> None:
        """It also ends the elements inside that were left open."""
        for at in reversed(range(len(self._open))):
            if self._open[at][0] == tag:
                del self._open[at:]
                break
        self._separate(tag)

    def handle_data(self, data: str) -> None:
        if not self._is_hidden:
            self.pieces.append(data)
        elif self._open[-1][0] == "title" and data.strip():
            self.fields.setdefault("title", " ".join(data.split()))

    @property
    def _is_hidden(self) -> bool:
        return bool(self._open) and self._open[-1][1]

    def _is_around_the_text(self, tag: str, given: dict[str, str]) -> bool:
        if tag == "header":  # An article's own header has its headline.
            return not any(name in ("article", "main") for name, _ in self._open)
        return tag in _AROUND_THE_TEXT or given.get("role") in _ROLES_AROUND

    def _separate(self, tag: str) -> None:
        self.pieces.append("" if tag in _INLINE else tags.separator(tag))


FORMAT = Format("html", recognizes, read, split=uncut)

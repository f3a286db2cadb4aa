"""A token a line, with its tag and lemma in further columns: CWB, Sketch Engine, TreeTagger and
the tables of CoNLL's tasks. Lines such as `<text year="1990">` start documents and give fields."""

import html
import re
from collections import Counter
from collections.abc import Iterator

from langvar.errors import LangvarError
from langvar.read import fields, rows
from langvar.read.batch import Batch
from langvar.read.files import naming
from langvar.read.files.member import Member
from langvar.read.format import Format, first_lines, uncut
from langvar.read.formats import text
from langvar.read.parsing.elements import DocumentCollector, Role
from langvar.read.state import ReadState

_MARKUP = re.compile(r"<(?:[!?].*|(/)?([^\W\d][\w.:-]*+)(\s.*?)?(/)?)>")
_ATTRIBUTE = re.compile(r"""(?<![\w.:-])([\w.:-]++) *= *(?:"([^"]*)"|'([^']*)'|(\S+))""")
_TAG = re.compile(r"[A-Z][A-Z0-9$+:.,()_|-]*|[^\w\s]{1,3}")
_NAMES = re.compile(rb"positional-attributes: *([\w/ ]+)|global\.columns *= *([\w: ]+)")
_PROSE = re.compile(rb" [a-z]+ [a-z]+ [a-z]+ [a-z]+ ")
#: The number of a contraction whose words follow it, or of an empty node.
_NOT_A_WORD = re.compile(r"\d+[-.]\d+")
#: Elements inside these are spans of words, such as names.
_PARAGRAPHS = {"s", "p", "sentence", "paragraph", "seg", "head", "l"}
_SPANS = {"name", "ne", "phr", "mwe", "w", "hi", "q", "term", "np", "chunk"}
_TEXTS = {"text", "doc", "document", "article"}
_NOTES = {"note", "gap", "desc", "incident", "kinesic", "vocal"}
_NEW_DOCUMENT = "-DOCSTART-"
_NO_LEMMA = ("_", "<unknown>", "@card@")


def recognizes(member: Member) -> bool:
    claimed = naming.claimed(member.path)
    if claimed == "vertical" or not (claimed == "xml" or text.may_be_any_text(member)):
        return claimed == "vertical"
    if len(_PROSE.findall(member.head, 0, 2000)) > 2 and member.head[:1] not in b"<#":
        return False  # This is quick, and rules out most.
    is_possible = _TokenColumns(member, 300 if member.head[:1] in b"<#" else 20).are_tokens
    return is_possible and _TokenColumns(member, 1000).are_running_text


class _TokenColumns:
    """What the first lines show of a file's columns."""

    def __init__(self, member: Member, most: int) -> None:
        lines = [line[:2000].decode(errors="ignore").strip() for line in first_lines(member, most)]
        tokens = [
            line for line in lines if line and not (_MARKUP.fullmatch(line) or _is_comment(line))
        ]
        self._has_markup = any(map(_MARKUP.fullmatch, lines))
        self.separator = "\t" if 2 * sum("\t" in line for line in tokens) > len(tokens) else None
        cells = list(map(self.cells, tokens))
        width = max(Counter(map(len, cells)).most_common(1), default=(1, 0))[0]
        self._columns = list(zip(*(own for own in cells if len(own) == width), strict=True))
        # The words may come after the numbers of the text and of the token.
        numbered = [2 * sum(map(str.isdigit, own)) > len(own) for own in self._columns[:3]]
        self.word = max((at + 1 for at, one in enumerate(numbered[: width - 1]) if one), default=0)
        self._words = self._columns[self.word] if self._columns else ()
        single = [one for one in self._words if " " not in one and len(one.encode()) < 40]
        single = [one for one in single if not re.match(r"<\w.*>", one)]
        self.are_tokens = len(tokens) >= 4 and len(single) >= 0.85 * len(tokens)
        self.are_tokens &= width > self.word + 1 or self._has_markup
        self.are_tokens &= bool(self.separator) or width < 15
        declared = _NAMES.search(member.head[:2000])
        names = (declared[1] or declared[2]).decode().lower() if declared else ""
        self._names = names.replace("/", "").split()

    def cells(self, line: str) -> list[str]:
        """R and spreadsheets may have put each in quotes."""
        cells = line.split(self.separator if "\t" in line else None, 30)
        is_quoted = line[0] == '"' and all(
            len(one) > 2 and one[0] == one[-1] == '"' for one in cells
        )
        return [one[1:-1] for one in cells] if is_quoted else cells

    @property
    def are_running_text(self) -> bool:
        """A lexicon has tags too, but it is sorted or has each word once. Names have capitals."""
        words, others = list(self._words), self._columns[self.word + 1 :]
        has_tags = any(map(self._are_tags, others))
        if self._has_markup:
            return self.are_tokens and (has_tags or bool(self.separator) or not others)
        is_sorted = words in (sorted(words), sorted(words, key=str.lower))
        is_list = is_sorted or (len(words) > 100 and len(set(words)) > 0.9 * len(words))
        names = sum(word[:1].isupper() or not word.isalpha() for word in words)
        has_stops = any(word in ".,!?。।" for word in words)
        return (
            self.are_tokens and has_tags and not is_list and (has_stops or names < 0.7 * len(words))
        )

    def _are_tags(self, cells: tuple[str, ...]) -> bool:
        if sum(map(bool, map(_TAG.fullmatch, cells))) >= 0.8 * len(cells):
            return True
        is_closed_set = len(set(cells)) <= len(cells) / 3 and not any(" " in one for one in cells)
        return bool(self.separator) and is_closed_set and any(one[:1].isalpha() for one in cells)

    def named(self, name: str) -> int | None:
        """The lemma is the last column that is mostly like the word, if the file names none."""
        if name in self._names:
            return self._names.index(name)
        if name != "lemma":
            return self.word if name in ("word", "form", "text") else None

        def is_alike(cells: tuple[str, ...]) -> bool:
            pairs = zip(cells, self._words, strict=True)
            return 2 * sum(one[:2].lower() == word[:2].lower() for one, word in pairs) > len(cells)

        later = range(self.word + 1, len(self._columns))
        return max((at for at in later if is_alike(self._columns[at])), default=None)


def _is_comment(line: str) -> bool:
    """The token "#" is followed by its tag."""
    return line.startswith(("# ", "%%")) and not line.startswith("# #") and "\t" not in line


def read(member: Member, state: ReadState) -> Iterator[Batch]:
    columns, name = _TokenColumns(member, 1000), fields.fold(state.source.text or "word")
    if (at := columns.named(name)) is None and name == "lemma":
        raise LangvarError(f"No column of {member.path} holds lemmas. Leave out --text.")
    documents = _documents(member, state, columns, columns.word if at is None else at)
    return rows.batches(documents, member, state, text_name="text" if at is None else name)


def _documents(
    member: Member, state: ReadState, columns: _TokenColumns, at: int
) -> Iterator[rows.Row]:
    found = DocumentCollector(member, state.source, root=Role.DOCUMENT)
    for first, block in member.blocks():
        for number, line in enumerate(map(str.strip, block.decode().split("\n")[:-1]), first):
            if not line:
                found.text("\n")
            elif markup := _MARKUP.fullmatch("<doc>" if line.startswith(_NEW_DOCUMENT) else line):
                _follow(markup, number, found)
            elif not _is_comment(line):
                cells = columns.cells(line)
                has_own = at < len(cells) and cells[at] not in _NO_LEMMA
                if not (columns.word and _NOT_A_WORD.fullmatch(cells[0])):
                    found.text(cells[at if has_own else min(columns.word, len(cells) - 1)] + " ")
        yield from found.take()
    yield from found.take(is_over=True)


def _follow(markup: re.Match[str], line: int, found: DocumentCollector) -> None:
    """An element that is never closed ends where the next of its name starts."""
    closes, name, attributes, is_empty = markup.groups()
    if name == "g":  # Glue: there was no space here.
        found.unspace()
    if not name or name == "g":
        return
    names = [element.name for element in found.open]
    if name in names and not is_empty and (closes or name != "div"):
        for _ in range(names[::-1].index(name) + 1):
            found.end()
        if name in _PARAGRAPHS:
            found.text("\n")
    if not closes and (not is_empty or name in _NOTES):
        pairs = _ATTRIBUTE.findall(attributes or "")
        given = {key.removeprefix("xml:"): html.unescape("".join(own)) for key, *own in pairs}
        found.start(name, given, line, _role(name, bool(given), found))
        if is_empty:
            found.end()


def _role(name: str, has_attributes: bool, found: DocumentCollector) -> Role:
    if name in _NOTES:
        return Role.NOTE
    if name in _PARAGRAPHS or name in _SPANS or found.owner.role is Role.NOTE:
        return Role.PART
    is_inside = any(element.name in _PARAGRAPHS for element in found.open)
    return Role.DOCUMENT if name in _TEXTS or (has_attributes and not is_inside) else Role.PART


FORMAT = Format("vertical", recognizes, read, split=uncut)

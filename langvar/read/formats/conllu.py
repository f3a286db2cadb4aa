"""CoNLL-U, the format of Universal Dependencies: a word a line, and a sentence a document."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from typing import Any

from langvar.read import fields
from langvar.read.added import LINES
from langvar.read.batch import Batch
from langvar.read.files import naming
from langvar.read.files.member import Member
from langvar.read.format import Format, first_lines, uncut
from langvar.read.parsing.look_ahead import LookAhead
from langvar.read.records import Records
from langvar.read.state import ReadState

_COLUMNS = 10
_FIRST_WORD = re.compile(rb"(1|1-\d+)(\t[^\t]+){9}")
#: The range of a contraction such as "del", whose words follow it, or an empty node.
_NOT_A_WORD = re.compile(r"\d+[-.]\d+")
_NAMED_COMMENT = re.compile(rb"\n#([^=\n]*=|\s*newdoc\b)")
#: Comments whose names start so hold until the next document or paragraph. GUM writes `meta::`.
_OF_DOCUMENT, _OF_PARAGRAPH = ("newdoc", "meta::"), "newpar"

_Sentence = dict[str, Any]


def recognizes(member: Member) -> bool:
    claimed = naming.claimed(member.path)
    first = next((line for line in first_lines(member, 200) if not line.startswith(b"#")), b"")
    return claimed == "conllu" or (claimed != "csv" and bool(_FIRST_WORD.fullmatch(first)))


def read(member: Member, state: ReadState) -> Iterator[Batch]:
    known = dict.fromkeys(["form", "lemma"])

    def note_fields(block: bytes) -> None:
        for start in dict.fromkeys(_NAMED_COMMENT.findall(b"\n" + block)):
            name = _comment(f"#{start.decode()}")[0]
            known.update(dict.fromkeys([name, "newdoc"] if name == "newdoc_id" else [name]))

    def choose(_: bool) -> fields.Fields:
        # A slice that is one document has to be divided by its sentences.
        by_document = fields.find(["newdoc_id"], state.source.variables)
        unit = "newdoc" if "newdoc" in known and not by_document else None
        return fields.choose(
            [*known], state.source, member.path, ["form"], default_unit=unit, dated_by_name=True
        )

    note_fields(member.head)
    blocks = LookAhead(member, state, member.blocks(), note_fields)
    # A late date or newdoc changes the choice without being missed. Only a sample cannot wait.
    while state.limit is None and blocks.search():
        pass
    chosen = blocks.until_found(choose)
    records, parser = Records(member, chosen, state), _Parser(member, state)

    def batch(sentences: list[_Sentence]) -> Batch:
        return records.batch(
            {name: [one.get(name) for one in sentences] for name in [*records.wanted, LINES]}
        )

    for number, block in blocks:
        yield batch(parser.sentences(enumerate(block.decode().split("\n")[:-1], number)))
    if not member.cut:
        yield batch(parser.sentences([(0, "")]))


def _comment(line: str) -> tuple[str, str]:
    name, _, value = line[1:].partition("=")
    return "_".join(name.split()), value.strip()


class _Parser:
    """Gives each sentence its forms, its lemmas and its `# name = value` comments."""

    def __init__(self, member: Member, state: ReadState) -> None:
        self._member, self._state = member, state
        self._words: list[list[str]] = []
        self._comments: _Sentence = {}
        self._of_document: _Sentence = {}
        self._of_paragraph: _Sentence = {}
        #: A document is known by its file's content and its number, as ids repeat or are missing.
        self._file = hashlib.blake2b(member.head, digest_size=8).hexdigest()
        self._documents = 0
        self._line = self._problem_at = 0

    def sentences(self, lines: Iterable[tuple[int, str]]) -> list[_Sentence]:
        """Those that end among these numbered lines."""
        found: list[_Sentence] = []
        for number, line in lines:
            cells = line.rstrip().split("\t")
            if line.startswith("#"):
                self._comments.update([_comment(line)])
            elif len(cells) >= _COLUMNS and cells[0].isdigit():
                self._line = self._line if self._words else number
                self._words.append(cells)
            elif cells != [""]:
                self._problem_at = self._problem_at or (
                    0 if _NOT_A_WORD.fullmatch(cells[0]) else number
                )
            elif self._words or self._problem_at:
                found += self._finish(len(found))
        return found

    def _finish(self, good: int) -> list[_Sentence]:
        words, comments, problem_at = self._words, self._comments, self._problem_at
        self._words, self._comments, self._problem_at = [], {}, 0
        if "newdoc" in comments or "newdoc_id" in comments:
            self._documents += 1
            comments["newdoc"] = f"{self._file}-{self._documents}"
            self._of_document, self._of_paragraph = {}, {}
        if "newpar" in comments or "newpar_id" in comments:
            self._of_paragraph = {}
        self._of_document |= {k: v for k, v in comments.items() if k.startswith(_OF_DOCUMENT)}
        self._of_paragraph |= {k: v for k, v in comments.items() if k.startswith(_OF_PARAGRAPH)}
        if problem_at:
            problem = f"it is not a word's number and {_COLUMNS - 1} more cells between tabs."
            self._state.bad(self._member.place(problem_at), problem, 1, among=good)
            return []
        forms = " ".join(word[1] for word in words)
        lemmas = " ".join(word[1] if word[2] == "_" else word[2] for word in words)
        own = {"form": forms, "lemma": lemmas, LINES: self._line}
        return [self._of_document | self._of_paragraph | comments | own]


FORMAT = Format("conllu", recognizes, read, split=uncut)

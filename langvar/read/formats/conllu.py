"""CoNLL-U, the format of Universal Dependencies: a word a line, and a sentence a document."""

import re
from collections.abc import Iterable, Iterator

from langvar.read import fields
from langvar.read.batch import Batch
from langvar.read.files import naming
from langvar.read.files.member import Member
from langvar.read.format import Format, first_lines
from langvar.read.records import Records
from langvar.read.state import ReadState

_COLUMNS = 10
_FIRST_WORD = re.compile(rb"(1|1-\d+)(\t[^\t]+){9}")
#: The range of a contraction such as "del", whose words follow it, or an empty node.
_NOT_A_WORD = re.compile(r"\d+[-.]\d+")

_Sentence = dict[str, str]


def recognizes(member: Member) -> bool:
    claimed = naming.SUFFIXES.get(naming.suffix(member.path))
    first = next((line for line in first_lines(member, 200) if not line.startswith(b"#")), b"")
    return claimed == "conllu" or (claimed != "csv" and bool(_FIRST_WORD.fullmatch(first)))


def read(member: Member, state: ReadState) -> Iterator[Batch]:
    comments = (line for line in member.head.decode().split("\n")[:-1] if line.startswith("#"))
    known = list(dict.fromkeys(["form", "lemma", *(_comment(c)[0] for c in comments if "=" in c)]))
    chosen = fields.choose(known, state.source, member.path, ["form"], dated_by_name=True)
    records, parser = Records(member, chosen, state), _Parser(member, state)

    def batch(sentences: list[_Sentence]) -> Batch:
        return records.batch(
            {name: [one.get(name) for one in sentences] for name in records.wanted}
        )

    for number, block in member.blocks():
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
        #: The comments of the document's first sentence, which hold where a later one has none.
        self._of_document: _Sentence = {}
        self._problem_at = 0

    def sentences(self, lines: Iterable[tuple[int, str]]) -> list[_Sentence]:
        """Those that end among these numbered lines."""
        found: list[_Sentence] = []
        for number, line in lines:
            cells = line.rstrip().split("\t")
            if line.startswith("#"):
                self._comments.update([_comment(line)])
            elif len(cells) >= _COLUMNS and cells[0].isdigit():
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
            self._of_document = {k: v for k, v in comments.items() if k not in ("text", "sent_id")}
        if problem_at:
            problem = f"it is not a word's number and {_COLUMNS - 1} more cells between tabs."
            self._state.bad(self._member.place(problem_at), problem, 1, among=good)
            return []
        forms = " ".join(word[1] for word in words)
        lemmas = " ".join(word[1] if word[2] == "_" else word[2] for word in words)
        return [{**self._of_document, **comments, "form": forms, "lemma": lemmas}]


FORMAT = Format("conllu", recognizes, read, split=lambda member, size: [])

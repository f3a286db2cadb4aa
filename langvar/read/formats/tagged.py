"""Running text with a tag on each word, as in the Brown corpus: `word/tag` or `word_TAG`."""

import re
from collections import Counter
from collections.abc import Iterator

from langvar.read import prose, unusable
from langvar.read.added import MET
from langvar.read.batch import Batch
from langvar.read.cleaning import residue
from langvar.read.files.member import Member
from langvar.read.format import Format
from langvar.read.formats import text
from langvar.read.records import Records
from langvar.read.state import ReadState

_TAG = re.compile(r"[A-Z][\w$*+:=.,()-]{0,19}|[a-z][a-z0-9$*+-]{0,11}|[^\w\s]{1,3}|-[A-Z]+-")
#: A tag of XML, and the rules and brackets of the Penn Treebank's files.
_NO_TOKEN = re.compile(r"<[^<>\n]*>|^[=*#].*|(?<!\S)[\[\]](?!\S)", re.MULTILINE)


def recognizes(member: Member) -> bool:
    return text.may_be_any_text(member) and _annotation(member) is not None


def _annotation(member: Member) -> re.Pattern[str] | None:
    """What follows each word: a separator and a tag, and perhaps a lemma in the same way."""
    start = member.head[:3000].decode(errors="ignore")
    separator = max("/_|", key=start.count)
    if start.count(separator) < 5:
        return None
    tokens = _NO_TOKEN.sub(" ", start).split()
    parts = [token.split(separator) for token in tokens if separator in token[1:]]
    if len(parts) < max(0.85 * len(tokens), 5) or len(tokens) < 2 * start.strip().count("\n"):
        return None
    added = Counter(map(len, parts)).most_common(1)[0][0] - 1
    columns = zip(*(own[-added:] for own in parts if len(own) > added), strict=True)
    if added > 3 or not any(sum(map(_is_tag, own)) >= 0.9 * len(own) for own in columns):
        return None
    mark = re.escape(separator)
    return re.compile(rf"(?<=[^\s<])(?:{mark}[^\s{mark}<]++){{{added}}}(?![^\s<])")


def _is_tag(part: str) -> bool:
    return bool(_TAG.fullmatch(part))


def read(member: Member, state: ReadState) -> Iterator[Batch]:
    if not (annotation := _annotation(member)):
        why = "its words have no tags, as in the/DT or the_DT"
        raise unusable.because(member.path, why, "Leave out --format tagged.")
    records = Records(member, prose.choose(member, state), state)
    for document in text.documents(member, state):
        words = annotation.sub("", document) if state.source.clean else document
        yield records.batch({"text": [words], MET: [residue.LAYOUT]})


FORMAT = Format("tagged", recognizes, read)

"""WhatsApp's exported chats, from Android or iOS. A message is a document."""

import re
from collections.abc import Iterator

from langvar.read import rows
from langvar.read.added import DROPPED, LINES, MET
from langvar.read.batch import Batch
from langvar.read.cleaning import residue
from langvar.read.files.member import MAX_RECORD, Member
from langvar.read.format import Format, first_lines, uncut
from langvar.read.formats import text
from langvar.read.state import ReadState

_DIRECTION = "\u200e\u200f\u202a\u202b\u202c\ufeff"
_DATE = r"\d{1,4}(?:\u200f?[-./] ?\d{1,4}){2}\.?"
#: Locales put a word before or after the time, as in "klo 14.08" and "2:08 p. m.".
_CLOCK = r"[^\d\[\]:]{0,12}?\d\d?[:.]\d\d(?:[:.]\d\d)?[^\d\[\]:]{0,14}?"
_STAMP = re.compile(
    rf"[{_DIRECTION}]*(?:\[({_DATE})[,،\s]{_CLOCK}\]:? |({_DATE})[,،\s]{_CLOCK} [-–] "
    rf"|\[{_CLOCK}, ({_DATE})\] )"
)
#: A notice may quote a group's new name, which may have a colon.
_AUTHOR = re.compile(r'([^:"“„«\n]{1,60}):(?:\s|$)')
#: What stands for an attachment or an edit. iOS starts it with a mark of direction.
_MARKER = re.compile(
    r"\u200e?<[^\W\d][^<>\n]{0,40} [^<>\n]{1,100}>$|^\u200e?<[^\x00-\x7f]{1,40}>$"
    r"|^.*\u200edocument omitted$|\u200e\w+ omitted$|^(?:image|video|audio|sticker|GIF) omitted$"
    r"|^.{1,200}\.[a-z][a-z\d]{2,3} \([^\W\d]+ [^\W\d]+\)$|^null$",
    re.MULTILINE,
)
_DELETED = re.compile(
    r"\u200e?(This message was deleted|You deleted this message|Diese Nachricht wurde gelöscht"
    r"|Du hast diese Nachricht gelöscht|Se eliminó este mensaje|Eliminaste este mensaje"
    r"|Ce message a été supprimé|Vous avez supprimé ce message|Mensagem apagada"
    r"|Questo messaggio è stato eliminato|Dit bericht is verwijderd)\.?"
)
_OF_THE_APP = re.compile(r"\u200e|Missed (group )?(voice|video) call$|location: http|POLL:\n")


def recognizes(member: Member) -> bool:
    """A message is among the first lines, which may be a title, and many have an author."""
    starts = (line[:200].decode(errors="ignore") for line in first_lines(member, 4))
    if not (any(map(_STAMP.match, starts)) and text.may_be_any_text(member)):
        return False
    lines = [line.decode() for line in first_lines(member, 200)]
    stamps = list(filter(None, map(_STAMP.match, lines)))
    return sum(bool(_AUTHOR.match(one.string, one.end())) for one in stamps) > len(stamps) / 5


def read(member: Member, state: ReadState) -> Iterator[Batch]:
    return rows.batches(_messages(member, state), member, state, default_unit="author")


def _messages(member: Member, state: ReadState) -> Iterator[rows.Row]:
    lines: list[str] = []
    date, start, size = "", 1, 0
    for first, block in member.blocks():
        for number, line in enumerate(block.decode().split("\n")[:-1], first):
            if stamp := _STAMP.match(line):
                if date or any(lines):
                    yield _message(date, "\n".join(lines), start, state)
                date, start, size = stamp[stamp.lastindex or 0], number, 0
                lines, line = [], line[stamp.end() :]
            lines.append(line.rstrip())
            if (size := size + len(line) + 1) > MAX_RECORD:
                raise member.too_large(start)
    if date and not member.cut:
        yield _message(date, "\n".join(lines), start, state)


def _message(date: str, content: str, line: int, state: ReadState) -> rows.Row:
    author = _AUTHOR.match(content) if date else None
    written = content[author.end() if author else 0 :].strip()
    own = _MARKER.sub("", written).strip()
    reason = None
    if _DELETED.fullmatch(written):
        reason = "deleted"
    elif not author or _OF_THE_APP.match(own):
        reason = "system notice"
    elif written and not own:
        reason = "media"
    return {
        "author": author and " ".join(author[1].split()).strip(f"{_DIRECTION}~ "),
        "date": _in_full(date, state.source.options.time_format),
        "text": own if state.source.clean else written,
        LINES: line,
        MET: residue.MEDIA * (own != written),
        DROPPED: reason,
    }


def _in_full(date: str, time_format: str | None) -> str:
    """With ASCII digits, and four for the year. WhatsApp is no older than this century."""
    if not date or "%" in (time_format or ""):
        return date
    first, second, third = map(int, re.findall(r"\d+", date))
    if first > 31:
        return f"{first}-{second:02}-{third:02}"
    return f"{first}/{second}/{third + 2000 * (third < 100)}"


FORMAT = Format("whatsapp", recognizes, read, split=uncut)

"""Captions in WebVTT, SRT or SBV. A file is a document, or else each speaker's turn is."""

import io
import re
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import Any

from langvar.read import extras, rows
from langvar.read.added import LINES, MET
from langvar.read.batch import Batch
from langvar.read.cleaning import residue
from langvar.read.files import naming
from langvar.read.files.member import Member
from langvar.read.format import Format, uncut
from langvar.read.formats import text
from langvar.read.parsing import layout
from langvar.read.state import ReadState

_STARTS = {
    "vtt": re.compile(rb"\s*+WEBVTT"),
    "srt": re.compile(rb"\s*+\d++\s++\d+:\d\d:\d\d[,.]\d+ *-->"),
    "sbv": re.compile(rb"\s*+\d++:\d\d:\d\d\.\d{3},\d+:\d\d:"),
}
#: The times of a cue that has text.
_TIMES = re.compile(r"^ *\d\S* *-->.*\n(?: +\n)?(?!\d+\n.*-->).*\S", re.MULTILINE)
#: Sounds and music are in brackets.
_NOTE = re.compile(r"\[[^\[\]]{1,200}\]|^[- ]*\([^()]{1,200}\)$|\([A-Z ,]{4,}\)", re.MULTILINE)
#: A style, a new speaker, and singing.
_MARK = re.compile(r"\{\\[^{}]*\}|>>|&gt;&gt;|[♪♫]")


def recognizes(member: Member) -> bool:
    is_named = naming.claimed(member.path) == "captions"
    return is_named or (_kind(member) is not None and text.may_be_any_text(member))


def _kind(member: Member) -> str | None:
    return next((kind for kind, start in _STARTS.items() if start.match(member.head)), None)


def read(member: Member, state: ReadState) -> Iterator[Batch]:
    webvtt = extras.library("webvtt", member.path)
    content = "\n".join(line.rstrip() or line for line in member.whole().lstrip().splitlines())
    try:
        parsed = webvtt.from_buffer(io.StringIO(content), _kind(member) or "vtt")
    except (webvtt.errors.MalformedFileError, webvtt.errors.MalformedCaptionError):
        state.damaged(member, EOFError("it does not start as WebVTT, SRT or SBV do"))
        return
    cues = [cue for cue in parsed if cue.raw_text.strip()]
    if (lost := len(_TIMES.findall(content)) - len(cues)) > 0:  # The library skips them silently.
        state.note(member, "Cues whose number or times cannot be read were left out of: {}.")
        state.skip("bad cue", lost)
    yield from rows.batches(_turns(cues, state.source.clean), member, state)


def _turns(cues: list[Any], cleans: bool) -> Iterator[rows.Row]:
    shown = _once([[*filter(None, map(str.strip, cue.text.split("\n")))] for cue in cues])
    has_voices = any(cue.voice for cue in cues)
    has_names = layout.has_speakers([_MARK.sub("", line) for lines in shown for line in lines])
    for voice, turn in groupby(range(len(cues)), key=lambda at: cues[at].voice):
        places = list(turn)
        written = "\n".join(line for at in places for line in shown[at])
        unmarked = _MARK.sub(" ", written)
        unnamed = layout.SPEAKER.sub("", unmarked) if has_names else unmarked
        spoken = _NOTE.sub(" ", unnamed)
        met = residue.LAYOUT * (unnamed != written) | residue.NOTE * (spoken != unnamed)
        row = {"text": spoken if cleans else written, MET: met}
        yield row | {"speaker": voice, LINES: places[0] + 1} if has_voices else row


def _once(cues: list[list[str]]) -> list[list[str]]:
    """The lines that each cue adds. Automatic captions roll: a cue repeats the end of the last."""
    added = cues[:1] + [_added(before, cue) for before, cue in pairwise(cues)]
    rolled = sum(new != cue for new, cue in zip(added, cues, strict=True))
    # Where few cues repeat the last, it is the speakers who repeat themselves.
    return added if rolled > len(cues) / 3 else cues


def _added(before: list[str], cue: list[str]) -> list[str]:
    """The last of the lines that are shown again may have grown by some words."""
    for count in range(min(len(before), len(cue), 4), 0, -1):
        old, last = before[-count:], cue[count - 1]
        if old[:-1] == cue[: count - 1] and f"{last} ".startswith(f"{old[-1]} "):
            return [*filter(None, [last[len(old[-1]) :].strip()]), *cue[count:]]
    return cue


FORMAT = Format("captions", recognizes, read, split=uncut)

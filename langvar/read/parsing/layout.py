"""Telling from its first lines that a text is not only prose, but a list or a repeated layout."""

import calendar
import re
import shlex
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise
from statistics import median

from langvar.errors import listing
from langvar.read.unusable import Unusable

#: Fewer lines than this show no pattern.
_FEWEST = 5
#: About so many lines, spread over the text, stand for all.
_SAMPLE = 40
_LIST = "a list of words or numbers, not prose"
#: A text of so many characters stops the run if its layout repeats. A shorter is passed over.
_LONG = 20_000
_PATTERN = "lines that repeat in one pattern; give one such file alone to be told the remedy"
_TABLE = "a table with no usual name for its text; --text names that column"

_CELLS = re.compile(r"[\s|;,]+")
_LETTER, _DIGIT = re.compile(r"[^\W\d_]"), re.compile(r"\d")
#: A quick way to know most lines of prose.
_TWO_WORDS = re.compile(r" ([a-z]+) (?!\1 )[a-z]+ ")
_NUMBER_OR_LINK = re.compile(r"[-+]?[\d.]+[eE][-+]?\d+|\w+://.*|NA|NaN|nan")
#: Scripts without spaces, in which a whole sentence would pass for one word.
_UNSPACED = re.compile("[\u0e00-\u109f\u1780-\u17ff\u3000-\u9fff\uff00-\uffef]")
_PARAGRAPH_NUMBER = re.compile(r"[(\[§]?\s*[\d.]*\w{1,4}[.)\]]|\W+")
_STAMP = r"^.{0,30}?(?:(?:\d+:\d\d|\d{4}-\d\d-\d\d|\d+/\d+/\d+|\d+\.\d+\.\d{4})\S* ?)+"
_NAME = r"[^\Wa-z][\w.'’-]*+"
_LABEL = rf"(?:(?:{_NAME} ){{1,3}}{_NAME}|[^\W\d][\w.'’-]*+)(?: \([^()\n]{{1,40}}\))?:(?=\s)"
#: A speaker's name at the start of a line, as in "Mr. SMITH (Ohio): " and "<nick> ".
SPEAKER = re.compile(rf"^[ \t]*({_LABEL}|<[^\s<>/]{{3,30}}>(?= ))", re.MULTILINE)
_HEADING = re.compile(r"[^\W\d][\w /-]{0,30}:(?=\s|$)")
_LONGEST_HEADER = 80
_CALENDAR = {*calendar.month_name, *calendar.month_abbr, *calendar.day_name, *calendar.day_abbr}


def check(start: str, path: str, format: str) -> list[re.Pattern[str]]:
    """Refuse a text that is not prose. Gives the layout that is safe to take out."""
    lines = list(filter(str.strip, start.splitlines()))
    if len(lines) < _FEWEST:
        return []
    sample, is_dialogue = _spread(lines), has_speakers(lines)
    try:
        if not is_dialogue:
            refuse_list(lines, path)
        _refuse_stamps(sample, path)
        if not is_dialogue:
            _refuse_table(sample, path)
        running_heads = _running_heads(lines, path)
        _refuse_ids(sample, path)
    except Unusable as error:
        # One short file of thousands may be a timetable. A long one is likely the corpus.
        passed = error.passed or (_PATTERN if len(start) < _LONG else None)
        otherwise = f"To read it as prose all the same, give --format {format}."
        raise Unusable(f"{error}\n{otherwise}", passed) from None
    return running_heads + [SPEAKER] * is_dialogue


def _spread(lines: Sequence[str]) -> Sequence[str]:
    """At an odd step, so that lines which alternate are both seen."""
    return lines[:: len(lines) // _SAMPLE | 1]


def refuse_list(lines: Sequence[str], path: str) -> None:
    """A list has at most one word a line. So may running text, but its words come again."""
    sample = [line for line in _spread(lines) if not line.startswith(("#", ";"))]
    if len(sample) < _FEWEST:
        return
    others, most = 0, sum(map(len, sample)) / 4
    for line in sample:
        others += len(line) * (bool(_TWO_WORDS.search(line, 0, 200)) or len(_words(line)) > 1)
        if others > most:
            return
    words = [word for line in lines[:2000] for word in _words(line)]
    has_numbers = 2 * sum(any(map(str.isdigit, _CELLS.split(one))) for one in sample) > len(sample)
    if has_numbers or 2 * len(words) < len(lines[:2000]) or len(set(words)) >= 0.9 * len(words):
        raise Unusable(f"{path} is {_LIST}, with lines such as {_shown(sample[-1:])}.", _LIST)


def _words(line: str) -> list[str]:
    """The distinct ones at its start. A long run of Chinese or Thai counts as several."""
    cells = dict.fromkeys(_CELLS.split(line[:200]))
    words = [one for one in cells if _LETTER.search(one) and not _NUMBER_OR_LINK.fullmatch(one)]
    return words * (2 if len(_UNSPACED.findall(line[:200])) > 4 else 1)


def _refuse_table(sample: Sequence[str], path: str) -> None:
    # Prose has a space after its commas.
    for separator, fewest in ("\t", 2), (r"\|", 2), (r",(?! |$)", 3), (r";(?! |$)", 3):
        if not any(re.search(separator, line) for line in sample[2:5]):
            continue
        rows = [re.split(separator, line[:2000]) for line in sample]
        width, count = Counter(map(len, rows)).most_common(1)[0]
        if width < fewest or count < 0.9 * len(rows):
            continue
        firsts = [row[0].strip() for row in rows]
        keys = [one for one in firsts if one and not _PARAGRAPH_NUMBER.fullmatch(one)]
        if len(keys) >= 0.9 * len(rows) and not _UNSPACED.search(keys[0] * (fewest > 2)):
            raise Unusable(
                f"{path} has the lines of a table, such as {_shown(sample[-1:])}. Name the column "
                "that holds the text with --text. If it has no header, add one.",
                _TABLE,
            )


def _refuse_stamps(sample: Sequence[str], path: str) -> None:
    stamped = [
        line for line in sample if _DIGIT.search(line, 0, 31) and re.match(_STAMP, line[:60])
    ]
    if len(stamped) >= max(_FEWEST, 0.3 * len(sample)):
        raise _repeats(path, "lines that start with a date or a time", stamped[:2], _STAMP)


def _refuse_ids(sample: Sequence[str], path: str) -> None:
    """Most lines start with an id, and digits are rare in the rest of them."""
    firsts = [line.split(None, 1)[0] for line in sample]
    ids = [one for one in firsts if _DIGIT.search(one) and not _PARAGRAPH_NUMBER.fullmatch(one)]
    if len(ids) >= 0.8 * len(sample):
        rest = [word for line in sample for word in line[:200].split()[1:]]
        if sum(bool(_DIGIT.search(word)) for word in rest) < len(rest) / 4:
            raise _repeats(path, "lines that start with an id", sample[-2:], r"^ *\S*\d\S*")


def has_speakers(lines: Sequence[str]) -> bool:
    """Whether a tenth of the lines start with a name that comes again."""
    marked = (line for line in lines if ":" in line or ">" in line)
    names = Counter(found[1] for found in map(SPEAKER.match, marked) if found)
    return sum(count for count in names.values() if count > 1) >= max(_FEWEST, len(lines) / 10)


def _running_heads(lines: Sequence[str], path: str) -> list[re.Pattern[str]]:
    """Lines that head each page differ only in its number. The headers of articles are refused."""
    if not (kinds := _recurring(lines)):
        return []
    shown = [lines[own[0]].strip() for own in kinds]
    varying = sum(len({lines[at].strip() for at in own}) > 1 for own in kinds)
    if varying > 1 or any(map(_HEADING.match, shown)):
        raise _repeats(path, "headers that repeat", shown, *_remedy(lines, kinds[0]))
    return [re.compile(rf"^[ \t]*(?:{'|'.join(map(_pattern, shown))})", re.MULTILINE)]


def _recurring(lines: Sequence[str]) -> list[list[int]]:
    """The places of the kinds of short line that come in turn, once for each page or article.

    Only lines with a label or a number count, since a song repeats its chorus too.
    """
    places: dict[str, list[int]] = defaultdict(list)
    marked = [
        (at, line)
        for at, line in enumerate(map(str.strip, lines))
        if (":" in line and _HEADING.match(line)) or (len(line) < 60 and _DIGIT.search(line))
    ]
    for at, line in marked if len(marked) > _FEWEST else ():
        places[_pattern(line)].append(at)
    repeated = sorted((own for own in places.values() if own[1:]), key=len, reverse=True)[:40]
    repeated = [own for own in repeated if median(len(lines[at].split()) for at in own) <= 8]
    for anchor in repeated:
        kinds = sorted(own for own in repeated if _alternate(own, anchor))
        # Two kinds of line must come five times, three kinds three times, and five kinds twice.
        if (len(kinds) - 1) * (len(anchor) - 1) < 4:
            continue
        headers = [lines[at].strip() for own in kinds for at in own]
        is_dialogue = len(kinds) == 2 and all(map(_is_turn, headers))
        # The headings of a book's chapters are too little to matter.
        if not is_dialogue and sum(map(len, headers)) > sum(map(len, lines)) / 200:
            return kinds
    return []


def _is_turn(line: str) -> bool:
    return bool((name := SPEAKER.match(line)) and _LETTER.search(line, name.end()))


def _alternate(one: list[int], other: list[int]) -> bool:
    """Whether two kinds of line take turns. The text may end inside a round."""
    first, second = sorted([one, other])
    merged = [at for pair in zip(first, second, strict=False) for at in pair] + first[len(second) :]
    return 0 <= len(first) - len(second) <= 1 and all(a <= b for a, b in pairwise(merged))


def _pattern(line: str) -> str:
    """A regular expression for the lines of this one's kind. Empty for a line of prose."""

    def general(word: re.Match[str]) -> str:
        if word[0].isdigit():
            return r"\d+"
        return r"\w+" if word[0] in _CALENDAR or _DIGIT.search(word[0]) else word[0]

    line = " ".join(line.split())
    if (heading := _HEADING.match(line)) and len(heading[0].split()) <= 4:
        return re.escape(heading[0]).replace("\\ ", " +") + ".*"
    if len(line) > _LONGEST_HEADER:
        return ""
    return re.sub(r"\w+", general, re.escape(line)).replace("\\ ", " +") + r"\s*?$"


def _remedy(lines: Sequence[str], starts: list[int]) -> tuple[str, str]:
    """Patterns for the lines that many articles have, and for the line that starts one."""
    kinds: dict[str, list[int]] = defaultdict(list)
    for line in lines:
        kinds[_pattern(line)].append(len(line.split()))
    common = [
        # Where a label heads the text itself, only the label is to go.
        kind.removesuffix(".*") if median(words) > 20 else kind
        for kind, words in kinds.items()
        if kind and len(words) >= max(2, len(starts) / 3)
    ]
    return rf"^[ \t]*(?:{'|'.join(common[:30])})", rf"^[ \t]*{_pattern(lines[starts[0]])}"


def _repeats(
    path: str, what: str, lines: Sequence[str], remove: str, split: str | None = None
) -> Unusable:
    settings = {"remove": remove, "split": split}
    flags = (f"--set {shlex.quote(f'read.{key}={own}')}" for key, own in settings.items() if own)
    return Unusable(
        f"{path} has {what}, which would be counted as words: {_shown(lines)}. Save it as a table "
        f"with a row for each document, or take those parts out with: {' '.join(flags)}"
    )


def _shown(lines: Sequence[str]) -> str:
    return listing([repr(line.strip()[:50]) for line in lines], 8)

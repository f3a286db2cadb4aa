"""Removing transcribers' notes, such as "[[The sitting rose]]", "(Applause.)" and "[inaudible]"."""

import re

import numpy as np

#: With a capital, one of these starts a note of any wording, as in "(Beifall bei der SPD)".
_REACTIONS = (
    "applause laughter beifall heiterkeit zuruf zurufe aplausos risas rumores protestas "
    "applaudissements rires exclamations applausi applaus gelach oklaski potlesk аплодисменты"
)
_SOUNDS = (
    f"{_REACTIONS} laughs laughing chuckles cheers cheering boos booing coughs coughing sighs "
    "inaudible unintelligible indistinct indiscernible crosstalk cross-talk interruption "
    "interruptions interjection interjections"
)
#: In round brackets these may well be the writer's: "the arts (music)".
_ORDINARY_WORDS = "music musik musique música silence pause noise"
_MANNERS = (
    "loud sustained prolonged general scattered audience crowd background lebhafter anhaltender "
    "fuertes prolongados vifs"
)


def _any_of(words: str) -> str:
    return f"(?:{'|'.join(words.split())})\\b"


def _only(words: str) -> str:
    """One or more of these, and perhaps a time in the recording."""
    one = rf"(?:{_any_of(_MANNERS)} )?{_any_of(words)}"
    return rf" ?{one}(?:(?:[,;./]| and| y| und| et) ?{one}){{0,4}}[\d:.! ]{{0,14}}"


_REACTION = rf"(?:{_any_of(_MANNERS)} )?{_any_of(_REACTIONS)}"
_STARTS_WITH_CAPITAL = "(?-i:(?=[A-ZА-Я]))"
_SOUND = re.compile(
    rf"\((?:{_only(_SOUNDS)}|{_STARTS_WITH_CAPITAL}{_REACTION}(?! is | was )[^()]{{0,300}})\)"
    rf"|\[(?:{_only(f'{_SOUNDS} {_ORDINARY_WORDS}')}|{_REACTION}[^\[\]]{{0,300}})\](?![(\]])",
    re.IGNORECASE,
)
#: ParlaMint's notes. A wiki's links and nested lists of numbers have such brackets too.
DOUBLE_BRACKETS = re.compile(r"\[\[(?:[^\[\]\n]|\[[^\[\]\n]*+\])*+\]\]")
_WIKI = re.compile(r"\{\{|'''|==|\[\[[^\[\]|\n]*+\|")
_SENTENCE_END = re.compile(r"(?:^|[.!?…:。\]\n])[\"'”’»)]?\s*\Z")
_SENTENCE_GOES_ON = re.compile(r"[\w,.;']| +[a-z]")
_LETTERS = re.compile(r"[^\W\d]{2}")
_HAS_SOUND = re.compile(rf"\b{_any_of(_SOUNDS)}", re.IGNORECASE)


def strip(text: str) -> str:
    """
    >>> strip("Yes. [[Two members leave]] No (Applause.) and [[Paris]]").split()
    ['Yes.', 'No', 'and']
    >>> strip("[[Paris]] is on the [[Seine]] (a river).")
    '[[Paris]] is on the [[Seine]] (a river).'
    """
    spans = list(DOUBLE_BRACKETS.finditer(text))
    if spans and 2 * sum(map(_is_note, spans)) >= len(spans) and not _WIKI.search(text):
        text = DOUBLE_BRACKETS.sub(" ", text)
    return _SOUND.sub(" ", text)


def _is_note(span: re.Match[str]) -> bool:
    """Whether it names a sound, or has words and stands between sentences."""
    before = span.string[max(span.start() - 6, 0) : span.start()]
    is_apart = _SENTENCE_END.search(before) and not _SENTENCE_GOES_ON.match(span.string, span.end())
    return bool(_HAS_SOUND.search(span[0]) or (is_apart and _LETTERS.search(span[0])))


def _first_four(data: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Four bytes from each start as one number, without ASCII's letter case."""
    return (data.take(starts[:, None] + np.arange(4), mode="clip") | 0x20).view(np.uint32).ravel()


_WORDS = f"{_SOUNDS} {_ORDINARY_WORDS} {_MANNERS}"
_BEGINNINGS = _first_four(
    np.frombuffer(b"".join(w.encode()[:4] for w in f"{_WORDS} {_WORDS.title()}".split()), np.uint8),
    4 * np.arange(2 * len(_WORDS.split())),
)


def possible(data: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """Which documents have a bracket that could start a note. A byte must follow the text."""
    text = data[: bounds[-1]]
    opening = np.flatnonzero((text == ord("(")) | (text == ord("[")))
    after = data[opening + 1]
    is_word = np.isin(_first_four(data, opening + 1 + (after == ord(" "))), _BEGINNINGS)
    found = np.zeros(len(bounds) - 1, np.bool_)
    found[np.searchsorted(bounds, opening[is_word | (after == ord("["))], "right") - 1] = True
    return found

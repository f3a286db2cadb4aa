r"""Resolving backslash escapes (`\n`), exported characters (`<U+00E9>`) and terminal codes.

Few documents have these, so the rules are regular expressions and not compiled code.
"""

import re

import numpy as np

from langvar.read.cleaning.residue import ESCAPE, TERMINAL

#: A colour or a cursor's move, a window's title or a link's address, a character set, or ESC alone.
_TERMINAL_CODE = re.compile(
    r"(?:\x1b|(?i:\\(?:033|x1b|u001b))(?=\[))(?:\[[0-?]*[@-~]?|\][^\0-\x1f]*\a?|\([A-Za-z]|\\)?"
)
_HEX = "[0-9A-Fa-f]"
#: A backslash may have been escaped twice. R writes <U+00E9>, and Excel _x000D_.
_ESCAPE = re.compile(
    rf"\\\\?(?:(?P<space>[nrt])|(?P<itself>['_])|u({_HEX}{{4}})|U({_HEX}{{8}}))"
    rf"|<[Uu]\+({_HEX}{{4,8}})>|_[Xx](0{_HEX}{{3,7}})_"
)
_BACKSLASH = re.compile(r"(?P<drive>(?<![A-Za-z])[C-H]:)?\\+(?P<name>[A-Za-z]*)")
#: Commands of LaTeX that start as an escape does.
_COMMAND = re.compile(
    r"n(u|abla|eq|eg|otin|ewline|ewcommand|oindent|onumber)|r(ho|m|ef|ight|ightarrow|angle)"
    r"|t(au|heta|imes|ilde|o|t|an|op|riangle|ext.*)",
    re.IGNORECASE,
)
_VOWEL = "[aeiouyß-öø-ž]"
#: From the letter after a backslash: what could be a word, as in he\them and yes\no.
_LIKE_A_WORD = re.compile(rf"(?!n(and|are|as|at|if|in|is|it|of)\b)(n|rh?|t[hrsw]?){_VOWEL}")
_LOWER_CASE = re.compile("[a-zß-öø-ž]")
_AFTER_CLAUSE = re.compile(r"(?<=\w[.,:;!?])|(?<=\\[nrt])")


def resolve(data: np.ndarray, spans: np.ndarray, rows: np.ndarray, found: np.ndarray) -> None:
    """Rewrite the documents `rows` in place, move the ends of their `spans`, and add to `found`."""
    for row, (start, stop) in zip(rows.tolist(), spans[rows].tolist(), strict=True):
        text, codes = _TERMINAL_CODE.subn("", data[start:stop].tobytes().decode())
        resolved = _unescaped(text)
        if codes or resolved != text:
            found[row] |= TERMINAL * bool(codes) | ESCAPE * (resolved != text)
            shorter = np.frombuffer(resolved.encode(), np.uint8)
            spans[row, 1] = start + len(shorter)
            data[start : spans[row, 1]] = shorter


def _unescaped(text: str) -> str:
    in_use = _escapes_in_use(text)

    def character(found: re.Match[str]) -> str:
        if letter := found["space"]:
            if letter in in_use or not _LOWER_CASE.match(text, found.end()):
                return "\n" if letter == "n" else " "
            return found[0]
        if found["itself"]:
            return found["itself"]
        code = int(found[found.lastindex or 0], 16)
        # Half of a surrogate pair is nearly always half of an emoji, which is no word.
        if (code < 0x20 and code != 0x0A) or code in (0xA0, 0x200B) or 0xD800 <= code < 0xE000:
            return " "
        return chr(code) if code <= 0x10FFFF else found[0]

    return _ESCAPE.sub(character, text)


def _escapes_in_use(text: str) -> set[str]:
    r"""Which of n, r and t stand for white space in this document, even before a small letter.

    Each needs one use that cannot be the start of a word, such as `\n\n` or `\nline`. None does if
    the document's backslashes are mostly those of LaTeX or of a path.
    """
    letters, votes = set(), 0
    for found in _BACKSLASH.finditer(text):
        name, at = found["name"], found.start("name")
        if found["drive"] or _COMMAND.fullmatch(name):
            votes -= 3
        elif name.startswith(("n", "r", "t")):
            if not _LIKE_A_WORD.match(text, at) or _AFTER_CLAUSE.match(text, found.start()):
                letters.add(name[0])
                votes += 1
        elif name and name[0] not in "ux":
            votes -= 1
    return letters if votes > 0 else set()

"""Labelled words: a word and a number on each line (SemEval-2020), or several votes."""

import re
from statistics import fmean

from langvar.errors import LangvarError
from langvar.read.wordlists import read_text

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE](-\d+|\+?\d\d?))?")
#: A column's name, as against the ways in which a number goes missing.
_HEADING = re.compile(r"(?!(nan|inf|n/?a|null|none)$)[^\W\d]", re.IGNORECASE)


def read_gold(location: str) -> dict[str, float]:
    """Each word's mean number, over all its lines. A header and `#` comments are passed over."""
    votes: dict[str, list[float]] = {}
    may_be_header = True
    for number, line in enumerate(read_text(location).splitlines(), 1):
        cells = _cells(line)
        if not cells or line.startswith("#"):
            continue
        word, *values = cells
        if values and all(map(_NUMBER.fullmatch, values)):
            votes.setdefault(word, []).extend(map(float, values))
        elif not (may_be_header and values and all(map(_HEADING.match, values))):
            raise LangvarError(
                f"{location}, line {number}: expected a word and then numbers, but found "
                f"{line[:60]!r}. Separate them with tabs, and write decimals with a point."
            )
        may_be_header = False
    if not votes:
        raise LangvarError(f"{location} has no labels. Give a word and a number on each line.")
    return {word: fmean(values) for word, values in votes.items()}


def _cells(line: str) -> list[str]:
    """Commas separate only if one follows the word: `bank<tab>0,5` is not two votes."""
    by_comma = re.match(r'\s*"?[^\s,;"]*"?\s*,', line)
    cells = re.split(r"[,\s]+" if by_comma else r"[;\s]+", line.replace("−", "-"))
    return [cell.strip('"') for cell in cells if cell.strip('"')]

"""Reducing the LaTeX of titles and abstracts to its prose."""

import re
import unicodedata

_ACCENTS = dict(
    zip(
        "`'^~=u.\"rHvck",
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328",
        strict=True,
    )
)
_LETTERS = dict(
    zip(
        ["ss", "o", "O", "l", "L", "ae", "AE", "oe", "OE", "aa", "AA", "i"],
        "ßøØłŁæÆœŒåÅi",
        strict=True,
    )
)

# Every repeat is bounded, so that a delimiter without its partner costs little.
_DROPPED = re.compile(
    r"""\\\\ | \\\$
    | \$\$ [^$]{1,2000} \$\$ | \$ (?!\d[\d,.]*\ [a-z]{3}) (?:\\\$|[^$]){1,1000}+ \$
    | \\\( (?:(?!\\\().){0,1000}? \\\) | \\\[ (?:(?!\\\[).){0,2000}? \\\]
    | \\begin\{(equation|align|eqnarray|displaymath)(\*?)\} (?:(?!\\begin\{\1).){0,2000}?
      \\end\{\1\2\}
    | \\(?:cite[a-z]{0,8}|(?:eq)?ref|label|url|href|begin|end) (?:\[[^\]]{0,100}\])?
      \{[^{}]{0,300}\}
    | https?://[^\s{}]+""",
    re.VERBOSE | re.DOTALL,
)
_ACCENT = re.compile(
    r"""\\ ([`'^~=."] | [urHvck](?![a-zA-Z])) \ ? (\{)? (?:\\(?=[ij]))? ([a-zA-Z]) (?(2)\})""",
    re.VERBOSE,
)
_LETTER = re.compile(rf"\\({'|'.join(_LETTERS)})(?![a-zA-Z]) ?")
_COMMAND = re.compile(r"\\[a-zA-Z]+\*?|\\(?![%&#_])[^a-zA-Z]|~")


def strip(text: str) -> str:
    r"""Drop formulas, references and commands. Keep commands' arguments and accents.

    >>> strip(r"An \emph{exact} $O(n)$ Schr\"{o}dinger~solver \cite{x}")
    'An exact Schrödinger solver'
    """
    if "$" in text or "\\" in text or "://" in text:
        text = _ACCENT.sub(_accented, _DROPPED.sub(" ", text))
        text = _LETTER.sub(lambda found: _LETTERS[found[1]], text)
    text = _COMMAND.sub(lambda found: "" if found[0] in (r"\-", r"\/") else " ", text)
    return " ".join(text.replace("{", "").replace("}", "").replace("\\", "").split())


def _accented(found: re.Match[str]) -> str:
    return unicodedata.normalize("NFC", found[3] + _ACCENTS[found[1]])

"""Finding the residue that cannot be mended safely, so that a run can warn of it."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from langvar import columns
from langvar.read.cleaning import residue, signs

#: What Latin-1 or Windows-1252 makes of the later bytes of a character. Those that follow real
#: letters too, such as quotes and the no-break space, are left out.
_TRAILING = "[\x80-\x9f¡-ª¬¯-³µ-º¼-¿]"
_PATTERNS = {
    residue.MOJIBAKE: f"[Â-Û]{_TRAILING}|[ÂÃ][\xa0«\xad®´»ŒœŠšŸŽžˆ˜‰†‡–‚]|â[€\x80]|à[¤¥¦¸¹]|ðŸ"
    f"|[ã-ð]{_TRAILING}[\x80-¿]|‚Ä[ìîòôùú¶]",
    residue.LOST: "\ufffd",
    residue.BYTES: r"""(?:\\x[89a-f][0-9a-f]){2,4}|^b['"]""",
    residue.CUT: r"…\s*$",
    residue.LICENCE: "(?i:project gutenberg|all rights reserved|creative commons)",
}
#: Twitter cut at 140 characters. Less a link, that is so many bytes.
_CUT_BYTES = 80, 450


def find(text: pa.Array, seen: np.ndarray) -> np.ndarray:
    """Each document's kinds, given the signs that were `seen` in it."""
    sizes, garbled = columns.sizes(text), seen & signs.GARBLE > 0
    candidates = {
        residue.MOJIBAKE: garbled,
        residue.LOST: garbled,
        residue.BYTES: garbled | _start_with_b(text),
        residue.CUT: (seen & signs.CUT_OR_LICENCE > 0) & (sizes == sizes.clip(*_CUT_BYTES)),
        residue.LICENCE: seen & signs.CUT_OR_LICENCE > 0,
    }
    found = np.zeros(len(text), np.int64)
    for kind, chosen in candidates.items():
        if len(rows := np.flatnonzero(chosen)):
            matches = pc.match_substring_regex(columns.take(text, rows), _PATTERNS[kind])
            found[rows] |= kind * columns.integers(matches)
    return found


def _start_with_b(text: pa.Array) -> np.ndarray:
    data, starts = columns.bytes_of(text), columns.bounds_of(text)[:-1]
    if not len(data):
        return np.zeros(len(text), bool)
    found = data.take(starts, mode="clip") == ord("b")
    found[found] = np.isin(data.take(starts[found] + 1, mode="clip"), list(b"'\""))
    return found


def example(kind: int, document: str) -> str:
    """The residue with the rest of its word. A run may have to store no more of the raw text."""
    found = re.search(_PATTERNS[kind], document)
    assert found is not None
    before = re.split(r"\s", document[max(found.start() - 25, 0) : found.start()])[-1]
    after = re.split("[ \n\t]", document[found.end() : found.end() + 25])[0]
    shown = before + found[0].rstrip(" \t\r\n") + after
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in shown)

"""Word vectors trained elsewhere: word2vec text and binary, GloVe, and fastText's `.vec`."""

import codecs
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from langvar import columns
from langvar.errors import LangvarError
from langvar.read.files import compression
from langvar.read.files.member import MAX_RECORD

#: The bytes of text that are parsed at a time.
_BLOCK = 1 << 20
_HEADER = re.compile(rb"[ \t]*(\d+)[ \t]+(\d+)[ \t\r]*\n")
_EXTRA_NUMBER = re.compile(rb"\s[-+]?(\d+\.\d*|\.\d+)([eE][-+]?\d+)?$")
_NOT_TEXT = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_FOREIGN = {
    b"\x80": "a pickle, which could run code. Save it with gensim's save_word2vec_format",
    b"\xba\x16\x4f\x2f": "a whole fastText model. Give its .vec file",
    b"PK\x03\x04": "a zip archive. Unpack it",
    b"\xff\xfe": "UTF-16. Save it as UTF-8",
}

#: Some words, and their vectors as float32.
_Run = tuple[list[bytes], bytes]


@dataclass(frozen=True)
class Vectors:
    words: list[str]
    matrix: np.ndarray
    #: Rows left out, by reason.
    dropped: dict[str, int]


def read_vectors(stream: Any, name: str) -> Vectors:
    """Read a file, which may be compressed. `name` is for messages."""
    try:
        content = compression.decompressed(io.BufferedReader(stream, 1 << 16))
        words, matrix = _parse(io.BufferedReader(content, 1 << 16), name)
    except compression.DAMAGE as error:
        if getattr(error, "errno", None):
            raise
        raise LangvarError(f"{name} is damaged: {error}. Fetch or export it again.") from None
    return usable([word.decode(errors="backslashreplace") for word in words], matrix, name)


def usable(words: list[str], matrix: np.ndarray, name: str) -> Vectors:
    """Without the rows that cannot be compared. Of a repeated word, the first is kept."""
    if not np.isfinite(matrix).all():
        word = words[np.flatnonzero(~np.isfinite(matrix).all(axis=1))[0]]
        raise LangvarError(f"{name}: the vector of {word!r} is not finite. Remove that word.")
    firsts = {word: row for row, word in reversed(list(enumerate(words)))}
    real = np.asarray(matrix.any(axis=1))
    rows = sorted(row for word, row in firsts.items() if word and real[row])
    dropped = {"repeated word": len(words) - len(firsts), "empty": len(firsts) - len(rows)}
    dropped = {reason: count for reason, count in dropped.items() if count}
    if not rows:
        raise LangvarError(f"{name} holds no vectors. Give a word2vec, GloVe or .vec file.")
    return Vectors([words[row] for row in rows], matrix[rows] if dropped else matrix, dropped)


def _parse(content: io.BufferedReader, name: str) -> tuple[list[bytes], np.ndarray]:
    for magic, what in _FOREIGN.items():
        if content.peek().startswith(magic):
            raise LangvarError(f"{name} is {what}.")
    if content.peek().startswith(codecs.BOM_UTF8):
        content.read(3)
    lines = enumerate(iter(partial(content.readline, MAX_RECORD), b""), 1)
    number, first = next(((number, line) for number, line in lines if line.strip()), (1, b""))
    header = _HEADER.match(first)
    width = int(header[2]) if header else len(first.split()) - 1
    if not 0 < width < MAX_RECORD:
        raise LangvarError(
            f"{name}, line 1: expected a word and its numbers, or a count and a width."
        )
    if header and _is_binary(content.peek(), width):
        rows = _binary(content, width, name)
    else:
        rows = _text(content, b"" if header else first, number + bool(header), width, name)
    words, values = [], bytearray()
    for more, vectors in rows:
        words += more
        values += vectors
    if header and len(words) != int(header[1]):
        raise LangvarError(
            f"{name} has {len(words):,} vectors, but its first line promises {int(header[1]):,}. "
            "It may be cut short: fetch or export it again."
        )
    return words, np.frombuffer(values, "<f4").reshape(-1, width)


def _is_binary(start: bytes, width: int) -> bool:
    """Text has a line of numbers after its first word; floats' bytes soon hold a control code."""
    return _row(start.partition(b"\n")[0], width) is None and bool(_NOT_TEXT.search(start))


def _binary(content: io.BufferedReader, width: int, name: str) -> Iterator[_Run]:
    word = bytearray()
    while byte := content.read(1):
        if byte != b" ":
            word += byte
        elif len(vector := content.read(4 * width)) == 4 * width:
            yield [bytes(word.lstrip(b"\n"))], vector
            word.clear()
        else:
            word += vector
    if word.strip():
        raise LangvarError(f"{name} ends inside a vector. Fetch or export it again.")


def _text(
    content: io.BufferedReader, start: bytes, number: int, width: int, name: str
) -> Iterator[_Run]:
    """The rows in `start` and then in `content`. `number` is that of their first line."""
    from langvar.read.parsing.vector_rows import regular_rows  # Numba is slow to import.

    while block := start + content.read(_BLOCK) + content.readline(MAX_RECORD):
        start, block = b"", block if block.endswith(b"\n") else block + b"\n"
        if regular := regular_rows(block, width):
            number += len(regular[0])
            yield regular[0], regular[1].tobytes()
            continue
        for line in io.BytesIO(block):
            if row := _row(line, width):
                yield [row[0]], row[1]
            elif line.strip():
                raise LangvarError(
                    f"{name}, line {number:,}: expected a word and {width} numbers, with points "
                    "for decimals. Correct or remove that line."
                )
            number += 1


def _row(line: bytes, width: int) -> tuple[bytes, bytes] | None:
    """A word and its numbers as float32. The word may hold spaces, as in GloVe, or be one."""
    import pyarrow.compute as pc

    cells = pc.ascii_split_whitespace(columns.of_bytes(line.strip())).values
    word = b" ".join(cells[:-width].view(pa.large_binary()).to_pylist())
    if len(cells) < width or not (word or line[:1].isspace()) or _EXTRA_NUMBER.search(word):
        return None
    try:
        return word, cells[-width:].cast(pa.float32()).buffers()[1].to_pybytes()[-4 * width :]
    except (pa.ArrowInvalid, UnicodeError):
        return None

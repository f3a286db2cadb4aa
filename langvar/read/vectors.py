"""Word vectors trained elsewhere: word2vec text and binary, GloVe, and fastText's `.vec`."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.csv

from langvar.errors import LangvarError
from langvar.read.files import compression
from langvar.read.files.chunks import peek
from langvar.read.files.member import MAX_RECORD

_HEADER = re.compile(rb"[ \t]*(\d+)[ \t]+(\d+)[ \t\r]*\n")
_NOT_TEXT = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_FOREIGN = {
    b"\x80": "a pickle, which could run code. Save it with gensim's save_word2vec_format",
    b"\xba\x16\x4f\x2f": "a whole fastText model. Give its .vec file",
    b"PK\x03\x04": "a zip archive. Unpack it",
    b"\xff\xfe": "UTF-16. Save it as UTF-8",
}

_Rows = Iterator[tuple[list[bytes], np.ndarray]]


@dataclass(frozen=True)
class Vectors:
    words: list[str]
    matrix: np.ndarray
    #: Rows left out, by reason.
    dropped: dict[str, int]


def read_vectors(stream: IO[bytes], name: str) -> Vectors:
    """Read a file, which may be compressed. `name` is for messages."""
    chunks = compression.content(iter(partial(stream.read, compression.CHUNK), b""))
    try:
        words, matrix = _parse(chunks, name)
    except EOFError as error:
        raise LangvarError(f"{name} is damaged: {error}. Fetch or export it again.") from None
    return usable([word.decode(errors="backslashreplace") for word in words], matrix, name)


def usable(words: list[str], matrix: np.ndarray, name: str) -> Vectors:
    """Without the rows that cannot be compared. Of a repeated word, the first is kept."""
    if not np.isfinite(matrix).all():
        word = words[np.flatnonzero(~np.isfinite(matrix).all(axis=1))[0]]
        raise LangvarError(f"{name}: the vector of {word!r} is not finite. Remove that word.")
    firsts = {word: row for row, word in reversed(list(enumerate(words)))}
    real = np.count_nonzero(matrix, axis=1)
    rows = sorted(row for word, row in firsts.items() if word and real[row])
    dropped = {"repeated word": len(words) - len(firsts), "empty": len(firsts) - len(rows)}
    dropped = {reason: count for reason, count in dropped.items() if count}
    if not rows:
        raise LangvarError(f"{name} holds no vectors. Give a word2vec, GloVe or .vec file.")
    return Vectors([words[row] for row in rows], matrix[rows] if dropped else matrix, dropped)


def _parse(chunks: Iterator[bytes], name: str) -> tuple[list[bytes], np.ndarray]:
    head = peek(chunks, 1 << 16).removeprefix(b"\xef\xbb\xbf")
    for magic, what in _FOREIGN.items():
        if head.startswith(magic):
            raise LangvarError(f"{name} is {what}.")
    header = _HEADER.match(head)
    width = int(header[2]) if header else len(head.lstrip().partition(b"\n")[0].split()) - 1
    if width < 1:
        raise LangvarError(
            f"{name}, line 1: expected a word and its numbers, or a count and a width."
        )
    head = head[header.end() if header else 0 :]
    chunks = chain([head], chunks)
    if header and _is_binary(head, width):
        blocks = list(_binary(chunks, width, name))
    else:
        blocks = list(_text(chunks, width, name, first_line=2 if header else 1))
    words = [word for own, _ in blocks for word in own]
    if header and len(words) != int(header[1]):
        raise LangvarError(
            f"{name} has {len(words):,} vectors, but its first line promises {int(header[1]):,}. "
            "It may be cut short: fetch or export it again."
        )
    return words, np.concatenate([np.zeros((0, width), np.float32), *(m for _, m in blocks)])


def _is_binary(head: bytes, width: int) -> bool:
    """Text has a line of numbers after its first word; floats' bytes soon hold a control code."""
    cells = head.partition(b"\n")[0].split()
    is_line = len(cells) > width and all(map(_is_number, cells[-width:]))
    return not is_line and bool(_NOT_TEXT.search(head))


def _is_number(cell: bytes) -> bool:
    try:
        float(cell)
    except ValueError:
        return False
    return True


def _binary(chunks: Iterator[bytes], width: int, name: str) -> _Rows:
    held, size = b"", 4 * width
    for chunk in chunks:
        held += chunk
        words, rows, at = [], [], 0
        while 0 <= (space := held.find(b" ", at)) < len(held) - size:
            words.append(held[at:space].lstrip(b"\n"))
            at = space + 1 + size
            rows.append(held[space + 1 : at])
        held = held[at:]
        if len(held) > MAX_RECORD:
            break
        yield words, np.frombuffer(b"".join(rows), "<f4").reshape(-1, width)
    if held.strip():
        raise LangvarError(f"{name} ends inside a vector. Fetch or export it again.")


def _text(chunks: Iterator[bytes], width: int, name: str, first_line: int) -> _Rows:
    held = b""
    for chunk in chain(chunks, [b"\n"]):
        *lines, held = (held + chunk).replace(b"\t", b" ").split(b"\n")
        if len(held) > MAX_RECORD:
            raise LangvarError(f"{name}, line {first_line:,} is too long to be a word's vector.")
        split = [line.rstrip().partition(b" ") for line in lines if line.strip()]
        matrix = _numbers([numbers for _, _, numbers in split], width)
        if matrix is None:
            yield _line_by_line(lines, width, name, first_line)
        else:
            yield [word for word, _, _ in split], matrix
        first_line += len(lines)


def _numbers(lines: list[bytes], width: int) -> np.ndarray | None:
    """The quick way, for lines that are all regular."""
    names = [str(column) for column in range(width)]
    try:
        table = pyarrow.csv.read_csv(
            io.BytesIO(b"\n".join(lines)),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=16 << 20),
            pyarrow.csv.ParseOptions(delimiter=" ", quote_char=False),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.float32()), null_values=[]
            ),
        )
    except pa.ArrowInvalid:
        return None
    return np.column_stack(table.columns) if len(table) == len(lines) else None


def _line_by_line(
    lines: list[bytes], width: int, name: str, first_line: int
) -> tuple[list[bytes], np.ndarray]:
    """Allows words with spaces in them, which GloVe has, and says where a line is wrong."""
    words, rows = [], []
    for number, line in enumerate(lines, first_line):
        word, *cells = line.rsplit(None, width) or [b""]
        if not word:
            continue
        is_longer = (
            len(word.split()) > 1 and b"." in word.split()[-1] and _is_number(word.split()[-1])
        )
        if len(cells) != width or is_longer or not all(map(_is_number, cells)):
            raise LangvarError(
                f"{name}, line {number:,}: expected a word and {width} numbers, with points for "
                "decimals. Correct or remove that line."
            )
        words.append(word.strip())
        rows.append([float(cell) for cell in cells])
    return words, np.array(rows, np.float32).reshape(-1, width)

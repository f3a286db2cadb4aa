"""Text to token ids and document keys.

A byte scanner splits the text and numbers its distinct spellings. Unicode normalization and case
folding then run once a spelling, not once a token.
"""

import unicodedata
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from langvar import columns
from langvar.hashing import rekey
from langvar.jit import kernel, read_only, step
from langvar.tokens import BREAK
from langvar.tokens.gather import look_up

Style = Literal["words", "whitespace"]

#: A document is stored as passages of at most this many tokens.
PASSAGE_TOKENS = 2000
#: A batch's table of spellings starts small enough for the cache, and grows when it fills.
_FEWEST_SLOTS = 1 << 16

# What a character does. A token starts at a LETTER, runs through LETTERs and MARKs, and passes
# an APOSTROPHE that a LETTER follows.
_GAP, _BREAK, _APOSTROPHE, _MARK, _LETTER = range(5)
_ONE = np.uint64(1)
_JOINERS = "\u00ad\u200c\u200d"  # Soft hyphen; zero-width non-joiner and joiner.
_TIDY = {ord("’"): "'", 0xAD: None}
_UNSPACED = r"[\p{Han}\p{Hiragana}]{7}|[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]{20}"
_ASSIGNED = (range(0x33500), range(0xE0000, 0xE0200))  # Other planes have no letters or marks.


@dataclass(frozen=True)
class Tokens:
    """A batch of documents as passages of ids into `words`."""

    words: pa.Array
    ids: np.ndarray
    #: Passage i is `ids[offsets[i]:offsets[i + 1]]`, and is never empty.
    offsets: np.ndarray
    #: The document of each passage, ascending. A document without tokens has no passage.
    documents: np.ndarray

    def keys(self) -> np.ndarray:
        """For each passage, its document's identity: a 64-bit hash of all its passages."""
        of_passages = _hash_runs(word_hashes(self.words)[self.ids], self.offsets)
        bounds = np.append(np.flatnonzero(np.diff(self.documents, prepend=-1)), len(of_passages))
        return np.repeat(_hash_runs(of_passages, bounds), np.diff(bounds))

    def look_unsegmented(self) -> bool:
        """Whether many of the words are whole phrases, in a script that has no spaces."""
        return pc.match_substring_regex(self.words, _UNSPACED).true_count > len(self.words) / 5


def tokenize(text: pa.Array, style: Style = "words") -> Tokens:
    """Split documents (valid UTF-8, `large_string`) into tokens.

    >>> tokens = tokenize(pa.array(["Don’t STOP, don't"], pa.large_string()))
    >>> tokens.words.take(tokens.ids).to_pylist()
    ["don't", 'stop', "don't"]
    """
    bounds, data = _buffers(text)
    size = int(bounds[-1] - bounds[0])
    most = (size + len(text)) // 2 + 1
    # Untouched pages cost nothing, so these are sized for the worst case.
    spelled, ids = np.empty(size + 1, np.uint8), np.empty(most, np.int32)
    ends, offsets, documents = (np.empty(most + 1, np.int64) for _ in range(3))
    ends[0] = offsets[0] = 0
    count, slots = -1, _FEWEST_SLOTS
    while count < 0:
        table = np.zeros((min(slots, 4 << most.bit_length()), 2), np.uint64)
        found = spelled, ends, table, ids, offsets, documents
        count, passages = _scan(data, bounds, *_tables(style), *found)
        slots *= 8
    ids = ids[: offsets[passages]].copy()
    words = columns.from_bytes(spelled[: ends[count]].copy(), ends[: count + 1].copy())
    if style == "words":
        words, ids = _normalize(words, ids)
    return Tokens(words, ids, offsets[: passages + 1].copy(), documents[:passages].copy())


def word_hashes(words: pa.Array) -> np.ndarray:
    """A 64-bit hash of each word, whatever its id."""
    bounds, data = _buffers(words)
    return _hash_runs(rekey(np.arange(256, dtype=np.uint64), 0)[data[: bounds[-1]]], bounds)


def fold(word: str) -> str:
    """A spelling as the `words` tokenizer stores it."""
    folded = unicodedata.normalize("NFD", word.translate(_TIDY)).casefold()
    return unicodedata.normalize("NFC", folded)


def _normalize(words: pa.Array, ids: np.ndarray) -> tuple[pa.Array, np.ndarray]:
    foreign = pc.invert(pc.string_is_ascii(words))
    if not foreign.true_count:
        return words, ids
    folded = pa.array([fold(word) for word in words.filter(foreign).to_pylist()], words.type)
    merged = pc.dictionary_encode(pc.replace_with_mask(words, foreign, folded))
    return merged.dictionary, look_up(merged.indices.to_numpy(), ids)


def _buffers(strings: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """A `large_string` array's offsets and bytes."""
    data = np.frombuffer(strings.buffers()[2] or b"", np.uint8)
    return read_only(columns.offsets_of(strings), np.int64), read_only(data, np.uint8)


@cache
def _tables(style: Style) -> tuple[np.ndarray, np.ndarray]:
    """The class of each code point, and what each ASCII letter is copied as; other bytes have 0."""
    lower = np.arange(256, dtype=np.uint8)
    if style == "whitespace":
        classes = np.full(0x110000, _LETTER, np.uint8)
        classes[[point for point in range(0x3001) if chr(point).isspace()]] = _GAP
    else:
        lower[ord("A") : ord("Z") + 1] += 32
        classes = np.full(0x110000, _GAP, np.uint8)
        for points in _ASSIGNED:
            names = "".join(map(unicodedata.category, map(chr, points)))
            kinds = np.frombuffer(names.encode(), "S1")[::2]
            found = classes[points.start : points.stop]
            found[(kinds == b"L") | (kinds == b"N")] = _LETTER
            found[kinds == b"M"] = _MARK
        classes[[ord(joiner) for joiner in _JOINERS]] = _MARK
        classes[[ord("'"), ord("’")]] = _APOSTROPHE
    classes[ord(BREAK)] = _BREAK
    lower[128:] = 0
    lower[:128][classes[:128] != _LETTER] = 0
    return classes, lower


@kernel
def _scan(
    data: Any,
    bounds: Any,
    classes: Any,
    lower: Any,
    spelled: Any,
    ends: Any,
    table: Any,
    ids: Any,
    offsets: Any,
    documents: Any,
) -> tuple[int, int]:
    """Number the tokens, and keep each new spelling. Gives the spellings, or -1, and the passages.

    Spelling i is `spelled[ends[i]:ends[i + 1]]`. A slot of the hash `table` holds its code and i.
    The code of a spelling of up to seven bytes is those bytes, so it needs no other comparison.
    """
    written = count = spellings = passages = 0
    for document in range(len(bounds) - 1):
        at, stop = bounds[document], bounds[document + 1]
        start = whole = written  # The open token is spelled[start:whole]; an apostrophe may follow.
        state = code = _ONE
        while at <= stop:
            while at < stop:  # Most text is ASCII letters.
                letter = lower[data[np.uint64(at)]]
                if not letter:
                    break
                spelled[np.uint64(written)] = letter
                code = state = _mixed(state, letter)
                at += 1
                whole = written = written + 1
            kind, length = _BREAK, 1
            if at < stop:
                point: Any = np.int64(data[np.uint64(at)])
                if point >= 0x80:
                    length = 2 + (point >= 0xE0) + (point >= 0xF0)
                    point &= 0x7F >> length
                    for extra in range(1, length):
                        point = point << 6 | data[np.uint64(at + extra)] & 0x3F
                kind = classes[np.uint64(point)]
            if kind == _LETTER or (kind >= _APOSTROPHE and start < whole == written):
                for extra in range(length):
                    byte = spelled[np.uint64(written + extra)] = data[np.uint64(at + extra)]
                    state = _mixed(state, byte)
                written += length
                if kind != _APOSTROPHE:
                    whole, code = written, state
            else:
                if start < whole:
                    slot, code = _find(table, code, spelled, start, whole, ends)
                    if not table[slot, 0]:
                        table[slot, 0], table[slot, 1] = code, spellings
                        spellings += 1
                        if 4 * spellings > 3 * len(table):
                            return -1, 0
                        ends[np.uint64(spellings)] = start = whole
                    ids[np.uint64(count)] = table[slot, 1]
                    count += 1
                    written = whole = start
                    state = _ONE
                held = count - offsets[np.uint64(passages)]
                if held == PASSAGE_TOKENS or (kind == _BREAK and held > 0):
                    documents[passages] = document
                    passages += 1
                    offsets[passages] = count
            at += length
    return spellings, passages


@step
def _mixed(state: Any, byte: Any) -> Any:
    return (state << np.uint64(8) | state >> np.uint64(56)) ^ np.uint64(byte)


@step
def _find(table: Any, code: Any, spelled: Any, start: int, stop: int, ends: Any) -> tuple[Any, Any]:
    """The slot that holds `spelled[start:stop]` or is free for it, and its code there."""
    is_short = stop - start < 8
    code |= np.uint64(not is_short) << np.uint64(63)
    mask = np.uint64(len(table) - 1)
    slot = (code ^ code >> np.uint64(29)) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(36) & mask
    while table[slot, 0]:
        if table[slot, 0] == code:
            if is_short:
                break
            at, known = start, ends[table[slot, 1]]
            if ends[table[slot, 1] + _ONE] - known == stop - start:
                while (
                    at < stop and spelled[np.uint64(at)] == spelled[np.uint64(known + at - start)]
                ):
                    at += 1
                if at == stop:
                    break
        slot = slot + _ONE & mask
    return slot, code


def _hash_runs(values: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """An order-sensitive hash of each run `values[bounds[i]:bounds[i + 1]]` of random numbers."""
    hashes = np.empty(len(bounds) - 1, np.uint64)
    _chain(values, np.array(bounds), hashes)
    return rekey(hashes, 0)


@kernel
def _chain(values: Any, bounds: Any, hashes: Any) -> None:
    for run in range(len(hashes)):
        state = np.uint64(0)
        for at in range(bounds[run], bounds[run + 1]):
            state = (state + values[np.uint64(at)]) * np.uint64(0xBF58476D1CE4E5B9)
            state ^= state >> np.uint64(29)
        hashes[run] = state

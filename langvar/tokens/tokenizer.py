"""Text to token ids and document keys.

A byte scanner splits the text and numbers its distinct spellings. Unicode normalization and case
folding then run once a spelling, not once a token.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from langvar import columns
from langvar.hashing import rekey
from langvar.jit import kernel, read_only
from langvar.tokens import spelling
from langvar.tokens.boundaries import rules_of
from langvar.tokens.dictionary import Dictionary
from langvar.tokens.gather import look_up
from langvar.tokens.languages import DOTLESS_I
from langvar.tokens.settings import Style, Tokenizer

_UNSPACED_WORD = r"^[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_UNSPACED = r"[\p{Han}\p{Hiragana}]{7}|[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]{20}"
#: Anything beyond ASCII, a backquote for an apostrophe, and initials that lack their last dot.
_NEEDS_FOLDING = r"[^\x00-\x7f]|`|\.[A-Za-z](?:'|$)"


@dataclass(frozen=True)
class Tokens:
    """A batch of documents as passages of ids into `words`."""

    words: pa.Array
    word_hashes: np.ndarray
    ids: np.ndarray
    #: Passage i is `ids[offsets[i]:offsets[i + 1]]`, and is never empty.
    offsets: np.ndarray
    #: The document of each passage, ascending. A document without tokens has no passage.
    documents: np.ndarray
    #: Each token's start and end in the bytes of the batch. A stream's next batch overwrites them.
    places: np.ndarray

    def keys(self) -> np.ndarray:
        """For each passage, its document's identity: a 64-bit hash of all its passages."""
        of_passages = _hash_runs(self.word_hashes, self.ids, self.offsets)
        bounds = np.append(np.flatnonzero(np.diff(self.documents, prepend=-1)), len(of_passages))
        of_documents = _hash_runs(of_passages, np.arange(len(of_passages)), bounds)
        return np.repeat(of_documents, np.diff(bounds))

    def look_unsegmented(self) -> bool:
        """Whether many of the words are whole phrases, in a script that has no spaces."""
        return pc.match_substring_regex(self.words, _UNSPACED).true_count > len(self.words) / 5

    def look_segmented_twice(self) -> bool:
        """Whether text in such a script came with spaces between words, and was split further."""
        is_unspaced = columns.integers(pc.match_substring_regex(self.words, _UNSPACED_WORD)) > 0
        own = is_unspaced[self.ids]
        if own.sum() <= len(own) / 5:
            return False
        gaps = (self.places[1:, 0] - self.places[:-1, 1])[own[1:] & own[:-1]]
        return bool(0 < (gaps == 0).sum() < (gaps == 1).sum())


def tokenize(text: pa.Array, tokenizer: Tokenizer | Style = "words") -> Tokens:
    """Split documents (valid UTF-8, `large_string`) into tokens.

    >>> tokens = tokenize(pa.array(["Don’t STOP, don't"], pa.large_string()))
    >>> tokens.words.take(tokens.ids).to_pylist()
    ["don't", 'stop', "don't"]
    """
    return TokenStream(Tokenizer.of(tokenizer), Dictionary()).tokenize(text)


class TokenStream:
    """Tokenizes batches into one `dictionary` of words, to which nothing else may add."""

    def __init__(self, tokenizer: Tokenizer, dictionary: Dictionary) -> None:
        self._tokenizer, self.dictionary = tokenizer, dictionary
        self._rules = rules_of(tokenizer)
        self._spellings = Dictionary()
        self._word_of_spelling, self._word_hashes = np.zeros(0, np.int32), np.zeros(0, np.uint64)

    def tokenize(self, text: pa.Array) -> Tokens:
        """The `words` are those of all the batches so far."""
        spellings, offsets, documents, places = self._spellings.scan(text, self._rules)
        new = _folded(self._spellings.words[len(self._word_of_spelling) :], self._tokenizer)
        self._word_of_spelling = np.append(self._word_of_spelling, self.dictionary.ids_of(new))
        words = self.dictionary.words
        new_hashes = word_hashes(words[len(self._word_hashes) :])
        self._word_hashes = np.append(self._word_hashes, new_hashes)
        ids = look_up(self._word_of_spelling, spellings)
        return Tokens(words, self._word_hashes, ids, offsets, documents, places)


def word_hashes(words: pa.Array) -> np.ndarray:
    """A 64-bit hash of each word, whatever its id."""
    of_bytes = rekey(np.arange(256, dtype=np.uint64), 0)
    return _hash_runs(of_bytes, columns.bytes_of(words), columns.bounds_of(words))


def _folded(words: pa.Array, tokenizer: Tokenizer) -> pa.Array:
    """Spellings as they are stored. Arrow folds those that need only ASCII's lower case."""
    if tokenizer.style == "whitespace" or not len(words):
        return words
    special = pc.match_substring_regex(words, _NEEDS_FOLDING)
    if tokenizer.language in DOTLESS_I:
        special = pc.or_(special, pc.match_substring(words, "I"))
    folded = [spelling.fold(word, tokenizer) for word in words.filter(special).to_pylist()]
    return pc.replace_with_mask(pc.ascii_lower(words), special, columns.strings(folded))


def _hash_runs(values: np.ndarray, ids: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """An order-sensitive hash of the random `values` of each run `ids[bounds[i]:bounds[i + 1]]`."""
    hashes = np.empty(len(bounds) - 1, np.uint64)
    _chain(values, read_only(ids, np.int32), np.array(bounds), hashes)
    return rekey(hashes, 0)


@kernel
def _chain(values: Any, ids: Any, bounds: Any, hashes: Any) -> None:
    for run in range(len(hashes)):
        state = np.uint64(0)
        for at in range(bounds[run], bounds[run + 1]):
            state = (state + values[np.uint32(ids[np.uint64(at)])]) * np.uint64(0xBF58476D1CE4E5B9)
            state ^= state >> np.uint64(29)
        hashes[run] = state

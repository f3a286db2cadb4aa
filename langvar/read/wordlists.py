"""Lists of words that the user gives: anchors, terms, stop words and gold labels."""

import warnings
from collections.abc import Iterable

from langvar.errors import LangvarError
from langvar.filesystem import locate
from langvar.read.files.decoding import Decoder


def read_words(given: str | Iterable[str], tokenizer: str) -> list[str]:
    """Distinct words, from a file of them or as given, spelled as the tokenizer stores them."""
    from langvar.tokens.tokenizer import fold

    words = read_text(given).split() if isinstance(given, str) else given
    return sorted(set(words if tokenizer == "whitespace" else map(fold, words)))


def read_text(location: str) -> str:
    """A small file of words. An encoding other than UTF-8 is named in a Python warning."""
    system, path = locate(location)
    try:
        content = system.cat_file(path)
    except OSError as error:
        raise LangvarError(
            f"Cannot read the word list {location}: {error.strerror or 'not found'}. "
            "Give a text file with one word a line."
        ) from None
    decoder = Decoder(location, None, remedy="save it as UTF-8")
    text = b"".join(decoder.chunks(iter([content]))).decode()
    if decoder.warning:
        warnings.warn(decoder.warning.replace("{}", location), stacklevel=1)
    return text

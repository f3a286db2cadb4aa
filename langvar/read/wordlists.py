"""Lists of words that the user gives: anchors, terms, stop words and gold labels."""

import io
import logging
from collections.abc import Iterable

from langvar.errors import LangvarError
from langvar.filesystem import locate
from langvar.read.files.decoding import Decoder
from langvar.tokens.settings import Style, Tokenizer
from langvar.tokens.spelling import fold


def read_words(given: str | Iterable[str], tokenizer: Tokenizer | Style) -> list[str]:
    """Distinct words, from a file of them or as given, spelled as the tokenizer stores them."""
    words = read_text(given).split() if isinstance(given, str) else given
    return sorted({fold(word, Tokenizer.of(tokenizer)) for word in words})


def read_text(location: str) -> str:
    """A small file of words. An encoding other than UTF-8 is named in a warning."""
    system, path = locate(location)
    decoder = Decoder()
    try:
        text = decoder.open(io.BufferedReader(io.BytesIO(system.cat_file(path)))).read()
        text = decoder.utf8(text.encode(errors="surrogateescape") if type(text) is str else text)
    except (OSError, UnicodeError) as error:
        why = (error.strerror or "not found") if isinstance(error, OSError) else "bad encoding"
        raise LangvarError(
            f"Cannot read the word list {location}: {why}. Give a UTF-8 file with one word a line."
        ) from None
    if decoder.guess:
        message = "Not UTF-8, so read as %s: %s. If that is wrong, save it as UTF-8."
        logging.getLogger("langvar").warning(message, decoder.guess, location)
    return text.decode()

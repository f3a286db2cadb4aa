"""Lists of words that the user gives: anchors, terms, stop words and gold labels."""

from collections.abc import Iterable

from langvar.errors import LangvarError
from langvar.filesystem import locate


def read_words(given: str | Iterable[str], tokenizer: str) -> list[str]:
    """Distinct words, from a file of them or as given, spelled as the tokenizer stores them."""
    from langvar.tokens.tokenizer import fold

    words = read_text(given).split() if isinstance(given, str) else given
    return sorted(set(words if tokenizer == "whitespace" else map(fold, words)))


def read_text(location: str) -> str:
    """A small file of words, in UTF-8 or, with a byte-order mark, UTF-16."""
    system, path = locate(location)
    try:
        content = system.cat_file(path)
        is_wide = content.startswith((b"\xff\xfe", b"\xfe\xff"))
        return content.decode("utf-16" if is_wide else "utf-8-sig")
    except OSError as error:
        raise LangvarError(
            f"Cannot read the word list {location}: {error.strerror or 'not found'}. "
            "Give a text file with one word a line."
        ) from None
    except UnicodeDecodeError as error:
        raise LangvarError(
            f"The word list {location} is not UTF-8 at byte {error.start:,}. Save it as UTF-8."
        ) from None

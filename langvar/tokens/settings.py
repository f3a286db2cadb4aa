"""Which tokenizer a run uses. Imports nothing heavy."""

from typing import Literal

from msgspec import Struct

Style = Literal["words", "whitespace"]


class Tokenizer(Struct, frozen=True):
    """Stored with a run, so that words and texts given later are read as its corpus was."""

    style: Style = "words"
    #: As `languages.code` gives it.
    language: str | None = None
    #: Version 1 made the runs of format 1. It splits at underscores, and folds ß to ss.
    #: Version 2 made those of format 3. It has no emoji or hashtags, splits at every dot and
    #: comma, and leaves Chinese, Japanese and Thai unsplit.
    version: Literal[1, 2, 3] = 3

    @staticmethod
    def of(given: "Tokenizer | Style") -> "Tokenizer":
        """A style alone means today's tokenizer, with no language."""
        return Tokenizer(given) if isinstance(given, str) else given

"""How long reading and tokenizing all the inputs would take on one core of this machine."""

import time
from collections import defaultdict
from collections.abc import Iterable

from langvar.read.batch import Tally
from langvar.read.files import naming
from langvar.read.files.groups import InputGroup
from langvar.read.reading import preview
from langvar.read.source import Source
from langvar.tokens.dictionary import Dictionary
from langvar.tokens.settings import Tokenizer
from langvar.tokens.tokenizer import TokenStream

#: Less would mostly time what a task does once, such as learning the fields and the first words.
_TIMED_BYTES = 48_000_000
#: So much is read first without the clock, to load the compiled loops that this text needs.
_WARMING_BYTES = 500_000


def reading_and_splitting(
    input_groups: Iterable[InputGroup], source: Source, tokenizer: Tokenizer
) -> tuple[float, float]:
    """The seconds of reading and cleaning the text, and of splitting it into tokens.

    Of each format and compression, the start of the largest input group stands for the rest.
    """
    kinds: dict[tuple[str, str], list[InputGroup]] = defaultdict(list)
    for input_group in input_groups:
        path = input_group.locations[0]
        compression = path.removeprefix(naming.uncompressed(path)).lower()
        kinds[input_group.format, compression].append(input_group)
    reading = splitting = 0.0
    for alike in kinds.values():
        largest = max(alike, key=lambda one: one.size)
        _timed(largest, source, tokenizer, _WARMING_BYTES)
        read, split, share = _timed(largest, source, tokenizer, _TIMED_BYTES)
        scale = sum(one.size for one in alike) / (share * largest.size)
        reading, splitting = reading + scale * read, splitting + scale * split
    return reading, splitting


def _timed(
    input_group: InputGroup, source: Source, tokenizer: Tokenizer, limit: int
) -> tuple[float, float, float]:
    """The two times for about `limit` bytes of content, and their share of the input group."""
    stream, started = TokenStream(tokenizer, Dictionary()), time.thread_time()
    batches, share = preview(input_group, source, Tally(), limit)
    read = time.thread_time()
    for batch in batches:
        stream.tokenize(batch.text)
    return read - started, time.thread_time() - read, share

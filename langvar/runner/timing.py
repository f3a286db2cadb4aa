"""How long reading and tokenizing all the inputs would take on one core of this machine."""

import time
from collections import defaultdict
from collections.abc import Iterable

from langvar.read.batch import Tally
from langvar.read.files import naming
from langvar.read.files.groups import InputGroup
from langvar.read.reading import preview, read_ngrams
from langvar.read.source import Source
from langvar.read.state import ReadState
from langvar.stages.ngrams.rates import bytes_read
from langvar.stages.ngrams.scanning import Sampler, Sampling
from langvar.tokens.dictionary import Dictionary
from langvar.tokens.settings import Tokenizer
from langvar.tokens.tokenizer import TokenStream

#: Less would mostly time what a task does once, such as learning the fields and the first words.
_TIMED_BYTES, _TIMED_NGRAM_BYTES = 48_000_000, 250_000_000
#: So much is read first without the clock, to load the compiled loops that this text needs.
_WARMING_BYTES = 500_000


def reading_and_splitting(
    input_groups: Iterable[InputGroup], source: Source, tokenizer: Tokenizer
) -> tuple[float, float]:
    """The seconds of reading and cleaning the text, and of splitting it into tokens.

    Of each format and compression, the start of the largest input group stands for the rest.
    """
    reading = splitting = 0.0
    for largest, size in _kinds(input_groups):
        _timed(largest, source, tokenizer, _WARMING_BYTES)
        read, split, share = _timed(largest, source, tokenizer, _TIMED_BYTES)
        scale = size / (share * largest.size)
        reading, splitting = reading + scale * read, splitting + scale * split
    return reading, splitting


def counting(input_groups: Iterable[InputGroup], source: Source, tokenizer: Tokenizer) -> float:
    """The seconds of reading n-grams and counting their words, if hardly any are kept."""

    def timed(input_group: InputGroup, limit: int) -> float:
        """For each byte."""
        sampler = Sampler(Sampling("", source, tokenizer, 0), {}, None, _discard, _discard)
        state, started = ReadState(source, Tally(), limit), time.thread_time()
        for batch in read_ngrams(input_group, state):
            sampler.add(batch)
        return (time.thread_time() - started) / bytes_read(input_group, state)

    seconds = 0.0
    for largest, size in _kinds(input_groups):
        timed(largest, _WARMING_BYTES)
        seconds += size * timed(largest, _TIMED_NGRAM_BYTES)
    return seconds


def _discard(*_: object) -> None:
    pass


def _kinds(input_groups: Iterable[InputGroup]) -> list[tuple[InputGroup, int]]:
    """For each format and compression, its largest input group and the bytes of them all."""
    kinds: dict[tuple[str, str], list[InputGroup]] = defaultdict(list)
    for input_group in input_groups:
        path = input_group.locations[0]
        compression = path.removeprefix(naming.uncompressed(path)).lower()
        kinds[input_group.format, compression].append(input_group)
    return [
        (max(alike, key=lambda one: one.size), sum(one.size for one in alike))
        for alike in kinds.values()
    ]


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

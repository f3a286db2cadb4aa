"""For `plan`: about how many requests a run makes when its inputs and its folder are on S3."""

import math
from collections.abc import Sequence

from langvar.read.files.groups import InputGroup
from langvar.stages import shuffle
from langvar.stages.shuffle import Span
from langvar.store import parts
from langvar.store.parts import PartSet

#: To look for an output's marker, look again, list its files and write it.
_OUTPUT = 4
#: To store a file of blocks, which is often an upload in two parts.
_PART = 3
#: To read some columns of a table.
_TABLE = 3
#: The bytes that one request fetches of an input, and the tokens that it fetches of a slice.
_INPUT_BYTES, _SLICE_TOKENS = 16 << 20, 2_000_000
#: To store a model, to read its slice's files, and to read it back once.
_MODEL, _SLICE, _MODEL_READ = 16, 6, 4
#: For a task of an analysis, beside its models and slices; and for the lock, tables and report.
_TASK, _RUN = 30, 400


def of_reading(input_groups: Sequence[InputGroup], passes: int) -> int:
    """A file that is a task of its own is also opened once before the work."""
    files = sum(len(one.file_ranges) for one in input_groups)
    size = sum(one.size for one in input_groups)
    each_pass = 2 * files + size // _INPUT_BYTES + (_OUTPUT + 2) * len(input_groups)
    return _RUN + 3 * len(input_groups) + passes * each_pass


def of_partitioning(input_groups: int, spans: list[Span]) -> int:
    """For files that each have text of every slice, which is the worst case."""
    size = sum(span.size for span in spans)
    stored = len(spans) * (_OUTPUT + 4) + size // _INPUT_BYTES
    return stored + _moving(input_groups, size, spans)


def of_merging(tasks: int, bands: int, spans: list[Span]) -> int:
    """For a sample of n-grams: to sum the tasks' counts, and to store and read each span again."""
    files = sum(math.ceil(span.size / parts.PART_BYTES) for span in spans)
    counts = tasks * (2 * _PART + _TABLE * (bands + 1)) + _TABLE * len(spans)
    return counts + len(spans) * (2 * _OUTPUT + 2) + files * (_PART + 1)


def is_shuffled(tasks: int, spans: list[Span]) -> bool:
    return shuffle.is_needed(_sources(tasks, sum(span.size for span in spans), spans), spans)


def _sources(tasks: int, size: int, spans: list[Span]) -> list[PartSet]:
    each = math.ceil(size / tasks / parts.PART_BYTES)
    return [PartSet("", each, size // tasks, spans[0].first, spans[-1].last, 0)] * tasks


def _moving(tasks: int, size: int, spans: list[Span]) -> int:
    """For some tasks to store these rows as parts, and for the rows to reach their spans."""
    sources = _sources(tasks, size, spans)
    each = sources[0].count
    # Each set of parts also has a list of blocks.
    stored, one_reader = tasks * _PART * each, tasks * (each + 1)
    if not shuffle.is_needed(sources, spans):
        return stored + one_reader * len(spans)
    for band in shuffle.bands(sources, spans, is_first=tasks > shuffle.task_count(size)):
        own = sum(span.size for span in band)
        merges = min(shuffle.task_count(own), tasks)
        stored += one_reader + merges * _OUTPUT + _moving(merges, own, band)
    return stored


def of_models(tokens: Sequence[int], passes: Sequence[int], slices: int) -> int:
    """To train a model on each of so many `tokens`, and to compare them in blocks of pairs."""
    text = sum(own * times for own, times in zip(tokens, passes, strict=True)) // _SLICE_TOKENS
    reads = 1 + 2 * math.ceil(slices / 24)
    return text + len(tokens) * (_MODEL + _SLICE + _MODEL_READ * reads)


def of_slices(count: int, tokens: int) -> int:
    """To read so many tokens from so many slices."""
    return count * _SLICE + tokens // _SLICE_TOKENS


def of_analysis(tasks: int, tokens: Sequence[int]) -> int:
    """If it reads so many `tokens` of each slice, each task does, and so do a few steps before."""
    return tasks * _TASK + (tasks + 3) * of_slices(len(tokens), sum(tokens))

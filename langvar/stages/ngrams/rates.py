"""A first guess at the share of each slice to keep, from the starts of some of the files."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

import numpy as np

from langvar.read import reading
from langvar.read.batch import Tally
from langvar.read.files.groups import InputGroup
from langvar.read.source import Source
from langvar.read.state import ReadState
from langvar.stages.context import Context
from langvar.store.folder import Folder
from langvar.tokens import thinning
from langvar.tokens.settings import Tokenizer
from langvar.tokens.tokenizer import tokenize

#: So many times what is needed is kept, since too little costs a second reading.
MARGIN = 1.5
_MOST_FILES = 128
#: The bytes of content that are read of each: this share of the input's size between them.
_SHARE, _FEWEST_BYTES, _MOST_BYTES = 0.05, 500_000, 16_000_000


def guess(
    context: Context, input_groups: Sequence[InputGroup], source: Source, budget: int
) -> dict[str, float]:
    """By slice. One that was not seen has none."""
    total = sum(one.size for one in input_groups)
    chosen = input_groups[:: -(-len(input_groups) // _MOST_FILES)]
    limit = int(np.clip(_SHARE * total / len(chosen), _FEWEST_BYTES, _MOST_BYTES))
    task = partial(_tokens_a_byte, source, context.job.tokenizer, limit)
    found = context.map("preview", task, chosen, lambda one: 10 * limit + one.window, quiet=True)
    sizes = np.array([one.size for one in chosen])
    return {
        name: thinning.rate(budget, total * _low_mean([own[name] for own in found], sizes) / MARGIN)
        for name in set().union(*found)
    }


def _low_mean(values: list[float], weights: np.ndarray) -> float:
    """The mean less its standard error, which a few very frequent n-grams cannot raise.

    >>> round(_low_mean([2, 2, 2, 1000], np.ones(4)), 6)
    2.0
    """
    mean = np.average(values, weights=weights)
    variance = np.average((np.array(values) - mean) ** 2, weights=weights)
    return float(mean - np.sqrt(variance / max(len(values) - 1, 1)))


def _tokens_a_byte(
    source: Source, tokenizer: Tokenizer, limit: int, _: Folder, input_group: InputGroup
) -> Counter[str]:
    state, uses = ReadState(source, Tally(), limit), Counter[str]()
    for batch in reading.read_ngrams(input_group, state):
        assert batch.weight is not None
        tokens = tokenize(batch.text, tokenizer)
        sizes = np.bincount(tokens.documents, np.diff(tokens.offsets), len(batch.text))
        sums = np.bincount(batch.slice, sizes[batch.grams] * batch.weight)
        uses.update({batch.names[code]: sums[code] for code in np.flatnonzero(sums).tolist()})
    return Counter({name: own / bytes_read(input_group, state) for name, own in uses.items()})


def bytes_read(input_group: InputGroup, state: ReadState) -> float:
    """On disk, once reading has ended or reached the state's limit."""
    return min(state.consumed, input_group.size) if state.stopped else input_group.size

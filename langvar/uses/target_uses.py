"""One pass over the tokens for a target: its counts and its contexts, by group and fold."""

from collections import Counter
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa

from langvar.embed.context_rows import CONTEXT_SIZE
from langvar.embed.contexts import Passages
from langvar.store.folder import Folder
from langvar.tokens import FOLDS
from langvar.tokens.gather import take_runs
from langvar.uses.corpus import Corpus
from langvar.uses.matching import Matcher, Matches
from langvar.uses.scan import StoredPassages, scan
from langvar.uses.space import Space, read_space
from langvar.uses.sums import new_sums
from langvar.uses.target import Target
from langvar.uses.texts import TASK_BYTES, Text, shares_by_slice
from langvar.uses.vocabulary import positions


@dataclass
class SliceUses:
    is_testable: bool
    #: By fold: the target's uses, and all the tokens.
    counts: np.ndarray
    tokens: np.ndarray
    #: By fold: the sum of its contexts, and of their weights. They stay zero without a space.
    sums: np.ndarray
    weights: np.ndarray
    #: How many units use it, and their hashes if those are needed.
    units: int
    unit_hashes: np.ndarray

    def __add__(self, other: "SliceUses") -> "SliceUses":
        names, hashes = (
            ("counts", "tokens", "sums", "weights"),
            (self.unit_hashes, other.unit_hashes),
        )
        counts, tokens, sums, weights = (getattr(self, one) + getattr(other, one) for one in names)
        units = np.union1d(*hashes)
        return SliceUses(self.is_testable, counts, tokens, sums, weights, len(units), units)


def count_uses(
    corpus: Corpus, target: Target, space_dir: str | None, keeps_units: bool
) -> tuple[dict[str, SliceUses], Counter[str]]:
    """By the name of every group, and the uses of each of the target's forms."""
    texts = list(corpus.texts.values())
    keeps_units |= any(len(text.pieces) > 1 for text in texts)
    task = partial(_count, target, space_dir, keeps_units)
    found: dict[str, SliceUses] = {}
    forms: Counter[str] = Counter()
    for share, own_forms in corpus.map("study", task, shares_by_slice(texts), TASK_BYTES):
        found |= {name: found[name] + own if name in found else own for name, own in share.items()}
        forms.update(own_forms)
    return {name: found[name] for name in corpus.texts}, forms


def _count(
    target: Target, space_dir: str | None, keeps_units: bool, folder: Folder, texts: list[Text]
) -> tuple[dict[str, SliceUses], Counter[str]]:
    space = None if space_dir is None else read_space(folder, space_dir)
    contexts = space and new_sums(space, 1, len(texts))
    counts, tokens, weights = np.zeros((3, len(texts), FOLDS))
    units, forms = [np.zeros(0, np.uint64)] * len(texts), Counter[str]()
    for words, parts in scan(folder, texts):
        matcher, lookup = Matcher(target, words), space and target_lookup(space, words, target)
        for part in parts:
            found, cells = matcher.find(part.ids, part.offsets, part.run_ends), part.cells
            np.add.at(tokens.reshape(-1), cells, np.diff(part.offsets) * part.repeats.astype(float))
            np.add.at(counts.reshape(-1), cells[found.rows], part.repeats[found.rows].astype(float))
            forms.update(matcher.forms(part.ids, found, part.repeats))
            used = np.unique(found.rows)
            for number in np.unique(part.texts[used]):
                own = part.units[used[part.texts[used] == number]]
                units[number] = np.union1d(units[number], own)
            if contexts and lookup and len(used):
                contexts.add(as_one_word(part, found, cells[used], len(words)), *lookup)
    sums = np.zeros((len(texts), FOLDS, CONTEXT_SIZE), np.float32)
    if contexts:
        sums, weights = contexts.sums.reshape(sums.shape), contexts.weights.reshape(weights.shape)
    by_name = {}
    for at, (text, own) in enumerate(zip(texts, units, strict=True)):
        totals = counts[at], tokens[at], sums[at], weights[at], len(own)
        by_name[text.name] = SliceUses(text.is_testable, *totals, own if keeps_units else own[:0])
    return by_name, forms


def target_lookup(space: Space, words: pa.Array, target: Target) -> tuple[np.ndarray, np.ndarray]:
    """For `ContextSums.add`: the rows and the targets of the ids that `as_one_word` gives."""
    own_row = space.words.index(target.word).as_py() if target.word else -1
    return np.append(positions(words, space.words), own_row), np.append(np.full(len(words), -1), 0)


def as_one_word(part: StoredPassages, found: Matches, cells: np.ndarray, new_id: int) -> Passages:
    """The passages that have a use, with each use as one token. Each adds to one of the `cells`."""
    used, places = np.unique(found.rows, return_inverse=True)
    ids, offsets = take_runs(part.ids, part.offsets, used)
    starts = found.starts - part.offsets[found.rows] + offsets[places]
    stops = np.minimum(starts + found.stops - found.starts, offsets[places + 1])
    ids[starts] = new_id
    if steps := range(1, int((stops - starts).max())):
        rest = np.sort(np.concatenate([(starts + n)[starts + n < stops] for n in steps]))
        ids, offsets = np.delete(ids, rest), offsets - np.searchsorted(rest, offsets)
    return Passages(ids, offsets, cells, part.repeats[used], part.stored.weighted)

"""Which runs of two to four tokens are phrases.

Their association is normalized pointwise mutual information (Bouma 2009), at the weakest of the
ways to cut them in two:

    NPMI = log(p(xy) / (p(x) p(y))) / -log p(xy)

It is 0 for parts that meet by chance, and 1 for parts that are only ever used together.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

LONGEST = 4
_LEAST_NPMI = 0.35
#: In the sample, a phrase has so many uses, in so many folds.
_FEWEST_USES, _FEWEST_FOLDS = 4, 3
#: A run with this share of its uses inside longer ones is only a part of those, if each has the
#: second share of them.
_PART_SHARE, _MAJOR_SHARE = 0.75, 0.2


class RunningText(NamedTuple):
    """Each array has a value for each token."""

    ids: np.ndarray
    #: Whether it follows the token before with no punctuation between, and whether with a hyphen.
    is_joined: np.ndarray
    is_hyphenated: np.ndarray
    #: Its unit's fold. Where units are not known, any number that its passage is given at random.
    folds: np.ndarray
    #: For n-grams: how often its own occurs, and the tokens before and after it there.
    ngrams: tuple[np.ndarray, np.ndarray, np.ndarray] | None = None

    def weights(self, starts: np.ndarray, length: int) -> np.ndarray | None:
        """A run of tokens counts in the n-gram that it is in the middle of."""
        if self.ngrams is None:
            return None
        repeats, before, after = (values[starts] for values in self.ngrams)
        return repeats * (before == (before + after + 2 - length) // 2)


class Collocations(NamedTuple):
    """Those of one length."""

    #: (phrases, tokens), and for each gap between those whether it mostly has a hyphen.
    ids: np.ndarray
    hyphens: np.ndarray
    counts: np.ndarray
    association: np.ndarray


class _Runs(NamedTuple):
    """The runs of tokens of one length that are frequent enough."""

    #: For each token: the run that starts there, or -1.
    numbers: np.ndarray
    #: For each run: one place where it starts, and its uses.
    places: np.ndarray
    counts: np.ndarray


def collocations(text: RunningText, may_end: np.ndarray) -> list[Collocations]:
    """By length. `may_end` says of each word whether a phrase may start or end with it.

    A hyphenated compound is a phrase whatever its words, and no phrase starts or ends inside one.
    """
    every = np.arange(len(text.ids))
    counts = np.bincount(text.ids, text.weights(every, 1), len(may_end))
    is_frequent = np.bincount(text.ids, minlength=len(may_end)) >= _FEWEST_USES
    runs = {1: _Runs(np.where(is_frequent[text.ids], text.ids, -1), every[:0], counts)}
    for length in range(2, LONGEST + 2):
        runs[length] = _longer(text, runs[length - 1], length)

    found: list[Collocations] = []
    accepted = {LONGEST + 1: np.zeros(len(runs[LONGEST + 1].places), bool)}
    for length in range(LONGEST, 1, -1):
        own = runs[length]
        ids = text.ids[own.places[:, None] + np.arange(length)]
        hyphens, is_free, folds = _usage(text, own, length)
        association = _association(runs, length)
        has_edges = (may_end[ids[:, 0]] | hyphens[:, 0]) & (may_end[ids[:, -1]] | hyphens[:, -1])
        is_bound = hyphens.all(axis=1) | (has_edges & (association >= _LEAST_NPMI))
        is_part = _is_part(text, runs, accepted, length, may_end) & ~hyphens.all(axis=1)
        kept = is_bound & is_free & (folds >= _FEWEST_FOLDS) & may_end[ids].any(axis=1) & ~is_part
        accepted[length] = kept
        found.append(Collocations(ids[kept], hyphens[kept], own.counts[kept], association[kept]))
    return found[::-1]


def _longer(text: RunningText, shorter: _Runs, length: int) -> _Runs:
    """A run is frequent only if it is so without its first token, and without its last."""
    size, known = max(len(text.ids) - length + 1, 0), shorter.numbers >= 0
    starts = np.flatnonzero(known[:size] & known[1 : size + 1] & text.is_joined[length - 1 :])
    keys = shorter.numbers[starts].astype(np.int64) << 32 | text.ids[starts + length - 1]
    codes = pd.factorize(keys)[0]
    is_frequent = np.bincount(codes) >= _FEWEST_USES
    starts, codes = (
        starts[is_frequent[codes]],
        (np.cumsum(is_frequent) - 1)[codes[is_frequent[codes]]],
    )
    numbers, places = np.full(len(text.ids), -1, np.int32), np.zeros(is_frequent.sum(), np.int64)
    numbers[starts], places[codes] = codes, starts
    return _Runs(numbers, places, np.bincount(codes, text.weights(starts, length), len(places)))


def _usage(text: RunningText, runs: _Runs, length: int) -> tuple[np.ndarray, ...]:
    """Each run's usual hyphens, whether it mostly has none at its ends, and its number of folds."""
    starts = np.flatnonzero(runs.numbers >= 0)
    own, count = runs.numbers[starts].astype(np.int64), len(runs.places)
    marks, uses = np.append(text.is_hyphenated, False), np.bincount(own, minlength=count)

    def mostly(is_so: np.ndarray) -> np.ndarray:
        return 2 * np.bincount(own[is_so], minlength=count) >= uses

    hyphens = np.column_stack([mostly(marks[starts + gap]) for gap in range(1, length)])
    in_fold = np.zeros((count, int(text.folds.max(initial=0)) + 1), bool)
    in_fold[own, text.folds[starts]] = True
    return hyphens, mostly(~(marks[starts] | marks[starts + length])), in_fold.sum(axis=1)


def _association(runs: dict[int, _Runs], length: int) -> np.ndarray:
    own, total = runs[length], runs[1].counts.sum()

    def chance(size: int, offset: int) -> np.ndarray:
        return runs[size].counts[runs[size].numbers[own.places + offset]].clip(0.5) / total

    apart = np.max([chance(cut, 0) * chance(length - cut, cut) for cut in range(1, length)], axis=0)
    together = own.counts.clip(0.5) / total
    return np.log(together / apart) / -np.log(together).clip(max=-1e-9)


def _is_part(
    text: RunningText,
    runs: dict[int, _Runs],
    accepted: dict[int, np.ndarray],
    length: int,
    may_end: np.ndarray,
) -> np.ndarray:
    """Whether each run is mostly inside longer phrases, or mostly goes on with one same word."""
    own, longer = runs[length], runs[length + 1]
    is_inside = np.zeros(len(text.ids), bool)
    for size in range(length + 1, LONGEST + 1):
        for offset in range(size - length + 1):
            whole = runs[size]
            is_major = whole.counts >= _MAJOR_SHARE * own.counts[own.numbers[whole.places + offset]]
            (starts,) = np.nonzero(np.append(accepted[size] & is_major, False)[whole.numbers])
            is_inside[starts + offset] = True
    starts = np.flatnonzero(is_inside & (own.numbers >= 0))
    most = np.bincount(own.numbers[starts], text.weights(starts, length), len(own.places))
    most = most.astype(float)
    for offset, added in (0, length), (1, 0):
        goes_on = may_end[text.ids[longer.places + added]]
        np.maximum.at(most, own.numbers[longer.places[goes_on] + offset], longer.counts[goes_on])
    return most >= _PART_SHARE * own.counts

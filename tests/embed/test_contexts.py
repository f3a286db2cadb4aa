"""The context kernel against a plain loop."""

from collections import Counter

import numpy as np
import pytest

from langvar.embed.context_rows import SIDE_SIZE, WIDE_SIZE, context_rows
from langvar.embed.contexts import ContextSums, Passages

WORDS, FOLDS = 60, 4


def plain_sums(text, rows, targets, count):
    sums, weights = np.zeros((FOLDS, count, WIDE_SIZE + 2 * SIDE_SIZE)), np.zeros((FOLDS, count))
    uses, nothing = np.zeros(count, int), np.zeros(SIDE_SIZE)
    for number, tokens in enumerate(np.split(text.tokens, text.offsets[1:-1])):
        places = [len(tokens) // 2] if text.middles_only else range(len(tokens))
        places = [at for at in places if targets[tokens[at]] >= 0]
        seen = Counter(targets[tokens[at]] for at in places)
        for at in places:
            wide = np.zeros(WIDE_SIZE)
            for other, token in enumerate(tokens):
                if token != tokens[at]:
                    wide += max(11 - abs(other - at), 0) * rows[token, :WIDE_SIZE]
            if wide.any():
                before = rows[tokens[at - 1], WIDE_SIZE:] if at else nothing
                after = rows[tokens[at + 1], WIDE_SIZE:] if at + 1 < len(tokens) else nothing
                cell = text.folds[number], targets[tokens[at]]
                weight = text.repeats[number] / seen[cell[1]] ** 0.5
                sums[cell] += weight * np.r_[wide / np.linalg.norm(wide), before, after]
                weights[cell] += weight
                uses[cell[1]] += text.repeats[number]
    return sums, weights, uses


@pytest.mark.parametrize("middles_only", [False, True])
@pytest.mark.parametrize("wanted", [3, 50], ids=["few targets", "many targets"])
def test_sums_equal_a_plain_loop(wanted, middles_only):
    random = np.random.default_rng(wanted)
    rows = context_rows(
        random.normal(size=(WORDS - 5, WIDE_SIZE)), random.integers(1, 99, WORDS - 5)
    )
    rows[:, :WIDE_SIZE] *= 0.9 / np.linalg.norm(rows[:, :WIDE_SIZE], axis=1, keepdims=True)
    places = random.permutation(np.r_[np.arange(len(rows)), [-1] * 5])
    targets = random.permutation(np.r_[np.arange(wanted), [-1] * (WORDS - wanted)])
    offsets = np.cumsum([0, 1, 2, 5, 11, 12, 23, 600, *random.integers(1, 40, 150)])
    passages = len(offsets) - 1
    text = Passages(
        random.integers(WORDS, size=offsets[-1]),
        offsets,
        random.integers(FOLDS, size=passages),
        random.integers(1, 4, passages),
        middles_only,
    )
    found = ContextSums(rows, wanted, FOLDS)
    found.add(text, places, targets)
    by_token = np.where(places[:, None] >= 0, rows[places], 0)
    sums, weights, uses = plain_sums(text, by_token, targets, wanted)
    assert uses.sum() > 10
    np.testing.assert_array_equal(found.uses, uses)
    np.testing.assert_allclose(found.weights, weights, rtol=1e-5)
    np.testing.assert_allclose(found.sums, sums, atol=1e-3)


def test_a_context_does_not_depend_on_the_other_targets():
    """The window slides between close targets and starts anew for far ones."""
    random = np.random.default_rng(0)
    rows = context_rows(random.normal(size=(WORDS, WIDE_SIZE)), 2 ** random.integers(1, 20, WORDS))
    text = Passages(random.integers(WORDS, size=2000), np.array([0, 2000]), [0], [1])
    every, one = ContextSums(rows, WORDS, 1), ContextSums(rows, 1, 1)
    every.add(text, np.arange(WORDS), np.arange(WORDS))
    one.add(text, np.arange(WORDS), np.where(np.arange(WORDS) == 7, 0, -1))
    np.testing.assert_array_equal(every.sums[0, 7], one.sums[0, 0])

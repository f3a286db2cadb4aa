"""What each word adds to the contexts of the words around it.

A context has two parts. Its *wide* part is the sum of the rows within ten tokens, the nearer
weighing more, scaled to length 1: what the text is about there. Its *near* part is a short row
for the token before and one for the token after: how the word sits in its sentence.
"""

import numpy as np

#: The numbers in the wide part, in one side of the near part, and in a whole context.
WIDE_SIZE, SIDE_SIZE = 48, 8
CONTEXT_SIZE = WIDE_SIZE + 2 * SIDE_SIZE
#: The tokens on each side that the wide part takes in.
REACH = 10
#: A word with this relative frequency counts half in the wide part.
_COMMON = 3e-4
_SIDE_LENGTH = 0.42
_MEAN_POWER = 0.75


def context_rows(vectors: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """What each word adds to a context, from its trained vector: a wide row, then a short one.

    The short row holds the directions in which running text varies most.
    """
    rows = unit_rows(vectors.astype(np.float64))
    rows = unit_rows(rows - np.average(rows, axis=0, weights=counts**_MEAN_POWER))
    frequency = counts / counts.sum()
    spread = rows - frequency @ rows
    directions = np.linalg.eigh((spread.T * frequency) @ spread)[1][:, -SIDE_SIZE:]
    wide = rows * (_COMMON / (_COMMON + frequency))[:, None]
    return np.hstack([wide, _SIDE_LENGTH * unit_rows(spread @ directions)]).astype(np.float32)


def frequencies(rows: np.ndarray) -> np.ndarray:
    """The words' relative frequencies, which the lengths of their wide rows give back."""
    lengths = np.linalg.norm(rows[:, :WIDE_SIZE].astype(np.float64), axis=1)
    found = (_COMMON / lengths.clip(_COMMON) - _COMMON).clip(1e-7)
    return found / found.sum()


def unit_rows(rows: np.ndarray) -> np.ndarray:
    return rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-12)

"""Grading words with a contextual model, from a bounded sample of their uses as written."""

import logging
from collections.abc import Mapping

import numpy as np
import pandas as pd

from langvar.analyses.senses.reading import balanced
from langvar.embed.transformer import UseVectors
from langvar.errors import listing
from langvar.measure.graded import graded
from langvar.questions.concordance import Concordance
from langvar.questions.contextual import Model, use_vectors
from langvar.uses.comparisons import Comparison
from langvar.uses.corpus import Corpus
from langvar.uses.target import Target

USES_A_SIDE = 50
#: The uses of so many words are enough to standardize each dimension by.
_MANY_WORDS = 8


def with_grades(
    corpus: Corpus,
    comparison: Comparison,
    rows: pd.DataFrame,
    targets: Mapping[str, Target],
    model: Model,
) -> pd.DataFrame:
    """Adds `graded` for these targets, between the two sides that each one's row names."""
    pairs = rows.set_index("word")[["a", "b"]]
    samples = {}
    for name, target in targets.items():
        pair = comparison.sides if len(comparison.sides) == 2 else pairs.loc[name].dropna()
        lines = [_lines(corpus, comparison, target, side) for side in pair]
        if len(lines) == 2 and min(map(len, lines)) >= 2:
            samples[name] = lines
    if lacking := [name for name in targets if name not in samples]:
        message = "No grade for %s, which takes two uses on each side of a pair."
        logging.getLogger("langvar").warning(message, listing(lacking))
    vectors = use_vectors(corpus, model, [own for lines in samples.values() for own in lines])
    grades: dict[str, float] = {}
    if samples:
        standardized = UseVectors(*np.hstack(vectors)).standardized(len(samples) >= _MANY_WORDS)
        sides = np.split(standardized, np.cumsum([len(one.own) for one in vectors])[:-1])
        grades = dict(zip(samples, map(graded, sides[::2], sides[1::2]), strict=True))
    return rows.assign(graded=rows["word"].map(grades).astype(float))


def _lines(corpus: Corpus, comparison: Comparison, target: Target, side: str) -> pd.DataFrame:
    """A level has as many from each of its slices."""
    is_own = comparison.side_of == comparison.sides.index(side)
    texts = corpus.capped(np.array(comparison.slices, object)[is_own].tolist())
    lines = Concordance(corpus, target, is_exact=True)
    uses = lines.table.sample(corpus.map, texts, USES_A_SIDE)
    return lines.lines(balanced(uses, USES_A_SIDE) if len(uses) else uses, texts)

"""What a click on a word shows. The more slices there are, the fewer words have it."""

from typing import Any

import numpy as np
import pandas as pd

from langvar.report.encoding import columns, rounded
from langvar.report.rankings import Ranking
from langvar.result import Result
from langvar.result.explain import usages
from langvar.store.highlights import read_courses

#: Words times slices, and the most words.
_CELLS, _MOST_WORDS = 8000, 400
_NEIGHBOURS = 8
#: Bytes of text to search for examples in all, and the most bytes of one example or neighbour.
_SEARCHED_BYTES, _EXAMPLE_BYTES, _WORD_BYTES = 100_000_000, 700, 60


def details(
    result: Result, rankings: list[Ranking], shown: list[int], threads: int
) -> list[dict[str, Any]]:
    if not rankings:
        return []
    wanted = pd.concat([ranking.wanted() for ranking in rankings]).groupby(level=0).min()
    most = min(_CELLS // len(shown), _MOST_WORDS)
    words = wanted.sort_values(kind="stable").index[:most].tolist()
    if not words:
        return []
    folder, catalog = result._folder, result._catalog
    slices = [catalog.trained[number] for number in shown]
    examples = 2 if 2 * len(words) * len(shown) <= _CELLS else 1
    searched = _SEARCHED_BYTES // len(shown)
    used = usages(
        folder, slices, catalog.tokenizer, words, _NEIGHBOURS, examples, searched, threads
    )
    courses = {}
    if catalog.times and catalog.highlights:
        courses = read_courses(folder, catalog.highlights, words)
    return [
        {
            "word": word,
            "counts": [own.counts[row] for own in used],
            "rates": rounded([own.per_million[row] for own in used]),
            "neighbours": [_clipped(own.neighbours[row], _WORD_BYTES) for own in used],
            "examples": [_clipped(own.examples[row], _EXAMPLE_BYTES) for own in used],
            "course": np.round(courses[word][:, shown], 2).tolist() if word in courses else None,
        }
        for row, word in enumerate(words)
    ]


def term_points(result: Result, shown: list[int]) -> dict[str, list[Any]] | None:
    """Where terms lie in each slice, the most varied first. Separate models share no plane."""
    catalog = result._catalog
    if not catalog.training.is_joint:
        return None
    points = result.term_slices.query("count >= @catalog.min_count")
    term = pd.Index(result.terms["term"]).get_indexer(points["term"])
    number = pd.Index([catalog.names[number] for number in shown]).get_indexer(points["slice"])
    points = points.assign(term=term, slice=number)[(term >= 0) & (number >= 0)]
    points = points.sort_values("term", kind="stable").head(5 * _CELLS)
    return columns(points[["term", "slice", "x", "y"]])


def _clipped(texts: list[str], most: int) -> list[str]:
    """Text without spaces can run on for pages."""
    return [
        text if len(raw := text.encode()) <= most else raw[:most].decode(errors="ignore") + "…"
        for text in texts
    ]

"""What a click on a word shows. The more slices there are, the fewer words have it."""

from typing import Any

import pandas as pd

from langvar.report.encoding import rounded
from langvar.report.rankings import Listing
from langvar.result.explain import usages
from langvar.store.stored_run import StoredRun

#: Words times slices, and the most words.
_MOST_USAGES, _MOST_WORDS = 8000, 400
_NEIGHBOURS = 8
#: Bytes of text to search for examples in all, and the most bytes of one example or neighbour.
_SEARCHED_BYTES, _EXAMPLE_BYTES, _WORD_BYTES = 100_000_000, 700, 60


def details(
    run: StoredRun, listings: list[Listing], shown: list[int], threads: int
) -> list[dict[str, Any]]:
    if not listings:
        return []
    # The first ranking leads, so its words come three times as fast as those of the others.
    paced = [listing.depths() * (3 if number else 1) for number, listing in enumerate(listings)]
    depths = pd.concat(paced).groupby(level=0).min()
    most = min(_MOST_USAGES // len(shown), _MOST_WORDS)
    words = depths.sort_values(kind="stable").index[:most].tolist()
    if not words:
        return []
    names = pd.Index(run.catalog.names)[shown]
    examples = 2 if 2 * len(words) * len(shown) <= _MOST_USAGES else 1
    searched = _SEARCHED_BYTES // len(shown)
    used = usages(
        run, names, words, _NEIGHBOURS, examples, searched_bytes=searched, threads=threads
    )
    courses = _courses(listings, words, names)
    return [
        {
            "word": word,
            "counts": [own.counts[row] for own in used],
            "seen": [own.seen[row] for own in used],
            "rates": rounded([own.per_million[row] for own in used]),
            "neighbours": [_clipped(own.neighbours[row], _WORD_BYTES) for own in used],
            "examples": [_clipped(own.examples[row], _EXAMPLE_BYTES) for own in used],
            "course": courses.get(word),
        }
        for row, word in enumerate(words)
    ]


def _courses(listings: list[Listing], words: list[str], names: pd.Index) -> dict[str, Any]:
    """Each word's course, from the first ranking that has it."""
    found = {}
    for ranking in reversed([listing.ranking for listing in listings]):
        for word, rows in (ranking.courses(words) if ranking.courses else {}).items():
            values = rows.reindex(names).astype(float).round(3).to_dict("list")
            found[word] = {"measure": ranking.measures[0].title, **values}
    return found


def _clipped(texts: list[str], most: int) -> list[str]:
    """Text without spaces can run on for pages."""
    return [
        text if len(raw := text.encode()) <= most else raw[:most].decode(errors="ignore") + "…"
        for text in texts
    ]

"""The courses of words through time, as the page holds them."""

from collections.abc import Sequence

import pandas as pd

from langvar.report.rankings import Listing, is_among

COURSE = ["from_previous", "from_first", "low", "high"]


def course_rows(listings: list[Listing], words: Sequence[str]) -> pd.DataFrame:
    """`word, slice` and `COURSE` in hundredths, from the first `ranking` that has the word's."""
    found, left = [], pd.Index(words)
    for number, listing in enumerate(listings):
        if listing.ranking.courses and len(left):
            rows = listing.ranking.courses(left.tolist()).assign(ranking=number)
            with_values = rows["word"][rows["from_first"].notna()].unique()
            found.append(rows[is_among(rows["word"], with_values)])
            left = left.difference(with_values, sort=False)
    rows = pd.concat([own for own in found if len(own)] or [pd.DataFrame()])
    return in_hundredths(rows.reindex(columns=["word", "slice", "ranking", *COURSE]))


def in_hundredths(rows: pd.DataFrame) -> pd.DataFrame:
    """That is what the page shows of a course, so its values are rounded only here."""
    return rows.assign(**(100 * rows[COURSE].astype(float)).round())

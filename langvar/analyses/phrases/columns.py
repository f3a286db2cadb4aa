"""The table of this analysis."""

from langvar.analyses.declarations import Table
from langvar.analyses.shifts.columns import SHIFTS_TABLE

PHRASES_TABLE = Table(
    "phrases",
    {
        "phrase": "Two to four tokens, with hyphens where they mostly have them.",
        "count": "Its uses in all the slices.",
        **{name: SHIFTS_TABLE.columns[name] for name in ("shift", "low", "high", "p", "q")},
    },
)

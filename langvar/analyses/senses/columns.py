"""The tables of this analysis."""

from langvar.analyses.declarations import Table

_SENSE = {
    "word": "One of the words and phrases that shift most.",
    "sense": "A number, from 1.",
}

SENSES_TABLE = Table(
    "senses",
    {
        **_SENSE,
        "label": "The phrases and words that tell its uses from those of the other senses.",
        "count": "Its uses.",
        "kind": "Why the word shifts: a change of its `sense` or its `topic`, or use as a `name`.",
    },
)
SHARES_TABLE = Table(
    "sense_shares",
    {
        "word": _SENSE["word"],
        "slice": "One that uses the word.",
        "sense": _SENSE["sense"],
        "share": "The sense's share of the word's uses there.",
        "low": "The low end of its 95% interval.",
        "high": "The high end.",
    },
)
CHANGES_TABLE = Table(
    "sense_changes",
    {
        **_SENSE,
        "change": "`gained` or `lost` through time, or else `differs`.",
        "at": "The first slice in which the share is more than halfway to its new level.",
        "a": "The slice that the change starts from.",
        "b": "The slice where it ends.",
        "share_a": "The share in the first.",
        "share_b": "The share in the second.",
    },
)
TABLES = SENSES_TABLE, SHARES_TABLE, CHANGES_TABLE

"""A word's senses as the page holds them."""

from typing import Any

import pandas as pd

from langvar.analyses.senses import findings
from langvar.report.encoding import columns
from langvar.report.slices import PageSlices
from langvar.store.stored_run import StoredRun


def of_word(
    labels: pd.DataFrame, shares: pd.DataFrame, changes: pd.DataFrame, slices: PageSlices
) -> dict[str, Any]:
    """From the tables of `Senses`."""
    label_of = labels.set_index("sense")["label"]
    shares = shares.assign(slice=slices.numbered.get_indexer(shares["slice"]))
    return {
        "labels": columns(labels[["sense", "label", "count"]]),
        "shares": columns(shares.query("slice >= 0")[["slice", "sense", "share", "low", "high"]]),
        "changes": [
            findings.of_change(row, label_of[row["sense"]]) for _, row in changes.iterrows()
        ],
    }


def of_top_words(run: StoredRun, slices: PageSlices) -> list[dict[str, Any]]:
    if "senses" not in run.catalog.outputs:
        return []
    labels, shares, changes = map(run.table, ("senses", "sense_shares", "sense_changes"))
    return [
        {"word": word, "kind": columns(own[["kind"]])["kind"][0]}
        | of_word(own, shares[shares["word"] == word], changes[changes["word"] == word], slices)
        for word, own in labels.groupby("word", sort=False)
    ]

"""A target's senses once they are found, and the tables that describe them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from langvar.measure import share_changes
from langvar.measure.clusters import Classifier
from langvar.measure.shares import Shares
from langvar.read.slicing.variables import Timeline

CHANGES = ["sense", "change", "at", "a", "b", "share_a", "share_b"]


@dataclass(frozen=True)
class Inventory:
    classifier: Classifier
    #: For each class: its number from 1 or the user's name for it, and its label.
    senses: Sequence[int | str]
    labels: Sequence[str]

    def label_table(self, counts: np.ndarray) -> pd.DataFrame:
        """From counts by slice, fold and sense."""
        totals = counts.sum(axis=(0, 1)).round().astype(np.int64)
        return pd.DataFrame({"sense": self.senses, "label": self.labels, "count": totals})

    def share_table(self, slices: Sequence[str], shares: Shares) -> pd.DataFrame:
        """For the slices that use the target."""
        rows = pd.MultiIndex.from_product([slices, self.senses], names=["slice", "sense"])
        values = {name: getattr(shares, name).ravel() for name in ("share", "low", "high")}
        return pd.DataFrame(values, rows).dropna(subset="share").reset_index()

    def change_table(
        self, slices: Sequence[str], shares: Shares, timelines: Mapping[str, Timeline]
    ) -> pd.DataFrame:
        """Along each timeline. A sense that has no such change may still differ between slices."""
        gained, place = share_changes.gains(shares), {name: at for at, name in enumerate(slices)}
        lines = ([place[name] for name in line.names] for line in timelines.values())
        dated = [one for line in lines for one in share_changes.through_time(shares, gained, line)]
        others = share_changes.widest(shares, gained)
        rows = []
        for change in dated + [one for one in others if all(one[0] != own[0] for own in dated)]:
            before, after = shares.share[[change.start, change.end], change.sense]
            kind = "gained" if after > before else "lost"
            when = (kind, slices[change.halfway]) if change in dated else ("differs", None)
            ends = slices[change.start], slices[change.end], before, after
            rows.append((self.senses[change.sense], *when, *ends))
        return pd.DataFrame(rows, columns=CHANGES)

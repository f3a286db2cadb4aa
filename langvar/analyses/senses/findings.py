"""Senses in plain sentences."""

import pandas as pd

from langvar.analyses.rankings import NAMED_WORDS
from langvar.analyses.record import WordAccount
from langvar.analyses.senses.columns import CHANGES_TABLE, SENSES_TABLE
from langvar.store.stored_run import StoredRun

#: The words that get a sentence each, and the items of a label that it quotes.
_TOLD_WORDS, _LABEL_ITEMS = 4, 2
_KINDS = {"sense": "Top words that changed their sense", "name": "Those that shift as names"}


def of_change(change: pd.Series, label: str) -> str:
    """For a row of `Senses.changes`.

    >>> row = dict(change="gained", at="1990s", a="1970s", b="2010s", share_a=0.02, share_b=0.9)
    >>> of_change(pd.Series(row), "climate change, effects, global")
    '“climate change, effects” rose from 2% of its uses in 1970s to 90% in 2010s'
    """
    label = ", ".join(label.split(", ")[:_LABEL_ITEMS])
    name = f"“{label}”" if label else f"sense {change['sense']}"
    first, second = (f"{change[f'share_{side}']:.0%}" for side in "ab")
    if change["change"] == "differs":
        return f"{name} has {second} of its uses in {change['b']}, and {first} in {change['a']}"
    verb = "rose" if change["change"] == "gained" else "fell"
    return f"{name} {verb} from {first} of its uses in {change['a']} to {second} in {change['b']}"


def _changes(run: StoredRun) -> pd.DataFrame:
    """With their senses' columns."""
    changes = run.table(CHANGES_TABLE.name)
    return (
        changes.merge(run.table(SENSES_TABLE.name), on=["word", "sense"])
        if len(changes)
        else changes
    )


def _told(changes: pd.DataFrame) -> str:
    """One word's largest gain, and what became of that sense before and after."""
    sense = changes["sense"][(changes["share_b"] - changes["share_a"]).idxmax()]
    first, *later = (row for _, row in changes[changes["sense"] == sense].iterrows())
    then = "".join(f", then to {row['share_b']:.0%} in {row['b']}" for row in later[:2])
    return of_change(first, first["label"]) + then


def findings(run: StoredRun) -> list[str]:
    words, changes = run.table(SENSES_TABLE.name).drop_duplicates("word"), _changes(run)
    by_kind = {kind: words["word"][words["kind"] == kind].tolist() for kind in _KINDS}
    found = [
        f"{_KINDS[kind]}: {', '.join(own[:NAMED_WORDS])}." for kind, own in by_kind.items() if own
    ]
    told = [word for word in by_kind["sense"] + by_kind["name"] if word in set(changes["word"])]
    return found + [
        f"{word}: {_told(changes[changes['word'] == word])}." for word in told[:_TOLD_WORDS]
    ]


def explain(run: StoredRun, word: str) -> WordAccount:
    senses, changes = (one[one["word"] == word] for one in (run.table("senses"), _changes(run)))
    if len(senses) < 2:
        return WordAccount(["Its uses show one sense."] * len(senses))
    told = [f"Its sense {_told(changes)}."] if len(changes) else []
    return WordAccount(told, {"Senses": senses[["sense", "label", "count"]]})

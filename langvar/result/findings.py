"""What a run found, in plain sentences. The command line and the report share them."""

import pandas as pd

from langvar.analyses import registry
from langvar.analyses.record import WordAccount
from langvar.read.wordlists import read_words
from langvar.result import pairs
from langvar.store.stored_run import StoredRun


def findings(run: StoredRun) -> list[str]:
    """Empty for a run that stopped before its distances."""
    found = []
    for measure in pairs.measures(run)[:1]:
        found += _extremes(run.table(measure.table), measure.name)
    found += [line for analysis in registry.of_run(run) for line in analysis.findings(run)]
    return found + _units(run) if found else []


def _units(run: StoredRun) -> list[str]:
    unit, counts = run.summary.unit, sorted(run.summary.units.values())
    if not counts or not run.job.get("controls", True):
        return []
    if unit == "document":
        return ["Chance was judged with documents taken to be independent; see --unit."]
    each = f"{counts[0]:,}" + f" to {counts[-1]:,}" * (counts[-1] > counts[0])
    return [f"Chance was judged with the {unit} as the unit ({each} in a slice)."]


def _extremes(table: pd.DataFrame, measure: str) -> list[str]:
    def sentence(row: pd.Series, verb: str) -> str:
        return f"{row['a']} and {row['b']} {verb} ({measure} {row[measure]:.3g})."

    far, near = table.loc[table[measure].idxmax()], table.loc[table[measure].idxmin()]
    if len(table) == 1:
        return [sentence(far, "were compared")]
    return [sentence(far, "are furthest apart"), sentence(near, "are most alike")]


def word_account(run: StoredRun, given: str) -> WordAccount:
    """What all the analyses have to say about one word."""
    catalog = run.catalog
    (word,) = read_words([given], catalog.tokenizer)
    accounts = [
        analysis.explain(run, word) for analysis in registry.of_run(run) if analysis.explain
    ]
    sentences = [sentence for account in accounts for sentence in account.sentences]
    if not sentences and not run.summary.until:
        kind = "a word" if catalog.anchors else "a term"
        sentences.append(
            f"{word} is not ranked: that takes {kind} with {catalog.min_count} uses in two slices."
        )
    if all(text.examples is None for text in catalog.slices):
        sentences.append("This run stored no text for examples.")
    tables = {key: table for one in accounts for key, table in one.tables.items() if len(table)}
    return WordAccount(sentences, tables)

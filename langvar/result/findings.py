"""What a run found, in plain sentences. The command line and the report share them."""

import pandas as pd

from langvar.analyses import registry
from langvar.analyses.declarations import PairMeasure
from langvar.analyses.record import Analysis, WordAccount
from langvar.analyses.wording import figure, in_sentence
from langvar.errors import listing
from langvar.result import pairs
from langvar.result.phrases import is_phrase, spelled
from langvar.store.stored_run import StoredRun


def findings(run: StoredRun) -> list[str]:
    """Empty for a run that stopped before its distances."""
    found = []
    for measure in pairs.measures(run)[:1]:
        found += extremes(run.table(measure.table), measure)
    for analysis in registry.in_telling_order(run):
        found += analysis.findings(run) if _leads(run, analysis) else []
    return found + _units(run) if found else []


def _leads(run: StoredRun, analysis: Analysis) -> bool:
    """False if it yields to an analysis that has ranked some words in this run."""
    better = [one for one in registry.of_run(run) if one.name == analysis.yields_to]
    return not better or run.table(better[0].tables[0].name).empty


def _units(run: StoredRun) -> list[str]:
    unit, counts, found = run.summary.unit, sorted(run.summary.units.values()), []
    if counts and run.job.get("controls", True):
        each = f"{counts[0]:,}" + f" to {counts[-1]:,}" * (counts[-1] > counts[0])
        alone = len(run.summary.counted_by_document)
        but = f", but the document in the {alone:,} that one {unit} wrote" if alone else ""
        found.append(f"Chance was judged with the {unit} as the unit ({each} in a slice){but}.")
    if few := [text.name for text in run.catalog.texts if unit and not text.is_testable]:
        found.append(f"Chance cannot be judged in {listing(few, 5)}: too few {unit}s of n-grams.")
    return found


def extremes(table: pd.DataFrame, measure: PairMeasure) -> list[str]:
    def sentence(row: pd.Series, verb: str) -> str:
        value = f"{in_sentence(measure.title)} {figure(row[measure.name])}"
        return f"{row['a']} and {row['b']} {verb} ({value})."

    far, near = table.loc[table[measure.name].idxmax()], table.loc[table[measure.name].idxmin()]
    if near[measure.name] < 0 and "high" in table and table["high"].notna().any():
        near = table.loc[table["high"].idxmin()]  # Below zero, the lowest is only the noisiest.
    if len(table) == 1:
        return [sentence(far, "were compared")]
    return [sentence(far, "are furthest apart"), sentence(near, "are most alike")]


def word_account(run: StoredRun, given: str) -> WordAccount:
    """What all the analyses have to say about one word."""
    catalog = run.catalog
    word, analyses = spelled(run, given), registry.in_telling_order(run)
    sentences: list[str] = []
    tables: dict[str, pd.DataFrame] = {}
    if has_parts := is_phrase(run, given):
        analyses = [one for one in analyses if one.name in ("phrases", "senses")]
    for analysis in analyses:
        account = analysis.explain(run, word) if analysis.explain else WordAccount()
        if _leads(run, analysis):
            sentences += account.sentences
            tables |= {heading: table for heading, table in account.tables.items() if len(table)}
        else:
            sentences += [f"By the Global Anchor method, {one}" for one in account.sentences[:1]]
    if has_parts:
        sentences.append("`langvar study` gives its shift in each pair, with an interval.")
    if not sentences and not run.summary.until:
        kind = "a word" if catalog.anchors else "a term"
        sentences.append(
            f"{word} is not ranked: that takes {kind} with {catalog.min_count} uses in two slices."
        )
    if not run.has_sentences:
        sentences.append("This run stored no text for examples.")
    return WordAccount(sentences, tables)

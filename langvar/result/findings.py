"""What a run found, in plain sentences. The command line and the report share them."""

import numpy as np
import pandas as pd

from langvar.read.wordlists import read_words
from langvar.result.layout import widely_used
from langvar.result.result import Result


def is_joint(result: Result) -> bool:
    """Whether the run has one model over all its slices, and so terms in place of words."""
    return result._catalog.training.is_joint


def has_terms(result: Result) -> bool:
    return result._catalog.training.has_terms


def main_pairs(result: Result) -> pd.DataFrame:
    """The table of pairs that has the main measure."""
    return result.fields if is_joint(result) else result.distances


def main_measure(result: Result) -> str:
    """The distance to read: the corrected one, where the run has it."""
    if is_joint(result):
        return "jaccard_distance"
    return "divergence" if result.distances["divergence"].notna().any() else "anchor"


def findings(result: Result) -> list[str]:
    pairs, measure = main_pairs(result), main_measure(result)
    found = _extremes(pairs, measure)
    if not is_joint(result):
        found += [*_against_chance(pairs), *_time(result, measure)]
        if not result.summary["until"]:
            found += _words(result.words())
    return found + _terms(result.terms) if has_terms(result) else found


def _terms(terms: pd.DataFrame) -> list[str]:
    common = terms["term"][widely_used(terms)]
    shown = min(10, max(len(common) // 2, 1))
    found = [
        f"The widely used terms that vary most: {', '.join(common[:shown])}.",
        f"Those that vary least: {', '.join(common[::-1][:shown])}.",
    ]
    if terms["q"].notna().any():
        passed = int((terms["q"] <= 0.1).sum())
        found.append(f"{passed:,} of {len(terms):,} terms vary by more than chance (q <= 0.1).")
    return found


def _words(words: pd.DataFrame) -> list[str]:
    if words.empty:
        return ["No word is frequent enough in two slices to be scored (see words.min_count)."]
    found = []
    if words["q"].notna().any():
        scored, words = len(words), words[words["q"] <= 0.1]
        passed = f"{len(words):,}" if len(words) else "None"
        found.append(f"{passed} of {scored:,} words differ by more than chance (q <= 0.1).")
    if len(words):
        # The very top of the table is often words that two slices alone have, such as years.
        common = words[widely_used(words)]
        which = "words" if len(common) == len(words) else "widely used words"
        found.append(f"The {which} that differ most: {', '.join(common['word'][:12])}.")
    return found


def _extremes(pairs: pd.DataFrame, measure: str) -> list[str]:
    def told(row: pd.Series, verb: str) -> str:
        return f"{row['a']} and {row['b']} {verb} ({measure} {row[measure]:.3g})."

    far, near = pairs.loc[pairs[measure].idxmax()], pairs.loc[pairs[measure].idxmin()]
    if len(pairs) == 1:
        return [told(far, "were compared")]
    return [told(far, "are furthest apart"), told(near, "are most alike")]


def _against_chance(pairs: pd.DataFrame) -> list[str]:
    if pairs["chance"].isna().all():
        return ["There were no controls, so these distances include noise and the effect of size."]
    above = int((pairs["divergence"] > pairs["chance"]).sum())
    if len(pairs) == 1:
        return [f"That is {'more' if above else 'no more'} than chance ({pairs['chance'][0]:.2g})."]
    return [
        f"{above:,} of {len(pairs):,} pairs differ by more than chance; "
        "about 5% would if nothing differed."
    ]


def _time(result: Result, measure: str) -> list[str]:
    times, pairs = result._catalog.times, result.distances
    if times is None or len(times) < 4 or pairs[measure].nunique() < 2:
        return []
    when = dict(zip(result._catalog.names, times, strict=True))
    gaps = (pairs["b"].map(when) - pairs["a"].map(when)).round(2)
    rho = np.corrcoef(gaps.rank(), pairs[measure].rank())[0, 1]
    verb = "grows with" if rho >= 0.5 else "does not clearly follow"
    found = [f"Distance {verb} the gap in time (Spearman {rho:.2f})."]
    real = result.changes.query("divergence > chance")
    if len(real):
        fastest = real.loc[real["rate"].idxmax()]
        found.append(f"Change was fastest from {fastest['a']} to {fastest['b']}.")
    return found


def is_timed(result: Result) -> bool:
    return result._catalog.times is not None


def word_findings(result: Result, word: str) -> list[str]:
    """Where one word stands in the run's rankings."""
    catalog, until = result._catalog, result.summary["until"]
    (word,) = read_words([word], catalog.tokenizer)
    found = []
    if has_terms(result) and until != "vectors":
        found += _standing(result.terms, "term", word, ["jaccard_distance", "cosine_distance", "q"])
    if not is_joint(result) and not until:
        found += _standing(result.words(), "word", word, ["score", "q"])
    if not found and not until:
        kind = "a term" if is_joint(result) else "a word"
        found = [
            f"{word} is not ranked: that takes {kind} with {catalog.min_count} uses in two slices."
        ]
    if all(text.examples is None for text in catalog.texts):
        found.append("This run stored no text for examples.")
    return found


def _standing(ranking: pd.DataFrame, kind: str, word: str, measures: list[str]) -> list[str]:
    found = []
    for rank, row in ranking[ranking[kind] == word].iterrows():
        figures = ", ".join(f"{name} {row[name]:.3g}" for name in measures if pd.notna(row[name]))
        found.append(
            f"{word}: number {rank + 1:,} of {len(ranking):,} {kind}s ({figures}). "
            f"It differs most between {row['a']} and {row['b']}."
        )
        if pd.notna(row.get("changed_at")):
            found.append(f"It changed most at {row['changed_at']}.")
    return found


def term_pairs(result: Result, word: str) -> pd.DataFrame:
    """A term's pairs of slices, most different first; none if the word is no term."""
    if not has_terms(result) or result.summary["until"] == "vectors":
        return pd.DataFrame()
    pairs = result.term_pairs
    own = pairs[pairs["term"].isin(read_words([word], result._catalog.tokenizer))]
    return own.drop(columns="term").sort_values("jaccard_distance", ascending=False)

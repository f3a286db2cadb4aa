"""A run's rankings against labelled words."""

import os
from collections.abc import Mapping, Sequence
from functools import partial

import pandas as pd

from langvar.errors import LangvarError, listing
from langvar.measure import agreement
from langvar.read.gold import read_gold
from langvar.read.wordlists import read_words
from langvar.result.findings import has_terms, is_joint
from langvar.result.result import Result
from langvar.stages.scoring import OTHER_MEASURES

_FEWEST = 3
_COLUMNS = ["measure", "metric", "value", "low", "high", "words", "missing"]


def evaluate(
    result: Result,
    gold: str | os.PathLike[str] | Mapping[str, float],
    measures: Sequence[str] | None,
    ranks: Sequence[int],
) -> pd.DataFrame:
    if min(ranks, default=1) < 1:
        raise LangvarError("A rank for nDCG must be 1 or more.")
    given = gold if isinstance(gold, Mapping) else read_gold(os.fspath(gold))
    spelled = [read_words([word], result._catalog.tokenizer)[0] for word in given]
    labels = pd.Series(list(given.values()), spelled, float).groupby(level=0, sort=False).mean()
    labels -= labels.min()  # nDCG needs gains that start at zero; correlations do not mind.
    metrics: dict[str, agreement.Metric] = {
        "pearson": agreement.pearson,
        "spearman": agreement.spearman,
        **{f"ndcg@{rank}": partial(agreement.ndcg, rank=rank) for rank in ranks},
    }
    rows = []
    for measure in _chosen(result, measures):
        scores = _scores(result, measure).reindex(labels.index)
        missing, both = scores.index[scores.isna()].tolist(), scores.notna()
        if both.sum() < _FEWEST:
            raise LangvarError(
                f"Only {both.sum()} of the {len(labels)} gold words have a {measure}; these do "
                f"not: {listing(missing)}. Lower words.min_count, make them terms with "
                "terms.words, or keep tags such as _nn with tokens.tokenizer=whitespace."
            )
        pair = labels[both].to_numpy(), scores[both].to_numpy()
        for name, metric in metrics.items():
            bounds = agreement.interval(metric, *pair)
            rows.append((measure, name, metric(*pair), *bounds, int(both.sum()), missing))
    return pd.DataFrame(rows, columns=_COLUMNS)


def _chosen(result: Result, measures: Sequence[str] | None) -> Sequence[str]:
    stored = [] if is_joint(result) else ["score", "distance"]
    known = [*stored, *(OTHER_MEASURES if stored else ())]
    if has_terms(result):
        of_terms = ["jaccard_distance", *(["cosine_distance"] if is_joint(result) else [])]
        stored, known = stored + of_terms, known + of_terms
    for measure in measures or ():
        if measure not in known:
            raise LangvarError(f"This run has no measure {measure!r}. It has {listing(known)}.")
    return measures or stored


def _scores(result: Result, measure: str) -> pd.Series:
    if measure.endswith("_distance"):
        return result.terms.set_index("term")[measure]
    return result.words(measure=measure).set_index("word")[measure]

"""A run's rankings against labelled words."""

import logging
import os
from collections.abc import Mapping, Sequence
from functools import partial

import pandas as pd

from langvar.analyses import registry
from langvar.errors import LangvarError, listing
from langvar.measure import agreement
from langvar.read.gold import read_gold
from langvar.read.wordlists import read_words
from langvar.store.stored_run import StoredRun

_FEWEST = 3
_COLUMNS = ["measure", "metric", "value", "low", "high", "words", "missing"]


def evaluate(
    run: StoredRun,
    gold: str | os.PathLike[str] | Mapping[str, float],
    measures: Sequence[str] | None,
    ranks: Sequence[int],
) -> pd.DataFrame:
    if min(ranks, default=1) < 1:
        raise LangvarError("A rank for nDCG must be 1 or more.")
    given = gold if isinstance(gold, Mapping) else read_gold(os.fspath(gold))
    spelled = [read_words([word], run.catalog.tokenizer)[0] for word in given]
    labels = pd.Series(list(given.values()), spelled, float).groupby(level=0, sort=False).mean()
    labels -= labels.min()  # nDCG needs gains that start at zero; correlations do not mind.
    metrics: dict[str, agreement.Metric] = {
        "pearson": agreement.pearson,
        "spearman": agreement.spearman,
        **{f"ndcg@{rank}": partial(agreement.ndcg, rank=rank) for rank in ranks},
    }
    rows, problems = [], []
    for measure, every in _scores(run, measures).items():
        scores = every.reindex(labels.index)
        missing, both = scores.index[scores.isna()].tolist(), scores.notna()
        if both.sum() < _FEWEST:
            problem = LangvarError(
                f"Only {both.sum()} of the {len(labels)} gold words have a {measure}; these do "
                f"not: {listing(missing)}. Lower shifts.min_count or words.min_count, make them "
                "terms with terms.words, or keep their spelling with tokens.tokenizer=whitespace."
            )
            if measures:
                raise problem
            problems.append(problem)
            continue
        pair = labels[both].to_numpy(), scores[both].to_numpy()
        for name, metric in metrics.items():
            bounds = agreement.interval(metric, *pair)
            rows.append((measure, name, metric(*pair), *bounds, int(both.sum()), missing))
    if not rows:
        raise problems[0]
    for problem in problems:
        logging.getLogger("langvar").warning("%s", problem)
    return pd.DataFrame(rows, columns=_COLUMNS)


def _scores(run: StoredRun, asked: Sequence[str] | None) -> dict[str, pd.Series]:
    """By measure: those asked for, or else those in the run's tables."""
    declared = [one for analysis in registry.of_run(run) for one in analysis.word_measures]
    if not declared:
        run.require(None, "words")
        run.require_analysis("words", "ranking of words")
    stored = {one.name: one.scores(run) for one in declared if one.is_stored}
    stored = {name: values for name, values in stored.items() if values.count() or values.empty}
    known = {one.name: one for one in declared if one.name in stored or not one.is_stored}
    for name in asked or ():
        if name not in known:
            raise LangvarError(f"This run has no measure {name!r}. It has {listing([*known])}.")
    return {name: known[name].scores(run) for name in asked} if asked else stored

"""The tables of terms and fields."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa

from langvar.errors import LangvarError
from langvar.hashing import digest
from langvar.measure import terms as measures
from langvar.measure.significance import (
    FEWEST_NULL_WORDS,
    Null,
    benjamini_hochberg,
    frequency,
    simes,
)
from langvar.stages.context import Context
from langvar.stages.term_blocks import Measured, Share, joined, measure
from langvar.store import parquet
from langvar.store.catalog import Catalog
from langvar.store.outputs import WORK

TABLES = ("terms", "fields", "term_pairs", "term_slices")
_TERMS_A_TASK = 400


def run(context: Context, catalog: Catalog, terms: list[str]) -> dict[str, pa.Table]:
    k, model = context.job.terms.neighbours, catalog.training.model
    groups = [catalog.trained, *([catalog.shuffled] if catalog.shuffled else catalog.controls)]
    models = [[trained.main for trained in group] for group in groups]

    def make(home: str) -> int:
        starts = range(0, len(terms), _TERMS_A_TASK)
        rows = [range(start, min(start + _TERMS_A_TASK, len(terms))) for start in starts]
        shares = [Share(own, model, terms, part, k) for own in models for part in rows]
        parts = iter(context.map("terms", measure, shares, _memory))
        real, *controls = (joined([next(parts) for _ in rows]) for _ in models)
        for name, frame in zip(TABLES, _frames(catalog, terms, real, controls), strict=True):
            table = pa.Table.from_pandas(frame, preserve_index=False).replace_schema_metadata()
            parquet.write(context.folder, f"{home}/{name}.parquet", table)
        return len(terms)

    digests = [[stored.digest for stored in own] for own in models]
    name = digest("measured", catalog.names, digests, model, terms, k, catalog.min_count)
    home = context.ensure("terms", WORK, name, int, make).home
    return {name: parquet.read(context.folder, home, f"{name}.parquet") for name in TABLES}


def _memory(share: Share) -> int:
    return 300_000_000 + sum(10 * model.words * model.width for model in share.models)


def _pairs(measured: Measured, min_count: int) -> pd.DataFrame:
    """A row for each term and each two slices that both use it often enough, all by number."""
    often = measured.counts >= min_count
    term, a, b = np.nonzero(np.triu(often[:, :, None] & often[:, None, :], 1))
    return pd.DataFrame(
        {
            "term": term,
            "a": a,
            "b": b,
            "jaccard_distance": measured.jaccard[term, a, b],
            "cosine_distance": measured.cosine[term, a, b],
            "count_a": measured.counts[term, a],
            "count_b": measured.counts[term, b],
        }
    )


def _frames(
    catalog: Catalog, terms: list[str], real: Measured, controls: list[Measured]
) -> Iterator[pd.DataFrame]:
    pairs, training = _pairs(real, catalog.min_count), catalog.training
    if pairs.empty:
        raise LangvarError(
            f"No term has {catalog.min_count} uses in two slices. "
            "Add text, choose other terms, or lower words.min_count."
        )
    if not training.is_joint:  # Models that were trained apart have no common axes.
        pairs["cosine_distance"] = np.nan
    main = "cosine_distance" if training.model == "geodist" else "jaccard_distance"
    pairs["p"] = _p_values(
        pairs, [_pairs(control, catalog.min_count) for control in controls], main
    )
    labels = {"term": terms, "a": catalog.names, "b": catalog.names, "slice": catalog.names}
    for frame in (
        _terms(pairs, real, main),
        _fields(pairs, real, training.model == "localized"),
        pairs,
        _usage(real, training.is_joint),
    ):
        named = {key: np.array(labels[key], object)[frame[key]] for key in labels if key in frame}
        yield frame.assign(**named)


def _p_values(pairs: pd.DataFrame, controls: list[pd.DataFrame], main: str) -> np.ndarray:
    def sample(frame: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        like = frequency(frame["count_a"].to_numpy(), frame["count_b"].to_numpy())
        return np.log(np.maximum(frame[main].to_numpy(), 1e-9)), like

    p = np.full(len(pairs), np.nan)
    if sum(map(len, controls)) >= FEWEST_NULL_WORDS:
        null = Null.fit(*sample(pd.concat(controls)))
        for _, pair in pairs.groupby(["a", "b"]):
            p[pair.index] = null.p_values(*sample(pair))
    return p


def _terms(pairs: pd.DataFrame, real: Measured, main: str) -> pd.DataFrame:
    by_term = pairs.groupby("term")
    terms = by_term[["jaccard_distance", "cosine_distance"]].mean().reset_index()
    terms["q"] = np.nan
    if pairs["p"].notna().all():
        combined = [simes(p.to_numpy()[None], np.array([len(p)]))[0] for _, p in by_term["p"]]
        terms["q"] = benjamini_hochberg(np.array(combined))
    top = pairs.loc[by_term[main].idxmax()].reset_index(drop=True)
    terms = terms.join(top[["a", "b"]]).assign(highest=top[main]).join(top[["count_a", "count_b"]])
    terms["pairs"] = by_term.size().to_numpy()
    for side in "ab":
        terms[f"nearest_{side}"] = real.nearest[terms["term"], terms[side]]
    return terms.sort_values(main, ascending=False, kind="stable")


def _fields(pairs: pd.DataFrame, real: Measured, is_localized: bool) -> pd.DataFrame:
    similarity = real.similarity.sum(axis=0) * (1 if is_localized else np.nan)
    a, b = np.triu_indices(len(similarity), 1)
    printed = measures.field_dis(similarity)
    fields = pd.DataFrame(
        {
            "a": a,
            "b": b,
            "field_dis_ab": printed[a, b],
            "field_dis_ba": printed[b, a],
            "field_distance": measures.readable_field_dis(similarity)[a, b],
        }
    )
    means = pairs.groupby(["a", "b"]).agg(
        jaccard_distance=("jaccard_distance", "mean"),
        cosine_distance=("cosine_distance", "mean"),
        terms=("term", "size"),
    )
    return fields.join(means, on=["a", "b"]).fillna({"terms": 0}).astype({"terms": int})


def _usage(real: Measured, is_joint: bool) -> pd.DataFrame:
    term, field = np.nonzero(real.counts)
    x, y = measures.plane(real.vectors[term, field].astype(float)).T if is_joint else (np.nan,) * 2
    columns = {"count": real.counts[term, field], "nearest": real.nearest[term, field]}
    return pd.DataFrame({"term": term, "slice": field, **columns, "x": x, "y": y})

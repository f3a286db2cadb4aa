"""The tables of terms and fields."""

import numpy as np
import pandas as pd

from langvar.analyses.terms.neighbours import Measured
from langvar.embed.kinds import ModelKind
from langvar.errors import LangvarError
from langvar.measure import terms as measures
from langvar.measure.significance import Null, frequency, q_values


def main_measure(kind: ModelKind) -> str:
    """Each model is judged as its paper does."""
    return "cosine_distance" if kind.has_offsets else "jaccard_distance"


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


def frames(
    names: list[str],
    terms: list[str],
    kind: ModelKind,
    min_count: int,
    real: Measured,
    controls: list[Measured],
) -> dict[str, pd.DataFrame]:
    pairs, main = _pairs(real, min_count), main_measure(kind)
    if pairs.empty:
        raise LangvarError(
            f"No term has {min_count} uses in two slices. "
            "Add text, choose other terms, or lower words.min_count."
        )
    if not kind.is_joint:  # Models that were trained apart have no common axes.
        pairs["cosine_distance"] = np.nan
    pairs["p"] = _p_values(pairs, [_pairs(control, min_count) for control in controls], main)
    labels = {"term": terms, "a": names, "b": names, "slice": names}

    def named(frame: pd.DataFrame) -> pd.DataFrame:
        keys = [key for key in labels if key in frame]
        return frame.assign(**{key: np.array(labels[key], object)[frame[key]] for key in keys})

    return {
        "terms": named(_terms(pairs, real, main)),
        "fields": named(_fields(pairs, real, kind.localizes_terms)),
        "term_pairs": named(pairs),
        "term_slices": named(_usage(real, kind.is_joint)),
    }


def _p_values(pairs: pd.DataFrame, controls: list[pd.DataFrame], main: str) -> np.ndarray:
    def sample(frame: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        like = frequency(frame["count_a"].to_numpy(), frame["count_b"].to_numpy())
        return np.log(np.maximum(frame[main].to_numpy(), 1e-9)), like

    p = np.full(len(pairs), np.nan)
    if controls and (null := Null.fit(*sample(pd.concat(controls)))):
        for _, pair in pairs.groupby(["a", "b"]):
            p[pair.index] = null.p_values(*sample(pair))
    return p


def _terms(pairs: pd.DataFrame, real: Measured, main: str) -> pd.DataFrame:
    by_term = pairs.groupby("term")
    terms = by_term[["jaccard_distance", "cosine_distance"]].mean().reset_index()
    terms["q"] = np.nan
    if pairs["p"].notna().all():
        padded = np.full((len(terms), by_term.size().max()), np.inf)
        padded[by_term.ngroup(), by_term.cumcount()] = pairs["p"]
        terms["q"] = q_values(padded, by_term.size().to_numpy())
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

"""Field-specific terms, checked against the paper's formulas written out plainly."""

import math
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import ndcg_score

import langvar
from langvar.analyses.terms import neighbours
from langvar.design.portions import Stretch
from langvar.stages import train_joint
from tests import synthetic
from tests.stored import inside

FIELDS = ["cs.AR", "cs.CL", "cs.CV"]
MOVED, DONOR = "t2w1", "t11w1"
TITLES = [f"t{topic}w{word}" for topic in range(20) for word in (1, 2)]
K = 100


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    """One word belongs to another topic in the last field. Titles use 40 words."""
    rows = []
    for number, field in enumerate(FIELDS):
        for at, document in enumerate(synthetic.documents(60_000, number, sentences=1)):
            text = synthetic.text(document).lower()
            if field == FIELDS[-1]:
                text = re.sub(rf"\b{DONOR}\b", MOVED, re.sub(rf"\b{MOVED}\b", "", text))
            title = f"The {TITLES[at % 40]} of 3 x{at}"
            rows.append({"category": field, "title": title, "text": text})
    return synthetic.write_jsonl(tmp_path_factory.mktemp("fields") / "in.jsonl", rows)


def run(file, out, **settings):
    settings = {"terms.count": 40, "terms.neighbours": K, **settings}
    return langvar.run(
        Path(__file__).parents[2] / "jobs/fields.toml", inputs=file, out=out, **settings
    )


@pytest.fixture(scope="module")
def result(file):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(neighbours, "_BLOCK_VALUES", 15_000)
        return run(file, file.with_name("out"), controls=True)


def test_terms_are_title_words_and_only_they_differ_by_slice(result):
    assert set(result.term_slices["term"]) == set(TITLES)
    first, second = result.vectors("cs.AR"), result.vectors("cs.CL")
    differing = {w for w in first.key_to_index if w in second and (first[w] != second[w]).any()}
    assert differing == set(TITLES)


def test_the_moved_term_is_first_and_beyond_chance(result):
    top = result.terms.iloc[0]
    assert (top["term"], top["b"]) == (MOVED, "cs.CV")
    assert top["nearest_a"].startswith("t2w") and top["nearest_b"].startswith("t11w")
    assert top["q"] <= 0.1 and (result.terms["q"] <= 0.1).sum() <= 3


def plain_neighbours(result):
    """Each (term, field)'s K nearest with their cosines, and its relative frequency."""
    unit, shares = {}, {}
    for field, tokens in result.slices[["slice", "tokens_used"]].values:
        vectors = result.vectors(field)
        for word in vectors.key_to_index:
            key = (word, field) if word in TITLES else word
            unit[key] = vectors.get_vector(word, norm=True).astype(float)
            shares[key] = vectors.get_vecattr(word, "count") / tokens
    near = {}
    for key in (key for key in unit if isinstance(key, tuple)):
        cosines = {other: unit[key] @ unit[other] for other in unit if other != key}
        near[key] = dict(sorted(cosines.items(), key=lambda item: -item[1])[:K])
    return unit, near, shares


def test_measures_equal_the_formulas(result):
    unit, near, shares = plain_neighbours(result)
    assert len(result.term_pairs) > 100
    for row in result.term_pairs.itertuples():
        x, y = near[row.term, row.a], near[row.term, row.b]
        weights = np.array([(x.get(word, 0), y.get(word, 0)) for word in x | y]).clip(0)
        expected = 1 - weights.min(axis=1).sum() / weights.max(axis=1).sum()
        assert row.jaccard_distance == pytest.approx(expected, abs=1e-4)
        cosine = unit[row.term, row.a] @ unit[row.term, row.b]
        assert row.cosine_distance == pytest.approx(1 - cosine, abs=1e-5)
    means = result.term_pairs.groupby("term")["jaccard_distance"].mean()
    np.testing.assert_allclose(result.terms["jaccard_distance"], means[result.terms["term"]])

    def similarity(i, j):
        total = 0
        for key in (key for key in near if key[1] == i):
            own = [
                c * shares[w] for w, c in near[key].items() if isinstance(w, tuple) and w[1] == j
            ]
            total += shares[key] * np.mean(own) if own else 0
        return total

    for row in result.fields.itertuples():
        ab, ba = similarity(row.a, row.b), similarity(row.b, row.a)
        for printed, value in ((row.field_dis_ab, ab), (row.field_dis_ba, ba)):
            assert 1 - printed == pytest.approx(
                1 - (math.exp(1 - value) - 1) / (math.e - 1), rel=1e-3
            )
        scaled = (ab + ba) / 2 / math.sqrt(similarity(row.a, row.a) * similarity(row.b, row.b))
        assert row.field_distance == pytest.approx(
            (math.exp(1 - scaled) - 1) / (math.e - 1), abs=1e-3
        )


def test_slices_are_interleaved(result, monkeypatch):
    monkeypatch.setattr(train_joint, "_ROUND_TOKENS", 20_000)
    samples = [
        train_joint.Sample(t.text, Stretch(t.main.tokens)) for t in inside(result).catalog.trained
    ]
    model = train_joint._JointModel(samples, [], inside(result).catalog.training, shuffled=False)
    labels = np.concatenate(
        [t["slice"] for t in train_joint._JointText(inside(result).folder, model)._rounds()]
    )
    for stretch in np.array_split(labels, 30):
        assert np.bincount(stretch, minlength=3).min() > len(stretch) / 4


@pytest.mark.parametrize(
    ("settings", "measure"),
    [
        ({"train.engine": "gensim"}, "jaccard_distance"),
        ({"train.threads": 2}, "jaccard_distance"),
        (
            {"train.model": "separate-cbow", "train.epochs": 20, "controls": True},
            "jaccard_distance",
        ),
        ({"train.model": "geodist", "controls": True}, "cosine_distance"),
    ],
    ids=["gensim", "threads", "separate-cbow", "geodist"],
)
def test_every_model_finds_the_moved_term(file, tmp_path, settings, measure):
    terms = run(file, tmp_path, **settings).terms
    assert terms["term"][0] == MOVED and terms[measure].is_monotonic_decreasing
    assert terms["q"][0] <= 0.1 if settings.get("controls") else terms["q"].isna().all()
    assert terms["cosine_distance"].isna().all() == (settings.get("train.model") == "separate-cbow")


def test_terms_from_a_list_or_without_titles(tmp_path):
    file = synthetic.write_jsonl(tmp_path / "in.jsonl", synthetic.records(tokens=30_000))
    job = {"inputs": file, "by": "year", "out": tmp_path / "out", "preset": "fields"}
    result = langvar.run(**job, terms={"count": 5})
    assert "No titles in 2000" in result.summary["warnings"][-1]
    assert not set(result.terms["term"]) & set(synthetic.SHARED) and len(result.terms) >= 5
    result = langvar.run(**job, terms={"words": ["The", "t1w0", "nowhere"]})
    assert (
        set(result.terms["term"]) == {"the", "t1w0"} and "nowhere" in result.summary["warnings"][-1]
    )


def test_plain_cbow_is_a_choice_for_slices(tmp_path):
    file = synthetic.write_jsonl(tmp_path / "in.jsonl", synthetic.records(tokens=40_000, step=0.3))
    result = langvar.run(inputs=file, by="year", out=tmp_path / "out", train={"model": "cbow"})
    assert result.distances["divergence"].idxmax() == 1
    assert (result.distances["divergence"] > result.distances["chance"]).all()
    with pytest.raises(langvar.LangvarError, match="--preset fields"):
        result.terms  # noqa: B018


def test_explain_shows_the_term(result, command):
    printed = command("explain", result.location, MOVED).stdout
    assert f"{MOVED}: number 1 of" in printed and "cosine_distance" in printed
    assert "nearest: t11w" in printed
    assert "tables/terms.csv" in command("words", result.location).stderr


def test_evaluate_equals_scipy_and_scikit_learn(result, command, tmp_path):
    votes = np.random.default_rng(0).choice([-1, 1], (30, 5))
    words = [*result.terms["term"][:29], "unheard"]
    lines = [
        f"{word.upper()}\t" + "\t".join(map(str, own))
        for word, own in zip(words, votes, strict=True)
    ]
    (tmp_path / "gold.txt").write_text("term\tv1\n" + "\n".join(lines))
    table = result.evaluate(tmp_path / "gold.txt", ranks=[10]).set_index(["measure", "metric"])
    gold = pd.Series(votes.mean(axis=1))
    gains = (gold - gold.min())[:29]
    for measure in ("jaccard_distance", "cosine_distance"):
        scores = result.terms[measure][:29]
        expected = [stats.pearsonr(gains, scores)[0], stats.spearmanr(gains, scores)[0]]
        expected.append(ndcg_score([gains], [scores], k=10))
        np.testing.assert_allclose(table["value"][measure], expected)
    assert (table["low"] < table["value"]).all() and (table["value"] < table["high"]).all()
    printed = command("evaluate", result.location, tmp_path / "gold.txt", "--rank", 5).stdout
    assert "ndcg@5" in printed and printed.rstrip().endswith("cosine_distance: unheard")

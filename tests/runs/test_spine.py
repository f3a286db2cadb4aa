"""A whole run, checked against what NumPy and SciPy make of its stored vectors and counts."""

import json
import random
import re
from collections import Counter

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from scipy.linalg import orthogonal_procrustes
from scipy.spatial.distance import jensenshannon

import langvar
from langvar.analyses import blocks
from langvar.store import parts, samples
from langvar.tokens import sorting
from tests import synthetic

pytestmark = pytest.mark.usefixtures("no_report")

ROWS = synthetic.records(range(2000, 2005), tokens=30_000)
TABLES = ("slices", "distances", "words", "counts")


def run(folder, rows=ROWS, **settings):
    inputs = settings.pop("inputs", None) or synthetic.write_jsonl(folder / "in.jsonl", rows)
    return langvar.run(inputs=inputs, by="year", out=folder / "out", **settings)


def table(result, name):
    return pd.read_parquet(f"{result.location}/tables/{name}.parquet")


def assert_same(first, second, exact=True):
    for name in TABLES:
        pd.testing.assert_frame_equal(table(first, name), table(second, name), check_exact=exact)


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    return run(tmp_path_factory.mktemp("spine"))


def test_distances_equal_the_dense_formulas(result):
    counts = table(result, "counts").pivot(index="word", columns="slice", values="count").fillna(0)
    assert len(result.distances) == 10
    for pair in result.distances.itertuples():
        E, F = (result.vectors(name)[result.anchors].astype(float) for name in (pair.a, pair.b))
        E, F = (matrix / np.linalg.norm(matrix, axis=1, keepdims=True) for matrix in (E, F))
        assert pair.anchor == pytest.approx(np.linalg.norm(E @ E.T - F @ F.T), rel=1e-9)
        assert pair.procrustes == pytest.approx(
            np.linalg.norm(E - F @ orthogonal_procrustes(F, E)[0])
        )
        assert pair.jsd == pytest.approx(jensenshannon(counts[pair.a], counts[pair.b], 2) ** 2)


def test_anchors_are_the_words_of_every_model(result):
    vocabularies = [set(result.vectors(name).key_to_index) for name in result.slices["slice"]]
    assert set(result.anchors) == set.intersection(*vocabularies)


def test_counts_equal_a_counter(result):
    expected = Counter(
        (str(row["year"]), word) for row in ROWS for word in re.findall(r"\w+", row["text"].lower())
    )
    assert table(result, "counts").set_index(["slice", "word"])["count"].to_dict() == expected
    assert result.slices["tokens"].tolist() == [30_000] * 5
    # The budget is rounded down, so a model may lack a few of its slice's tokens.
    lacking = expected["2001", "the"] - result.vectors("2001").get_vecattr("the", "count")
    assert 0 <= lacking <= (30_000 - result.slices["tokens_used"][1]) / 10


def test_the_map_and_the_rates_follow_the_drift(result):
    assert result.slices["x"].is_monotonic_increasing
    assert (result.distances["divergence"] > result.distances["chance"]).all()
    assert result.changes["b"].tolist() == ["2001", "2002", "2003", "2004"]
    np.testing.assert_allclose(result.changes["rate"], result.changes["divergence"], rtol=0.01)


def test_xarray_opens_the_stores(result):
    distances = xr.open_zarr(f"{result.location}/distances.zarr", consolidated=False)
    assert distances["anchor"].sel(a="2001", b="2000") == result.distances["anchor"][0]
    store = f"{result.location}/embeddings.zarr"
    group = xr.open_zarr(store, consolidated=False)["group"].sel(slice="2002").values.item()
    model = xr.open_zarr(store, group=group, consolidated=False)
    assert np.array_equal(model["vectors"].sel(word="the"), result.vectors("2002")["the"])


def test_csv_tables_equal_their_twins(result):
    twin = pd.read_csv(f"{result.location}/tables/distances.csv", dtype={"a": str, "b": str})
    pd.testing.assert_frame_equal(twin, result.distances)


def test_order_files_and_memory_limits_change_nothing(result, tmp_path, monkeypatch):
    rows = random.Random(0).sample(ROWS, len(ROWS)) + ROWS[:40]
    for number in range(3):
        synthetic.write_jsonl(tmp_path / f"in/{number}.jsonl", rows[number::3])
    monkeypatch.setattr("langvar.read.discovery.SMALL", 0)
    monkeypatch.setattr("langvar.read.reading.BATCH", 50_000)
    monkeypatch.setattr(parts, "PART_BYTES", 80_000)
    monkeypatch.setattr(sorting, "BUCKET_BYTES", 20_000)
    monkeypatch.setattr(samples, "HELD_TOKENS", 0)
    other = run(tmp_path, inputs=tmp_path / "in", cores=1)
    assert other.summary["tasks"]["tokenize"]["run"] == 3
    assert other.summary["records"] == {"read": 1540, "kept": 1500, "dropped": {"duplicate": 40}}
    assert_same(result, other)
    ours, theirs = (one.explain("t3w0").drop(columns="sources") for one in (result, other))
    assert ours.equals(theirs)


def test_blocks_of_any_size_agree(result, tmp_path, monkeypatch):
    monkeypatch.setattr(blocks, "_GROUP", 2)
    assert_same(result, run(tmp_path, compare={"procrustes": "gradient"}), exact=False)


def test_the_stored_job_repeats_the_run(result, tmp_path):
    assert_same(result, langvar.run(f"{result.location}/job.toml", out=tmp_path / "again"))


def test_a_preset_leaves_what_it_did_not_compute_empty(tmp_path):
    rows = ROWS[:600] + ROWS[:300]
    result = run(tmp_path, rows, preset="arxiv", train={"engine": "gensim"})
    assert result.slices["tokens_used"].tolist() == [60_000, 30_000]
    assert any("differ by 2.0x" in warning for warning in result.summary["warnings"])
    assert result.distances[["divergence", "noise", "chance"]].isna().all(axis=None)
    assert result.words()["q"].isna().all()
    assert (tmp_path / "out/tables/distances.csv").read_text().rstrip().endswith(",,,")


def test_a_longer_run_builds_on_a_shorter_one(tmp_path):
    inputs = synthetic.write_jsonl(tmp_path / "in.jsonl", ROWS[:600])
    tokens = run(tmp_path, inputs=inputs, until="tokens")
    assert tokens.slices["tokens_used"].isna().all()
    with pytest.raises(langvar.LangvarError, match="--until tokens"):
        tokens.vectors("2000")
    assert len(run(tmp_path, inputs=inputs, until="vectors").vectors("2000")) > 100
    tasks = run(tmp_path, inputs=inputs, compare={"anchors": synthetic.WORDS[:90:3]}).summary[
        "tasks"
    ]
    assert [tasks[stage]["run"] for stage in ("tokenize", "partition", "train")] == [0, 0, 0]
    assert set(langvar.open(tmp_path / "out").anchors) <= set(synthetic.WORDS[:90:3])


def test_the_summary_records_the_format(result):
    with open(f"{result.location}/summary.json") as file:
        summary = json.load(file)
    assert summary["format_version"] == 4
    assert summary["versions"]["numpy"] == np.__version__
    assert {"tokenize", "train", "compare"} <= set(summary["seconds"])

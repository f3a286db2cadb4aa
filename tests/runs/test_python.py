"""Runs from DataFrames, and results as xarray and in Jupyter."""

from functools import partial

import dask.dataframe as dd
import pandas as pd
import pytest

import langvar
from tests import synthetic

ROWS = synthetic.records()
run = partial(langvar.run, train={"vector_size": 16, "epochs": 8})


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    folder = tmp_path_factory.mktemp("python")
    return run(synthetic.write_jsonl(folder / "in.jsonl", ROWS), by="year", out=folder / "o")


@pytest.mark.parametrize("kind", ["pandas", "dask", "dates"])
def test_a_frame_gives_what_its_file_does(result, tmp_path, kind):
    frame, settings = pd.DataFrame(ROWS), {}
    if kind == "dask":
        frame = dd.from_pandas(frame, npartitions=3)
    if kind == "dates":
        frame.index = pd.to_datetime(frame.pop("year").astype(str), format="%Y").rename("when")
        frame["mixed"], settings = [1, "one", None] * 200, {"time": "when"}
    other = run(frame, by="year", out=tmp_path, **settings)
    pd.testing.assert_frame_equal(other.distances, result.distances, check_exact=True)
    assert langvar.run(tmp_path / "job.toml").summary["tasks"]["tokenize"]["run"] == 0


def test_private_text_leaves_no_copy(tmp_path):
    run(pd.DataFrame(ROWS), by="year", out=tmp_path, tokens={"examples": False})
    assert not list(tmp_path.glob("inputs/*")) and not list(tmp_path.rglob("examples*"))


def test_a_bad_job_writes_nothing(tmp_path):
    with pytest.raises(langvar.LangvarError, match=r"train\.epochs"):
        langvar.run(pd.DataFrame(ROWS), by="year", out=tmp_path, epochs=3)
    assert not list(tmp_path.iterdir())


def test_xarray(result):
    dataset = result.to_xarray()
    for pair in result.distances.itertuples():
        assert dataset["divergence"].sel(a=pair.b, b=pair.a) == pair.divergence
    assert dataset["tokens"].sel(slice="2001") == 20_000


def test_jupyter_shows_findings_with_names_as_text(tmp_path):
    frame = pd.DataFrame(ROWS).assign(who=lambda rows: "<script>" + rows["year"].astype(str))
    page = run(frame, by="who", out=tmp_path)._repr_html_()
    assert "&lt;script&gt;2000 and &lt;script&gt;2002 are furthest apart" in page
    assert "<script>" not in page and "<table" in page

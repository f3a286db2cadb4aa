"""A result that is open while its folder gets another run."""

import pandas as pd
import pytest

import langvar
from langvar import api
from langvar.report.server import application
from langvar.runner import pipeline
from langvar.runtime import preflight
from langvar.stages import publish
from tests import synthetic
from tests.operations import study
from tests.stored import inside
from tests.test_compatibility import unpack

CHANGED = "has changed since it was opened"


@pytest.fixture(params=["today", 1, 3])
def out(request, tmp_path):
    if request.param != "today":
        return unpack(request.param, tmp_path) / "run"
    file = synthetic.write_jsonl(tmp_path / "in.jsonl", synthetic.records(tokens=4000))
    study.run_light(file, tmp_path / "run")
    return tmp_path / "run"


def rerun(out):
    settings = {"seed": 7, "train.vector_size": 12, "train.model": "skipgram", "until": "distances"}
    return langvar.run(out / "job.toml", **settings, controls=False, analyses="distances")


def test_a_result_stays_on_its_run_or_says_that_it_has_changed(out, command):
    used, untouched = langvar.open(out), langvar.open(out)
    stored, distances, vectors = inside(used), used.distances, used.vectors("2000").vectors
    assert not rerun(out).distances.equals(distances)
    assert used.distances.equals(distances)
    assert (untouched.vectors("2000").vectors == vectors).all()
    for question in (
        lambda: untouched.distances,
        lambda: used.slices,
        used.words,  # The new run has no such table.
        lambda: api.write_report(stored),
    ):
        with pytest.raises(langvar.LangvarError, match=CHANGED):
            question()
    assert command("clean", out).returncode == 0
    for question in lambda: used.vectors("2001"), lambda: used.explain("the"):
        with pytest.raises(langvar.LangvarError, match=CHANGED):
            question()


def test_during_a_rerun_a_result_and_a_server_answer_until_it_publishes(out, monkeypatch):
    early, late = langvar.open(out), langvar.open(out)
    expected = pd.read_parquet(out / "tables/distances.parquet")
    client = application(inside(early), "t").test_client()
    compute, write_catalog, seen = pipeline.run, publish.write_catalog, []

    def replies():
        return [client.get(path) for path in ("/?token=t", "/word?text=the&token=t")]

    def before_publishing(*arguments):
        computed = compute(*arguments)
        assert early.distances.equals(expected)
        seen.append(replies())
        return computed

    def with_new_tables_and_the_old_catalog(*arguments):
        with pytest.raises(langvar.LangvarError, match=f"{CHANGED}.*finished run"):
            len(late.distances)
        seen.append(replies())
        write_catalog(*arguments)

    monkeypatch.setattr(pipeline, "run", before_publishing)
    monkeypatch.setattr(publish, "write_catalog", with_new_tables_and_the_old_catalog)
    rerun(out)
    before, during = seen
    assert [reply.status_code for reply in before] == [200, 200] and before[1].json["uses"]
    for page, word in during, replies():
        assert page.status_code == 409 and CHANGED in page.text and CHANGED in word.json["refusal"]


def test_a_rerun_that_changes_nothing_leaves_a_result_valid(corpus, tmp_path):
    result = study.run_light(corpus, tmp_path)
    assert study.run_light(corpus, tmp_path, cores=1).distances.equals(result.distances)


def test_a_worker_that_cannot_see_the_folder_does_not_take_it_for_changed(tmp_path):
    out = unpack(3, tmp_path) / "run"
    needs = preflight.needs_to_read(inside(langvar.open(out)).folder)
    out.rename(tmp_path / "elsewhere")
    assert "does not see the run" in preflight._folder_problem(needs)

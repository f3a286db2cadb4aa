"""A slip costs nothing: the earlier command brings its result back, and trains no model."""

import errno
import os
import re
import shlex
import shutil
import tomllib
import zipfile

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
import tomli_w
from fsspec.implementations.local import LocalFileOpener

import langvar
from langvar.stages import publish
from langvar.store import lock
from langvar.store.folder import Folder
from langvar.store.jobs import load_job
from tests import synthetic
from tests.operations import study
from tests.operations.servers import ROOT
from tests.operations.study import redone

FRAME = pd.DataFrame(synthetic.records((2000, 2001), tokens=3000))
#: These stop before the report, which takes most of a tiny run's time.
QUICK = study.SETTINGS | {"controls": False, "analyses": ["distances"], "until": "distances"}


def run(inputs, out, **settings):
    return langvar.run(inputs=inputs, out=out, **QUICK | settings)


def tables_of(out):
    langvar.open(out)
    return study.files(f"{out}/tables")


def models(out):
    """With their times of modification, so that training one again shows."""
    found = {path: path.stat().st_mtime_ns for path in out.glob("embeddings.zarr/*/*/vectors/c")}
    assert found
    return found


@pytest.fixture
def inputs(tmp_path):
    for number in range(3):
        rows = synthetic.records((2000, 2001, 2002)[: 2 + number // 2], tokens=2000, seed=number)
        synthetic.write_jsonl(tmp_path / f"in/{number}.jsonl", rows)
    return tmp_path / "in"


@pytest.fixture
def out(inputs, tmp_path):
    run(inputs, tmp_path / "out")
    return tmp_path / "out"


def typo(inputs, out):
    run(inputs, out, **{"slices.include": ["2000", "2010", "2002"]})


def typo_that_fails(inputs, out):
    with pytest.raises(langvar.LangvarError, match="only one slice"):
        run(inputs, out, **{"slices.include": ["2000", "2010"]})
    assert len(langvar.open(out).vectors("2001"))


def missing_file(inputs, out):
    away = (inputs / "1.jsonl").rename(out.parent / "away")
    warnings = run(inputs, out).summary["warnings"]
    assert any(re.search(f"missing.*: {inputs}/1.jsonl\\.", warning) for warning in warnings)
    shutil.copy(away, inputs / "1.jsonl")  # With a new time of modification.


def another_corpus(inputs, out):
    assert "missing" not in str(run(FRAME, out).summary["warnings"])


def compare(inputs, out):
    for name in "ab":
        langvar.open(out).export("2000", out.parent / f"{name}.vec")
    langvar.compare(out.parent / "*.vec", out=out)


def until_tokens_with_a_change(inputs, out):
    run(inputs, out, until="tokens", analyses=None, seed=2)


def no_examples(inputs, out):
    run(inputs, out, **{"tokens.examples": False, "train.window": 2})


def failure_in_publishing(inputs, out):
    with pytest.MonkeyPatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(publish, "write_catalog", lambda *_: 1 / 0)
        run(inputs, out, **{"train.window": 2})


@pytest.mark.parametrize(
    "slip",
    [
        typo,
        typo_that_fails,
        missing_file,
        another_corpus,
        compare,
        until_tokens_with_a_change,
        no_examples,
        failure_in_publishing,
    ],
)
def test_the_first_command_restores_the_result(inputs, out, slip):
    before, trained = tables_of(out), models(out)
    slip(inputs, out)
    assert slip is typo_that_fails or study.files(out / "tables") != before
    assert "train" not in redone(run(inputs, out))
    assert tables_of(out) == before and trained.items() <= models(out).items()


def test_stopping_sooner_leaves_a_finished_result(inputs, out, notes):
    before = study.files(out)
    assert len(run(inputs, out, until="tokens").distances) == 1
    assert before.items() <= study.files(out).items() and "stays as it is" in notes.text
    study.write_month(inputs, 3)
    assert run(inputs, out, until="tokens").summary["until"] == "tokens"


@pytest.mark.parametrize("edited_in_place", [False, True])
def test_the_run_names_the_earlier_job_and_that_brings_it_back(out, command, edited_in_place):
    before, job = tables_of(out), out / "job.toml"
    if edited_in_place:
        job.write_text(job.read_text().replace("vector_size = 8", "vector_size = 9"))
    said = command("run", job, *["--set=train.vector_size=9"] * (not edited_in_place)).stderr
    assert "train.vector_size (8 to 9)" in said and re.search(r"takes [\d.]+ kB.*clean", said)
    assert tables_of(out) != before
    assert command(*shlex.split(re.search("To go back: langvar (.*)", said)[1])).returncode == 0
    assert tables_of(out) == before and redone(langvar.open(out)) == {}


@pytest.mark.parametrize("written", ["today", "by format 1"])
@pytest.mark.parametrize("source", ["files", "frame"])
def test_a_copy_runs_where_it_is(inputs, tmp_path, command, source, written):
    first, copy = tmp_path / "first", tmp_path / "a [copy]"
    run(FRAME if source == "frame" else inputs, first)
    if written == "by format 1":
        (first / "job.toml").write_text(load_job(first / "job.toml", {}).to_toml())
        assert f'out = "{first}"' in (first / "job.toml").read_text()
    before, expected = study.files(first), tables_of(first)
    shutil.copytree(first, copy)
    assert command("run", copy / "job.toml", "--set=train.vector_size=20").returncode == 0
    assert study.files(first) == before and langvar.open(copy).vectors("2000").vector_size == 20
    shutil.rmtree(first)
    assert "train" not in redone(langvar.run(min(copy.glob("jobs/*"))))
    assert tables_of(copy) == expected and not first.exists()


def test_a_users_job_file_keeps_its_meaning(out, tmp_path):
    settings = tomllib.loads((out / "job.toml").read_text()) | {"out": str(tmp_path / "other")}
    for file in (tmp_path / "job.toml", out / "mine.toml"):
        file.write_text(tomli_w.dumps(settings))
    stored = out / "job.toml"
    stored.write_text(stored.read_text().replace('out = "."', f'out = "{tmp_path}/other"'))
    for file in (tmp_path / "job.toml", out / "mine.toml", stored):
        assert load_job(file, {}).out == str(tmp_path / "other")
    stored.write_text(tomli_w.dumps(settings))
    assert load_job(stored, {"out": tmp_path / "third"}).out == str(tmp_path / "third")


def test_later_stages_need_no_inputs(inputs, out, tmp_path):
    change = {"train.vector_size": 9, "seed": 2}
    run(inputs, tmp_path / "fresh", **change)
    shutil.rmtree(inputs)
    result = langvar.run(out / "job.toml", **change)
    assert tables_of(out) == tables_of(tmp_path / "fresh")
    assert all(f"{inputs}/{n}.jsonl" in result.summary["warnings"][0] for n in range(3))
    with pytest.raises(langvar.LangvarError, match=f"(?s)at {inputs}.*langvar run {out}/job.toml"):
        run(inputs, out, **{"slices.exclude": ["2000"]})
    with pytest.raises(langvar.LangvarError, match=rf"{inputs}/\d.jsonl"):
        run(inputs, out, **{"tokens.tokenizer": "whitespace"})


def test_stored_tokens_never_stand_in_for_a_changed_file(inputs, tmp_path):
    files, out = sorted(inputs.iterdir()), tmp_path / "out"
    run(files, out)
    files[0].unlink()
    assert redone(run(files, out)) == {}
    files[1].write_text(files[1].read_text() * 2)
    with pytest.raises(langvar.LangvarError, match=str(files[0])):
        run(files, out)
    assert str(files[0]) in str(run(files[1:], out).summary["warnings"])


def holding(sentence, out):
    """The files of a run that have the sentence, as it is or in a table."""

    def content(path):
        is_table = path.suffix == ".parquet"
        return pd.read_parquet(path).to_csv().encode() if is_table else path.read_bytes()

    files = [path for path in out.rglob("*") if path.is_file()]
    return {p for p in files if p.name.startswith("examples") or sentence.encode() in content(p)}


def test_switching_examples_off_removes_raw_text_from_all_work(inputs, out):
    sentence = FRAME["text"][0][:40]
    run(dd.from_pandas(FRAME, npartitions=2), out, until=None, seed=2)
    run(FRAME, out)
    assert {path.relative_to(out).parts[0] for path in holding(sentence, out)} >= {"inputs"}
    trained = models(out)
    langvar.run(out / "job.toml", tokens={"examples": False})
    assert not holding(sentence, out) and not (out / "report.html").exists()
    assert models(out) == trained
    assert redone(langvar.run(out / "job.toml")) == {}
    with pytest.raises(langvar.LangvarError, match="only one slice"):
        run(FRAME[:30], out, tokens={"examples": False})
    assert not holding(sentence, out)


def test_a_refused_run_leaves_the_live_runs_frame(tmp_path, monkeypatch):
    monkeypatch.setattr(lock, "BEAT_SECONDS", 0.05)
    run(FRAME, tmp_path, until="tokens")
    before = study.files(tmp_path)
    with lock.held(Folder(str(tmp_path)), print):
        for frame in (FRAME, FRAME[1:]):
            with pytest.raises(langvar.LangvarError, match="Another run"):
                run(frame, tmp_path, tokens={"examples": False})
    assert study.files(tmp_path) == before


def test_a_users_tables_stay_or_are_set_aside(inputs, out, notes):
    own, edited = out / "tables/terms.csv", out / "tables/distances.csv"
    own.write_text("mine")
    edited.write_bytes(annotated := edited.read_bytes() + b"my note")
    run(inputs, out)
    (aside,) = out.glob("tables/distances.yours-*.csv")
    assert own.read_text() == "mine" and aside.read_bytes() == annotated
    assert b"my note" not in edited.read_bytes() and aside.name in notes.text
    failure_in_publishing(inputs, out)
    run(inputs, out, until="tokens", seed=2)
    left = {"terms.csv", aside.name, "slices.csv", "slices.parquet", "counts.parquet"}
    assert set(tables_of(out)) == left and not (out / "distances.zarr").exists()


def names(out):
    """The run's files, without what is random in their names."""
    return sorted(re.sub(r"/[0-9a-f]{8}/|/\d{3}-", "/", name) for name in study.files(out))


def test_clean_leaves_the_result_and_the_users_files(corpus, finished, expected, tmp_path, command):
    out = shutil.copytree(finished, tmp_path / "out")
    assert "Nothing to free" in command("clean", out).stdout
    run(dd.from_pandas(FRAME, npartitions=2), out)
    run(FRAME, out, seed=2)
    study.run(corpus, out, cores=1)
    folders = [out, *(path for path in out.rglob("*") if path.is_dir())]
    mine = [folder / "notes.txt" for folder in folders] + [out / "jobs/009-0123abcd.toml"]
    for file in mine:
        file.write_text("mine")
    before = sum(map(len, study.files(out).values()))
    said = command("clean", out).stdout
    freed = before - sum(map(len, study.files(out).values()))
    assert f"Freed {freed / 1000:,.1f} kB: 4 model(s), 2 job(s)" in said
    assert redone(study.run(corpus, out, cores=1)) == {}
    for file in mine:
        file.unlink()
    assert names(out) == names(finished) and study.tables(out) == expected


def test_clean_refuses_a_live_an_unfinished_and_a_foreign_folder(inputs, out, command, monkeypatch):
    monkeypatch.setattr(lock, "BEAT_SECONDS", 0.05)
    failure_in_publishing(inputs, out)
    with pytest.raises(langvar.LangvarError, match="only one slice"):
        run(inputs, out, **{"slices.include": ["2000", "2010"]})
    before = study.files(out.parent)
    with lock.held(Folder(str(out)), print):
        assert "Another run" in command("clean", out).stderr
    assert "unfinished" in command("clean", out).stderr
    for folder in (inputs, out.parent / "absent"):
        assert "not a langvar run" in command("clean", folder).stderr
    assert study.files(out.parent) == before and not (out.parent / "absent").exists()


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EDQUOT])
@pytest.mark.parametrize("stopped_in_publishing", [False, True])
def test_clean_works_on_a_full_disk(inputs, out, command, monkeypatch, code, stopped_in_publishing):
    first = models(out)
    if stopped_in_publishing:
        failure_in_publishing(inputs, out)
    else:
        run(inputs, out, **{"train.window": 2})
    needed = models(out).items() - first.items()

    def taken():
        return sum(map(len, study.files(out).values()))

    def write_if_room(file, content):
        if taken() + len(content) > before - 5000:  # One deletion is not enough.
            raise OSError(code, os.strerror(code))
        return write(file, content)

    before, write = taken(), LocalFileOpener.write
    with monkeypatch.context() as patch:
        patch.setattr(LocalFileOpener, "write", write_if_room)
        ended = command("clean", out)
    assert ended.returncode == 0 and f"Freed {(before - taken()) / 1000:,.1f} kB" in ended.stdout
    assert models(out).items() == needed and not list(out.rglob("*.langvar-*"))
    assert redone(langvar.run(out / "job.toml")) == {}


def test_a_run_without_a_ledger_loses_nothing_to_clean_or_to_a_rerun(tmp_path, command):
    with zipfile.ZipFile(ROOT / "tests/fixtures/format-1.zip") as archive:
        archive.extractall(tmp_path)
    out = tmp_path / "run"
    before, vectors = study.files(out), langvar.open(out).vectors("2000").vectors
    assert command("clean", out).returncode == 0
    assert all(name.startswith("work/") for name in before.keys() - study.files(out).keys())
    assert np.array_equal(langvar.open(out).vectors("2000").vectors, vectors)
    assert len(langvar.open(out).words(within="*")) and command("report", out).returncode == 0
    trained = models(out)
    (out / "tables/terms.parquet").unlink()
    langvar.run(out / "job.toml", until="tokens")
    assert models(out) == trained and len(list(out.glob("jobs/*"))) == 2
    assert set(tables_of(out)) == {"terms.csv", "slices.csv", "slices.parquet", "counts.parquet"}

"""A rerun redoes what is missing, stale or damaged, and nothing else."""

import errno
import json
import os
import random
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from fsspec.implementations.local import LocalFileOpener

import langvar
from langvar.runtime import worker
from langvar.store import outputs
from langvar.store.folder import Folder
from tests.operations import study
from tests.operations.servers import wait_for
from tests.operations.study import redone


@pytest.fixture
def out(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "out")


@pytest.fixture
def light_out(finished_light, tmp_path):
    return shutil.copytree(finished_light, tmp_path / "out")


def test_a_changed_setting_is_named_and_redoes_only_what_depends_on_it(corpus, out, notes):
    assert redone(study.run(corpus, out)) == {}
    assert "Changed" not in notes.text
    assert redone(study.run(corpus, out, **{"words.min_count": 40})).keys() == {
        "words",
        "shifts",
        "phrases",
        "senses",
    }
    assert "Changed since the last run: words.min_count (30 to 40)." in notes.text
    stages = redone(study.run(corpus, out, **{"words.min_count": 40, "train.window": 2})).keys()
    assert stages == {"train", "anchors", "compare", "words"}


def test_a_new_month_tokenizes_only_its_file_unless_it_changes_the_slices(tmp_path, notes):
    inputs, out = tmp_path / "in", tmp_path / "out"
    for number in range(2):
        study.write_month(inputs, number)
    study.run(inputs, out, until="tokens")
    study.write_month(inputs, 2)
    assert redone(study.run(inputs, out, until="tokens"))["tokenize"] == 1
    assert "tokenize: reused 2 of 3" in notes.text

    for number in range(3, 7):
        study.write_month(inputs, number, years=(2000, 2002))
    result = study.run(inputs, out, until="tokens")
    assert (redone(result)["count"], redone(result)["tokenize"]) == (4, 7)
    assert list(result.slices["slice"]) == ["2000", "2002"]


def flip(path):
    content = bytearray(path.read_bytes())
    for at in range(4, len(content) // 2):
        content[at] ^= 1
    path.write_bytes(content)


def cut(path):
    os.truncate(path, path.stat().st_size // 2)


@pytest.mark.parametrize(
    ("pattern", "harm", "later"),
    [
        ("embeddings.zarr/*/*/vectors/c/0/0", os.remove, ["work"]),
        ("embeddings.zarr/*/*/vectors/c/0/0", flip, ["work"]),
        ("embeddings.zarr/*/*/word/c/0", flip, ["work"]),
        ("tokens/slices/*/*/shard-0.parquet", flip, ["embeddings.zarr"]),
        ("tokens/slices/*/*/shard-0.parquet", cut, []),
        ("tokens/parts/*/*/part-0.*", flip, ["tokens/slices"]),
        ("tokens/parts/*/marker.json", cut, []),
        ("work/*/*/pairs.parquet", flip, []),
        ("summary.json", cut, []),
    ],
)
def test_damage_is_rebuilt_by_the_run_that_finds_it(
    corpus, light_out, expected_light, pattern, harm, later
):
    """`later` outputs are deleted, so that the run has to read the damaged file."""
    out = light_out
    model = json.loads((out / "catalog.json").read_text())["trained"][0]["main"]["attempt_dir"]
    path = min(out.glob(pattern.replace("embeddings.zarr/*/*", model)))
    sound = path.read_bytes()
    harm(path)
    harmed = path.exists() and path.read_bytes()
    for name in later:
        shutil.rmtree(out / name)
    study.run_light(corpus, out)
    assert study.tables(out) == expected_light
    now = [other.read_bytes() for other in out.glob(pattern)]
    assert harmed not in now and (sound in now or path.suffix == ".json")


def test_a_missing_chunk_is_refused_when_read_and_then_rebuilt(corpus, light_out, finished_light):
    out = light_out
    for path in out.glob("embeddings.zarr/*/*/vectors/c/0/0"):
        path.unlink()
    with pytest.raises(langvar.LangvarError, match=r"damaged or missing.*langvar run"):
        langvar.open(out).vectors("2000")
    rebuilt = study.run_light(corpus, out).vectors("2000").vectors
    assert (rebuilt == langvar.open(finished_light).vectors("2000").vectors).all()


def test_a_newer_format_is_refused_by_name_and_left_alone(corpus, out):
    summary = json.loads((out / "summary.json").read_text())
    (out / "summary.json").write_text(json.dumps(summary | {"format_version": 99}))
    before = study.files(out)
    for attempt in (lambda: study.run(corpus, out), lambda: langvar.open(out)):
        with pytest.raises(langvar.LangvarError, match="format version 99"):
            attempt()
    assert study.files(out) == before


def test_a_disk_that_fills_in_each_stage(corpus, tmp_path, expected, monkeypatch):
    """From the first write to each place, half of that write fits, and nothing after it."""
    write = LocalFileOpener.write

    def filling(place):
        full = []

        def write_while_room(file, content):
            if full or place in file.path:
                write(file, b"" if full else content[: len(content) // 2])
                full.append(True)
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            return write(file, content)

        return write_while_room

    places = ["/job.toml", "/part-0", "/shard-0", "/controls/", "/vectors/c/", "/work/"]
    for place in [*places, "/counts.parquet", "/distances.zarr", "/words.csv", "/report.html"]:
        with monkeypatch.context() as patch:
            patch.setattr(LocalFileOpener, "write", filling(place))
            with pytest.raises(langvar.LangvarError, match=r"No space left.*same command"):
                study.run(corpus, tmp_path)
        with pytest.raises(langvar.LangvarError, match="unfinished"):
            langvar.open(tmp_path)
    assert redone(study.run(corpus, tmp_path)) == {}
    assert study.tables(tmp_path) == expected


def test_every_task_run_twice_at_once(corpus, tmp_path, expected, monkeypatch):
    run_task = worker.run_task

    def twice(*arguments):
        with ThreadPoolExecutor(2) as pool:
            first, second = (pool.submit(run_task, *arguments) for _ in range(2))
            return first.result(), second.result()

    monkeypatch.setattr(worker, "run_task", lambda *arguments: twice(*arguments)[1])
    study.run(corpus, tmp_path, cores=1)
    assert study.tables(tmp_path) == expected
    assert redone(study.run(corpus, tmp_path)) == {}


def test_of_two_attempts_the_first_to_finish_stays(tmp_path):
    folder = Folder(str(tmp_path))

    def attempt(text, meanwhile=lambda: None):
        def make(attempt_dir):
            folder.write(f"{attempt_dir}/file", text.encode())
            meanwhile()
            return text

        return outputs.ensure(folder, outputs.WORK, "0" * 20, str, make)[0].content

    assert attempt("slow", meanwhile=lambda: attempt("quick")) == "quick"
    assert [path.read_text() for path in tmp_path.rglob("file")] == ["quick"]


def test_kills_at_random_moments(corpus, tmp_path, expected):
    out, chance = tmp_path / "out", random.Random(1)

    def stored():
        return sum(len(files) for _, _, files in os.walk(out))

    for attempt in range(3):
        goal = stored() + chance.randint(5, 35)
        with study.start(corpus, out, tmp_path / str(attempt), "--cores=1") as run:
            wait_for(lambda goal=goal: stored() >= goal, run)
        if json.loads((out / "summary.json").read_text())["status"] == "finished":
            assert study.tables(out) == expected
    assert "tokenize" not in redone(study.run(corpus, out))
    assert study.tables(out) == expected
    assert not list(out.rglob("*.langvar-*"))

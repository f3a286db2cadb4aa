"""The two promises: public names keep working, and stored runs keep opening.

Add to these lists freely. Never remove from them, and never make a fixture anew.
"""

import inspect
import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
import typer

import langvar
from langvar.cli.commands import app
from langvar.job import KEYS, PRESETS
from langvar.questions import new_text
from langvar.questions.senses import Senses
from langvar.questions.study import Study
from langvar.store.summary import FORMAT_VERSION
from tests.stored import inside

FUNCTIONS = {
    "anchor_distance": "E F normalize",
    "compare": "vectors client settings",
    "open": "location",
    "run": "job client settings",
}
METHODS = {
    "contrast": "first second client",
    "course": "word",
    "evaluate": "gold measures ranks",
    "explain": "word neighbours examples",
    "export": "slice file binary align_to",
    "keyness": "a b control_for phrases client",
    "nearest": "texts client",
    "partisan_phrases": "a b over features client",
    "partisanship": "a b over features client",
    "plot_gap": "a b over features client",
    "plot_course": "word ax",
    "plot_heatmap": "measure ax",
    "plot_keyness": "a b control_for phrases ax",
    "plot_map": "ax",
    "plot_profile": "slice measure ax",
    "plot_terms": "terms ax",
    "shifts": "a b within control_for phrases words model graded_words client",
    "slice_pairs": "a b within client",
    "study": "target control_for client",
    "to_xarray": "",
    "vectors": "slice align_to",
    "view": "by where mentions join client",
    "words": "a b within measure min_pairs stable stop_words",
}
ATTRIBUTES = (
    "anchors changes distances fields location methods phrases slice_shifts slices summary "
    "term_pairs term_slices terms unit"
)
STUDY_METHODS = {
    "axis": "first second",
    "axis_pairs": "first second",
    "between": "a b axis",
    "concordance": "slice limit",
    "iter_concordance": "slice limit",
    "regress": "formula",
    "senses": "k seeds coded model",
    "slices_of": "a b",
    "contexts": "a b",
    "contrast": "first second",
    "neighbours": "count",
    "plot": "a b ax",
    "plot_axis": "first second ax",
}
STUDY_ATTRIBUTES = "course forms pairs slices surest_pair unit"
SENSES_METHODS = {"examples": "count", "plot": "ax", "sample": "n file"}
SENSES_ATTRIBUTES = "accuracy changes labels shares unit uses"
RUN = (
    "--by --out --text --title --time --unit --id --keep --join --language --format --preset "
    "--scheduler --cores --until --set"
)
VIEW = "--by --where --mentions --join"
FLAGS = {
    "clean": "",
    "compare": "--out --scheduler --cores --set",
    "contrast": f"--target --csv {VIEW} --scheduler",
    "demo": "--out",
    "evaluate": "--measure --rank --csv",
    "explain": f"--neighbours --examples {VIEW}",
    "export": "--binary --align-to",
    "keyness": f"--control-for --phrases --plot --top --csv {VIEW} --scheduler",
    "nearest": f"--text --format --top --csv {VIEW} --scheduler",
    "partisanship": f"--over --features --table --plot --top --csv {VIEW} --scheduler",
    "phrases": f"--top --csv {VIEW} --scheduler",
    "plan": RUN,
    "report": "",
    "run": RUN,
    "senses": "--k --seeds --sample --out --coded --model --table --plot --top --csv "
    f"{VIEW} --scheduler",
    "serve": f"--port {VIEW}",
    "shifts": "--within --control-for --slices --words --phrases --model "
    f"--top --csv --all {VIEW} --scheduler",
    "study": "--control-for --axis --pair --regress --slice --table --plot --top --csv "
    f"{VIEW} --scheduler",
    "words": "--within --min-pairs --stable --measure --stop-words --top --csv --all",
}
JOB = {
    "": "inputs out by text title time unit id keep join language format preset analyses "
    "controls seed until scheduler cores",
    "read.": "encoding separator time_format bots anonymous max_bad truncated quoting latest_year "
    "retweets remove split join_key",
    "tokens.": "tokenizer duplicates examples clean",
    "slices.": "span edges include exclude top tokens min_tokens weights",
    "train.": "model engine vector_size window min_count negative sample alpha epochs seed threads",
    "compare.": "anchors procrustes",
    "words.": "min_count",
    "shifts.": "tokens slices min_count numerals space",
    "terms.": "count words stop_words neighbours",
}
COLUMNS = {
    "slices": "slice documents tokens tokens_used x y",
    "distances": "a b anchor procrustes jsd divergence noise chance",
    "changes": "a b years anchor procrustes jsd divergence noise chance rate",
    "terms": "term jaccard_distance cosine_distance q a b highest count_a count_b pairs "
    "nearest_a nearest_b",
    "fields": "a b field_dis_ab field_dis_ba field_distance jaccard_distance cosine_distance terms",
    "term_pairs": "term a b jaccard_distance cosine_distance count_a count_b p",
    "term_slices": "term slice count nearest x y",
}
WORDS = "word score distance q a b count_a count_b pairs changed_at change"
SHIFTS = "word shift low high p q slices count a b"
SLICE_SHIFTS = "a b shift low high p"


def parameters(function):
    return " ".join(name for name in inspect.signature(function).parameters if name != "self")


def test_python_names():
    assert set(langvar.__all__) == {*FUNCTIONS, "LangvarError", "Result", "__version__"}
    assert {name: parameters(getattr(langvar, name)) for name in FUNCTIONS} == FUNCTIONS
    for kind, methods, attributes in [
        (langvar.Result, METHODS, ATTRIBUTES),
        (Senses, SENSES_METHODS, SENSES_ATTRIBUTES),
        (Study, STUDY_METHODS, STUDY_ATTRIBUTES),
    ]:
        public = {name for name in dir(kind) if not name.startswith("_")}
        assert public == {*methods, *attributes.split()}
        assert {name: parameters(getattr(kind, name)) for name in methods} == methods


def test_commands_and_job_keys():
    flags = {
        name: " ".join(one.opts[0] for one in command.params if one.opts[0].startswith("--"))
        for name, command in typer.main.get_command(app).commands.items()
    }
    assert flags == FLAGS
    assert set(KEYS) == {table + key for table, keys in JOB.items() for key in keys.split()}
    assert set(PRESETS) == {"arxiv", "reddit", "google-books", "coha", "fields"}


def unpack(version, folder):
    """Three years of generated text, with controls and terms, as that format version stores them.

    Version 3 also has units, shifts, a language, and a second run, `two`, with two variables.
    Version 4 has one run, with documents, a kept field, phrases and senses.
    """
    with zipfile.ZipFile(Path(__file__).with_name("fixtures") / f"format-{version}.zip") as archive:
        archive.extractall(folder)
    return folder


@pytest.fixture(params=[1, 3, 4])
def stored(request, tmp_path):
    return unpack(request.param, tmp_path)


def test_a_run_of_each_format_opens_whole(stored, command):
    result = langvar.open(stored / "run")
    assert {name: " ".join(getattr(result, name).columns) for name in COLUMNS} == COLUMNS
    assert " ".join(result.words().columns) == WORDS
    E, F = (result.vectors(name)[result.anchors] for name in ("2000", "2001"))
    assert langvar.anchor_distance(E, F) == pytest.approx(result.distances["anchor"][0])
    again = result.words(within="*").set_index("word").loc[result.words()["word"]]
    np.testing.assert_allclose(again["distance"], result.words()["distance"])
    assert all(result.explain("the")["examples"].map(len))
    assert len(result.course("the")) == 3
    assert command("report", stored / "run").returncode == 0


def test_its_job_runs_again_in_place_and_gives_the_same_columns(stored):
    before = langvar.open(stored / "run").slices
    result = langvar.run(stored / "run/job.toml", out=stored / "run")
    assert result.summary["format_version"] == FORMAT_VERSION
    assert {name: " ".join(getattr(result, name).columns) for name in COLUMNS} == COLUMNS
    assert " ".join(result.words().columns) == WORDS
    assert result.slices["tokens"].equals(before["tokens"])


def test_the_shifts_of_format_3_open_and_follow_from_its_stored_space(tmp_path):
    result = langvar.open(unpack(3, tmp_path) / "run")
    assert " ".join(result.shifts().columns) == SHIFTS
    assert " ".join(result.slice_shifts.columns) == SLICE_SHIFTS
    stored = result.shifts().set_index("word")
    again = result.shifts(within="*").set_index("word").loc[stored.index]
    np.testing.assert_allclose(again["shift"], stored["shift"], atol=1e-5)
    assert result.course("the")["shift"].notna().tolist() == [False, True, True]  # From the first.


def test_format_4_has_its_documents_phrases_and_senses(tmp_path):
    result = langvar.open(unpack(4, tmp_path) / "run")
    lines = result.view("side").study("red tape").concordance()
    assert set(lines["match"]) == {"Red Tape"} and set(lines["slice"]) == {"a", "b"}
    assert result.phrases.set_index("phrase")["count"]["red tape"] == len(lines)
    assert "red tape" in set(result.keyness(2000, 2002, phrases=True)["word"])
    assert len(inside(result).table("sense_shares"))
    assert result.study("red tape").senses().labels["count"].sum() == len(lines)


def test_format_3_keeps_its_tokenizer_and_its_two_variables(tmp_path):
    assert langvar.open(unpack(3, tmp_path) / "run").study("MAẞE").forms["form"][0] == "maße"
    result = langvar.open(tmp_path / "two")
    stored = result.shifts(control_for="year").set_index("word")
    again = result.shifts("a", "b").set_index("word").loc[stored.index]
    assert " ".join(stored.reset_index()) == SHIFTS and len(stored)
    np.testing.assert_allclose(again["shift"], stored["shift"], atol=1e-5)


@pytest.mark.parametrize("in_file", [False, True])
def test_new_text_keeps_what_a_run_of_format_3_counted_as_words(tmp_path, in_file):
    run = inside(langvar.open(unpack(3, tmp_path) / "run"))
    text = "@ann said <@12345> #hope 3.5 https://a.org/b (Applause)"
    (file := tmp_path / "new.jsonl").write_text(json.dumps({"text": text}))
    tokens = new_text.of_python(run, [file if in_file else text])
    assert " ".join(tokens.words.take(tokens.ids).to_pylist()) == "ann said 12345 hope 3 5 applause"


def test_format_2_is_refused_and_left_alone_and_its_job_runs_elsewhere(tmp_path, command):
    out = unpack(1, tmp_path) / "run"
    summary, job = out / "summary.json", out / "job.toml"
    summary.write_text(json.dumps(json.loads(summary.read_text()) | {"format_version": 2}))
    job.write_text(job.read_text().replace('out = "."', f'out = "{out}"'))

    def files():
        return {file: file.read_bytes() for file in out.rglob("*") if file.is_file()}

    before = files()
    for arguments in ("words", out), ("clean", out), ("run", job):
        ended = command(*arguments)
        assert ended.returncode == 1 and "format version 2" in ended.stderr
        assert f"langvar run {job} --out NEW_FOLDER" in ended.stderr
    assert command("run", job, "--out", tmp_path / "new", "--until", "tokens").returncode == 0
    assert len(langvar.open(tmp_path / "new").slices) == 3 and files() == before

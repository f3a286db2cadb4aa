"""The rules of docs/architecture.md that import-linter and ruff cannot see."""

import ast
import pickle
from collections import Counter
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pytest

import langvar
from langvar import code_version
from langvar.analyses import registry
from langvar.analyses.declarations import PAIR, PairMeasure, Table, WordMeasure
from langvar.analyses.record import Analysis, Cost, Outcome
from langvar.embed.kinds import Models
from langvar.hashing import digest
from langvar.measure import words
from langvar.runtime import worker
from langvar.store import work
from langvar.store.catalog import Output
from langvar.store.outputs import WORK
from tests import synthetic

#: Has every stage and every analysis that comes from text.
JOB = {"by": "year", "slices.top": 3, "train.model": "separate-cbow", "train.epochs": 2}


@pytest.fixture
def run(tmp_path):
    file = synthetic.write_jsonl(tmp_path / "in.jsonl", synthetic.records())
    return lambda **settings: langvar.run(file, out=tmp_path / "out", **JOB | settings)


def redone(result):
    return {stage for stage, tasks in result.summary["tasks"].items() if tasks["run"]}


def test_no_two_classes_share_a_name():
    trees = [ast.parse(file.read_text()) for file in Path(langvar.__file__).parent.rglob("*.py")]
    classes = (node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.ClassDef))
    names = Counter(node.name.lstrip("_") for node in classes)
    assert len(names) > 50 and [name for name, count in names.items() if count > 1] == []


def test_tables_have_the_declared_columns(run):
    folder = Path(run().location, "tables")
    declared = {table.name: table for analysis in registry.ANALYSES for table in analysis.tables}
    del declared["variable_shifts"], declared["partisanship"]  # They take two variables.
    assert {file.stem for file in folder.glob("*.csv")} == {"slices", *declared}
    for name, table in declared.items():
        assert list(pd.read_parquet(folder / f"{name}.parquet")) == list(table.columns)


@pytest.fixture
def edit(monkeypatch):
    """Makes the source of the modules whose names start so look changed."""
    source = code_version._source

    def changed(prefix):
        monkeypatch.setattr(
            code_version, "_source", lambda name: source(name) + "\nX = 1" * name.startswith(prefix)
        )
        code_version.code_version.cache_clear()

    yield changed
    code_version.code_version.cache_clear()


def test_changed_code_is_run_again_and_nothing_else(run, edit, monkeypatch):
    before, evidence = run().words().set_index("word")["score"], words.evidence
    monkeypatch.setattr(words, "evidence", lambda *losses: -evidence(*losses))
    edit("langvar.measure.words")
    result = run()
    assert redone(result) == {"words"}
    assert result.words().set_index("word")["score"].corr(before) < -0.9


@pytest.mark.parametrize("model", ["separate-cbow", "localized"])
def test_every_stage_has_its_code_in_its_digest(run, edit, model):
    stages = redone(run(**{"train.model": model}))
    edit("langvar")
    assert redone(run(**{"train.model": model})) == stages >= {"count", "train", "terms"}


def test_a_changed_reader_that_gives_the_same_text_trains_nothing(run, edit):
    run(**{"train.model": "skipgram"})
    edit("langvar.read.formats.csv")
    assert redone(run(**{"train.model": "skipgram"})) == {"count", "tokenize", "partition"}


def test_no_task_sends_the_client_an_array_of_words(run, monkeypatch):
    run_task, sizes = worker.run_task, Counter()

    def measured(function, stage, item):
        result, name = run_task(function, stage, item), stage.rpartition("-")[0]
        sizes[name] = max(sizes[name], len(pickle.dumps(result)))
        return result

    monkeypatch.setattr(worker, "run_task", measured)
    run(**{"terms.count": 100})
    assert {"words", "terms"} <= sizes.keys()
    del sizes["null"], sizes["units"], sizes["halves"]  # Quantiles, bins, and pairs of models.
    del sizes["common words"]  # They are 600 at most.
    assert max(sizes.values()) < 4 * len(synthetic.WORDS), sizes


def size_gaps(context, catalog, version):
    def make(attempt_dir):
        first, second, _ = catalog.slices
        gaps = pa.table({"a": [first.name], "b": [second.name], "gap": [0.25]})
        work.save_table(context.folder, attempt_dir, "gaps", gaps)
        return Output(attempt_dir, ["gaps"])

    return Outcome(context.ensure("gaps", WORK, digest(version), Output, make).content)


def test_one_more_record_in_the_list_is_all_that_an_analysis_takes(run, command, monkeypatch):
    lengths = pd.Series({word: len(word) for word in synthetic.WORDS})
    gaps = Analysis(
        name="gaps",
        needs=Models.TOKENS,
        run=size_gaps,
        estimate=lambda workload: Cost(seconds=3000, tasks=1),
        tables=(Table("gaps", PAIR | {"gap": ""}),),
        pair_measures=(
            PairMeasure(name="gap", table="gaps", button="Gaps", title="Gap", meaning="", place=-1),
        ),
        word_measures=(WordMeasure(name="length", title="", meaning="", scores=lambda _: lengths),),
        findings=lambda run: [f"{len(run.table('gaps'))} gap was measured."],
    )
    monkeypatch.setattr(Analysis, "version", "1")  # Its code is not in the package.
    monkeypatch.setattr(registry, "ANALYSES", [*registry.ANALYSES, gaps])
    result = run()
    assert Path(result.location, "tables/gaps.csv").read_text().split() == [
        "a,b,gap",
        "2000,2001,0.25",
    ]
    page = Path(result.location, "report.html").read_text()
    assert all(text in page for text in ("(gap 0.25)", "1 gap was measured.", '"label":"Gaps"'))
    scores = result.evaluate(lengths.to_dict(), measures="length")
    assert scores["value"].tolist() == pytest.approx([1] * 4)
    assert "gaps 50 min" in command("plan", f"{result.location}/job.toml").stdout

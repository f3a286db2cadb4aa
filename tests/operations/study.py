"""One tiny job with every stage in it, and ways to run it and to read its tables."""

import json

import fsspec

import langvar
from tests import synthetic
from tests.operations.servers import SCRIPTS, Process

SETTINGS = {
    "by": "year",
    "slices.top": 2,
    "train.epochs": 2,
    "train.vector_size": 8,
    "words.min_count": 30,
}
#: For tests of something other than the stages: 2 models instead of 18, and no shifts.
LIGHT = {"controls": False, "analyses": ["distances", "words"]}
TABLES = {"slices", "distances", "changes", "words"}


def write_month(folder, number, years=(2000, 2001)):
    """Padding makes the file large enough to be a task of its own."""
    rows = synthetic.records(years, tokens=3000, seed=number)
    padding = "x" * (1_100_000 // len(rows))
    return synthetic.write_jsonl(folder / f"{number}.jsonl", [r | {"pad": padding} for r in rows])


def run(inputs, out, client=None, **settings):
    return langvar.run(inputs=str(inputs), out=str(out), client=client, **SETTINGS | settings)


def run_light(inputs, out, client=None, **settings):
    return run(inputs, out, client, **LIGHT | settings)


def flags(settings):
    return [f"--set={key}={json.dumps(value)}" for key, value in settings.items()]


def start(inputs, out, folder, *more, environment=None):
    """The same job from the command line, in a process of its own."""
    command = [SCRIPTS / "langvar", "run", inputs, "--out", out, *flags(SETTINGS), *more]
    return Process(command, folder, environment)


def redone(result):
    return {stage: n["run"] for stage, n in result.summary["tasks"].items() if n["run"]}


def files(out):
    """Every file of a run by its name there, read without langvar."""
    system, path = fsspec.url_to_fs(str(out), use_listings_cache=False, skip_instance_cache=True)
    names = system.find(path)
    whole = [None] * len(names)
    contents = system.cat_ranges(names, whole, whole, on_error="raise")
    return {name[len(path) + 1 :]: content for name, content in zip(names, contents, strict=True)}


def tables(out):
    """The bytes of a finished run's tables."""
    langvar.open(out)
    found = files(f"{out}/tables")
    assert {f"{name}.parquet" for name in TABLES} <= found.keys()
    return found

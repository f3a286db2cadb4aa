"""A rerun trains only the models whose text has changed, and gives what a first run would."""

import langvar
from langvar.store.models import ModelReader
from tests import synthetic
from tests.stored import inside

JOB = {"by": "year", "until": "vectors", "train.epochs": 1, "train.vector_size": 8}


def models(inputs, out):
    """By slice, and for control slices by pool and number: its models' vectors."""
    run = inside(langvar.run(inputs, out=out, **JOB))
    named = {one.name: one for one in run.catalog.trained}
    for number, pool in enumerate(run.catalog.controls):
        named |= {(number, at): one for at, one in enumerate(pool)}
    found = {
        name: [ModelReader(run.folder, own).vectors().tobytes() for own in (one.main, *one.halves)]
        for name, one in named.items()
    }
    return found, run.summary.tasks["train"]


def test_a_comment_in_the_smallest_slice_retrains_only_the_slices_that_hold_it(tmp_path, no_report):
    rows = [
        row | {"author": f"writer{number % 170}"}
        for own, tokens in {2000: 20_300, 2001: 24_000, 2002: 30_000}.items()
        for number, row in enumerate(synthetic.records([own], tokens, seed=own))
    ]
    file = synthetic.write_jsonl(tmp_path / "in.jsonl", rows)
    before, _ = models(file, tmp_path / "out")
    synthetic.write_jsonl(file, [{"year": 2000, "text": "One more.", "author": "new"}, *rows])
    after, tasks = models(file, tmp_path / "out")
    changed = [name for name in after if after[name] != before[name]]
    assert changed[0] == "2000" and [pool for pool, _ in changed[1:]] == [0, 1]
    assert tasks == {"run": 9, "reused": 18}
    assert after == models(file, tmp_path / "anew")[0]

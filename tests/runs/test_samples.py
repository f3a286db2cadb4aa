"""What reaches the models: duplicates and budgets."""

from collections import Counter

import numpy as np
import pyarrow as pa
import pytest

import langvar
from langvar.design.portions import Stretch
from langvar.store import slices
from langvar.store.folder import Folder
from langvar.store.samples import Sample, read_sample
from tests import synthetic
from tests.stored import inside

pytestmark = pytest.mark.usefixtures("no_report")


def stored(tmp_path, rows, **settings):
    file = synthetic.write_jsonl(tmp_path / "in.jsonl", rows)
    settings = {"train.epochs": 1, "until": "vectors", **settings}
    result = langvar.run(inputs=file, by="year", out=tmp_path / "out", **settings)
    return result, Folder(result.location), inside(result).catalog


def texts(folder, sample):
    words = slices.read_vocabulary(folder, sample.slice)["word"].to_pylist()
    table = pa.concat_tables(read_sample(folder, sample))
    return [" ".join(words[token] for token in row) for row in table["tokens"].to_pylist()]


def test_kept_duplicates_are_spread_out(tmp_path):
    rows = synthetic.records([1990], 20_000)
    result, folder, catalog = stored(tmp_path, rows + rows[:1] * 49, preset="arxiv")
    order = texts(folder, Sample(catalog.trained[0].text, Stretch(24_900)))
    text, copies = Counter(order).most_common(1)[0]
    assert copies == 50 and result.slices["documents"][0] == 249
    assert np.ptp(np.flatnonzero(np.array(order) == text)) > 200


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("duplicates", ["drop", "keep"])
def test_the_same_words_in_other_passages_are_another_document(tmp_path, order, duplicates):
    bodies = ["one two three four", "one two\n> quoted\nthree four"][::order]
    rows = [{"subreddit": "a", "created_utc": 0, "body": body} for body in bodies]
    file = synthetic.write_jsonl(tmp_path / "RC_2015-01", rows)
    job = {"by": "subreddit", "until": "tokens", "tokens.duplicates": duplicates}
    run = inside(langvar.run(file, out=tmp_path / "out", **job))
    (text,) = run.catalog.slices
    found = texts(run.folder, Sample(text, Stretch(text.tokens)))
    assert sorted(found) == ["one two", "one two three four", "three four"]


def test_a_new_seed_reads_no_input_and_draws_another_sample(tmp_path):
    file = synthetic.write_jsonl(tmp_path / "in.jsonl", synthetic.records([1990, 1991]))
    job = {"by": "year", "until": "vectors", "slices.tokens": 5000, "train.epochs": 1}
    first = langvar.run(file, out=tmp_path / "out", **job).vectors("1990").index_to_key
    second = langvar.run(file, out=tmp_path / "out", seed=2, **job)
    assert second.summary["tasks"]["tokenize"] == {"run": 0, "reused": 1}
    assert set(second.vectors("1990").index_to_key) != set(first)


def test_small_slices_are_set_aside_by_name(tmp_path):
    rows = synthetic.records([1990, 1991], 20_000) + synthetic.records([1992], 3_000, seed=1)
    result, _, _ = stored(tmp_path, rows)
    assert result.summary["set_aside"] == {"1992": 3_000}
    assert "1992 (3,000)" in result.summary["warnings"][0]
    assert result.slices["tokens_used"].tolist() == [19_800, 19_800]  # The budget is rounded down.
    with pytest.raises(langvar.LangvarError, match="set aside"):
        result.vectors("1992")
    result, _, _ = stored(tmp_path, rows, slices={"min_tokens": 1})
    assert result.slices["tokens_used"].tolist() == [2_950] * 3


def test_a_run_without_examples_quotes_nothing(tmp_path):
    result, _, _ = stored(tmp_path, synthetic.records([1990, 1991]), tokens={"examples": False})
    assert result.explain("the")["examples"].tolist() == [[], []]

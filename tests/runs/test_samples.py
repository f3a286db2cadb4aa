"""What reaches the models: duplicates, halves, control slices and the text for examples."""

from collections import Counter

import numpy as np
import pyarrow as pa
import pytest

import langvar
from langvar.design.experiment import Portion
from langvar.store import slices
from langvar.store.folder import Folder
from langvar.store.samples import Sample, read_sample
from langvar.tokens import examples, passages
from tests import synthetic
from tests.stored import inside


def stored(tmp_path, rows, **settings):
    file = synthetic.write_jsonl(tmp_path / "in.jsonl", rows)
    settings = {"train.epochs": 1, "until": "vectors", **settings}
    result = langvar.run(inputs=file, by="year", out=tmp_path / "out", **settings)
    return result, Folder(result.location), inside(result).catalog


def texts(folder, sample):
    words = slices.read_vocabulary(folder, sample.slice)["word"].to_pylist()
    table = pa.concat_tables(read_sample(folder, sample))
    return [" ".join(words[token] for token in row) for row in table["tokens"].to_pylist()]


def test_halves_and_controls_are_disjoint_whole_documents(tmp_path, monkeypatch):
    monkeypatch.setattr(slices, "_ROW_GROUP_TOKENS", 1500)
    rows = synthetic.records([1990], 8_000) + synthetic.records([1991], 24_000, seed=1)
    year_of = {row["text"].lower().replace(".", ""): row["year"] for row in rows}
    result, folder, catalog = stored(tmp_path, rows)
    assert result.slices["tokens_used"].tolist() == [8_000, 8_000]
    assert (result.summary["budget"], result.summary["budget_set_by"]) == (8_000, "1990")
    assert {half.tokens for half in catalog.halves} == {4_000}

    large = catalog.trained[1].text
    first, second = (texts(folder, Sample(large, Portion(4_000, cell))) for cell in (0, 1))
    assert first + second == texts(folder, Sample(large, Portion(4_000, 0, 2)))
    assert len(set(first + second)) == 80 and {year_of[text] for text in first + second} == {1991}

    deals = [texts(folder, Sample(deal[0].text, Portion(4_000, 0, 4))) for deal in catalog.controls]
    assert deals[0] != deals[1]
    for deal in deals:
        assert len(set(deal)) == 160
        assert 25 < sum(year_of[text] == 1990 for text in deal[:80]) < 55


def test_kept_duplicates_are_spread_out(tmp_path):
    rows = synthetic.records([1990], 20_000)
    result, folder, catalog = stored(tmp_path, rows + rows[:1] * 49, preset="arxiv")
    order = texts(folder, Sample(catalog.trained[0].text, Portion(24_900)))
    text, copies = Counter(order).most_common(1)[0]
    assert copies == 50 and result.slices["documents"][0] == 249
    assert np.ptp(np.flatnonzero(np.array(order) == text)) > 200


def test_one_huge_text_is_dealt_in_blocks(tmp_path):
    rows = [
        {"year": year, "text": " ".join(f"w{n // 2000} x{n % 7}" for n in range(40_000))}
        for year in (1, 2)
    ]
    result, folder, catalog = stored(tmp_path, rows)
    assert result.slices[["documents", "tokens"]].values.tolist() == [[1, 80_000]] * 2
    half = " ".join(texts(folder, Sample(catalog.trained[0].text, Portion(40_000)))).split()
    places = {int(word[1:]) for word in half if word[0] == "w"}
    assert min(places) < 5 and max(places) >= 15


def test_small_slices_are_set_aside_by_name(tmp_path):
    rows = synthetic.records([1990, 1991], 20_000) + synthetic.records([1992], 3_000, seed=1)
    result, _, _ = stored(tmp_path, rows)
    assert result.summary["set_aside"] == {"1992": 3_000}
    assert "1992 (3,000)" in result.summary["warnings"][0]
    assert result.slices["tokens_used"].tolist() == [20_000, 20_000]
    with pytest.raises(langvar.LangvarError, match="set aside"):
        result.vectors("1992")
    result, _, _ = stored(tmp_path, rows, slices={"min_tokens": 1})
    assert result.slices["tokens_used"].tolist() == [3_000] * 3


def test_examples_are_bounded_or_absent(tmp_path, monkeypatch):
    monkeypatch.setattr(examples, "SLICE_BYTES", 10_000)
    rows = synthetic.records([1990, 1991])
    _, folder, catalog = stored(tmp_path, rows)
    sample = slices.read_examples(folder, catalog.trained[0].text).to_pylist()
    assert 9_000 < sum(map(len, sample)) < 11_000
    assert set(sample) <= {row["text"] for row in rows if row["year"] == 1990}
    result, _, _ = stored(tmp_path, rows, tokens={"examples": False})
    assert not list((tmp_path / "out").rglob("examples*"))
    assert result.explain("the")["examples"].tolist() == [[], []]


def test_a_task_with_many_slices_shares_its_examples_evenly(monkeypatch):
    monkeypatch.setattr(examples, "TASK_BYTES", 50_000)
    random, sample = np.random.default_rng(0), examples.Examples()
    keys, codes = random.permutation(5000).astype(np.uint64), np.arange(5000, dtype=np.int32) % 50
    for rows in np.split(np.arange(5000), 10):
        sample.add(codes[rows], keys[rows], pa.array(["x" * 84] * 5000, pa.large_string()), rows)
    # A row counts as 100 bytes, so the budget is ten rows for each of the 50 slices.
    for code, own in passages.by_slice(sample.table()):
        assert own["key"].to_pylist() == sorted(keys[codes == code])[:10]

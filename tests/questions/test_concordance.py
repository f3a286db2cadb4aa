"""Every line is as written, and leads back to its record."""

import io
import re

import numpy as np
import pandas as pd
import pytest

import langvar
from langvar.read import discovery
from langvar.read.formats import csv
from langvar.store import documents
from langvar.uses import listing
from tests import synthetic
from tests.test_compatibility import unpack

WRITTEN = ["Zebra,", "“ZEBRA”", "(zebra)", "zebra-like", "l’été\n\tZebra!"]


@pytest.fixture(scope="module")
def frame():
    """Each record names its own row beside its use. One is longer than many passages."""
    texts = [synthetic.text(one) for one in synthetic.documents(30_000, 4)]
    texts[7] = " ".join(map(synthetic.text, synthetic.documents(9000, 5)))
    texts = [f"{text} row{n} {WRITTEN[n % 5]} {text[:99]}" for n, text in enumerate(texts)]
    dates = [f"{n % 28 + 1:02}/{n % 12 + 1:02}/{2000 + n % 2}" for n in range(len(texts))]
    return pd.DataFrame(
        {"side": np.arange(len(texts)) % 3, "date": dates, "match": "m", "text": texts}
    )


def concordance(file, tmp_path, **job):
    result = langvar.run(file, by="side", out=tmp_path / "out", until="tokens", **job)
    lines = result.study("zebra").concordance()
    return lines.assign(row=lines["left"].str.extract(r"row(\d+)")[0].astype(int)), result


def test_lines_are_as_written_with_their_date_and_fields(frame, tmp_path, monkeypatch, command):
    monkeypatch.setattr(documents, "_ROW_GROUP_BYTES", 5000)
    monkeypatch.setattr(listing, "_TASK_USES", 40)
    monkeypatch.setattr(listing, "_WAVE_USES", 80)
    lines, result = concordance(
        frame.assign(key="k" + frame.index.astype(str)), tmp_path, id="key", keep="match"
    )
    assert list(lines)[:8] == [
        "slice",
        "left",
        "match",
        "right",
        "source",
        "document",
        "date",
        "match_field",
    ]
    assert sorted(lines["row"]) == list(frame.index) and lines["slice"].is_monotonic_increasing
    for line in lines.itertuples():
        record = frame.loc[line.row]
        assert f"{line.left} {line.match} {line.right}" in " ".join(record["text"].split())
        assert (line.document, line.match) == (f"k{line.row}", WRITTEN[line.row % 5].split()[-1])
        assert line.date == "-".join(record["date"].split("/")[::-1]) and line.slice == str(
            record["side"]
        )
    study = result.study("zebra")
    assert len(list(study.iter_concordance())) > 3
    printed = command("study", result.location, "zebra", "--table", "concordance", "--csv").stdout
    assert sorted(pd.read_csv(io.StringIO(printed))["document"]) == sorted(lines["document"])
    few, more = study.concordance(limit=3), study.concordance(["0", "2"], limit=9)
    assert few["slice"].tolist() == [*"000111222"] and len(more) == 18
    assert set(few.query("slice != '1'")["document"]) < set(more["document"])


@pytest.mark.parametrize("form", ["jsonl", "ranges", "csv", "large csv", "parquet"])
def test_a_record_without_an_id_is_cited_by_file_and_line(frame, tmp_path, monkeypatch, form):
    if form == "ranges":
        monkeypatch.setattr(discovery, "RANGE", 30_000)
    monkeypatch.setattr(csv, "_ARROW_FROM", 0 if form == "large csv" else 10**9)
    file = tmp_path / f"a.{'jsonl' if form == 'ranges' else form.split()[-1]}"
    if form == "parquet":
        frame.to_parquet(file, row_group_size=50)
    else:
        text = (
            frame.to_csv(index=False)
            if "csv" in form
            else frame.to_json(lines=True, orient="records")
        )
        file.write_text(re.sub(r'\n(?=1,|{"side":1)', "\n\n", text))
    lines, result = concordance(file, tmp_path)
    assert (result.summary["tasks"]["tokenize"]["run"] > 3) == (form == "ranges")
    content = [""] if form == "parquet" else ["", *file.read_text().split("\n")]
    for name, number, row in zip(
        *lines["document"].str.split(":", expand=True).T.to_numpy(), lines["row"], strict=True
    ):
        assert name == file.name
        assert int(number) == row + 1 if form == "parquet" else f"row{row} " in content[int(number)]


def test_a_date_that_could_be_two_is_given_as_its_year(frame, tmp_path):
    dates = ["03/04/2001", "nonsense", None] * 100
    lines, _ = concordance(frame.assign(date=dates), tmp_path)
    assert lines.groupby("slice")["date"].agg(set).map(len).tolist() == [1, 1, 1]
    assert (
        lines["date"].dropna().unique().tolist() == ["2001"] and lines["date"].isna().sum() == 200
    )


def test_a_thousand_targets_are_found_together(frame, tmp_path):
    _, result = concordance(frame, tmp_path)
    words = [f"row{n}" for n in range(0, 300, 2)] + [f"row{n} zebra" for n in range(1, 300, 10)]
    patterns = [f"never{n}*" for n in range(900)] + ["row29*"]
    forms = dict(result.study(words + patterns).forms.to_numpy())
    assert forms == dict.fromkeys([*words, "row29", "row293", "row295", "row297", "row299"], 1)


def test_a_run_of_format_3_has_its_sample_as_written_and_says_how_to_get_the_rest(tmp_path, caplog):
    study = langvar.open(unpack(3, tmp_path) / "run").study("the")
    lines = study.concordance()
    assert len(lines) == study.slices["count"].sum() and lines["document"].isna().all()
    assert "The" in set(lines["match"]) and re.search(r"langvar run \S+job.toml", caplog.text)
    assert study.concordance(limit=2)["source"].tolist() == ["text"] * 6

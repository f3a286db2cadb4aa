"""What a run shows of its documents and its units, by every route."""

import base64
import re
import zlib
from pathlib import Path

import pandas as pd
import pytest

import langvar
from langvar.read import units
from langvar.report.server import application
from tests import synthetic
from tests.stored import inside

#: It is in many documents, and the test never asks for more than its first word.
SECRET = "whisper alpha bravo charlie"
QUICK = {"controls": False, "train.epochs": 1, "train.vector_size": 8}


def shows_secret(text):
    return bool(re.search(r"alpha[ /]bravo", text, re.IGNORECASE))


def unpacked(page):
    """The page's text, with that of the data that is compressed in it."""
    found = re.findall(r'<script class="pack".*?>(.*?)</script>', page)
    packs = [zlib.decompress(base64.b64decode(one)) for one in found]
    assert packs
    return page + b"".join(packs).decode()


def shared_files(result):
    out = Path(result.location)
    tables = [pd.read_parquet(file).to_csv() for file in out.glob("tables/*.parquet")]
    tables += [file.read_text("utf-8") for file in out.glob("tables/*.csv")]
    return "\n".join([unpacked((out / "report.html").read_text("utf-8")), *tables])


@pytest.mark.parametrize("examples", [True, False])
def test_only_a_run_with_examples_shows_runs_of_words(tmp_path, command, examples):
    rows = synthetic.records((2000, 2010), tokens=10_000)
    for row in rows:
        row["text"] = f"{SECRET} {row['text']} alpha/bravo/cafÃ©"
    rows += [rows[0] | {"text": f"{rows[0]['text']} n{number}"} for number in range(100)]
    rows.append({"year": SECRET, "text": "cells that have slipped"})
    file, out = synthetic.write_jsonl(tmp_path / "in.jsonl", rows), tmp_path / "out"
    flags = [f"--set={key}={str(value).lower()}" for key, value in QUICK.items()]
    flags.append(f"--set=tokens.examples={str(examples).lower()}")

    def said(*arguments):
        ended = command(*arguments)
        assert ended.returncode == 0, ended.stderr
        return ended.stdout + ended.stderr

    routes = {"run": said("run", file, "--by=decade", "--time=year", "--out", out, *flags)}
    result = langvar.open(out)
    assert all(kind in routes["run"] for kind in ("mojibake", "Bad records"))
    assert "Templates" in result.summary["notes"][0]
    client = application(inside(result), "t").test_client()
    routes |= {
        "study": said("study", out, "whisper"),
        "forms": said("study", out, "whisper * *", "--table=forms"),
        "concordance": command("study", out, "whisper", "--table=concordance").stdout,
        "explain": said("explain", out, "whisper"),
        "explain a pattern": said("explain", out, "whisp*"),
        "summary": (out / "summary.json").read_text("utf-8"),
        "markers": "".join(one.read_text("utf-8") for one in out.rglob("marker.json")),
        "report": shared_files(result),
        "served page": unpacked(client.get("/?token=t").text),
        "served word": client.get("/word?token=t&text=whisper").text,
        "served pattern": client.get("/word?token=t&text=whisp*").text,
    }
    assert not any("refusal" in routes[name] for name in ("served word", "served pattern"))
    showing = {name for name, text in routes.items() if shows_secret(text)}
    assert showing == (routes.keys() if examples else set())
    if not examples:
        forms = result.study("whisper * *").forms
        assert forms.to_numpy().tolist() == [["whisper * *", 200]]
        (out / "job.toml").unlink()
        with pytest.raises(langvar.LangvarError, match=r"--set tokens\.examples=true"):
            langvar.open(out).study("whisper").concordance()


@pytest.mark.parametrize("examples", [True, False])
def test_ngrams_are_shown_only_with_examples(tmp_path, command, examples):
    lines = [f"{SECRET} w{number}\t{year}\t4\t1\n" for year in (1950, 1960) for number in range(99)]
    (tmp_path / "grams.tsv").write_text("".join(lines))
    job = {"format": "google-ngrams", "by": "year", "until": "tokens", "tokens.examples": examples}
    result = langvar.run(tmp_path / "grams.tsv", out=tmp_path / "out", **job, controls=False)
    ended = command("study", result.location, "whisper")
    assert ended.returncode == 0 and shows_secret(ended.stdout) == examples


def test_the_report_and_the_tables_hold_no_unit(tmp_path):
    names = [f"person{number}x" for number in range(40)]
    rows = synthetic.records((2000, 2001), tokens=10_000)
    for number, name in enumerate(names):
        own = [row | {"author": name} for row in rows[number :: len(names)]]
        synthetic.write_jsonl(tmp_path / f"in/{name}.jsonl", own)
    (tmp_path / f"in/{names[0]}.2.jsonl").write_text("")
    table = "".join(f"{name},{'ab'[number % 2]}\n" for number, name in enumerate(names[2:]))
    (tmp_path / "sides.csv").write_text(f"author,side\n{table}")
    job = {"by": "side", "unit": "author", "join": tmp_path / "sides.csv", **QUICK}
    result = langvar.run(tmp_path / "in", out=tmp_path / "out", **job)
    assert sum(names[0] in warning for warning in result.summary["warnings"]) == 2

    hashes = units.hashes(names)
    shards = pd.concat(map(pd.read_parquet, tmp_path.glob("out/tokens/slices/*/*/shard-*")))
    stored = {*hashes.tolist(), *shards["unit"].tolist()}
    spellings = [form for one in stored for form in (str(one), f"{one:x}", str(one - 2**64))]
    shared = shared_files(result)
    assert not [one for one in names + spellings if one in shared]
    assert "Warnings about files (2)" in shared and str(tmp_path) not in shared

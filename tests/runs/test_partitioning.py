"""What partitioning reads, and that its route and its groups of slices change nothing."""

import gzip
import itertools
import json
import threading
from collections import Counter
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
from msgspec import structs

import langvar
from langvar import job as jobs
from langvar.design import budget
from langvar.read.cleaning import batches
from langvar.runner import plan
from langvar.stages import partition, shuffle
from langvar.store import parts, slice_writer, slices
from langvar.store.folder import Folder
from langvar.tokens import passages, sizes, sorting
from langvar.tokens.tokenizer import TokenStream
from langvar.tokens.tokenizer import tokenize as split
from tests import synthetic
from tests.stored import inside

pytestmark = pytest.mark.usefixtures("no_report")


def records(count, slice_count, length=40, seed=0):
    random = np.random.default_rng(seed)
    words = random.zipf(1.3, (count, length)) % 5000
    return [
        {"text": " ".join(f"w{word}" for word in own), "group": f"s{number % slice_count}"}
        for number, own in enumerate(words.tolist())
    ]


def run(folder, rows, files=1, **settings):
    for number, own in enumerate(np.array_split(rows, files)):
        synthetic.write_jsonl(folder / f"in/{number}.jsonl", own)
    settings = {"by": "group", "until": "tokens", "cores": 1} | settings
    return langvar.run(folder / "in", out=folder / "out", **settings)


def contents(result):
    """All that later stages can read of each slice."""
    run = inside(result)
    folder, stored = run.folder, run.catalog.slices
    readers = slices.read_vocabularies(folder, stored), slices.read_unit_profiles(folder, stored)
    return [
        (
            (one.name, one.content, one.documents, one.tokens, one.units, one.largest_unit),
            pa.concat_tables(slices.read_row_groups(folder, one, one.row_groups)).to_pydict(),
            vocabulary.to_pydict(),
            {key: values.tolist() for key, values in profile.items()},
        )
        for one, vocabulary, profile in zip(stored, *readers, strict=True)
    ]


@pytest.fixture
def small_parts(monkeypatch):
    """Each file is a task, and a few kilobytes stand for megabytes."""
    monkeypatch.setattr("langvar.read.discovery.SMALL", 0)
    monkeypatch.setattr(parts, "PART_BYTES", 300_000)
    monkeypatch.setattr(parts, "BLOCK_BYTES", 12_000)
    monkeypatch.setattr(partition, "_GROUP_BYTES", 60_000)


@pytest.fixture
def fetched(monkeypatch):
    """The sizes of all that is fetched of parts, shuffled or not."""
    found = []

    def count(method):
        def counted(folder, name, *bounds):
            content = method(folder, name, *bounds)
            if name.startswith(("tokens/parts", "tokens/shuffle")):
                found.append(len(content or b""))
            return content

        monkeypatch.setattr(Folder, method.__name__, counted)

    count(Folder.read), count(Folder.read_range)
    return found


def test_reading_follows_the_data_and_not_files_times_slices(tmp_path, small_parts, fetched):
    requests = {}
    for files, slice_count in (6, 25), (6, 200), (30, 200):
        fetched.clear()
        folder, rows = tmp_path / f"{files}-{slice_count}", records(6000, slice_count)
        result = run(folder, rows, files, tokens={"examples": False})
        stored = sum(Folder(result.location).sizes("tokens/parts").values())
        assert stored < sum(fetched) < 4 * stored
        assert not Folder(result.location).sizes("tokens/shuffle")
        requests[files, slice_count] = len(fetched)
        counts = inside(result).table("counts").groupby("slice")["count"].sum()
        assert counts.to_dict() == {f"s{n}": 240_000 // slice_count for n in range(slice_count)}
    assert requests[6, 200] < 1.5 * requests[6, 25]
    assert requests[30, 200] < requests[6, 200] + 6 * 24  # A few for each further file.


@pytest.mark.parametrize("duplicates", ["drop", "keep"])
def test_slices_are_the_same_by_any_route(tmp_path, monkeypatch, request, duplicates):
    random = np.random.default_rng(0)
    rows = records(900, 12) + records(3, 12, 2500, 1) + records(9, 40, 3, 2)
    rows += [row | {"text": row["text"] + " again"} for row in rows[:50:4]] + rows[:9:3] * 3
    rows = [row | {"by": random.choice(["", "a", "b", "c"])} for row in rows]
    job = {"unit": "by", "tokens": {"duplicates": duplicates}}
    together = run(tmp_path / "together", rows, **job)
    assert len({one.vocabulary for one in inside(together).catalog.slices}) == 1

    request.getfixturevalue("small_parts")
    monkeypatch.setattr(parts, "BLOCK_BYTES", 8000)
    monkeypatch.setattr(parts, "PART_BYTES", 130_000)
    monkeypatch.setattr(partition, "_GROUP_BYTES", 20_000)
    monkeypatch.setattr(slice_writer, "_SMALL_TOKENS", 0)
    monkeypatch.setattr(sorting, "BUCKET_BYTES", 9000)
    rounds, narrower = [], shuffle._narrower
    monkeypatch.setattr(shuffle, "_narrower", lambda *a, **k: rounds.append(0) or narrower(*a, **k))
    apart = run(tmp_path / "apart", random.permutation(rows), 12, **job)
    assert len(rounds) > 1
    assert contents(apart) == contents(together)
    assert apart.summary["records"] == together.summary["records"]
    assert apart.summary["templates"] == together.summary["templates"]

    rounds.clear()
    again = langvar.run(f"{apart.location}/job.toml")
    assert not rounds and again.summary["tasks"]["partition"]["run"] == 0


def test_one_file_is_read_while_it_is_tokenized_to_the_same_slices(tmp_path, monkeypatch):
    monkeypatch.setattr("langvar.read.reading.BATCH", 4000)
    monkeypatch.setattr(parts, "PART_BYTES", 50_000)
    meeting, met = threading.Barrier(2, timeout=60), []

    def meet_at_call(wanted, owner, name):
        function, calls = getattr(owner, name), itertools.count(1)

        def waiting(*arguments):
            if next(calls) == wanted:
                met.append(meeting.wait())
            return function(*arguments)

        monkeypatch.setattr(owner, name, waiting)

    one = run(tmp_path / "one", rows := records(600, 3))
    meet_at_call(1, TokenStream, "tokenize")
    meet_at_call(2, batches, "clean")
    assert contents(run(tmp_path / "two", rows, cores=2)) == contents(one)
    assert len(met) == 2


@pytest.mark.parametrize("cores", [3, 5])
def test_any_number_of_threads_gives_the_same_parts_and_accounts(tmp_path, monkeypatch, cores):
    monkeypatch.setattr("langvar.read.reading.BATCH", 4000)
    monkeypatch.setattr("langvar.read.opening._BLOCK", 3000)
    monkeypatch.setattr("langvar.read.parsing.json_input._MOST_LINES", 30)
    monkeypatch.setattr(parts, "PART_BYTES", 50_000)
    rows = records(1500, 3)
    for row, text in zip(rows[::7], itertools.cycle(["", "!", "a &amp; b", "cafÃ©"])):
        row["text"] = text

    file = synthetic.write_jsonl(tmp_path / "in.jsonl", rows)

    def stored(cores):
        result = langvar.run(
            file, by="group", until="tokens", cores=cores, out=tmp_path / str(cores)
        )
        files = sorted(Path(result.location).glob("tokens/parts/*/*/*.blocks"))
        accounts = [result.summary[key] for key in ("records", "dropped_by_slice", "residue")]
        return [file.read_bytes() for file in files], json.dumps(accounts)

    files, accounts = stored(1)
    assert len(files) > 5 and stored(cores) == (files, accounts)


def test_too_many_slices_are_refused_before_partitioning(tmp_path, monkeypatch):
    monkeypatch.setattr(budget, "_MOST_SLICES", 4)
    with pytest.raises(langvar.LangvarError, match=r"6 slices are too many.*slices\.top"):
        run(tmp_path, records(240, 6), until=None)
    assert not (tmp_path / "out/tokens/slices").exists()


def test_ngrams_are_thinned_to_their_budget_and_counted_whole(tmp_path):
    random, expected, lines = np.random.default_rng(0), Counter(), []
    for number, count in enumerate(random.geometric(0.05, 3000).tolist()):
        year, words = 1990 + (number < 20), [f"w{number % 700}", f"v{number % 3}"]
        lines.append(f"{' '.join(words)}\t{year}\t{count}\t1\n")
        expected.update({(str(year), word): count for word in words})

    def stored(name, files):
        (tmp_path / name).mkdir()
        for number in range(files):
            file = tmp_path / name / f"googlebooks-eng-all-2gram-20120701-{number}.gz"
            file.write_bytes(gzip.compress("".join(lines[number::files]).encode()))
        job = {"by": "year", "until": "tokens", "slices.tokens": 2000}
        return inside(langvar.run(tmp_path / name, out=tmp_path / f"{name}-out", **job))

    run = stored("one", 1)
    large, small = run.catalog.slices
    assert run.table("counts").set_index(["slice", "word"])["count"].to_dict() == expected
    assert large.thinned and large.tokens > 100_000 and 4500 < large.usable < 5500
    assert large.documents == 2100
    assert not small.thinned and small.usable == small.tokens
    assert stored("three", 3).catalog.slices[0].content == large.content


def test_the_bound_on_distinct_words_holds_across_batches():
    tally, count = sizes.SizeTally(), 200_000
    for start in (0, count // 2):
        text = pa.array([f"w{n} the the" for n in range(start, start + count)], pa.large_string())
        tokens, zeros = split(text), np.zeros(count, np.int64)
        columns = tokens.ids, tokens.offsets, tokens.documents, tokens.keys(), zeros, zeros
        table = passages.build(*columns, zeros + 1)
        tally.add(table, ["a"], sizes.sample_words(tokens, zeros))
    (size,) = tally.sizes().values()
    assert structs.astuple(size)[:3] == (1_200_000, 400_000, 1_200_000)
    assert 300_001 <= sizes.most_words([size])[0] < 500_000


def test_plan_knows_the_scratch_space_and_times_no_training_in_vain(tmp_path, monkeypatch):
    monkeypatch.setattr(sorting, "BUCKET_BYTES", 50_000)
    monkeypatch.setattr(plan, "_training_rate", None)
    spilled, rewrite = [], sorting.Sorter.rewrite

    def measured(sorter, change):
        rewrite(sorter, change)
        spilled.append(sum(Folder(sorter._scratch).sizes(".").values()))

    monkeypatch.setattr(sorting.Sorter, "rewrite", measured)
    result = run(tmp_path, records(2000, 1))
    settings = {"inputs": tmp_path / "in", "out": result.location, "by": "group"}
    estimate = plan.estimate(jobs.load(None, settings | {"analyses": "shifts"}))
    assert [estimate.scratch_bytes] == pytest.approx(spilled, rel=0.1)
